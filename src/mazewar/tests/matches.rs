//! Matches, each told as a short story.

use std::time::Duration;

use super::{
    Lan, NORTH, SOUTH, Who, at,
    hostile::eve,
    ms,
    network::{Conditions, Delivery},
};
use crate::mazewar::{
    protocol::wire::{Claim, Shot, State, Verdict},
    rules::{Command, Id, MatchTerms, Phase, Schedule},
    view::{Match, Request},
};

const COUNTDOWN: Duration = Schedule::COUNTDOWN;

impl Lan {
    pub(super) fn call_match(&mut self, who: Who, length: &str) {
        let length = length.parse().unwrap();
        self.call(who, MatchTerms { length, has_teams: false });
    }

    pub(super) fn call(&mut self, who: Who, terms: MatchTerms) {
        self.hosts[who].host.handle_request(self.now, Request::CallMatch(terms)).unwrap();
        self.wake(who);
    }

    pub(super) fn phase(&self, who: Who) -> Option<Phase> {
        self.view(who).current_match.map(|current| current.phase)
    }

    fn current_match(&mut self, who: Who) -> Match {
        self.wake(who);
        self.view(who).current_match.unwrap()
    }

    /// Such as "ann 10, bob -5 (left)".
    pub(super) fn podium(&mut self, who: Who) -> String {
        let standings = self.current_match(who).standings;
        let rows = standings.iter().map(|row| {
            format!(
                "{} {}{}",
                row.name,
                row.tally.score(),
                if row.has_left { " (left)" } else { "" }
            )
        });
        rows.collect::<Vec<_>>().join(", ")
    }

    /// A match of this length, whose play has just begun.
    fn in_play<const N: usize>(length: &str) -> (Self, [Who; N]) {
        let (mut lan, players) = Self::with(std::array::from_fn(|n| at(1 + 2 * n, NORTH)));
        lan.call_match(players[0], length);
        lan.run(COUNTDOWN + ms(20));
        (lan, players)
    }

    /// Lines two rats up, so that a shot takes 200 ms to hit.
    fn take_aim(&mut self, shooter: Who, victim: Who) {
        for (who, pose) in [(shooter, at(10, NORTH)), (victim, at(12, SOUTH))] {
            self.walk(who, pose.pos);
            while self.pose(who) != pose {
                self.command(who, Command::Right);
            }
            self.run(ms(20));
        }
    }

    pub(super) fn tag(&mut self, shooter: Who, victim: Who) {
        self.take_aim(shooter, victim);
        self.command(shooter, Command::Fire);
        self.run(ms(300));
    }
}

#[test]
fn a_match_has_a_countdown_fresh_places_scores_from_zero_and_a_podium() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.tag(bob, ann);
    let places = [ann, bob].map(|who| lan.pose(who).pos);
    lan.call_match(ann, "10s");
    lan.run(COUNTDOWN - ms(1));
    assert_eq!([ann, bob].map(|who| lan.phase(who)), [Some(Phase::Countdown); 2]);
    assert_eq!([ann, bob].map(|who| lan.pose(who).pos), places);

    lan.run(ms(2));
    assert_eq!([ann, bob].map(|who| lan.phase(who)), [Some(Phase::Playing); 2]);
    assert!(lan.pose(ann).pos != places[0] && lan.pose(bob).pos != places[1]);
    assert_eq!(lan.podium(bob), "ann 0, bob 0");

    lan.tag(ann, bob);
    lan.run(ms(10_000));
    lan.tag(ann, bob);
    assert_eq!([lan.podium(ann), lan.podium(bob)], ["ann 10, bob -5"; 2]);
    assert_eq!([lan.score(ann), lan.score(bob)], [15, 0], "the running totals go on");
    let mut news = lan.messages(bob);
    news.retain(|line| line.contains("match"));
    assert_eq!(news, ["A match of 10s is called", "The match is on", "The match is over"]);
}

#[test]
fn the_next_match_starts_from_zero_again() {
    let (mut lan, [ann, bob]) = Lan::in_play("2s");
    lan.tag(ann, bob);
    lan.call_match(bob, "1h");
    assert_eq!(lan.current_match(bob).length.seconds(), 2, "one is on already");

    lan.time_until(|lan| lan.phase(bob) == Some(Phase::Over));
    lan.call_match(bob, "5s");
    lan.run(COUNTDOWN + ms(20));
    lan.tag(bob, ann);
    assert_eq!([lan.podium(ann), lan.podium(bob)], ["bob 10, ann -5"; 2]);
}

