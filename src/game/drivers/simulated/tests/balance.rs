//! Bots playing the pure rules on a simulated clock, to tune `--chase` and compare the strengths.
//!
//! `cargo test --release --lib game::drivers::simulated -- --include-ignored --nocapture` prints the figures in
//! docs/goldchase-programs.md.

use std::{path::Path, time::Duration};

use super::{MAPS, seated};
use crate::game::{
    bot::{Bot, Strength},
    maps::level::Level,
    rules::{Event, Format, Gold, Kind, Seat},
};

#[derive(Debug, Default)]
struct Totals {
    rounds: u32,
    first_finder_wins: u32,
    rounds_with_a_steal: u32,
    steals: u32,
    wins: [u32; Seat::COUNT],
    playing_time: Duration,
    longest: Duration,
}

impl Totals {
    fn percent(&self, count: u32) -> f64 {
        100.0 * f64::from(count) / f64::from(self.rounds)
    }
}

/// Plays one round for each seed from 0, each in a new game.
fn play(map: &str, format: Format, strengths: &[Strength], rounds: u32) -> Totals {
    let level = Level::find(Some(Path::new(map))).unwrap();
    let mut tally = Totals { rounds, ..Totals::default() };
    for seed in 0..rounds.into() {
        let mut bots =
            Vec::from_iter(strengths.iter().map(|&it| Bot::new(Kind::Opponent, it, None)));
        let mut round = seated(&level, format, seed, bots.iter_mut().map(|it| it as _));
        let start = round.snapshot().starts_in.unwrap();
        let events = Vec::from_iter(std::iter::from_fn(|| round.advance()).flatten());
        let (winner, time) = (round.winner(), round.now() - start);
        let winner = winner.unwrap_or_else(|| panic!("the round of seed {seed} does not end"));
        let first_finder = events.iter().find_map(|event| match event {
            Event::Found { who, gold: Some(Gold::Real), .. } => Some(who.seat),
            _ => None,
        });
        let steals = events.iter().filter(|it| matches!(it, Event::Stole { .. })).count();
        tally.first_finder_wins += u32::from(first_finder == Some(winner));
        tally.rounds_with_a_steal += u32::from(steals > 0);
        tally.steals += steals as u32;
        tally.wins[winner.index()] += 1;
        tally.playing_time += time;
        tally.longest = tally.longest.max(time);
    }
    tally
}

#[test]
fn a_chase_is_open_to_the_finder_and_the_pursuers() {
    let tally = play("mine", Format::Chase, &[Strength::Medium; 4], 60);
    assert!((30.0..=65.0).contains(&tally.percent(tally.first_finder_wins)), "{tally:?}");
    assert!(tally.percent(tally.rounds_with_a_steal) > 50.0, "{tally:?}");
    assert!(tally.wins[..4].iter().all(|&wins| wins >= 8), "{tally:?}");
}

#[test]
fn a_chase_among_all_the_strengths_ends_on_every_map() {
    for map in MAPS {
        let strengths = [Strength::Easy, Strength::Medium, Strength::Hard, Strength::Hard];
        let tally = play(map, Format::Chase, &strengths, 2);
        assert!(tally.longest < Duration::from_secs(120), "{map}: {tally:?}");
    }
}

#[test]
fn each_strength_beats_the_one_below() {
    for pair in [[Strength::Medium, Strength::Easy], [Strength::Hard, Strength::Medium]] {
        let tally = play("mine", Format::Rounds, &pair, 30);
        assert!(tally.percent(tally.wins[0]) > 60.0, "{pair:?}: {tally:?}");
    }
}

#[test]
#[ignore = "a benchmark: 1,000 rounds for each map and strength"]
fn the_chase_is_balanced_on_every_map() {
    println!(
        "\nmap      bots    finder wins  with a steal  steals  seats' wins   mean s  longest s"
    );
    let mut misses = Vec::new();
    for map in MAPS {
        for strength in [Strength::Easy, Strength::Medium, Strength::Hard] {
            let tally = play(map, Format::Chase, &[strength; 4], 1000);
            let finder = tally.percent(tally.first_finder_wins);
            let stolen = tally.percent(tally.rounds_with_a_steal);
            let seats = tally.wins[..4].iter().map(|&wins| tally.percent(wins));
            let (least, most) = (seats.clone().fold(100.0, f64::min), seats.fold(0.0, f64::max));
            println!(
                "{map:8} {:7} {finder:10.1}% {stolen:12.1}% {:7.1}  {least:.1}-{most:.1}% {:9.1} {:10.1}",
                format!("{strength:?}"),
                f64::from(tally.steals) / f64::from(tally.rounds),
                (tally.playing_time / tally.rounds).as_secs_f64(),
                tally.longest.as_secs_f64(),
            );
            if !(30.0..=65.0).contains(&finder) || stolen <= 50.0 || least < 20.0 || most > 30.0 {
                misses.push((map, strength));
            }
        }
    }
    assert_eq!(misses, []);
}
