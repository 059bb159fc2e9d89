use std::time::{Duration, Instant};

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use super::*;
use crate::grid::Dir;

/// In the long corridor, where x runs from 1 to 30. It has a side opening below x = 3.
fn at(x: usize, dir: Dir) -> Pose {
    Pose::new(x, 6, dir)
}

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

#[test]
fn a_tag_earns_eleven_being_tagged_costs_five_and_a_shot_one() {
    assert_eq!(Tally { shots: 1, tags: 100, tagged: 10 }.score(), 1100 - 50 - 1);
    assert_eq!(Tally { shots: 0, tags: u32::MAX, tagged: 0 }.score(), i32::MAX);
}

#[test]
fn right_turns_go_north_east_south_west() {
    let turn = |&pose: &Pose| Some(moved(&Maze::built_in(), pose, Command::Right, |_| false));
    let poses = std::iter::successors(Some(at(5, Dir::Right)), turn);
    assert_eq!(
        poses.take(5).map(|pose| crate::mazewar::rules::compass(pose.dir)).collect::<String>(),
        "neswn"
    );
}

#[test]
fn a_rat_steps_one_cell_or_turns_on_the_spot() {
    let after = |command| moved(&Maze::built_in(), at(5, Dir::Right), command, |_| false);
    assert_eq!(after(Command::Forward), at(6, Dir::Right));
    assert_eq!(after(Command::Back), at(4, Dir::Right));
    assert_eq!(after(Command::Left), at(5, Dir::Up));
    assert_eq!(after(Command::About), at(5, Dir::Left));
}

#[test]
fn walls_and_rats_block_a_step() {
    let (maze, pose) = (Maze::built_in(), at(1, Dir::Right));
    assert_eq!(moved(&maze, pose, Command::Back, |_| false), pose);
    assert_eq!(moved(&maze, pose, Command::Forward, |pos| pos.x == 2), pose);
}

#[test]
fn a_rat_sees_straight_ahead_up_to_the_wall() {
    let distance =
        |x, y| distance_in_view(&Maze::built_in(), Pose::new(2, 1, Dir::Right), Pos::new(x, y));
    assert_eq!([distance(3, 1), distance(11, 1)], [Some(1), Some(9)]);
    assert_eq!([distance(13, 1), distance(1, 1), distance(2, 1), distance(5, 2)], [None; 4]);
}

#[test]
fn a_peek_looks_sideways_from_the_cell_ahead() {
    let maze = Maze::built_in();
    assert_eq!(peek(&maze, at(2, Dir::Right), Side::Right), Some(at(3, Dir::Down)));
    assert_eq!(peek(&maze, at(2, Dir::Right), Side::Left), Some(at(3, Dir::Up)));
    assert_eq!(peek(&maze, at(2, Dir::Up), Side::Left), None);
}

#[test]
fn a_rat_appears_anywhere_free_and_never_faces_a_wall() {
    let (maze, mut rng) = (Maze::built_in(), Xoshiro256PlusPlus::seed_from_u64(0));
    let mut cells = std::collections::BTreeSet::new();
    for _ in 0..300 {
        let Pose { pos, dir } = spawn(&maze, |pos| pos.y != 6, &mut rng).unwrap();
        assert!(pos.y == 6 && maze.step(pos, dir).is_some());
        cells.insert(pos);
    }
    assert_eq!(cells.len(), 30);
    assert_eq!(spawn(&maze, |_| true, &mut rng), None);
}

#[test]
fn a_displaced_rat_takes_the_shortest_walk_past_other_rats() {
    let free = nearest_free(&Maze::built_in(), Pos::new(21, 6), |pos| (20..=24).contains(&pos.x));
    assert_eq!(free, Some(Pos::new(19, 6)));
}

#[test]
fn a_missile_starts_ahead_and_takes_200_ms_a_cell_up_to_the_wall() {
    let (maze, fired) = (Maze::built_in(), Instant::now());
    let missile = Missile { origin: at(28, Dir::Right), fired };
    let x = |age| missile.pose(&maze, fired + ms(age)).map(|pose| pose.pos.x);
    assert_eq!([0, 199, 200, 399, 400].map(x), [Some(29), Some(29), Some(30), Some(30), None]);
    assert_eq!(missile.meets_wall(&maze), fired + ms(400));
}

/// Whether a rat that is in a cell for this time is touched by a missile there from 200 to 400 ms.
fn is_touched(enters: u64, leaves: u64, asked: u64) -> bool {
    let (fired, aside) = (Instant::now(), Pos::new(3, 7));
    let mut trail = Trail::new(aside, fired);
    trail.move_to(Pos::new(3, 6), fired + ms(enters));
    trail.move_to(aside, fired + ms(leaves));
    let missile = Missile { origin: at(1, Dir::Right), fired };
    missile.has_touched(&Maze::built_in(), &trail, fired + ms(asked))
}

#[test]
fn a_missile_touches_a_rat_that_shares_its_cell_for_any_moment() {
    assert!(is_touched(0, 200, 500) && is_touched(300, 300, 500) && is_touched(399, 450, 500));
    assert!(!is_touched(0, 199, 500) && !is_touched(400, 450, 500));
}

#[test]
fn a_cell_left_more_than_a_second_ago_is_safe() {
    assert!(is_touched(0, 300, 1300) && !is_touched(0, 300, 1301));
}

#[test]
fn a_match_length_is_hours_minutes_and_seconds() {
    let seconds = |text: &str| text.parse().ok().map(MatchLength::seconds);
    assert_eq!(["90s", "5m", "1m30s", "12h"].map(seconds), [90, 300, 90, 43_200].map(Some));
    for bad in ["", "90", "0s", "-5s", "1.5m", "m", "30s1m", "5m5m", "12h1s", "99999999999s"] {
        assert_eq!(seconds(bad), None, "{bad}");
    }
    assert_eq!("3690s".parse::<MatchLength>().unwrap().to_string(), "1h1m30s");
}

#[test]
fn a_match_counts_down_for_three_seconds_and_its_clock_ticks_each_second() {
    let called = Instant::now();
    let schedule = Schedule::new(called, "2s".parse().unwrap());
    let after = |time| {
        let now = called + ms(time);
        (schedule.phase(now), schedule.remaining(now), schedule.next_tick(now).map(|at| at - now))
    };
    assert_eq!(after(0), (Phase::Countdown, ms(3000), Some(ms(1000))));
    assert_eq!(after(2999), (Phase::Countdown, ms(1), Some(ms(1))));
    assert_eq!(after(3000), (Phase::Playing, ms(2000), Some(ms(1000))));
    assert_eq!(after(5000), (Phase::Over, ms(0), None));
}
