//! Random games under every fault at once, which must then heal.
//!
//! `MAZEWAR_SEEDS=0..10000` picks the seeds. A single seed prints all that happens.

use std::{env, ops::Range, thread};

use rand::{RngExt, seq::IndexedRandom};

use super::{
    Lan, Life, Who,
    bottleneck::{Bottleneck, Overflow},
    maze_of, ms,
    network::Conditions,
    topology::Layout,
};
use crate::{
    grid::Pos,
    mazewar::rules::{Command, MatchTerms, Maze, Phase},
};

const QUICK_BATCH: Range<u64> = 0..24;
const MAX_PLAYERS: usize = 7;
const TURNS: usize = 600;

#[derive(Clone, Copy, Debug)]
enum Trouble {
    Conditions,
    Split,
    OneWay,
    Heal,
    Join,
    Quit,
    Crash,
    Restart,
    Suspension,
    Sleep,
    Congestion,
}

const TROUBLES: [Trouble; 15] = {
    use Trouble::*;
    [
        Conditions, Conditions, Split, OneWay, Heal, Heal, Join, Join, Quit, Crash, Restart,
        Suspension, Suspension, Sleep, Congestion,
    ]
};

#[test]
fn storms_heal_on_one_lan() {
    let seeds = chosen_seeds().unwrap_or(QUICK_BATCH);
    let (mut tags, mut match_tags, mut lost_claims, mut lines) = (0, 0, 0, 0);
    for seed in seeds.clone() {
        let lan = storm(seed, seeds.clone().count() == 1);
        tags += lan.audit.tags();
        match_tags += lan.audit.matches.tags();
        lost_claims += lan.audit.lost_claims();
        lines += (0..lan.hosts.len()).map(|who| lan.assert_chat_in_order(who)).sum::<usize>();
    }
    println!("seeds {seeds:?}: {tags} tags, and {lost_claims} hits that lost to another's claim");
    println!("{match_tags} of the tags counted in a match; {lines} lines of chat were shown");
    let is_wild = tags > 200 && match_tags > 100 && lost_claims > 0 && lines > 100;
    assert!(seeds != QUICK_BATCH || is_wild, "the storms are too tame");
}

#[test]
fn a_seed_replays_exactly() {
    let outcome = |lan: Lan| -> Vec<_> {
        lan.hosts.iter().map(|it| (it.host.player().unwrap().view(), it.bytes_sent)).collect()
    };
    assert_eq!(outcome(storm(1, false)), outcome(storm(1, false)));
}

/// Those that `MAZEWAR_SEEDS` picks.
pub fn chosen_seeds() -> Option<Range<u64>> {
    let text = env::var("MAZEWAR_SEEDS").ok()?;
    let number = |text: &str| text.parse().expect("MAZEWAR_SEEDS is N or N..M");
    Some(match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    })
}

fn storm(seed: u64, is_traced: bool) -> Lan {
    let _replay = ReplayHint { seed, test: "storms_heal_on_one_lan" };
    let mut lan = rage(seed, Layout::OneLan, is_traced);
    heal_and_check(&mut lan);
    lan
}

/// Plays a storm up to the moment at which the network heals.
pub fn rage(seed: u64, layout: Layout, is_traced: bool) -> Lan {
    let mut lan = Lan { is_traced, ..Lan::in_maze(arena(seed), seed) };
    lan.topology.layout = layout;
    lan.change_conditions();
    for _ in 0..lan.rng.random_range(2..=MAX_PLAYERS) {
        lan.join_somebody();
    }
    for turn in 0..TURNS {
        if turn == TURNS / 2 {
            lan.end_the_doomed_relay();
        }
        lan.press_a_key();
        lan.perhaps_call_or_chat();
        if lan.rng.random_bool(0.03) {
            lan.cause_trouble();
        }
        let pause = lan.rng.random_range(0..80);
        lan.run(ms(pause));
    }

    // Play stops, and what is in the air lands while the trouble lasts.
    lan.stop_robots();
    // A newcomer makes its call when it has finished joining.
    lan.run(ms(500));
    lan.time_until(|lan| lan.all(Life::Running).iter().all(|&who| lan.has_landed(who)));
    lan
}

pub fn heal_and_check(lan: &mut Lan) {
    lan.trace(format_args!("the storm ends"));
    lan.net.heal();
    (lan.net.conditions, lan.net.bottleneck) = (Conditions::default(), None);
    for who in lan.all(Life::Suspended) {
        lan.resume(who);
    }

    // Whoever wakes up may have a missile still to land, and the start of a match moves everybody.
    let is_still =
        |lan: &Lan, &who: &Who| lan.has_landed(who) && lan.phase(who) != Some(Phase::Countdown);
    lan.time_until(|lan| lan.all(Life::Running).iter().all(|who| is_still(lan, who)));
    lan.run(ms(3000));
    assert_eq!(lan.survivors_agree(), Ok(()));
    lan.run(ms(2500));
    if lan.topology.layout != Layout::OneLan {
        // Each relay in turn can pass on a dead player's last state for 1.5 s after it came.
        lan.run(ms(1500) * lan.all(Life::Running).len() as u32);
    }
    lan.assert_agreement();
    lan.assert_matches_agree();
}