#[test]
fn a_missile_fired_before_the_start_neither_flies_on_nor_counts() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, NORTH)]);
    lan.call_match(ann, "10s");
    lan.run(ms(2000));
    lan.net.cut(&[bob], &[ann]);
    lan.command(ann, Command::Fire);
    lan.run(ms(300));
    lan.command(cat, Command::Fire);
    lan.run(ms(720));
    assert_eq!((lan.view(cat).missiles, lan.view(cat).reload), (vec![], ms(0)));

    lan.net.heal();
    lan.run(ms(100));
    assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
    assert_eq!(lan.podium(bob), "ann 0, bob 0, cat 0");
}

#[test]
fn a_latecomer_joins_where_it_stands_and_learns_of_those_who_left() {
    let (mut lan, [ann, bob, cat]) = Lan::in_play("60s");
    lan.tag(bob, ann);
    lan.quit(bob);
    lan.crash(cat);
    lan.run(ms(45_000));

    let dan = lan.join("dan", Some(at(30, SOUTH)));
    lan.call_match(dan, "5m");
    lan.run(ms(1000));
    assert_eq!(lan.pose(dan), at(30, SOUTH));
    assert_eq!(lan.current_match(dan).remaining.as_secs(), 13);
    assert_eq!(lan.podium(dan), "bob 10 (left), cat 0 (left), dan 0, ann -5");
    lan.assert_matches_agree();
}

#[test]
fn a_crowd_that_has_left_stays_on_the_podium() {
    let (mut lan, [ann]) = Lan::in_play("60s");
    for _ in 0..40 {
        let visitor = lan.join("visitor", None);
        lan.run(ms(100));
        lan.quit(visitor);
    }
    let bob = lan.join("bob", None);
    lan.run(ms(2000));
    assert_eq!([ann, bob].map(|who| lan.current_match(who).standings.len()), [42, 42]);
}

#[test]
fn two_calls_at_once_become_the_earlier_match() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, SOUTH)]);
    lan.net.intercept(|_, _| Delivery::Delayed(ms(200)));
    lan.call_match(bob, "5s");
    lan.run(ms(100));
    lan.call_match(ann, "5m");
    lan.run(ms(10_000));
    for who in [ann, bob, cat] {
        let current = lan.current_match(who);
        assert_eq!((current.phase, current.length.seconds()), (Phase::Over, 5));
    }
    lan.assert_matches_agree();
}

#[test]
fn a_call_made_in_ignorance_cannot_restart_play_whatever_the_callers_clock_says() {
    for clock_error in [-86_400_000_000, 86_400_000_000] {
        let (mut lan, [ann, bob]) = Lan::in_play("60s");
        lan.tag(ann, bob);
        lan.clock_error_us = clock_error;
        lan.net.cut(&[ann, bob], &[bob + 1]);
        let cat = lan.join("cat", None);
        lan.call_match(cat, "5m");
        lan.run(ms(1000));
        assert_eq!([lan.phase(ann), lan.phase(cat)], [Phase::Playing, Phase::Countdown].map(Some));

        lan.net.heal();
        lan.run(ms(2000));
        assert_eq!(lan.podium(cat), "ann 10, cat 0, bob -5");
        lan.assert_matches_agree();
    }
}

#[test]
fn a_player_that_dates_every_datagram_too_early_does_not_hurry_the_clock() {
    let (mut lan, [ann, bob]) = Lan::in_play("60s");
    for _ in 0..20 {
        lan.suspend(bob);
        lan.run(ms(1000));
        for datagram in &mut lan.hosts[bob].inbox {
            datagram.arrived -= ms(500);
        }
        lan.resume(bob);
    }
    assert_eq!(lan.current_match(ann).remaining, ms(39_980));
}

#[test]
fn a_match_outlives_a_caller_whom_only_one_player_heard() {
    let (mut lan, [ann, _, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, SOUTH)]);
    lan.net.cut(&[ann], &[cat]);
    lan.call_match(ann, "5s");
    lan.crash(ann);
    lan.run(ms(9000));
    assert_eq!(lan.podium(cat), "bob 0, cat 0");
    assert_eq!(lan.phase(cat), Some(Phase::Over));
    lan.assert_matches_agree();
}

#[test]
fn a_dead_players_last_tag_reaches_all_if_it_reached_one() {
    let (mut lan, [ann, bob, cat]) = Lan::in_play("2s");
    lan.take_aim(ann, bob);
    lan.net.cut(&[ann], &[cat]);
    lan.tag(ann, bob);
    lan.crash(ann);
    lan.run(ms(6000));
    assert_eq!(lan.podium(cat), "ann 10 (left), cat 0, bob -5");
}

