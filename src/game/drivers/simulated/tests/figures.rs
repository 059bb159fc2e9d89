//! How well a modelled person steers, and how long a bot thinks on the largest map.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use super::person::Person;
use super::{MAPS, play_out, seated};
use crate::{
    game::{
        bot::Bot,
        maps::{generate::generate, level::Level},
        rules::{Format, Kind, Seat},
    },
    grid::{MAX_SIDE, Size},
    strength::Strength,
};

/// Along the shortest way from each goal to the next, and the percentage of one-cell gaps that were
/// entered at the first try. The person plays alone.
fn speed_and_aim(level: &Level, round_trip: Duration, rounds: u64) -> (f64, f64) {
    let (mut cells, mut time, mut entered, mut tried) = (0, Duration::ZERO, 0, 0);
    for seed in 0..rounds {
        let mut person = Person::new(round_trip, seed);
        assert!(
            play_out(seated(level, Format::Rounds, seed, [&mut person as _])).is_some(),
            "seed {seed}"
        );
        for leg in person.arrivals.windows(2) {
            cells += level.field.grid.search([leg[0].1]).steps_to(leg[1].1).unwrap();
            time += leg[1].0 - leg[0].0;
        }
        let gaps = person.gaps();
        (entered, tried) = (entered + gaps.0, tried + gaps.1);
    }
    (f64::from(cells) / time.as_secs_f64(), 100.0 * entered as f64 / tried as f64)
}

/// As a percentage, against one medium bot.
fn rounds_won(level: &Level, format: Format, round_trip: Duration, rounds: u64) -> f64 {
    let wins = (0..rounds).filter(|&seed| {
        let mut person = Person::new(round_trip, seed);
        let mut bot = Bot::new(Kind::Opponent, Strength::Medium, None);
        play_out(seated(level, format, seed, [&mut person as _, &mut bot as _]))
            == Seat::from_number(1)
    });
    100.0 * wins.count() as f64 / rounds as f64
}

#[test]
fn a_person_with_imperfect_timing_keeps_near_the_top_speed() {
    let level = Level::find(Some(Path::new("mine"))).unwrap();
    let (speed, aim) = speed_and_aim(&level, Duration::ZERO, 10);
    assert!(speed > 8.5 && aim > 90.0, "{speed} cells a second, {aim}% of gaps");
}

#[test]
#[ignore = "a benchmark: 500 rounds for each figure"]
fn steering_keeps_up_with_a_person() {
    println!("\nmap      lag ms  cells/s  gaps at first try  rounds won  chases won");
    for map in MAPS {
        let level = Level::find(Some(Path::new(map))).unwrap();
        for lag in [0, 200] {
            let round_trip = Duration::from_millis(lag);
            let (speed, aim) = speed_and_aim(&level, round_trip, 500);
            let [rounds, chases] =
                [Format::Rounds, Format::Chase].map(|it| rounds_won(&level, it, round_trip, 500));
            println!("{map:8} {lag:6} {speed:8.2} {aim:17.1}% {rounds:10.1}% {chases:10.1}%");
            assert!(speed > 7.0 && rounds > 50.0);
        }
    }
}

#[test]
#[ignore = "a benchmark"]
fn a_hard_bot_keeps_its_pace_on_the_largest_map() {
    let level = Level::parse(&generate(Size::new(MAX_SIDE, MAX_SIDE), 1)).unwrap();
    // By whether anybody carries the gold.
    let mut totals = [(0u32, Duration::ZERO); 2];
    for seed in 0..3 {
        let mut bots = [(); 4].map(|()| Bot::new(Kind::Opponent, Strength::Hard, None));
        let mut round = seated(&level, Format::Chase, seed, bots.iter_mut().map(|it| it as _));
        let mut last = Instant::now();
        while round.advance().is_some() {
            let (turns, time) = &mut totals[usize::from(round.snapshot().carrier.is_some())];
            (*turns, *time, last) = (*turns + 1, *time + last.elapsed(), Instant::now());
        }
    }
    let began = Instant::now();
    level.field.grid.distances(level.field.exits.iter().copied());
    let search = began.elapsed();
    println!("\nhard bots, 1000x1000  steps  ms a step  in searches of the whole map");
    for (name, (turns, time)) in ["looking for gold", "chasing"].into_iter().zip(totals) {
        let step = time / turns;
        println!(
            "{name:20} {turns:6} {:10.2} {:29.3}",
            step.as_secs_f64() * 1e3,
            step.div_duration_f64(search)
        );
    }
}
