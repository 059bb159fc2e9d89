//! Agreeing on a match with no leader.
//!
//! Every player in a match reports it in each state, so the caller is not needed after the call.
//! The clock travels as the time since the call, so the players' own clocks need not agree. Of two
//! matches at once, everybody prefers the same one.

use std::time::{Duration, Instant};

use super::standings::Standings;
use crate::mazewar::{
    protocol::wire::{MatchReport, StandingReport, State, Ticket},
    rules::{Phase, Schedule, Tally, player::Id},
    view::{Identity, Match},
};

/// A match that is over is reported for this long after the last sign that somebody needs that.
const REPORT_FOR: Duration = Duration::from_secs(10);
const MAX_KNOWN: usize = 8;

#[derive(Debug)]
struct KnownMatch {
    ticket: Ticket,
    schedule: Schedule,
    standings: Standings,
    /// The last time at which somebody's standings may have differed from ours.
    last_unsettled: Instant,
}

impl KnownMatch {
    fn new(ticket: Ticket, schedule: Schedule) -> Self {
        Self { ticket, schedule, standings: Standings::default(), last_unsettled: schedule.called }
    }

    /// The lesser is preferred. Play beats a countdown, so that a player who calls a match without
    /// having heard of ours cannot restart it, whatever its clock says.
    fn precedence(&self, now: Instant) -> (u8, Ticket) {
        let order = match self.schedule.phase(now) {
            Phase::Playing => 0,
            Phase::Countdown => 1,
            Phase::Over => 2,
        };
        (order, self.ticket)
    }
}

#[derive(Debug, Default)]
pub struct Matches {
    /// The current match comes last. The others are kept so that a late report cannot restart one,
    /// and so that our tally is still there if we go back to one.
    known: Vec<KnownMatch>,
    /// The match and phase that [`Self::poll_phase`] last returned.
    polled: Option<(Ticket, Phase)>,
}

impl Matches {
    pub fn is_on(&self, now: Instant) -> bool {
        self.known.last().is_some_and(|current| now < current.schedule.end())
    }

    /// The match in which a shot or a tag counts now.
    pub fn in_play(&self, now: Instant) -> Option<Ticket> {
        let current = self.known.last()?;
        (current.schedule.phase(now) == Phase::Playing).then_some(current.ticket)
    }

    pub fn call(&mut self, ticket: Ticket, schedule: Schedule) {
        self.make_room();
        self.known.push(KnownMatch::new(ticket, schedule));
    }

    /// Takes in a peer's report. Nobody else's word counts on our own tally, whose id is `me`.
    pub fn handle_state(&mut self, state: &State, me: Option<Id>, arrived: Instant, now: Instant) {
        let Some(report) = state.extensions.match_report else { return };
        let age = Duration::from_millis(report.age_ms.into());
        let schedule = Schedule { called: arrived - age, length: report.length };
        let Some(index) = self.find_or_add(report.ticket, schedule, now) else { return };

        let heard = &mut self.known[index];
        // Delay only ever makes a match look younger, so the earliest estimate is the best. It
        // must never be too early, since an error would go round the players and grow each time.
        // So this counts from `now`: `arrived` comes from the calendar, which can be set.
        heard.schedule.called = heard.schedule.called.min(now - age);
        heard.schedule.length = heard.schedule.length.min(report.length);
        let mut has_changed = heard.standings.merge(state.id, &state.name, report.tally);
        for StandingReport { id, tally, name } in &state.extensions.standings {
            has_changed |= Some(*id) != me && heard.standings.merge(*id, name, *tally);
        }
        let is_over = heard.schedule.end() <= now;
        if has_changed || (is_over && heard.standings.checksum() != report.checksum) {
            heard.last_unsettled = now;
        }

        let precedence = heard.precedence(now);
        if !is_over && self.known.last().is_some_and(|it| precedence < it.precedence(now)) {
            self.known[index..].rotate_left(1);
        }
    }

    /// A player that we could not hear may have missed the end of the match, or we its last tags.
    pub fn note_arrival(&mut self, now: Instant) {
        if let Some(current) = self.known.last_mut() {
            current.last_unsettled = now;
        }
    }

    /// The current match's phase and schedule, if it or the phase has changed since the last call.
    pub fn poll_phase(&mut self, now: Instant) -> Option<(Phase, Schedule)> {
        let KnownMatch { ticket, schedule, .. } = *self.known.last()?;
        let phase = schedule.phase(now);
        (self.polled.replace((ticket, phase)) != Some((ticket, phase))).then_some((phase, schedule))
    }

    /// Puts us in the standings of the current match.
    pub fn enter(&mut self, me: &Identity) {
        if let Some(current) = self.known.last_mut() {
            current.standings.own_tally(me);
        }
    }

    /// Adds one to a count of ours in a match, even if that is over: a verdict can come late.
    pub fn count(
        &mut self,
        ticket: Option<Ticket>,
        me: &Identity,
        which: fn(&mut Tally) -> &mut u32,
        now: Instant,
    ) {
        if let Some(known) = self.known.iter_mut().find(|known| Some(known.ticket) == ticket) {
            let count = which(known.standings.own_tally(me));
            *count = count.saturating_add(1);
            known.last_unsettled = now;
        }
    }

    /// The MATCH and STANDING records of our next state. `reports` tells whether a peer still
    /// reports on a match itself.
    pub fn poll_report(
        &mut self,
        me: Id,
        reports: impl Fn(Id, Ticket) -> bool,
        now: Instant,
    ) -> Option<(MatchReport, Vec<StandingReport>)> {
        let KnownMatch { ticket, schedule, standings, last_unsettled } = self.known.last_mut()?;
        if schedule.end().max(*last_unsettled) + REPORT_FOR <= now {
            return None;
        }
        let report = MatchReport {
            ticket: *ticket,
            length: schedule.length,
            age_ms: (now - schedule.called).as_millis().try_into().unwrap_or(u32::MAX),
            tally: standings.tally(me)?,
            checksum: standings.checksum(),
        };
        Some((report, standings.poll_relayed(|id| id == me || reports(id, *ticket))))
    }

    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        self.known.last()?.schedule.next_tick(now)
    }

    pub fn snapshot(&self, is_here: impl Fn(Id) -> bool, now: Instant) -> Option<Match> {
        let KnownMatch { schedule, standings, .. } = self.known.last()?;
        Some(Match {
            phase: schedule.phase(now),
            length: schedule.length,
            remaining: schedule.remaining(now),
            standings: standings.ranked(is_here),
        })
    }

    /// A match that is over when we first hear of it is none of ours, and is not added.
    fn find_or_add(&mut self, ticket: Ticket, schedule: Schedule, now: Instant) -> Option<usize> {
        let index = self.known.iter().position(|known| known.ticket == ticket);
        if index.is_some() || schedule.end() <= now {
            return index;
        }
        self.make_room();
        let before_current = self.known.len().saturating_sub(1);
        self.known.insert(before_current, KnownMatch::new(ticket, schedule));
        Some(before_current)
    }

    fn make_room(&mut self) {
        if self.known.len() == MAX_KNOWN {
            self.known.remove(0);
        }
    }
}
