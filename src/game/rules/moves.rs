//! Moving: walls, finding gold, and the top speed.

use std::time::Duration;

use super::{
    CarryLimit, Effect, Event, Format, Gold, Player, RealGold, Refusal, Reply, Rules,
    state::time_left,
};
use crate::{
    cell::{G_FOOL, G_WALL},
    grid::{Dir, Pos},
};

/// The least time between two steps in a game with rounds.
pub const STEP: Duration = Duration::from_millis(100);
/// The same for the carrier in a chase.
pub(super) const CARRIER_STEP: Duration = Duration::from_millis(125);
/// How long a carrier may go without getting nearer to an exit than they have been.
pub const CARRY_LIMIT: Duration = Duration::from_secs(15);
/// How much of that limit each such step wins back. A slow bot's step takes less.
const CARRY_CREDIT: Duration = Duration::from_secs(1);

impl Rules<'_> {
    /// One step. Other players are no obstacle.
    pub(super) fn walk(&mut self, player: Player, dir: Dir) -> Result<Reply, Refusal> {
        self.begin_turn(player)?;
        let was_carrying = self.state.carrier() == Some(player.seat);
        let to = match self.state.settings().size.neighbour(player.pos, dir) {
            None if was_carrying => {
                self.win(player);
                return Ok(Reply::Won);
            }
            Some(to) if self.state.cell(to) & G_WALL == 0 => to,
            _ => return Ok(Reply::Blocked),
        };
        let mut reply = self.enter(player, to);
        if !self.format().has_rounds() {
            return Ok(reply);
        }
        if was_carrying {
            self.credit_progress(to);
        }
        let is_carrying = match self.meet(Player { pos: to, ..player }) {
            Some(thief) if thief == player.seat => {
                reply = Reply::Stole(to);
                true
            }
            Some(_) => false,
            None => was_carrying || reply == Reply::Found(to, Gold::Real),
        };
        if !player.person.has_own_pace {
            self.effect(Effect::ReadyAt(player.seat, self.now + self.format().step(is_carrying)));
        }
        Ok(reply)
    }

    pub(super) fn stand_still(&mut self, player: Player) -> Result<Reply, Refusal> {
        self.begin_turn(player)?;
        self.effect(Effect::ReadyAt(player.seat, self.now + STEP));
        Ok(Reply::Waited)
    }

    fn begin_turn(&mut self, player: Player) -> Result<(), Refusal> {
        if !self.state.has_started(self.now) || !time_left(player.ready_at, self.now).is_zero() {
            return Err(Refusal::TooSoon);
        }
        self.take_part(player);
        Ok(())
    }

    fn enter(&mut self, player: Player, to: Pos) -> Reply {
        let has_fools_gold = self.state.cell(to) & G_FOOL != 0;
        if has_fools_gold {
            // Before the step, so that a carrier who dies here drops the real gold on a bare cell.
            self.effect(Effect::TakeFoolsGold(to));
        }
        self.effect(Effect::Place(player.seat, Some(to)));
        if self.state.real_gold() == RealGold::Lying(to) {
            self.start_carry_limit(to, 0);
            let calls = self.call_offside(player.seat, to);
            self.give_real_gold(player);
            let reply = self.announce_find(player, to, Gold::Real);
            self.decision.events.extend(calls);
            reply
        } else if has_fools_gold {
            self.announce_find(player, to, Gold::Fools)
        } else {
            Reply::Moved(to)
        }
    }

    pub(super) fn start_carry_limit(&mut self, at: Pos, renewals: u32) {
        if self.format().has_rounds() {
            let until = self.now + CARRY_LIMIT;
            let nearest = self.field.to_exit().get(at).unwrap_or(0);
            self.effect(Effect::CarryLimit(CarryLimit { until, nearest, renewals }));
        }
    }

    /// Only a new best counts, so moving to and fro wins no time.
    fn credit_progress(&mut self, to: Pos) {
        let limit = self.state.carry_limit();
        if let Some(nearest) = self.field.to_exit().get(to).filter(|&it| it < limit.nearest) {
            let until = self.now + CARRY_LIMIT.min(time_left(limit.until, self.now) + CARRY_CREDIT);
            self.effect(Effect::CarryLimit(CarryLimit { until, nearest, ..limit }));
        }
    }

    fn announce_find(&mut self, player: Player, at: Pos, gold: Gold) -> Reply {
        let told = self.format().has_rounds().then_some(gold);
        self.event(Event::Found { number: player.seat, at, gold: told });
        Reply::Found(at, gold)
    }
}

impl Format {
    /// The time that a step takes at top speed.
    pub fn step(self, is_carrying: bool) -> Duration {
        if is_carrying && self == Self::Chase { CARRIER_STEP } else { STEP }
    }
}
