//! What a host adds to its nodes: bots that need no network, and rest in a crowd.

use super::{Lan, NORTH, SOUTH, at, maze_of, ms, network::Conditions};
use crate::{grid::Pos, mazewar::rules::Command};

#[test]
fn bots_play_on_when_the_network_loses_everything() {
    let mut lan = Lan::new(0);
    lan.net.conditions = Conditions::losing(1.0);
    let ann = lan.join_with_bots("ann", None, 3);
    for _ in 0..120 {
        let others = lan.view(ann).others;
        assert!(others.len() == 3 && others.iter().all(|bot| !bot.lagging), "{others:?}");
        lan.run(ms(1000));
    }
    assert!(lan.view(ann).others.iter().any(|bot| bot.score > 0), "no bot ever tagged");
}

#[test]
fn only_a_player_without_bots_expects_company() {
    let mut lan = Lan::new(0);
    let players = [0, 3].map(|bots| lan.join_with_bots("ann", None, bots));
    assert_eq!(players.map(|who| lan.hosts[who].host.expects_others()), [true, false]);
}

#[test]
fn bots_are_ordinary_players_to_others_and_leave_with_their_owner() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    let bob = lan.join_with_bots("bob", None, 2);
    lan.run(ms(1));
    let names: Vec<_> = lan.view(ann).others.iter().map(|rat| rat.name.to_string()).collect();
    assert_eq!(names, ["bob", "bot1", "bot2"]);

    lan.quit(bob);
    lan.run(ms(1));
    assert_eq!(lan.view(ann).others, []);
}

#[test]
fn bots_that_find_no_seat_leave_and_their_owner_stays() {
    let mut lan = Lan::in_maze(maze_of(|Pos { x, y }| y == 0 && x < 3), 0);
    let ann = lan.join_with_bots("ann", None, 5);
    lan.run(ms(600));
    let names: Vec<_> = lan.view(ann).others.iter().map(|rat| rat.name.to_string()).collect();
    assert_eq!(names, ["bot1", "bot2"]);
}

#[test]
fn a_small_game_hears_of_each_move_at_once() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, SOUTH)]);
    for mover in [bob, cat].repeat(20) {
        lan.run(ms(if mover == bob { 100 } else { 1 }));
        lan.command(mover, Command::Left);
        let truth = lan.rat(mover);
        assert_eq!(lan.time_until(|lan| lan.view(ann).others.contains(&truth)), ms(1));
    }
}

#[test]
fn in_a_crowd_a_host_wakes_at_most_once_in_twenty_milliseconds_and_misses_nothing() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    let crowd = [(); 12].map(|()| lan.join("rat", None));
    let spin_for_a_second = |lan: &mut Lan| {
        for &mover in crowd.iter().cycle().take(500) {
            lan.command(mover, Command::Left);
            lan.run(ms(2));
        }
    };
    spin_for_a_second(&mut lan);
    let before = lan.hosts[ann].wake_ups;
    spin_for_a_second(&mut lan);
    assert!(lan.hosts[ann].wake_ups - before <= 50);
    assert!(lan.time_until(|lan| lan.survivors_agree().is_ok()) <= ms(41));
}

#[test]
fn a_player_loses_no_contact_with_its_own_bots_over_a_suspension() {
    let mut lan = Lan::new(0);
    let ann = lan.join_with_bots("ann", None, 2);
    lan.run(ms(600));
    let before = lan.messages(ann);
    lan.suspend(ann);
    lan.run(ms(8000));
    lan.resume(ann);
    assert_eq!((lan.messages(ann), lan.view(ann).others.len()), (before, 2));
}
