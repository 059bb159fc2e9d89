//! An expert's tactics, each against a rat that moves by a script.

use super::*;
use crate::{
    grid::{Grid, Pos},
    mazewar::{
        rules::{Id, Missile},
        view::SeenRat,
    },
};

/// A corridor along row 5, with a side passage that joins it from below at column 10.
fn junction() -> Maze {
    let is_floor = |Pos { x, y }| y == 5 || (x == 10 && (5..12).contains(&y));
    Maze::new(Grid::from_fn(Maze::SIZE, |pos| !is_floor(pos))).unwrap()
}

/// The expert's pose and command in each turn of 100 ms. The script gives the enemy and its missile.
fn play(
    mut me: Pose,
    turns: u32,
    script: impl Fn(usize) -> (Pose, Option<Pose>),
) -> Vec<(Pose, Option<Command>)> {
    let (maze, start) = (junction(), Instant::now());
    let mut robot =
        Robot::new(RobotSettings { strength: Strength::Expert, interval: None }, 0, start);
    let mut reloaded = start;
    let turn = |turn: u32| {
        let (now, (enemy, missile)) = (start + STEP_TIME / 2 * turn, script(turn as usize));
        let eye = robot.peek().and_then(|side| rules::peek(&maze, me, side)).unwrap_or(me);
        let is_seen = |pose: &Pose| distance_in_view(&maze, eye, pose.pos).is_some();
        let seen = Perception {
            me,
            eye,
            reload: reloaded - now,
            step_delay: Duration::ZERO,
            rats: Vec::from_iter(is_seen(&enemy).then_some(SeenRat {
                id: Id(1),
                pose: enemy,
                is_enemy: true,
            })),
            missiles: missile.filter(is_seen).into_iter().collect(),
            tags: 0,
            others: 1,
            shots_by_others: 0,
        };
        let command = robot.take_turn(now, &maze, &seen);
        if command == Some(Command::Fire) {
            reloaded = Missile { origin: me, fired: now }.meets_wall(&maze);
        }
        me = command.map_or(me, |it| rules::moved(&maze, me, it, |pos| pos == enemy.pos));
        (me, command)
    };
    (0..turns).map(turn).collect()
}

#[test]
fn it_fires_and_then_steps_out_of_a_missiles_way() {
    let turns = play(Pose::new(10, 5, Dir::Right), 14, |turn| {
        (Pose::new(15, 5, Dir::Left), Some(Pose::new(14 - turn / 2, 5, Dir::Left)))
    });
    assert_eq!(turns[0].1, Some(Command::Fire));
    // The missile is in column 10 during turns 8 and 9.
    assert!(turns[7..10].iter().all(|(me, _)| me.pos.y > 5), "{turns:?}");
}

#[test]
fn it_waits_round_a_corner_and_times_its_shot_for_a_rat_that_runs_past() {
    let start = Pose::new(10, 6, Dir::Up);
    let turns = play(start, 12, |turn| (Pose::new(5 + turn / 2, 5, Dir::Right), None));
    // The runner is in the junction during turns 10 and 11, and a missile stays there for two.
    let shot = turns.iter().position(|turn| turn.1 == Some(Command::Fire)).expect("it fires");
    assert!((9..=11).contains(&shot), "{turns:?}");
    assert!(turns[..=shot].iter().all(|&(me, _)| me == start), "{turns:?}");
}

#[test]
fn it_does_not_step_out_in_front_of_a_rat_that_lies_in_wait() {
    let turns = play(Pose::new(10, 8, Dir::Up), 100, |_| (Pose::new(11, 5, Dir::Left), None));
    assert!(turns.iter().any(|(me, _)| me.pos.y == 6), "it never came near");
    assert!(turns.iter().all(|(me, _)| me.pos.y > 5), "{turns:?}");
}
