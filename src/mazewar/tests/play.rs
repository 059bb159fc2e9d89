//! The rules of the game as they work out between players, on a clean network.

use super::{Lan, Life, NORTH, SOUTH, at, maze_of, ms};
use crate::{
    grid::{Dir, Pos},
    mazewar::{
        protocol::node::SEATS,
        rules::{Command, Tally},
    },
};

#[test]
fn a_tag_is_instant_and_scores_on_both_sides() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(4, SOUTH)]);
    lan.command(ann, Command::Fire);
    assert_eq!(lan.score(ann), -1);
    assert_eq!(lan.time_until(|lan| lan.pose(bob) != at(4, SOUTH)), ms(401));
    lan.run(ms(20));
    assert_eq!(lan.view(ann).my_tally(), Tally { shots: 1, tags: 1, tagged: 0 });
    assert_eq!(lan.view(bob).my_tally(), Tally { shots: 0, tags: 0, tagged: 1 });
    assert_eq!([lan.tag_news(ann), lan.tag_news(bob)], [["You tagged bob"], ["Tagged by ann"]]);
    assert_eq!(lan.view(ann).missiles, []);
    lan.assert_agreement();
}

#[test]
fn a_rat_has_one_missile_at_a_time() {
    let (mut lan, [ann]) = Lan::with([at(28, NORTH)]);
    lan.command(ann, Command::Fire);
    lan.run(ms(399));
    lan.command(ann, Command::Fire);
    assert_eq!(lan.score(ann), -1);
    lan.run(ms(1));
    lan.command(ann, Command::Fire);
    assert_eq!(lan.score(ann), -2);
}

#[test]
fn a_shot_at_the_wall_costs_a_point_and_never_flies() {
    let (mut lan, [ann]) = Lan::with([at(30, NORTH)]);
    for _ in 0..100 {
        lan.command(ann, Command::Fire);
    }
    lan.run(ms(20));
    assert_eq!((lan.score(ann), lan.view(ann).missiles), (-100, vec![]));
}

#[test]
fn a_missile_passes_through_its_owner() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(6, SOUTH)]);
    lan.command(ann, Command::Fire);
    lan.walk(ann, Pos::new(3, 6));
    lan.run(ms(1000));
    assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
    assert_eq!(lan.pose(ann), at(3, NORTH));
}

#[test]
fn a_missile_tags_only_the_first_rat_in_line() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(4, SOUTH)]);
    lan.command(ann, Command::Fire);
    lan.run(ms(2000));
    assert_eq!([ann, bob, cat].map(|who| lan.score(who)), [10, -5, 0]);
    assert_eq!(lan.pose(cat), at(4, SOUTH));
}

#[test]
fn a_rat_can_dodge_a_missile_and_can_walk_into_one() {
    for (wait, score) in [(300, -5), (450, 0)] {
        let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, Dir::Down)]);
        lan.command(ann, Command::Fire);
        lan.command(bob, Command::Forward);
        lan.run(ms(wait));
        lan.command(bob, Command::Back);
        lan.run(ms(100));
        assert_eq!(lan.score(bob), score);
    }
}

#[test]
fn missiles_pass_each_other_so_a_duel_can_tag_both() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(5, SOUTH)]);
    lan.command(ann, Command::Fire);
    lan.command(bob, Command::Fire);
    lan.run(ms(300));
    let cells: Vec<_> = lan.view(ann).missiles.iter().map(|missile| missile.pose.pos.x).collect();
    assert_eq!(cells, [3, 3]);
    lan.run(ms(400));
    assert_eq!([lan.score(ann), lan.score(bob)], [5, 5]);
}

#[test]
fn neither_joining_nor_reappearing_gives_any_immunity() {
    let mut lan = Lan::in_maze(maze_of(|Pos { x, y }| y == 6 && (1..=3).contains(&x)), 0);
    let [ann, bob] = [("ann", at(1, NORTH)), ("bob", at(2, SOUTH))]
        .map(|(name, pose)| lan.join(name, Some(pose)));
    lan.command(ann, Command::Fire);
    lan.run(ms(30));
    assert_eq!((lan.score(bob), lan.pose(bob)), (-5, at(3, SOUTH)));
    lan.command(ann, Command::Fire);
    lan.run(ms(230));
    assert_eq!(lan.score(bob), -10);
}

#[test]
fn a_rat_blocks_the_way() {
    let (mut lan, [ann, _]) = Lan::with([at(1, NORTH), at(2, SOUTH)]);
    lan.command(ann, Command::Forward);
    assert_eq!(lan.pose(ann), at(1, NORTH));
}

#[test]
fn the_last_seat_goes_to_the_earlier_newcomer() {
    let mut lan = Lan::new(0);
    for _ in 1..SEATS {
        lan.join("rat", None);
    }
    lan.run(ms(20));
    let [_, late] = ["in time", "too late"].map(|name| lan.join(name, None));
    lan.run(ms(100));
    assert_eq!(lan.all(Life::Gone), [late]);
    lan.assert_agreement();
}

#[test]
fn a_small_maze_seats_as_many_as_fit_and_parted_games_merge_without_evictions() {
    let mut lan = Lan::in_maze(maze_of(|Pos { x, y }| y == 0 && x < 2), 0);
    lan.net.split(&[0, 1, 2], &[3]);
    for _ in 0..4 {
        lan.join("rat", None);
    }
    lan.run(ms(1000));
    lan.net.heal();
    lan.run(ms(3000));
    assert_eq!(lan.all(Life::Gone), [2]);
}

#[test]
fn a_player_in_another_maze_is_reported_and_not_mixed_in() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.maze = maze_of(|Pos { y, .. }| y == 6);
    let bob = lan.join("bob", Some(at(2, SOUTH)));
    lan.command(bob, Command::Fire);
    lan.run(ms(500));
    assert_eq!(lan.view(ann).strangers, ["bob is in another maze"]);
    assert_eq!((lan.view(ann).others, lan.pose(ann)), (vec![], at(1, NORTH)));

    lan.quit(bob);
    lan.run(ms(1));
    assert!(lan.view(ann).strangers.is_empty());
}
