//! Robots play in a live game, and play fair. `opponents` measures how well.

use super::{Lan, NORTH, maze_of, ms};
use crate::{
    grid::Pos,
    mazewar::{robot::RobotSettings, rules::Pose},
    strength::Strength,
};

#[test]
fn robots_tag_each_other_and_find_a_rat_that_stands_still() {
    let mut lan = Lan::new(0);
    let ann = lan.join_with_bots("ann", None, 3);
    lan.run(ms(300_000));
    let view = lan.view(ann);
    assert!(view.others.iter().all(|bot| bot.tally.unwrap().tags >= 5), "{:?}", view.others);
    assert!(view.my_tally().tagged >= 3);
}

#[test]
fn a_robot_acts_the_same_whoever_is_out_of_its_sight() {
    let path = |hidden: Pos| {
        let mut lan =
            Lan::in_maze(maze_of(|Pos { x, y }| y == 0 || y == 9 || (x == 5 && y < 4)), 0);
        let bot = lan.join("bot", Some(Pose::new(0, 0, NORTH)));
        lan.automate_with(
            bot,
            RobotSettings { strength: Strength::Expert, interval: Some(ms(50)) },
        );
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
    assert!(walk.iter().any(|(pose, _)| pose.pos.x == 5), "it never went to look round the corner");
}
