//! A running game's state in its segment, for a process with or without a seat in it.

use std::{fs::File, mem::offset_of, ops::Deref, os::unix::fs::FileExt, rc::Rc, sync::Arc};

use nix::time::ClockId;

use super::{GameName, OpenError, errors::SystemError, locks::Lock, segment};
use crate::game::{
    maps::field::Field,
    rules::{
        PersonId, Snapshot, State, Time,
        state::{Header, MAGIC, Setup, VERSION},
    },
};

pub struct SharedGame {
    name: GameName,
    pub(super) file: Rc<File>,
    state: State,
}

impl SharedGame {
    /// Opens a game without joining it. `None` if it is not running.
    pub fn open(name: &GameName) -> Result<Option<Self>, OpenError> {
        match segment::open(name)? {
            Some(file) if Lock::AllMembers.is_held_by_another(&file)? => {
                Self::attach(name, Rc::new(file)).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn attach(name: &GameName, file: Rc<File>) -> Result<Self, OpenError> {
        check_version(&file)?;
        let setup = segment::map(&file, 0)?.header().read_setup().ok_or(OpenError::Corrupt)?;
        let state = State::open(segment::map(&file, setup.settings.size.area())?, setup);
        Ok(Self { name: name.clone(), file, state: state.ok_or(OpenError::Corrupt)? })
    }

    /// Lays out a new game. It needs no semaphore, since nobody opens a game that has no members.
    pub(super) fn create(
        name: &GameName,
        file: Rc<File>,
        setup: Setup,
        field: &Arc<Field>,
    ) -> Result<Self, OpenError> {
        let memory = segment::map_blank(&file, setup.settings.size.area())?;
        Ok(Self { name: name.clone(), file, state: State::create(memory, setup, field) })
    }

    pub fn game_name(&self) -> &GameName {
        &self.name
    }

    pub fn snapshot(&self, viewer: Option<PersonId>) -> Snapshot {
        Snapshot::new(self, viewer, now())
    }

    /// Whether another process, still alive, is this person.
    pub fn is_alive(&self, id: PersonId) -> Result<bool, SystemError> {
        Lock::Person(id).is_held_by_another(&self.file)
    }

    /// Whether another process keeps the game running.
    pub fn has_members(&self) -> Result<bool, SystemError> {
        Lock::AllMembers.is_held_by_another(&self.file)
    }

    /// Whether another process that is not a built-in bot keeps the game running.
    pub fn has_people(&self) -> Result<bool, SystemError> {
        Lock::People.is_held_by_another(&self.file)
    }

    /// False once somebody has cut the segment short. Touching the board would then be fatal.
    pub fn is_intact(&self) -> bool {
        segment::holds(&self.file, self.cells().len())
    }

    /// Whether the segment holds something else by now, as it may for a process that is no member.
    pub fn is_replaced(&self) -> bool {
        !self.is_intact() || self.is_overwritten()
    }

    /// Wakes every [`super::ChangeWatcher`]. Stores through the mapping raise no inotify event,
    /// but a write does.
    pub(super) fn notify(&self) {
        // A failure only delays the others' screens until the next change.
        let _ = self.file.write_at(&[0], offset_of!(Header, wake) as u64);
    }
}

impl Deref for SharedGame {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

/// Reads the file rather than mapping it, since another version's header may be shorter than ours.
fn check_version(file: &File) -> Result<(), OpenError> {
    let mut start = [0; 12];
    file.read_exact_at(&mut start, 0).map_err(|_| OpenError::Corrupt)?;
    let [magic @ .., a, b, c, d] = start;
    match (magic, u32::from_ne_bytes([a, b, c, d])) {
        (MAGIC, VERSION) => Ok(()),
        (MAGIC, found) => Err(OpenError::OtherVersion { found }),
        _ => Err(OpenError::Corrupt),
    }
}

/// The monotonic clock, which is the same for every process. `Instant` reads it too, but cannot
/// be stored.
pub fn now() -> Time {
    ClockId::CLOCK_MONOTONIC.now().expect("Linux has a monotonic clock").into()
}
