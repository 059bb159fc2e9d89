//! A running game as any process sees it, with or without a seat.

use std::{fs::File, mem::offset_of, os::unix::fs::FileExt};

use super::{
    Board, GameName, JoinError,
    layout::{Header, Setup},
    locks::Lock,
    segment::{self, Mapping},
};
use crate::game::player::Player;

pub struct Game {
    name: GameName,
    pub(super) file: File,
    mapping: Mapping,
    setup: Setup,
}

impl Game {
    /// Looks in on a game without joining it. `None` if nobody is playing.
    pub fn visit(name: &GameName) -> Result<Option<Self>, JoinError> {
        let running = segment::open(name)?.filter(|file| Lock::AllSeats.is_held_by_another(file));
        running.map(|file| Self::attach(name, file)).transpose()
    }

    pub(super) fn attach(name: &GameName, file: File) -> Result<Self, JoinError> {
        let setup = Mapping::new(&file, 0)?.header().read_setup()?;
        let mapping = Mapping::new(&file, setup.size.area())?;
        Ok(Self { name: name.clone(), file, mapping, setup })
    }

    /// Blanks the segment and writes the header.
    pub(super) fn found(name: &GameName, file: File, setup: Setup) -> Result<Self, JoinError> {
        let mapping = Mapping::blank(&file, setup.size.area())?;
        mapping.header().write_setup(&setup);
        Ok(Self { name: name.clone(), file, mapping, setup })
    }

    pub fn name(&self) -> &GameName {
        &self.name
    }

    pub fn board(&self) -> Board<'_> {
        Board { header: self.mapping.header(), cells: self.mapping.cells(), setup: &self.setup }
    }

    /// The living players, other than this process's own.
    pub fn others(&self) -> impl Iterator<Item = Player> {
        self.board().players().filter(|&player| Lock::Seat(player).is_held_by_another(&self.file))
    }

    /// False once somebody has cut the segment short. Touching the board would then be fatal.
    pub fn is_intact(&self) -> bool {
        self.mapping.is_backed_by(&self.file)
    }

    /// Whether the segment holds something else by now, as it may for a process with no seat.
    pub fn is_replaced(&self) -> bool {
        !self.is_intact() || self.mapping.header().game_id() != self.setup.id
    }

    pub fn is_deserted(&self) -> bool {
        !Lock::AllSeats.is_held_by_another(&self.file)
    }

    /// Wakes every [`super::Bell`]. Stores through the mapping raise no event, but a write does.
    pub(super) fn ring(&self) {
        // A lost ring only delays the others' screens until the next one.
        let _ = self.file.write_at(&[0], offset_of!(Header, bell) as u64);
    }
}
