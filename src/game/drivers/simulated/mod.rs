//! The simulated driver: the real rules in memory, on a clock that jumps to the next deadline.
//!
//! Tests, tuning and `mazearena` play on it. One seed and the same choices give the same round.

mod memory;
#[cfg(test)]
mod tests;

use std::{mem, time::Duration};

pub use memory::MemoryGame;
use rand::{RngExt, SeedableRng};

use super::agent::{Agent, Choice};
use crate::{
    game::{
        maps::level::Level,
        rules::{
            Action, Command, Dice, Event, Format, Kind, PersonId, STEP, Seat, Snapshot, Time,
            upkeep_due,
        },
    },
    name::Name,
};

/// A round that takes longer has no winner.
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// How late a player may wake, in microseconds. It decides between those who are due together.
const JITTER: u64 = 2000;

/// One round. It ends with the win, before the rules would begin the next.
pub struct Simulation<'agents> {
    game: MemoryGame,
    players: Vec<Driven<'agents>>,
    /// For the jitter alone, so that where the gold lies does not depend on how anybody plays.
    dice: Dice,
    winner: Option<Seat>,
}

struct Driven<'agents> {
    id: PersonId,
    agent: &'agents mut dyn Agent,
    /// Every turn takes at least a step's time, so that nobody can stop the clock.
    free_at: Time,
    lateness: Duration,
}

impl<'agents> Simulation<'agents> {
    /// Seats the agents in their order. The error is the index of one for whom there is no room.
    pub fn new(
        level: &Level,
        format: Format,
        seed: u64,
        agents: impl IntoIterator<Item = (Kind, Option<Name>, &'agents mut dyn Agent)>,
    ) -> Result<Self, usize> {
        let mut game = MemoryGame::new(level, format, None, seed);
        let (mut players, mut dice) = (Vec::new(), Dice::seed_from_u64(!seed));
        for (kind, name, agent) in agents {
            let id = game.join(kind, name).map_err(|_| players.len())?;
            game.act(&Action::Play(id, Command::Ready)).expect("it has joined");
            players.push(Driven { id, agent, free_at: Time::ZERO, lateness: jitter(&mut dice) });
        }
        game.events.clear();
        for Driven { id, agent, .. } in &mut players {
            agent.start(&game.snapshot(Some(*id)));
        }
        Ok(Self { game, players, dice, winner: None })
    }

    pub fn now(&self) -> Time {
        self.game.now
    }

    /// The game as a spectator sees it.
    pub fn snapshot(&self) -> Snapshot {
        self.game.snapshot(None)
    }

    pub fn winner(&self) -> Option<Seat> {
        self.winner
    }

    /// Plays the next turn or upkeep, and returns its events. `None` once somebody has won, the
    /// time has run out, or nobody is left who wants to move.
    pub fn advance(&mut self) -> Option<Vec<Event>> {
        let upkeep = upkeep_due(&self.game, self.game.now).map(|time| (time, None));
        let turn = self.next_turn().map(|(time, index)| (time, Some(index)));
        let next = upkeep.into_iter().chain(turn).min();
        let (time, player) = next.filter(|it| self.winner.is_none() && it.0 < TIME_LIMIT)?;
        self.game.now = time;
        match player {
            Some(index) => self.take_turn(index),
            None => self.game.keep_up(),
        }
        let events = mem::take(&mut self.game.events);
        for event in &events {
            for Driven { id, agent, .. } in &mut self.players {
                agent.handle_event(event, &self.game.snapshot(Some(*id)));
            }
            if let Event::Won { number, .. } = *event {
                self.winner = Some(number);
            }
        }
        Some(events)
    }

    fn next_turn(&self) -> Option<(Time, usize)> {
        let turn = |(index, player): (usize, &Driven)| {
            let ready_at = self.game.occupant(self.game.seat_of(player.id)?)?.ready_at;
            let allowed = self.game.round().starts_at?.max(ready_at).max(player.free_at);
            let due = player.agent.due()?.max(allowed) + player.lateness;
            Some((due.max(self.game.now), index))
        };
        self.players.iter().enumerate().filter_map(turn).min()
    }

    fn take_turn(&mut self, index: usize) {
        let Self { game, players, dice, .. } = self;
        let player = &mut players[index];
        let id = player.id;
        (player.free_at, player.lateness) = (game.now + STEP, jitter(dice));
        match player.agent.choose(&game.snapshot(Some(id))) {
            Choice::Pass => {}
            Choice::Leave => {
                players.remove(index);
                game.perform(&Action::Leave(id)).expect("it is seated");
            }
            Choice::Play(command) => {
                let reply = game.perform(&Action::Play(id, command)).ok().flatten();
                let reply = Event::Reply(reply.expect("it is its turn"));
                player.agent.handle_event(&reply, &game.snapshot(Some(id)));
            }
        }
    }
}

fn jitter(dice: &mut Dice) -> Duration {
    Duration::from_micros(dice.random_range(1..=JITTER))
}