#[test]
fn halves_that_were_apart_at_the_end_get_one_podium_however_late_they_meet() {
    let (mut lan, [ann, bob, cat]) = Lan::in_play("10s");
    lan.take_aim(ann, bob);
    lan.net.split(&[ann, bob], &[cat]);
    lan.tag(ann, bob);
    lan.command(cat, Command::Fire);
    lan.quit(bob);
    lan.run(ms(600_000));

    lan.net.heal();
    lan.run(ms(3500));
    assert_eq!([lan.podium(ann), lan.podium(cat)], ["ann 10, cat -1, bob -5 (left)"; 2]);
}

#[test]
fn of_two_matches_that_meet_in_play_the_earlier_goes_on() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.net.split(&[ann], &[bob]);
    for who in [bob, ann] {
        lan.call_match(who, "60s");
        lan.run(ms(5000));
        lan.command(who, Command::Fire);
    }
    lan.net.heal();
    lan.run(ms(2000));
    assert_eq!(lan.podium(ann), "ann 0, bob -1");
    assert_eq!(lan.current_match(ann).remaining.as_secs(), 51);
}

#[test]
fn a_tag_in_the_last_instant_counts_on_both_sides_or_on_neither() {
    let mut podiums = Vec::new();
    for time_left in (150..400).step_by(10) {
        let (mut lan, [ann, bob]) = Lan::in_play("2s");
        lan.take_aim(ann, bob);
        lan.net.intercept(|_, _| Delivery::Delayed(ms(40)));
        let remaining = lan.current_match(ann).remaining;
        lan.run(remaining - ms(time_left));
        lan.command(ann, Command::Fire);
        lan.run(ms(2000));
        assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
        assert_eq!(lan.podium(ann), lan.podium(bob));
        podiums.push(lan.podium(ann));
    }
    podiums.dedup();
    assert_eq!(podiums, ["bob 0, ann -1", "ann 10, bob -5"]);
}

#[test]
fn a_tag_awarded_in_play_is_paid_in_the_match_long_after_its_end() {
    let (mut lan, [ann, bob]) = Lan::in_play("2s");
    lan.take_aim(ann, bob);
    lan.command(ann, Command::Fire);
    lan.run(ms(100));
    lan.net.cut(&[ann], &[bob]);
    lan.run(ms(60_000));
    lan.net.heal();
    lan.run(ms(2500));
    assert_eq!([lan.podium(ann), lan.podium(bob)], ["ann 10, bob -5"; 2]);
}

#[test]
fn a_player_without_matches_tags_and_is_tagged_but_is_not_in_the_standings() {
    let (mut lan, [ann]) = Lan::in_play("60s");
    let me = lan.rat(ann).id;
    let hear = |lan: &mut Lan, state: State| {
        lan.audit.record(&state);
        lan.inject(ann, &state.encode());
    };
    lan.command(ann, Command::Fire);
    let claims = vec![Claim { shooter: me, number: 1 }];
    hear(&mut lan, State { claims, ..eve(7, 1) });
    assert_eq!(lan.podium(ann), "ann 10");

    lan.walk(ann, at(19, NORTH).pos);
    let shots = vec![Shot { number: 1, origin: at(20, SOUTH), age_ms: 0 }];
    hear(&mut lan, State { shots, ..eve(7, 2) });
    let verdicts = vec![Verdict { victim: me, number: 1, in_match: None }];
    hear(&mut lan, State { verdicts, ..eve(7, 3) });
    assert_eq!((lan.podium(ann), lan.view(ann).others[0].id), ("ann 5".into(), Id(7)));
}

#[test]
fn robots_under_loss_end_with_one_podium_and_then_fall_quiet() {
    let (mut lan, players) = Lan::with([1, 3, 5, 7].map(|x| at(x, NORTH)));
    lan.net.conditions = Conditions::losing(0.3);
    for who in players {
        lan.automate(who, ms(100));
    }
    lan.call_match(players[0], "30s");
    lan.run(COUNTDOWN + ms(31_000));
    lan.assert_matches_agree();
    assert!(lan.audit.matches.tags() > 0 && lan.phase(players[3]) == Some(Phase::Over));

    lan.stop_robots();
    lan.net.conditions = Conditions::default();
    lan.run(ms(20_000));
    let sent = lan.hosts[0].bytes_sent;
    lan.run(ms(10_000));
    assert_eq!(lan.hosts[0].bytes_sent - sent, 10 * (25 + "ann".len()), "only bare heartbeats");
}

#[test]
fn a_player_who_sleeps_past_the_end_of_a_match_wakes_into_the_next() {
    let (mut lan, [sleeper]) = Lan::in_play("12s");
    lan.sleep(sleeper);
    lan.run(ms(14_000));
    let ann = lan.join("ann", None);
    lan.call_match(ann, "10m");
    lan.run(ms(6000));
    lan.resume(sleeper);
    lan.run(ms(2000));
    for who in [ann, sleeper] {
        assert!(lan.current_match(who).remaining > ms(590_000));
    }
}