/// Cramped mazes make rats collide, and line up for one missile.
fn arena(seed: u64) -> Maze {
    match seed % 3 {
        0 => Maze::built_in(),
        1 => maze_of(|Pos { x, y }| y == 1 && x < 24),
        _ => maze_of(|Pos { x, y }| x <= 8 && y <= 4 && (x % 4 == 0 || y % 4 == 0)),
    }
}

impl Lan {
    fn pick(&mut self, life: Life) -> Option<Who> {
        self.all(life).choose(&mut self.rng).copied()
    }

    /// Whether this player has no missile in flight.
    pub(super) fn has_landed(&self, who: Who) -> bool {
        self.view(who).my_missile().is_none()
    }

    fn join_somebody(&mut self) {
        self.clock_error_us = *[0, -3_600_000_000, 5_000_000].choose(&mut self.rng).unwrap();
        let who = self.join_as_laid_out(&format!("rat{}", self.hosts.len()), None);
        if self.rng.random_bool(0.5) {
            let interval = self.rng.random_range(30..300);
            self.automate(who, ms(interval));
        }
    }

    fn press_a_key(&mut self) {
        use Command::{About, Back, Fire, Forward, Left, Right};
        let keys = [Forward, Forward, Forward, Back, Left, Right, About, Fire, Fire];
        let &command = keys.choose(&mut self.rng).unwrap();
        if let Some(who) = self.pick(Life::Running) {
            self.command(who, command);
        }
    }

    fn perhaps_call_or_chat(&mut self) {
        let Some(who) = self.pick(Life::Running) else { return };
        if self.rng.random_bool(0.01) {
            let length = ["2s", "6s", "15s", "5m"].choose(&mut self.rng).unwrap();
            let has_teams = self.rng.random();
            self.call(who, MatchTerms { length: length.parse().unwrap(), has_teams });
        } else if self.rng.random_bool(0.01) {
            self.say(who, "hello").unwrap();
        }
    }

    fn change_conditions(&mut self) {
        let mut one_of = |odds: &[f64]| *odds.choose(&mut self.rng).unwrap();
        let conditions = Conditions {
            loss: one_of(&[0.0, 0.05, 0.3, 0.6]),
            burst: one_of(&[0.0, 0.02]),
            duplication: one_of(&[0.0, 0.3]),
            max_delay: ms(300).mul_f64(one_of(&[0.0, 0.1, 1.0])),
        };
        self.trace(format_args!("{conditions:?}"));
        self.net.conditions = conditions;
    }

    fn cause_trouble(&mut self) {
        let (one, other): (Vec<_>, _) = (0..self.hosts.len()).partition(|_| self.rng.random());
        let has_room = self.hosts.len() - self.all(Life::Gone).len() < MAX_PLAYERS;
        let (running, suspended) = (self.pick(Life::Running), self.pick(Life::Suspended));
        let &trouble = TROUBLES.choose(&mut self.rng).unwrap();
        self.trace(format_args!("{trouble:?} (sides {one:?} {other:?}, victim {running:?})"));
        match (trouble, running, suspended) {
            (Trouble::Conditions, ..) => self.change_conditions(),
            (Trouble::Split, ..) => self.net.split(&one, &other),
            (Trouble::OneWay, ..) => self.net.cut(&one, &other),
            (Trouble::Heal, ..) => self.net.heal(),
            (Trouble::Join, ..) if has_room => self.join_somebody(),
            (Trouble::Quit | Trouble::Crash | Trouble::Restart, Some(who), _)
                if self.is_indispensable(who) => {}
            (Trouble::Quit, Some(who), _) => self.quit(who),
            (Trouble::Crash, Some(who), _) => self.crash(who),
            (Trouble::Restart, Some(who), _) => {
                let me = self.rat(who);
                self.crash(who);
                self.join_as_laid_out(me.name.as_str(), Some(me.pose));
            }
            (Trouble::Suspension | Trouble::Sleep, _, Some(who)) => self.resume(who),
            (Trouble::Sleep, Some(who), None) => self.sleep(who),
            (Trouble::Congestion, ..) => {
                let line = Bottleneck::new(&one, 3000.0, Overflow::Queue(ms(300)));
                self.net.bottleneck = self.net.bottleneck.is_none().then_some(line);
            }
            (Trouble::Suspension, Some(who), None) => self.suspend(who),
            _ => {}
        }
    }
}

/// Says how to see a failure again.
pub struct ReplayHint {
    pub seed: u64,
    pub test: &'static str,
}

impl Drop for ReplayHint {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("replay: MAZEWAR_SEEDS={} cargo test --lib {}", self.seed, self.test);
        }
    }
}
