//! Joining and leaving.

use std::cmp::Reverse;

use rand::seq::IteratorRandom;

use super::{
    Effect, Event, Kind, Newcomer, Player, PlayerId, RealGold, Refusal, Rules, Score, Seat, Time,
    Who,
};
use crate::name::Name;

impl Rules<'_> {
    /// Gives the newcomer the lowest free seat, or else a bot's, and a random empty cell.
    pub(super) fn join(&mut self, newcomer: &Newcomer) -> Result<(), Refusal> {
        let Newcomer { token, kind, has_own_pace, quota, .. } = *newcomer;
        let state = self.state;
        if state.players().filter(|it| it.kind == kind).count() >= quota {
            return Err(Refusal::Full);
        }
        let seat = match Seat::all().find(|&seat| state.player(seat).is_none()) {
            Some(free) => free,
            None => {
                let bot = self.bot_to_evict(kind).ok_or(Refusal::Full)?;
                self.leave(bot, true);
                bot.seat()
            }
        };
        let empty_cells = self.field.grid.floor().filter(|&pos| state.cell(pos) == 0);
        let pos = empty_cells.choose(self.dice).ok_or(Refusal::NoRoom)?;
        let stem = if kind.is_bot() { "bot" } else { "player" };
        let name =
            newcomer.name.clone().unwrap_or_else(|| Name::numbered(stem, seat.number().into()));
        let (id, ready_at, score) = (PlayerId { seat, token }, Time::ZERO, Score::default());
        let player = Player { id, kind, pos, has_own_pace, ready_at, score };
        self.effect(Effect::Admit(player, name.clone()));
        self.event(Event::Joined { who: Who { seat, name }, at: pos, is_bot: kind.is_bot() });
        Ok(())
    }

    /// Takes a player off the board. Real gold that they carry stays where they stood.
    pub(super) fn leave(&mut self, player: Player, is_evicted: bool) {
        let seat = player.seat();
        let dropped = (self.state.carrier() == Some(seat)).then_some(player.pos);
        if let Some(pos) = dropped {
            // Before the seat is freed, so that the gold is never carried by nobody.
            self.effect(Effect::RealGold(RealGold::Lying(pos)));
        }
        self.effect(Effect::Place(seat, None));
        self.event(Event::Left { who: self.state.who(seat), dropped, is_evicted });
    }

    /// The bot whose leaving changes the least. Nobody is evicted from a plain game, or by a bot.
    fn bot_to_evict(&self, newcomer: Kind) -> Option<Player> {
        if newcomer.is_bot() || !self.format().has_rounds() {
            return None;
        }
        let (carrier, match_number) = (self.state.carrier(), self.state.round().match_number);
        self.state.players().filter(|it| it.kind.is_bot()).min_by_key(|bot| {
            let is_carrier = carrier == Some(bot.seat());
            let wins = bot.score.wins_in(match_number);
            (bot.kind != Kind::Opponent, is_carrier, wins, Reverse(bot.seat()))
        })
    }
}
