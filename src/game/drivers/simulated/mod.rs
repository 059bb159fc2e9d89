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
            Action, Command, Dice, Event, Format, Kind, PersonId, Refusal, Reply, STEP, Seat, Time,
        },
    },
    name::Name,
};

/// A round that takes longer has no winner.
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// How late a player may wake, in microseconds. It decides between those who are due together.
const JITTER: u64 = 2000;

pub struct Simulation<'agents> {
    game: MemoryGame,
    players: Vec<Driven<'agents>>,
    /// For the jitter alone, so that where the gold lies does not depend on how anybody plays.
    dice: Dice,
}

struct Driven<'agents> {
    id: PersonId,
    agent: &'agents mut dyn Agent,
    /// Every command takes at least a step's time, so that nobody can stop the clock.
    free_at: Time,
    lateness: Duration,
}

impl<'agents> Simulation<'agents> {
    pub fn new(level: &Level, format: Format, seed: u64) -> Self {
        let game = MemoryGame::new(level, format, None, seed);
        Self { game, players: Vec::new(), dice: Dice::seed_from_u64(!seed) }
    }

    /// Gives the agent the lowest free seat.
    pub fn seat(
        &mut self,
        kind: Kind,
        name: Option<Name>,
        agent: &'agents mut dyn Agent,
    ) -> Result<Seat, Refusal> {
        let (id, lateness) = (self.game.join(kind, name)?, jitter(&mut self.dice));
        let seat = self.game.state().seat_of(id).ok_or(Refusal::Full)?;
        self.game.act(&Action::Play(id, Command::Ready))?;
        self.players.push(Driven { id, agent, free_at: Time::ZERO, lateness });
        Ok(seat)
    }

    /// Returns the winner, unless the time runs out or nobody is left who wants to move.
    /// `spectator` sees the game at the start, and after each turn with the events of that turn.
    pub fn play_round(mut self, mut spectator: impl FnMut(&MemoryGame, &[Event])) -> Option<Seat> {
        self.game.events.clear();
        for Driven { id, agent, .. } in &mut self.players {
            agent.start(&self.game.snapshot(Some(*id)));
        }
        spectator(&self.game, &[]);
        loop {
            let upkeep = self.game.upkeep_due().map(|time| (time, None));
            let turn = self.next_turn().map(|(time, index)| (time, Some(index)));
            let (time, player) =
                upkeep.into_iter().chain(turn).min().filter(|it| it.0 < TIME_LIMIT)?;
            self.game.now = time;
            self.game.keep_up();
            let winner = player.and_then(|index| self.take_turn(index));
            let events = mem::take(&mut self.game.events);
            for event in &events {
                for Driven { id, agent, .. } in &mut self.players {
                    agent.handle_event(event, &self.game.snapshot(Some(*id)));
                }
            }
            spectator(&self.game, &events);
            if winner.is_some() {
                return winner;
            }
        }
    }

    fn next_turn(&self) -> Option<(Time, usize)> {
        let now = self.game.now;
        let turn = |(index, player): (usize, &Driven)| {
            let due = player.agent.due()?.max(player.free_at).max(self.game.movable_at(player.id)?);
            Some(((due + player.lateness).max(now), index))
        };
        self.players.iter().enumerate().filter_map(turn).min()
    }

    /// Returns the player's seat if they have won.
    fn take_turn(&mut self, index: usize) -> Option<Seat> {
        let Self { game, players, dice } = self;
        let player = &mut players[index];
        let id = player.id;
        (player.free_at, player.lateness) = (game.now, jitter(dice));
        match player.agent.choose(&game.snapshot(Some(id))) {
            Choice::Pass => None,
            Choice::Leave => {
                players.remove(index);
                game.act(&Action::Leave(id)).expect("it is seated");
                None
            }
            Choice::Play(command) => {
                let reply = game.act(&Action::Play(id, command)).expect("it is its turn")?;
                let winner = (reply == Reply::Won).then(|| game.state().seat_of(id)).flatten();
                player.free_at += STEP;
                player.agent.handle_event(&Event::Reply(reply), &game.snapshot(Some(id)));
                winner
            }
        }
    }
}

fn jitter(dice: &mut Dice) -> Duration {
    Duration::from_micros(dice.random_range(1..=JITTER))
}
