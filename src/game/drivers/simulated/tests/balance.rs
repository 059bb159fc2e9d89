//! How the chase is balanced, and how strong the bots are. The figures are the same on any machine.

use std::{iter, path::Path, time::Duration};

use super::{MAPS, person::Person, seated, simple::Simple};
use crate::{
    game::{
        bot::Bot,
        drivers::agent::Agent,
        maps::level::Level,
        rules::{Event, Format, Gold, Kind},
    },
    strength::Strength,
};

#[derive(Clone, Copy, Debug)]
enum Contestant {
    BuiltIn(Strength),
    Simple(Simple),
    Person,
}

const SEEKER: Contestant = Contestant::Simple(Simple::Seeker);
const CAMPER: Contestant = Contestant::Simple(Simple::Camper(0));
const EXPERT: Contestant = Contestant::BuiltIn(Strength::Expert);

impl Contestant {
    fn agent(self, seed: u64) -> Box<dyn Agent> {
        match self {
            Self::BuiltIn(strength) => Box::new(Bot::new(Kind::Opponent, strength, None)),
            Self::Simple(simple) => Box::new(simple),
            Self::Person => Box::new(Person::new(Duration::ZERO, seed)),
        }
    }
}

/// The first three are percentages of the rounds.
#[derive(Debug, Default)]
struct Figures {
    /// By seat. The one contestant has the first.
    won: [f64; 4],
    won_by_the_finder: f64,
    with_a_steal: f64,
    mean_time: Duration,
    longest: Duration,
}

/// Plays one round for each seed from 0, between one contestant and so many alike.
fn play(
    map: &str,
    format: Format,
    one: Contestant,
    (count, others): (usize, Contestant),
    rounds: u32,
) -> Figures {
    let level = Level::find(Some(Path::new(map))).unwrap();
    let mut figures = Figures::default();
    let percent = |is_so: bool| if is_so { 100.0 / f64::from(rounds) } else { 0.0 };
    for seed in 0..rounds.into() {
        let contestants = iter::once(one).chain(iter::repeat_n(others, count));
        let mut agents = Vec::from_iter(contestants.map(|it| it.agent(seed)));
        let mut round = seated(&level, format, seed, agents.iter_mut().map(|it| &mut **it as _));
        let start = round.snapshot().starts_in.unwrap();
        let events = Vec::from_iter(iter::from_fn(|| round.advance()).flatten());
        let winner = round.winner().unwrap_or_else(|| panic!("seed {seed} has no winner on {map}"));
        let finder = events.iter().find_map(|event| match event {
            Event::Found { number, gold: Some(Gold::Real), .. } => Some(*number),
            _ => None,
        });
        figures.won[winner.index()] += percent(true);
        figures.won_by_the_finder += percent(finder == Some(winner));
        figures.with_a_steal += percent(events.iter().any(|it| matches!(it, Event::Stole { .. })));
        figures.mean_time += (round.now() - start) / rounds;
        figures.longest = figures.longest.max(round.now() - start);
    }
    figures
}

#[test]
fn a_chase_is_open_to_the_finder_and_the_pursuers() {
    let medium = Contestant::BuiltIn(Strength::Medium);
    let figures = play("mine", Format::Chase, medium, (3, medium), 60);
    assert!((30.0..=65.0).contains(&figures.won_by_the_finder), "{figures:?}");
    assert!(figures.with_a_steal > 50.0, "{figures:?}");
    assert!(figures.won.iter().all(|won| (12.0..40.0).contains(won)), "{figures:?}");
}

#[test]
fn a_chase_ends_at_every_strength_on_every_map() {
    for map in MAPS {
        for bot in Strength::ALL.map(Contestant::BuiltIn) {
            let figures = play(map, Format::Chase, EXPERT, (3, bot), 1);
            assert!(figures.longest < Duration::from_secs(120), "{map}: {figures:?}");
        }
    }
}

