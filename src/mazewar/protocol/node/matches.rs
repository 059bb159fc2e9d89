//! Agreeing on a match with no leader.
//!
//! Every player in a match reports it in each state, so the caller is not needed after the call.
//! The clock travels as the time since the call, so the players' own clocks need not agree. Of two
//! matches at once, everybody prefers the same one.

use std::time::{Duration, Instant};

use super::standings::Standings;
use crate::mazewar::{
    protocol::wire::{Extensions, MatchReport, StandingReport, State, Ticket},
    rules::{Id, MatchTerms, Phase, Schedule, Tally, Team},
    view::{Identity, Match, Standing},
};

/// A match that is over is still reported for this long after the standings were last in doubt.
const REPORT_FOR: Duration = Duration::from_secs(10);
const MAX_KNOWN: usize = 8;

#[derive(Debug)]
struct KnownMatch {
    ticket: Ticket,
    schedule: Schedule,
    has_teams: bool,
    standings: Standings,
    /// The last time at which somebody's standings may have differed from ours.
    last_unsettled: Instant,
}

impl KnownMatch {
    fn new(ticket: Ticket, schedule: Schedule) -> Self {
        let standings = Standings::default();
        Self { ticket, schedule, has_teams: false, standings, last_unsettled: schedule.called }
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
        self.known.last().is_some_and(|current| now < current.schedule.end)
    }

    /// The match in which a shot or a tag counts now.
    pub fn in_play(&self, now: Instant) -> Option<Ticket> {
        let current = self.known.last()?;
        (current.schedule.phase(now) == Phase::Playing).then_some(current.ticket)
    }

    /// The phase and standings of the match that is on, if it has teams.
    pub fn team_match(&self, now: Instant) -> Option<(Phase, &Standings)> {
        let current = self.known.last().filter(|it| it.has_teams && self.is_on(now))?;
        Some((current.schedule.phase(now), &current.standings))
    }

    pub fn team(&self, id: Id, now: Instant) -> Option<Team> {
        self.team_match(now)?.1.row(id)?.team
    }

    pub fn call(&mut self, ticket: Ticket, terms: MatchTerms, now: Instant) {
        self.make_room();
        let called = KnownMatch::new(ticket, Schedule::new(now, terms.length));
        self.known.push(KnownMatch { has_teams: terms.has_teams, ..called });
    }

    /// Takes in a peer's report. What it says of the player `me` is ignored.
    pub fn handle_state(&mut self, state: &State, me: Option<Id>, arrived: Instant, now: Instant) {
        let Some(report) = state.extensions.match_report else { return };
        let age = Duration::from_millis(report.age_ms.into());
        let known = self.known.iter().position(|known| known.ticket == report.ticket);
        let add = || self.add(report.ticket, Schedule::new(arrived - age, report.length), now);
        let Some(index) = known.or_else(add) else { return };

        let heard = &mut self.known[index];
        // Delay only ever makes a match look younger, so the earliest estimate is the best. One
        // that was too early would spread to every player, and grow as it went round. So this
        // counts from `now`, and not from `arrived`, which is wrong if the wall clock was set.
        let (Schedule { called, length, .. }, estimate) = (heard.schedule, now - age);
        if estimate < called || report.length < length {
            heard.schedule = Schedule::new(called.min(estimate), length.min(report.length));
        }
        heard.has_teams |= !state.extensions.teams.is_empty();
        let mut has_changed = heard.standings.merge(state, state.id, &state.name, report.tally);
        for StandingReport { id, tally, name } in &state.extensions.standings {
            has_changed |= Some(*id) != me && heard.standings.merge(state, *id, name, *tally);
        }
        let is_over = heard.schedule.end <= now;
        if has_changed || (is_over && heard.standings.checksum() != report.checksum) {
            heard.last_unsettled = now;
        }

        if let [heard, .., current] = &self.known[index..]
            && !is_over
            && heard.precedence(now) < current.precedence(now)
        {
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
    pub fn poll_phase(
        &mut self,
        is_here: impl Fn(Id) -> bool,
        now: Instant,
    ) -> Option<(Phase, Schedule)> {
        let KnownMatch { ticket, schedule, standings, .. } = self.known.last_mut()?;
        let phase = schedule.phase(now);
        let before = self.polled.replace((*ticket, phase));
        if before == Some((*ticket, Phase::Countdown)) && phase != Phase::Countdown {
            standings.keep_starters(is_here);
        }
        (before != self.polled).then_some((phase, *schedule))
    }

    /// Puts us in the standings of the current match, and returns our row.
    pub fn enter(&mut self, me: &Identity) -> Option<&mut Standing> {
        Some(self.known.last_mut()?.standings.own_row(me))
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
            let count = which(&mut known.standings.own_row(me).tally);
            *count = count.saturating_add(1);
            known.last_unsettled = now;
        }
    }

    /// The MATCH, STANDING and TEAM records of our next state. `reports` tells whether a peer still
    /// reports on a match itself.
    pub fn poll_report(
        &mut self,
        me: Id,
        reports: impl Fn(Id, Ticket) -> bool,
        now: Instant,
    ) -> Option<Extensions> {
        let KnownMatch { ticket, schedule, standings, last_unsettled, .. } =
            self.known.last_mut()?;
        if schedule.end.max(*last_unsettled) + REPORT_FOR <= now {
            return None;
        }
        let report = MatchReport {
            ticket: *ticket,
            length: schedule.length,
            age_ms: (now - schedule.called).as_millis().try_into().unwrap_or(u32::MAX),
            tally: standings.row(me)?.tally,
            checksum: standings.checksum(),
        };
        // Nobody is relayed during the countdown, since whoever leaves then is to be forgotten.
        let is_countdown = now < schedule.start;
        let relayed = standings.poll_relayed(|id| is_countdown || id == me || reports(id, *ticket));
        let listed = [me].into_iter().chain(relayed.iter().map(|row| row.id));
        let teams = listed.filter_map(|id| Some((id, standings.row(id)?.team?))).collect();
        let (match_report, standings) = (Some(report), relayed);
        Some(Extensions { match_report, standings, teams, ..Extensions::default() })
    }

    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        self.known.last()?.schedule.next_tick(now)
    }

    pub fn snapshot(&self, is_here: impl Fn(Id) -> bool, now: Instant) -> Option<Match> {
        let KnownMatch { schedule, standings, has_teams, .. } = self.known.last()?;
        Some(Match {
            phase: schedule.phase(now),
            length: schedule.length,
            has_teams: *has_teams,
            remaining: schedule.remaining(now),
            standings: standings.ranked(is_here),
        })
    }

    /// A match that is already over when we first hear of it is not added.
    fn add(&mut self, ticket: Ticket, schedule: Schedule, now: Instant) -> Option<usize> {
        if schedule.end <= now {
            return None;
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
