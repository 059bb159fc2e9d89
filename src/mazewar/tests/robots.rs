//! Robots are worth playing against, and play fair.

use super::{Lan, NORTH, Who, maze_of, ms};
use crate::{
    grid::Pos,
    mazewar::{robot::Robot, rules::Pose},
};

/// Five minutes of `--bots 3`. Ann plays as a robot does but at her own pace, or stands still.
fn against_three_robots(pace_ms: Option<u64>, seed: u64) -> (Lan, Who, [Who; 3]) {
    let mut lan = Lan::new(seed);
    let ann = lan.join("ann", None);
    if let Some(pace) = pace_ms {
        lan.automate(ann, ms(pace));
    }
    let bots = [(); 3].map(|()| lan.join("bot", None));
    for bot in bots {
        lan.automate(bot, ms(Robot::USUAL_INTERVAL_MS.into()));
    }
    lan.run(ms(300_000));
    (lan, ann, bots)
}

#[test]
fn robots_tag_each_other_and_find_a_rat_that_stands_still() {
    let (lan, ann, bots) = against_three_robots(None, 0);
    assert!(bots.iter().all(|&bot| lan.view(bot).my_tally().tags >= 5));
    assert!(lan.view(ann).my_tally().tagged >= 3);
}

#[test]
#[ignore = "a measurement"]
fn a_quick_player_beats_three_robots_and_a_slow_one_does_not() {
    let [quick, slow] = [250, 600].map(|pace| {
        let (mut wins, mut tags) = (0, 0);
        for (lan, ann, bots) in (0..40).map(|seed| against_three_robots(Some(pace), seed)) {
            wins += u32::from(bots.iter().all(|&bot| lan.score(bot) < lan.score(ann)));
            tags += lan.view(ann).my_tally().tags;
        }
        println!("a key every {pace} ms wins {wins} of 40 games, with {} tags a game", tags / 40);
        wins
    });
    assert!(quick > 20 && slow < 10);
}

#[test]
fn a_robot_acts_the_same_whoever_is_out_of_its_sight() {
    let path = |hidden: Pos| {
        let mut lan =
            Lan::in_maze(maze_of(|Pos { x, y }| y == 0 || y == 9 || (x == 5 && y < 4)), 0);
        let bot = lan.join("bot", Some(Pose::new(0, 0, NORTH)));
        lan.automate(bot, ms(50));
        lan.join("ann", Some(Pose { pos: hidden, dir: NORTH }));
        let step = |_| {
            lan.run(ms(50));
            (lan.pose(bot), lan.score(bot))
        };
        (0..200).map(step).collect::<Vec<_>>()
    };
    let walk = path(Pos::new(0, 9));
    assert_eq!(walk, path(Pos::new(31, 9)));
    assert!(walk.iter().all(|&(_, score)| score == 0), "it fired at nothing");
    assert!(walk.iter().any(|(pose, _)| pose.pos.x > 10), "it never went anywhere");
}
