//! A player's place in a game, and their turns at writing it.

use std::{
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use super::{
    Game, Heard, Holder, JoinError, Kind, Writer, lobby, locks::Lock, semaphore::Semaphore,
    turn::Turn,
};
use crate::{
    game::{field::Field, player::Player},
    grid::Grid,
};

/// The one wait on the semaphore. Turns last microseconds, so after this something is wrong.
const FIRST_WAIT: Duration = Duration::from_millis(50);
/// After that the caller goes back to its keys and signals, and tries again this often.
const RETRY: Duration = Duration::from_millis(10);
/// A stall this long is no accident of scheduling.
const NOTICEABLE: Duration = Duration::from_millis(300);

/// Dropping it leaves the game.
pub struct Seat {
    player: Player,
    access: Access,
}

/// What it takes to write a game.
struct Access {
    game: Rc<Game>,
    semaphore: Semaphore,
    field: Field,
    stall: Option<Stall>,
}

#[derive(Clone, Copy)]
struct Stall {
    since: Instant,
    holder: Holder,
}

impl Seat {
    /// Takes the lowest free seat. A `new_map` is laid out first.
    pub(super) fn take(
        game: Game,
        semaphore: Semaphore,
        new_map: Option<&Grid>,
        kind: Kind,
        deadline: Instant,
    ) -> Result<Self, JoinError> {
        let field = match new_map {
            Some(map) => Field::of(map),
            None => Field::of(&game.board().walls()),
        };
        let (game, field) = (Rc::new(game), field.ok_or(JoinError::Corrupt)?);
        let mut access = Access { game: Rc::clone(&game), semaphore, field, stall: None };
        let sit_down = |writer: &Writer| {
            new_map.into_iter().for_each(|map| writer.furnish(map));
            clear_away_dead(&game, None, writer);
            let is_free = |&player: &Player| Lock::Seat(player).try_take(&game.file);
            let player = Player::all().find(is_free).ok_or(JoinError::Full)?;
            // Its last occupant may have died since we looked.
            writer.unseat(player);
            if !writer.seat(player, kind) {
                Lock::Seat(player).release(&game.file);
                return Err(JoinError::NoRoom);
            }
            Ok(player)
        };
        let player = access.insist(None, deadline, sit_down).map_err(JoinError::Stalled)??;
        Ok(Self { player, access })
    }

    pub fn player(&self) -> Player {
        self.player
    }

    pub fn game(&self) -> &Rc<Game> {
        &self.access.game
    }

    pub fn field(&self) -> &Field {
        &self.access.field
    }

    /// Makes changes under the semaphore, then wakes the others. `None` means that somebody else
    /// is sitting on it: try again at [`Self::retry_at`].
    pub fn write<T>(&mut self, change: impl FnOnce(&Writer) -> T) -> Option<T> {
        self.access.attempt(Some(self.player), change)
    }

    /// Call after each wait. It clears away any dead players and what they left half done, and
    /// fails if another program has cut the segment short or wiped us from it.
    pub fn heed(&mut self, heard: Heard) -> Result<(), JoinError> {
        let (game, me) = (Rc::clone(self.game()), Some(self.player));
        let is_cut_short = heard >= Heard::Change && !game.is_intact();
        if is_cut_short || game.board().position(self.player).is_none() {
            return Err(JoinError::Ejected);
        }
        let is_untidy = || {
            dead(&game, me).next().is_some()
                || Turn::is_orphaned(&game.file, &self.access.semaphore)
        };
        // An empty turn also finds out whether a stall is over.
        if self.access.stall.is_some() || heard == Heard::Death && is_untidy() {
            self.write(|writer| clear_away_dead(&game, me, writer));
        }
        Ok(())
    }

    pub fn retry_at(&self) -> Option<Instant> {
        self.access.stall.map(|_| Instant::now() + RETRY)
    }

    /// Who has kept us from writing for long enough that the player should be told.
    pub fn waiting_for(&self) -> Option<Holder> {
        self.access.stall.filter(|stall| stall.since.elapsed() > NOTICEABLE).map(|it| it.holder)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let (game, me) = (Rc::clone(self.game()), self.player);
        if game.is_intact() {
            // If this fails we leave as the dead do, and the others clear us away.
            let since = self.access.stall.map_or_else(Instant::now, |stall| stall.since);
            let _ = self.access.insist(Some(me), since + NOTICEABLE, |writer| writer.unseat(me));
        }
        Lock::Seat(me).release(&game.file);
        game.ring();
        lobby::leave(&game);
    }
}

impl Access {
    fn attempt<T>(&mut self, me: Option<Player>, change: impl FnOnce(&Writer) -> T) -> Option<T> {
        let game = &self.game;
        let patience = if self.stall.is_some() { Duration::ZERO } else { FIRST_WAIT };
        let Some(turn) = Turn::take(&game.file, &self.semaphore, me, patience) else {
            let first = || Stall { since: Instant::now(), holder: Holder::default() };
            let stall = self.stall.get_or_insert_with(first);
            stall.holder = stall.holder.narrowed(&game.file);
            return None;
        };
        self.stall = None;
        let writer = Writer { board: game.board(), field: &self.field.grid };
        if turn.is_inherited {
            writer.repair();
        }
        let outcome = change(&writer);
        drop(turn);
        game.ring();
        Some(outcome)
    }

    fn insist<T>(
        &mut self,
        me: Option<Player>,
        deadline: Instant,
        change: impl Fn(&Writer) -> T,
    ) -> Result<T, Holder> {
        loop {
            match self.attempt(me, &change) {
                Some(outcome) => return Ok(outcome),
                None if Instant::now() < deadline => thread::sleep(RETRY),
                None => return Err(self.stall.map(|stall| stall.holder).unwrap_or_default()),
            }
        }
    }
}

/// Those on the board whose seat lock the kernel has freed.
fn dead(game: &Game, me: Option<Player>) -> impl Iterator<Item = Player> {
    let others = game.board().players().filter(move |&player| Some(player) != me);
    others.filter(|&player| !Lock::Seat(player).is_held_by_another(&game.file))
}

fn clear_away_dead(game: &Game, me: Option<Player>, writer: &Writer) {
    dead(game, me).for_each(|player| writer.unseat(player));
}