#[test]
fn each_strength_beats_the_one_below() {
    for pair in Strength::ALL.map(Contestant::BuiltIn).windows(2) {
        let figures = play("mine", Format::Chase, pair[1], (1, pair[0]), 30);
        assert!(figures.won[0] > 60.0, "{pair:?}: {figures:?}");
    }
}

#[test]
fn an_expert_beats_a_simple_seeker_and_camping_does_not_pay() {
    let duels = play("mine", Format::Chase, EXPERT, (1, SEEKER), 30);
    let camping = play("mine", Format::Chase, CAMPER, (3, SEEKER), 20);
    assert!(duels.won[0] > 65.0 && camping.won[0] < 12.0, "{duels:?}, {camping:?}");
}

#[test]
#[ignore = "a benchmark: 1,000 rounds for each map and kind of player"]
fn the_chase_is_balanced_on_every_map() {
    println!(
        "\nmap      four of          finder wins  with a steal  mean s  longest s  wins by seat"
    );
    let mut misses = Vec::new();
    for map in MAPS {
        for bot in Strength::ALL.map(Contestant::BuiltIn).into_iter().chain([SEEKER]) {
            let Figures { won, won_by_the_finder, with_a_steal, mean_time, longest } =
                play(map, Format::Chase, bot, (3, bot), 1000);
            let (name, mean, longest) =
                (format!("{bot:?}"), mean_time.as_secs_f64(), longest.as_secs_f64());
            println!(
                "{map:8} {name:15} {won_by_the_finder:11.1}% {with_a_steal:12.1}% {mean:7.1} {longest:10.1}  {won:.1?}"
            );
            // The rules are tuned for the bots that play as people do.
            let is_humanlike = matches!(bot, Contestant::BuiltIn(it) if it != Strength::Expert);
            let is_balanced = (40.0..=60.0).contains(&won_by_the_finder) && with_a_steal > 50.0;
            if is_humanlike && !is_balanced || !won.iter().all(|it| (20.0..=30.0).contains(it)) {
                misses.push((map, bot));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
}

/// Prints the percentage of chases that one contestant wins on each map, and returns their mean.
fn print_wins(one: Contestant, others: (usize, Contestant)) -> f64 {
    let wins @ [mine, castle, caverns] =
        MAPS.map(|map| play(map, Format::Chase, one, others, 1000).won[0]);
    let title = format!("{one:?} against {} of {:?}", others.0, others.1);
    println!("{title:48} {mine:5.1}% {castle:5.1}% {caverns:6.1}%");
    wins.iter().sum::<f64>() / MAPS.len() as f64
}

#[test]
#[ignore = "a benchmark: 1,000 rounds for each figure"]
fn the_strengths_are_a_ladder_for_a_person() {
    println!("\n{:48}   mine castle caverns", "chases won");
    let [easy, medium, hard, expert] =
        Strength::ALL.map(|it| print_wins(Contestant::Person, (3, Contestant::BuiltIn(it))));
    let aims = [(easy, 85.0), (medium, 60.0), (hard, 30.0)];
    assert!(aims.iter().all(|(won, aim)| (won - aim).abs() < 5.0) && expert < hard / 2.0);
}

#[test]
#[ignore = "a benchmark: 1,000 rounds for each figure"]
fn simple_bots_do_poorly() {
    println!("\n{:48}   mine castle caverns", "chases won");
    let duels =
        [SEEKER, Contestant::Simple(Simple::Blocker), CAMPER].map(|it| print_wins(EXPERT, (1, it)));
    let in_a_crowd = print_wins(EXPERT, (3, SEEKER));
    let camping =
        [0, 8, 16].map(|steps| print_wins(Contestant::Simple(Simple::Camper(steps)), (3, SEEKER)));
    assert!(
        duels.iter().all(|&won| won > 65.0)
            && in_a_crowd > 45.0
            && camping.iter().all(|&won| won < 12.0)
    );
}
