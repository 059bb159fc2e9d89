//! Creating, joining and removing a game. One process at a time does so, under the lobby lock.

use std::{
    fs::File,
    os::unix::fs::MetadataExt,
    thread,
    time::{Duration, Instant},
};

use super::{
    Game, GameName, Holder, JoinError, Kind, Seat, failed_to, layout::Setup, locks::Lock, segment,
    semaphore::Semaphore,
};
use crate::game::level::Level;

/// How long a newcomer waits for a stopped process before giving up.
const JOIN_PATIENCE: Duration = Duration::from_secs(3);
/// A leaver can be briefer: whoever has the lobby will play on, or clean up in its place.
const LEAVE_PATIENCE: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(1);

/// What to create if no game is running.
pub struct Founding<'a> {
    pub level: &'a Level,
    pub seed: u64,
    pub has_rounds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Created,
    Joined,
}

/// Takes the lowest free seat in the running game, or else in a new one.
pub fn join(
    name: &GameName,
    kind: Kind,
    founding: Option<Founding>,
) -> Result<(Seat, Origin), JoinError> {
    let deadline = Instant::now() + JOIN_PATIENCE;
    let lobby = loop {
        let file = segment::open_or_create(name)?;
        if !wait_for_lobby(&file, deadline) {
            return Err(JoinError::Stalled(Holder::default().narrowed(&file)));
        }
        // The last player may have unlinked this file while we waited.
        if is_linked(&file) {
            break file;
        }
    };
    let joined = enter(name, &lobby, kind, founding, deadline);
    if joined.is_err() {
        remove_if_deserted(name, &lobby);
    }
    Lock::Lobby.release(&lobby);
    joined
}

/// Removes the game from /dev/shm unless somebody still plays. Call it after freeing the seat.
pub fn leave(game: &Game) {
    let file = &game.file;
    if game.is_deserted() && wait_for_lobby(file, Instant::now() + LEAVE_PATIENCE) {
        remove_if_deserted(game.name(), file);
        Lock::Lobby.release(file);
    }
}

fn enter(
    name: &GameName,
    lobby: &File,
    kind: Kind,
    founding: Option<Founding>,
    deadline: Instant,
) -> Result<(Seat, Origin), JoinError> {
    let file = lobby.try_clone().map_err(failed_to("open the game"))?;
    if Lock::AllSeats.is_held_by_another(lobby) {
        let game = Game::attach(name, file)?;
        let seat = Seat::take(game, Semaphore::open(name)?, None, kind, deadline)?;
        return Ok((seat, Origin::Joined));
    }
    // Nobody is seated, so whatever the segment holds is a dead game's.
    let Founding { level, seed, has_rounds } =
        founding.ok_or_else(|| JoinError::NotRunning(name.name.clone()))?;
    let (id, size, gold) = (rand::random(), level.grid.size(), level.gold);
    let game = Game::found(name, file, Setup { id, seed, size, gold, has_rounds })?;
    let seat = Seat::take(game, Semaphore::create(name)?, Some(&level.grid), kind, deadline)?;
    Ok((seat, Origin::Created))
}

fn wait_for_lobby(file: &File, deadline: Instant) -> bool {
    while !Lock::Lobby.try_take(file) {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(RETRY);
    }
    true
}

fn remove_if_deserted(name: &GameName, lobby: &File) {
    // If our file is unlinked already, the name may belong to a newer game.
    if is_linked(lobby) && !Lock::AllSeats.is_held_by_another(lobby) {
        // The semaphore first: once the segment is gone, a newcomer may be making its own.
        Semaphore::unlink(name);
        segment::unlink(name);
    }
}

fn is_linked(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.nlink() > 0)
}
