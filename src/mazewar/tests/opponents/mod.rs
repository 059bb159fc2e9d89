//! How well the robots play: against simple programs, against a model of a person, and against each
//! other. The ignored tests are measurements, which `make bench` prints.

mod programs;

use std::{path::Path, time::Duration};

use nix::time::ClockId;

use self::programs::{Program, Style};
use crate::{
    mazewar::simulated::{Entrant, Maze, Simulation},
    strength::Strength,
};

#[derive(Clone, Copy, Debug)]
enum Player {
    Robot(Strength),
    Program(Style),
}

fn maze(name: &str) -> Maze {
    Maze::load(Path::new(name)).unwrap().0
}

fn scores(maze: &Maze, players: &[Player], length: &str, seed: u64) -> Vec<i32> {
    let (mut entrants, mut programs) = (Vec::new(), Vec::new());
    for (&player, seat) in players.iter().zip(0..) {
        let (robot, program) = match player {
            Player::Robot(strength) => (Some(strength), None),
            Player::Program(style) => (None, Some(Program::new(style, maze, 100 * seed + seat))),
        };
        entrants.push(Entrant { name: format!("rat{seat}").parse().unwrap(), robot });
        programs.push(program);
    }
    let mut game = Simulation::new(maze, length.parse().unwrap(), entrants, seed);
    while game.advance() {
        for (seat, line) in game.questions() {
            game.answer(seat, programs[seat].as_mut().unwrap().answer(&line)).unwrap();
        }
    }
    game.scores()
}

/// The percentage of two-minute matches that the first player wins outright.
fn wins(maze: &Maze, players: &[Player], matches: u64) -> u64 {
    let is_won = |&seed: &u64| {
        let scores = scores(maze, players, "2m", seed);
        scores[1..].iter().all(|&other| other < scores[0])
    };
    100 * (0..matches).filter(is_won).count() as u64 / matches
}

#[test]
fn an_expert_beats_each_simple_program() {
    for style in [Style::Spinner, Style::Hunter, Style::Dodger] {
        let players = [Player::Robot(Strength::Expert), Player::Program(style)];
        assert!(wins(&maze("warren"), &players, 3) >= 66, "{style:?}");
    }
}

#[test]
#[ignore = "a measurement"]
fn duels_against_simple_programs() {
    use Style::{Dodger, Hunter, Sentry, Spinner, Veteran};
    // `hard` is tuned to be an even match for a person, who loses to these programs too.
    for name in ["warren", "burrow", "rings"] {
        for strength in [Strength::Hard, Strength::Expert] {
            let styles = [Spinner, Hunter, Dodger, Sentry, Veteran];
            let duels = |style| [Player::Robot(strength), Player::Program(style)];
            let won = styles.map(|style| wins(&maze(name), &duels(style), 100));
            println!("{name}: {strength} wins {won:?}% of duels against {styles:?}");
            assert!(strength < Strength::Expert || won.iter().all(|&percent| percent >= 75));
        }
    }
}

#[test]
#[ignore = "a measurement"]
fn the_strengths_are_a_ladder() {
    let targets = [75..=95, 50..=70, 20..=40, 0..=10];
    for (strength, target) in Strength::ALL.into_iter().zip(targets) {
        let [person, robot] = [Player::Program(Style::Person), Player::Robot(strength)];
        let won = wins(&maze("warren"), &[person, robot, robot, robot], 300);
        println!("the modelled person wins {won}% of matches against three {strength} robots");
        assert!(target.contains(&won));
    }
    for (&weaker, &stronger) in Strength::ALL.iter().zip(&Strength::ALL[1..]) {
        let won = wins(&maze("warren"), &[stronger, weaker].map(Player::Robot), 100);
        println!("{stronger} wins {won}% of duels against {weaker}");
        assert!(won > 50);
    }
}

#[test]
#[ignore = "a measurement"]
fn a_match_of_64_robots_runs_at_50_times_real_time() {
    let processor_time = || Duration::from(ClockId::CLOCK_THREAD_CPUTIME_ID.now().unwrap());
    for strength in Strength::ALL {
        let [few, many] = [8, 64].map(|rats| {
            let before = processor_time();
            scores(&maze("warren"), &vec![Player::Robot(strength); rats], "2m", 0);
            120.0 / (processor_time() - before).as_secs_f64()
        });
        println!(
            "{strength} robots play at {few:.0} times real time with 8, and {many:.0} with 64"
        );
        assert!(cfg!(debug_assertions) || many >= 50.0);
    }
}
