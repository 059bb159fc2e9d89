//! Reading the game. It takes no lock, so a reader may see a move half made; the writer rings the
//! bell when it has finished, and the reader looks again.

use std::sync::atomic::{AtomicU8, Ordering::Acquire};

use super::layout::{Header, Kind, RealGold, SeatRecord, Setup};
use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    game::player::Player,
    grid::{Grid, Pos, Size},
};

#[derive(Clone, Copy)]
pub struct Board<'game> {
    pub(super) header: &'game Header,
    pub(super) cells: &'game [AtomicU8],
    pub(super) setup: &'game Setup,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Letter {
    pub sender: Player,
    pub text: String,
}

/// The end of a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Victory {
    pub round: u32,
    pub winner: Player,
}

impl<'game> Board<'game> {
    pub fn cells(self) -> &'game [AtomicU8] {
        self.cells
    }

    pub fn size(self) -> Size {
        self.setup.size
    }

    pub fn gold_count(self) -> usize {
        self.setup.gold
    }

    pub fn has_rounds(self) -> bool {
        self.setup.has_rounds
    }

    pub fn walls(self) -> Grid {
        Grid::from_fn(self.size(), |pos| self.cell(pos) & G_WALL != 0)
    }

    /// Whether a player would see a `G` here. It does not say which kind.
    pub fn glitters(self, pos: Pos) -> bool {
        self.cell(pos) & (G_GOLD | G_FOOL) != 0
    }

    /// Changes with anything on the board but a plain step. Read it first, then the rest.
    pub fn revision(self) -> u32 {
        self.header.revision.load(Acquire)
    }

    /// Those on the board, which includes the dead until somebody clears them away.
    pub fn players(self) -> impl Iterator<Item = Player> {
        Player::all().filter(move |&player| self.position(player).is_some())
    }

    pub fn position(self, player: Player) -> Option<Pos> {
        self.size().pos(self.seat(player).place.load(Acquire).checked_sub(1)? as usize)
    }

    pub fn kind(self, player: Player) -> Kind {
        if self.seat(player).kind.load(Acquire) == Kind::Bot as u32 {
            Kind::Bot
        } else {
            Kind::Human
        }
    }

    pub fn wins(self, player: Player) -> u32 {
        self.seat(player).wins.load(Acquire)
    }

    pub fn has_real_gold(self, player: Player) -> bool {
        self.real_gold() == RealGold::Carried(player)
    }

    /// Whether somebody has escaped with the real gold, and there will be no more.
    pub fn is_won(self) -> bool {
        !self.has_rounds() && self.real_gold() == RealGold::Gone
    }

    pub fn has_mail(self, player: Player) -> bool {
        self.unread(player) > 0
    }

    /// Always `None` in a game without rounds, where nobody is told of a win.
    pub fn last_victory(self) -> Option<Victory> {
        let word = self.header.last_round.load(Acquire);
        let winner = Player::from_index(word & 0xff)?;
        Some(Victory { round: word >> 8, winner }).filter(|victory| victory.round > 0)
    }

    /// The last victory, unless it is the one already known.
    pub fn victory_since(self, known: Option<Victory>) -> Option<Victory> {
        self.last_victory().filter(|&victory| Some(victory) != known)
    }

    pub(super) fn cell(self, pos: Pos) -> u8 {
        self.cells[self.size().index(pos)].load(Acquire)
    }

    pub(super) fn real_gold(self) -> RealGold {
        RealGold::decode(self.header.real_gold.load(Acquire))
    }

    pub(super) fn unread(self, player: Player) -> u32 {
        let seat = self.seat(player);
        seat.posted.load(Acquire).wrapping_sub(seat.taken.load(Acquire))
    }

    pub(super) fn seat(self, player: Player) -> &'game SeatRecord {
        &self.header.seats[player.index()]
    }
}
