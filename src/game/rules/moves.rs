//! Moving: walls, finding gold, stealing it, and the top speed.

use std::time::Duration;

use super::{
    Effect, Event, Format, Gold, Player, RealGold, Refusal, Reply, Rules, Seat, state::time_left,
};
use crate::{
    cell::{G_FOOL, G_WALL},
    grid::{Dir, Pos},
};

/// The least time between two steps in a game with rounds.
pub const STEP: Duration = Duration::from_millis(100);
/// The same for the carrier in a chase.
const CARRIER_STEP: Duration = Duration::from_millis(125);
/// How long the real gold cannot be stolen after it has changed hands.
pub(super) const PROTECTION: Duration = Duration::from_millis(1500);

impl Rules<'_> {
    /// One step. Other players are no obstacle.
    pub(super) fn walk(&mut self, player: Player, dir: Dir) -> Result<Reply, Refusal> {
        let delay = self.state.delay(player, self.now);
        if !delay.is_zero() {
            return Err(Refusal::TooSoon(delay));
        }
        let was_carrying = self.state.carrier() == Some(player.seat());
        let reply = match self.state.settings().size.neighbour(player.pos, dir) {
            None if was_carrying => {
                self.win(player);
                return Ok(Reply::Won);
            }
            Some(to) if self.state.cell(to) & G_WALL == 0 => self.enter(player.seat(), to),
            _ => return Ok(Reply::Blocked),
        };
        if self.format().has_rounds() && !player.has_own_pace {
            let is_carrying =
                was_carrying || matches!(reply, Reply::Found(_, Gold::Real) | Reply::Stole(_));
            let step = self.format().step(is_carrying);
            self.effect(Effect::ReadyAt(player.seat(), self.now + step));
        }
        Ok(reply)
    }

    fn enter(&mut self, seat: Seat, to: Pos) -> Reply {
        let has_fools_gold = self.state.cell(to) & G_FOOL != 0;
        if has_fools_gold {
            // Before the step, so that a carrier who dies here drops the real gold on a bare cell.
            self.effect(Effect::TakeFoolsGold(to));
        }
        self.effect(Effect::Place(seat, Some(to)));
        if self.state.real_gold() == RealGold::Lying(to) {
            self.give_real_gold(seat);
            self.announce_find(seat, to, Gold::Real)
        } else if let Some(victim) = self.unprotected_carrier_at(to) {
            self.give_real_gold(seat);
            self.event(Event::Stole { who: self.state.who(seat), from: self.state.who(victim) });
            Reply::Stole(to)
        } else if has_fools_gold {
            self.announce_find(seat, to, Gold::Fools)
        } else {
            Reply::Moved(to)
        }
    }

    fn unprotected_carrier_at(&self, pos: Pos) -> Option<Seat> {
        let carrier = self.state.carrier().filter(|_| self.format() == Format::Chase)?;
        let is_protected = !time_left(self.state.protected_until(), self.now).is_zero();
        (self.state.player(carrier)?.pos == pos && !is_protected).then_some(carrier)
    }

    fn give_real_gold(&mut self, seat: Seat) {
        self.effect(Effect::RealGold(RealGold::Carried(seat)));
        if self.format() == Format::Chase {
            self.effect(Effect::ProtectUntil(self.now + PROTECTION));
        }
    }

    fn announce_find(&mut self, seat: Seat, at: Pos, gold: Gold) -> Reply {
        let told = self.format().has_rounds().then_some(gold);
        self.event(Event::Found { who: self.state.who(seat), at, gold: told });
        Reply::Found(at, gold)
    }
}

impl Format {
    /// The time that a step takes at top speed.
    pub fn step(self, is_carrying: bool) -> Duration {
        if is_carrying && self == Self::Chase { CARRIER_STEP } else { STEP }
    }
}
