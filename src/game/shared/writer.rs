//! Changing the game, which only the holder of the semaphore may do.
//!
//! A writer can be killed between any two stores. The truth is therefore kept in single words,
//! each seat's `place` and `real_gold`, from which [`Writer::repair`] redraws the cells.

use std::sync::atomic::{
    AtomicU8,
    Ordering::{Acquire, Release},
};

use rand::{
    SeedableRng,
    rngs::Xoshiro256PlusPlus,
    seq::{IndexedRandom, IteratorRandom},
};

use super::{
    Board, Kind, Letter,
    layout::{INBOX_LETTERS, RealGold},
};
use crate::{
    cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL},
    game::{
        player::Player,
        rules::{self, Gold, Step},
    },
    grid::{Dir, Grid, Pos},
};

pub struct Writer<'turn> {
    pub board: Board<'turn>,
    /// Where gold and players may land.
    pub(super) field: &'turn Grid,
}

impl Writer<'_> {
    /// Applies the rules to one move.
    pub fn walk(&self, player: Player, dir: Dir) -> Step {
        let board = self.board;
        let Some(from) = board.position(player) else { return Step::Blocked };
        let has_gold = board.has_real_gold(player);
        let step = rules::step(board.size(), |pos| board.cell(pos), from, dir, has_gold);
        match step {
            Step::Blocked => {}
            Step::Walked(to) => self.relocate(player, Some(to)),
            Step::Found(to, gold) => {
                self.relocate(player, Some(to));
                if gold == Gold::Real {
                    self.set_real_gold(RealGold::Carried(player));
                }
                self.clear_bits(to, G_GOLD | G_FOOL);
                self.revise();
            }
            Step::Escaped => self.win(player),
        }
        step
    }

    /// False if the recipient has left, or has a full inbox. It never waits for them.
    pub fn post(&self, recipient: Player, letter: &Letter) -> bool {
        let board = self.board;
        if board.position(recipient).is_none() || board.unread(recipient) >= INBOX_LETTERS as u32 {
            return false;
        }
        let seat = board.seat(recipient);
        let record = &seat.inbox[seat.posted.load(Acquire) as usize % INBOX_LETTERS];
        record.sender.store(letter.sender.index() as u32, Release);
        record.length.store(letter.text.len() as u32, Release);
        for (slot, byte) in record.text.iter().zip(letter.text.bytes()) {
            slot.store(byte, Release);
        }
        // Last, so that a letter which its sender died writing was never sent.
        seat.posted.fetch_add(1, Release);
        true
    }

    pub fn collect_letter(&self, player: Player) -> Option<Letter> {
        let seat = self.board.seat(player);
        if !(1..=INBOX_LETTERS as u32).contains(&self.board.unread(player)) {
            self.empty_inbox(player);
            return None;
        }
        let record = &seat.inbox[seat.taken.fetch_add(1, Release) as usize % INBOX_LETTERS];
        let length = record.length.load(Acquire) as usize;
        let bytes: Vec<_> = record.text.iter().take(length).map(|it| it.load(Acquire)).collect();
        let sender = Player::from_index(record.sender.load(Acquire))?;
        Some(Letter { sender, text: String::from_utf8_lossy(&bytes).into() })
    }

    /// Lays out a new game on blank cells.
    pub(super) fn furnish(&self, map: &Grid) {
        for pos in map.size().positions().filter(|&pos| !map.is_floor(pos)) {
            self.set_bits(pos, G_WALL);
        }
        self.hide_gold();
    }

    /// Drops a player on a random empty cell. False if there is none.
    pub(super) fn seat(&self, player: Player, kind: Kind) -> bool {
        let Some(pos) = self.empty_cells().choose(&mut self.dice()) else { return false };
        let seat = self.board.seat(player);
        seat.kind.store(kind as u32, Release);
        seat.wins.store(0, Release);
        self.empty_inbox(player);
        self.relocate(player, Some(pos));
        self.revise();
        true
    }

    /// Takes a player off the board. The real gold stays where they stood.
    pub(super) fn unseat(&self, player: Player) {
        if let Some(pos) = self.board.position(player).filter(|_| self.board.has_real_gold(player))
        {
            self.lay_real_gold(pos);
        }
        self.relocate(player, None);
        self.revise();
    }

    /// Mends whatever a dead writer left half done. It may itself be cut short and run again.
    pub(super) fn repair(&self) {
        let board = self.board;
        let mut truth = vec![0; board.cells.len()];
        for player in Player::all() {
            if let Some(pos) = board.position(player) {
                truth[board.size().index(pos)] |= player.bit();
            }
        }
        if let RealGold::Lying(index) = board.real_gold()
            && let Some(bits) = truth.get_mut(index)
        {
            *bits |= G_GOLD;
        }
        for (cell, bits) in board.cells.iter().zip(truth) {
            cell.store(cell.load(Acquire) & !(G_ANYP | G_GOLD) | bits, Release);
        }
        if board.has_rounds() && board.real_gold() == RealGold::Gone {
            self.hide_gold();
        }
        self.revise();
    }

    fn win(&self, winner: Player) {
        let board = self.board;
        self.set_real_gold(RealGold::Gone);
        if board.has_rounds() {
            let round = board.last_victory().map_or(0, |last| last.round) + 1;
            board.seat(winner).wins.fetch_add(1, Release);
            board.header.last_round.store(round << 8 | winner.index() as u32, Release);
            self.hide_gold();
        }
    }

    fn hide_gold(&self) {
        self.field.floor().for_each(|pos| self.clear_bits(pos, G_GOLD | G_FOOL));
        let mut dice = self.dice();
        let spots = self.empty_cells().sample(&mut dice, self.board.gold_count());
        // If players cover the whole field, the gold lies under one of them.
        let real = spots.choose(&mut dice).copied().or_else(|| self.field.floor().next());
        for &spot in spots.iter().filter(|&&spot| Some(spot) != real) {
            self.set_bits(spot, G_FOOL);
        }
        // Last, so that a repair which finds the gold still gone starts again.
        real.into_iter().for_each(|spot| self.lay_real_gold(spot));
        self.revise();
    }

    fn lay_real_gold(&self, pos: Pos) {
        self.set_real_gold(RealGold::Lying(self.board.size().index(pos)));
        self.set_bits(pos, G_GOLD);
    }

    fn relocate(&self, player: Player, to: Option<Pos>) {
        if let Some(from) = self.board.position(player) {
            self.clear_bits(from, player.bit());
        }
        if let Some(to) = to {
            self.set_bits(to, player.bit());
        }
        let place = to.map_or(0, |to| self.board.size().index(to) + 1);
        self.board.seat(player).place.store(place as u32, Release);
    }

    fn empty_cells(&self) -> impl Iterator<Item = Pos> {
        self.field.floor().filter(|&pos| self.board.cell(pos) == 0)
    }

    /// Every process draws from the creator's seed, so one seed repeats the whole game.
    fn dice(&self) -> Xoshiro256PlusPlus {
        let draw = self.board.header.draws.fetch_add(1, Release);
        Xoshiro256PlusPlus::seed_from_u64(self.board.setup.seed ^ u64::from(draw) << 32)
    }

    fn empty_inbox(&self, player: Player) {
        let seat = self.board.seat(player);
        seat.taken.store(seat.posted.load(Acquire), Release);
    }

    fn set_real_gold(&self, gold: RealGold) {
        self.board.header.real_gold.store(gold.encode(), Release);
    }

    fn revise(&self) {
        self.board.header.revision.fetch_add(1, Release);
    }

    fn set_bits(&self, pos: Pos, bits: u8) {
        self.cell(pos).fetch_or(bits, Release);
    }

    fn clear_bits(&self, pos: Pos, bits: u8) {
        self.cell(pos).fetch_and(!bits, Release);
    }

    fn cell(&self, pos: Pos) -> &AtomicU8 {
        &self.board.cells[self.board.size().index(pos)]
    }
}
