//! The simulated figures in `docs/mazewar-evaluation.md`, each held to its target.
//!
//! `cargo test --release --lib mazewar::tests -- --include-ignored --nocapture` prints them all.

use std::{collections::BTreeMap, time::Duration};

use rand::RngExt;

use super::{Lan, Life, NORTH, SOUTH, Who, at, ms, network::Conditions};
use crate::mazewar::rules::{Command, Name};

const LOSS: f64 = 0.3;

/// A settled game, whose players have the longest names and so the longest datagrams.
fn game(players: usize, loss: f64, seed: u64) -> Lan {
    let mut lan = Lan::new(seed);
    lan.net.conditions = Conditions::losing(loss);
    for _ in 0..players {
        lan.join(&"x".repeat(Name::MAX_BYTES), None);
        lan.run(ms(7));
    }
    lan.run(ms(3000));
    lan
}

/// Bytes a second from each player, if all do this every 200 ms.
fn traffic(players: usize, loss: f64, command: Option<Command>) -> usize {
    const SECONDS: usize = 10;
    let mut lan = game(players, loss, 0);
    let total = |lan: &Lan| lan.hosts.iter().map(|host| host.bytes_sent).sum::<usize>();
    let before = total(&lan);
    for _ in 0..SECONDS * 5 {
        for (who, command) in (0..players).zip(command.into_iter().cycle()) {
            let sent = lan.hosts[who].datagrams_sent;
            lan.command(who, command);
            assert!(loss > 0.0 || lan.hosts[who].datagrams_sent > sent, "the move was held back");
        }
        lan.run(ms(200));
    }
    (total(&lan) - before) / players / SECONDS
}

fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

#[test]
fn traffic_on_a_clean_network() {
    let [few, many] = [8, 32].map(|players| traffic(players, 0.0, None));
    let moving = traffic(8, 0.0, Some(Command::Left));
    println!("longest name: idle {few} B/s of 8, {many} B/s of 32; 5 moves a second {moving} B/s");
    assert!(few <= 60 && many <= 60 && moving <= 300);
}

#[test]
#[ignore = "a measurement"]
fn traffic_under_loss() {
    let [idle, moving] = [None, Some(Command::Left)].map(|command| traffic(32, LOSS, command));
    println!("longest name, 30% loss: idle {idle} B/s; 5 moves a second {moving} B/s");
    assert!(moving <= (5 + 20) * 57, "more than the moves, and a repeat every 50 ms");
}

#[test]
#[ignore = "a measurement"]
fn time_for_a_change_to_reach_everyone_under_loss() {
    for players in [8, 32, 64] {
        let mut lan = game(players, LOSS, 0);
        let spread = |_| {
            let mover = lan.rng.random_range(0..players);
            lan.command(mover, Command::Left);
            let truth = lan.rat(mover);
            let mut unaware: Vec<Who> = (0..players).filter(|&who| who != mover).collect();
            lan.time_until(|lan| {
                unaware.retain(|&who| !lan.view(who).others.contains(&truth));
                unaware.is_empty()
            })
        };
        let mut times: Vec<_> = (0..1000).map(spread).collect();
        let [median, p99, worst] = [50, 99, 100].map(|percent| percentile(&mut times, percent));
        println!("a change reaches {players}: median {median:?}, p99 {p99:?}, worst {worst:?}");
        assert!(p99 <= ms(500));
    }
}

/// How many of 60 shots at a still rat three cells away scored on each side.
fn sixty_shots(seed: u64) -> (u32, u32) {
    let mut lan = Lan::new(seed);
    lan.net.conditions = Conditions::losing(LOSS);
    let (ann, bob) = (lan.join("ann", Some(at(1, NORTH))), lan.join("bob", Some(at(4, SOUTH))));
    for _ in 0..60 {
        lan.walk(bob, at(4, SOUTH).pos);
        lan.time_until(|lan| lan.view(ann).my_missile().is_none());
        lan.command(ann, Command::Fire);
        lan.run(ms(1500));
    }
    lan.run(ms(3000));
    (lan.view(ann).my_tally().tags, lan.view(bob).my_tally().tagged)
}

#[test]
fn sixty_shots_under_loss() {
    assert_eq!(sixty_shots(0), (60, 60));
}

#[test]
#[ignore = "a measurement"]
fn sixty_shots_under_loss_many_times() {
    let runs: Vec<_> = (0..200).map(sixty_shots).collect();
    let worst = runs.iter().map(|&(tags, _)| tags).min().unwrap();
    let half_scored: u32 = runs.iter().map(|&(tags, tagged)| tags.abs_diff(tagged)).sum();
    println!("200 runs of 60 shots: at worst {worst} tags; {half_scored} half-scored in all");
    assert!(worst >= 59 && half_scored == 0);
}

#[test]
fn time_to_drop_a_killed_player() {
    let drop_time = |seed| {
        let mut lan = game(3, LOSS, seed);
        lan.command(0, Command::Left);
        lan.crash(0);
        lan.time_until(|lan| [1, 2].iter().all(|&who| lan.view(who).others.len() == 1))
    };
    let worst = (0..10).map(drop_time).max().unwrap();
    println!("a killed player is dropped after at worst {worst:?}");
    assert!(worst <= ms(5500));
}

#[test]
#[ignore = "a measurement"]
fn an_hour_of_loss_drops_no_live_player() {
    const PLAYERS: usize = 32;
    let mut lan = game(PLAYERS, LOSS, 0);
    let mut looks_lagging = BTreeMap::new();
    for _ in 0..3600 {
        lan.run(ms(1000));
        for (me, others) in (0..PLAYERS).map(|who| (lan.rat(who), lan.view(who).others)) {
            assert_eq!(others.len(), PLAYERS - 1);
            for rat in others {
                let in_a_row = looks_lagging.entry((me.id, rat.id)).or_insert(0);
                *in_a_row = if rat.lagging { *in_a_row + 1 } else { 0 };
                // A drop comes after three seconds of lagging, so none can hide between looks.
                assert!(*in_a_row < 3, "a live player may have been dropped");
            }
        }
    }
    println!("an hour of {PLAYERS} players at 30% loss: none dropped");
}

#[test]
#[ignore = "a measurement"]
fn time_to_agree_after_a_partition() {
    for loss in [0.0, LOSS] {
        let mut times: Vec<_> = (0..200).map(|seed| heal_time(loss, seed)).collect();
        let [median, worst] = [50, 100].map(|percent| percentile(&mut times, percent));
        println!("agreement after healing, loss {loss}: median {median:?}, worst {worst:?}");
        assert!(worst <= ms(3000));
    }
}

/// Eight robots fight, and go on fighting in two halves that cannot hear each other.
fn heal_time(loss: f64, seed: u64) -> Duration {
    let mut lan = game(8, loss, seed);
    for who in lan.all(Life::Running) {
        lan.automate(who, ms(100));
    }
    lan.run(ms(5000));
    // One way first, to leave tags half-settled.
    lan.net.cut(&[0, 1, 2, 3], &[4, 5, 6, 7]);
    lan.run(ms(3000));
    lan.net.cut(&[4, 5, 6, 7], &[0, 1, 2, 3]);
    lan.run(ms(10_000));
    lan.stop_robots();
    lan.run(ms(20_000));
    lan.net.heal();
    lan.time_until(|lan| lan.survivors_agree().is_ok())
}
