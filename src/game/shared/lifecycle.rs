//! Creating, joining and removing a game. One process at a time does so, under the lifecycle lock.

use std::{
    fs::File,
    os::unix::fs::MetadataExt,
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use super::{
    GameName, Holder, JoinError, Member, OpenError, SharedGame,
    errors::SystemError,
    locks::{Lock, LockGuard},
    segment,
    semaphore::Semaphore,
};
use crate::game::{
    maps::level::Level,
    rules::{Format, Newcomer, Settings, state::Setup},
};

/// How long a newcomer waits for a stopped process before giving up.
const JOIN_TIMEOUT: Duration = Duration::from_secs(3);
/// A leaver waits less: whoever has the lifecycle lock will play on, or remove the game.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(1);

/// What to create if no game is running.
pub struct NewGame<'a> {
    pub level: &'a Level,
    pub seed: u64,
    pub format: Format,
    pub first_to: Option<u32>,
}

/// Joins the running game, or else creates `new_game`.
/// Also says whether it created the game.
pub fn join(
    name: &GameName,
    newcomer: &Newcomer,
    new_game: Option<NewGame>,
) -> Result<(Member, bool), JoinError> {
    let deadline = Instant::now() + JOIN_TIMEOUT;
    let (file, _lifecycle) = loop {
        let file = Rc::new(segment::open_or_create(name)?);
        let Some(lifecycle) = lock_lifecycle(&file, deadline)? else {
            return Err(JoinError::Stalled(Holder::default().narrowed(&file)?));
        };
        // The last player may have unlinked this file while we waited.
        if is_linked(&file) {
            break (file, lifecycle);
        }
    };
    let joined = enter(name, &file, newcomer, new_game, deadline);
    if joined.is_err() {
        remove_if_dead(name, &file)?;
    }
    joined
}

fn enter(
    name: &GameName,
    file: &Rc<File>,
    newcomer: &Newcomer,
    new_game: Option<NewGame>,
    deadline: Instant,
) -> Result<(Member, bool), JoinError> {
    if Lock::AllMembers.is_held_by_another(file)? {
        let game = SharedGame::attach(name, Rc::clone(file))?;
        let member = Member::enter(game, Semaphore::open(name)?, newcomer, deadline)?;
        return Ok((member, false));
    }
    // It has no members, so whatever the segment holds is a dead game's.
    let NewGame { level, seed, format, first_to } =
        new_game.ok_or_else(|| OpenError::NotRunning(name.name.clone()))?;
    let setup =
        Setup { id: rand::random(), seed, settings: Settings::new(level, format, first_to) };
    let game = SharedGame::create(name, Rc::clone(file), setup, &level.field)?;
    let member = Member::enter(game, Semaphore::create(name)?, newcomer, deadline)?;
    Ok((member, true))
}

/// Removes the game from /dev/shm unless it has other members. Call it after freeing our locks.
pub(super) fn leave(game: &SharedGame) -> Result<(), SystemError> {
    if !game.has_members()?
        && let Some(_lifecycle) = lock_lifecycle(&game.file, Instant::now() + LEAVE_TIMEOUT)?
    {
        remove_if_dead(game.game_name(), &game.file)?;
    }
    Ok(())
}

/// Removes each of this user's games whose players were all killed. It waits for nobody, and a
/// game that it cannot remove is left for the next time.
pub fn remove_dead_games() {
    let remove = |name: &GameName| -> Result<(), OpenError> {
        // Closing a file that was open for writing would make its players look for a death.
        let is_dead = match segment::open_read_only(name)? {
            Some(file) => !Lock::AllMembers.is_held_by_another(&file)?,
            None => name.has_semaphore(),
        };
        if is_dead {
            // A semaphore, too, may be removed only under its segment's lifecycle lock.
            let file = Rc::new(segment::open_or_create(name)?);
            if let Some(_lifecycle) = Lock::Lifecycle.try_lock(&file)? {
                remove_if_dead(name, &file)?;
            }
        }
        Ok(())
    };
    for name in GameName::owned().unwrap_or_default() {
        let _ = remove(&name);
    }
}

/// `None` if another process still has it at the deadline.
fn lock_lifecycle(file: &Rc<File>, deadline: Instant) -> Result<Option<LockGuard>, SystemError> {
    loop {
        match Lock::Lifecycle.try_lock(file)? {
            None if Instant::now() < deadline => thread::sleep(RETRY),
            lifecycle => return Ok(lifecycle),
        }
    }
}

/// The caller holds the lifecycle lock.
fn remove_if_dead(name: &GameName, file: &File) -> Result<(), SystemError> {
    // If our file is unlinked already, the name may belong to a newer game.
    if is_linked(file) && !Lock::AllMembers.is_held_by_another(file)? {
        // The semaphore first: once the segment is gone, a newcomer may be making its own.
        Semaphore::unlink(name);
        segment::unlink(name);
    }
    Ok(())
}

fn is_linked(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.nlink() > 0)
}
