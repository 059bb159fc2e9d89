//! The rules of the assignment, where `goldchase` promises more than `mazecheck` asks.

use std::{fs, os::unix::fs::PermissionsExt};

use goldchase::cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL};

use crate::{
    game::{ROOM, TestGame, beside, open_map},
    player::mark_at,
};

#[test]
fn letters_and_arrows_move_and_others_see_it_unprompted() {
    let game = TestGame::new(&open_map(16, 8));
    let (mover, spectator) = (game.join(), game.join());
    let gold = game.only(G_GOLD);
    let mut here = if gold.1 < 8 { (3, 12) } else { (3, 3) };
    game.walk(&mover, here);
    let arrows = ["\x1bOD", "\x1bOB", "\x1bOC", "\x1bOA"];
    for (typed, key) in ["h", "j", "l", "k"].into_iter().chain(arrows).zip("hjlk".chars().cycle()) {
        mover.send(typed);
        here = beside(here, key);
        mover.wait_to_see('1', here);
        spectator.wait_to_see('1', here);
    }
    assert_eq!(game.only(mover.bit()), here);
}

#[test]
fn the_segment_holds_the_map_as_bits_with_the_gold_and_players_apart() {
    let game = TestGame::new(ROOM);
    let _players = [(); 5].map(|()| game.join());
    let cells = game.cells();
    let walls = ROOM.lines().skip(1).flat_map(str::chars).map(|it| it == '*');
    assert!(cells.iter().map(|cell| cell & G_WALL != 0).eq(walls));
    assert!(cells.iter().all(|cell| cell.count_ones() <= 1));
    assert_eq!([G_GOLD, G_FOOL, G_ANYP].map(|bits| game.find(bits).len()), [1, 2, 5]);
    for file in [game.segment(), game.semaphore()] {
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn gold_says_what_it_is_and_disappears() {
    let game = TestGame::new(ROOM);
    let (finder, other) = (game.join(), game.join());
    let fools = game.find(G_FOOL)[0];
    other.wait_to_see('G', fools);
    game.walk(&finder, fools);
    finder.dismiss("You found fool's gold!");
    assert!(finder.shows("no gold yet"));

    game.take_real_gold(&finder);
    finder.wait_for("real gold: reach the edge!");
    other.wait_to_see(' ', fools);
    assert_eq!((game.find(G_FOOL).len(), game.find(G_GOLD).len()), (1, 0));
}

#[test]
fn players_pass_through_each_other() {
    let game = TestGame::new(ROOM);
    let (first, second) = (game.join(), game.join());
    let meeting = game.only(second.bit());
    game.walk(&first, meeting);
    second.wait_for_players("1");
    game.assert_can_move(&first);
    second.wait_to_see('2', meeting);
}

#[test]
fn the_winner_leaves_and_nobody_else_is_told() {
    let game = TestGame::new(ROOM);
    let (mut winner, other) = (game.join(), game.join());
    game.win(&winner);
    other.wait_for_players("2");
    winner.dismiss("You Won!");
    winner.dismiss("Exiting");
    assert!(winner.wait_for_exit().success());
    game.assert_can_move(&other);
    assert!(!other.shows("dismiss"));
    assert_eq!(game.find(G_GOLD), []);
    game.join().wait_for("the real gold is gone");
}

#[test]
fn a_notice_swallows_moves_while_others_move_on_behind_it() {
    let game = TestGame::new(ROOM);
    let (reader, mover) = (game.join(), game.join());
    let fools = game.find(G_FOOL)[0];
    reader.send(game.route(game.only(reader.bit()), fools) + "hjhj");
    reader.wait_for("fool's gold");
    // The notice hides the middle rows.
    game.walk(&mover, (1, 1));
    reader.wait_to_see('2', (1, 1));
    reader.dismiss("fool's gold");
    assert_eq!(mark_at(&reader, fools), Some('1'));
}

#[test]
fn only_a_capital_q_quits_and_it_frees_the_seat_even_during_a_notice() {
    let game = TestGame::new(ROOM);
    let (mut quitter, other) = (game.join(), game.join());
    quitter.send("q");
    let gold = game.only(G_GOLD);
    game.walk(&quitter, gold);
    quitter.wait_for("You found the real gold!");
    quitter.send("Q");
    quitter.wait_for("Exiting");
    other.wait_for_players("2");
    other.wait_to_see('G', gold);
    assert_eq!(game.only(G_GOLD), gold);
    assert_eq!(game.join().digit, '1');
    quitter.send("Q");
    assert!(quitter.wait_for_exit().success());
}

#[test]
fn a_newcomer_takes_the_lowest_free_number_and_a_sixth_is_refused() {
    let game = TestGame::new(ROOM);
    let mut players = Vec::from([(); 5].map(|()| game.join()));
    assert_eq!(players.iter().map(|it| it.digit).collect::<String>(), "12345");
    let mut sixth = game.launch("");
    assert_eq!(sixth.wait_for_exit().code(), Some(1));
    assert!(sixth.stderr().contains("the game is full"));
    sixth.wait_until("it restored", |it| it.is_restored());

    players.remove(3).quit();
    players.remove(0).quit();
    assert_eq!([(); 2].map(|()| game.join()).map(|it| it.digit), ['1', '4']);
}

#[test]
fn the_seed_decides_the_placement() {
    let placement = |seed: &str| {
        let game = TestGame::new(ROOM);
        let _players = (game.join_with(seed), game.join());
        game.cells()
    };
    assert_eq!(placement("--seed 7"), placement("--seed 7"));
    assert_ne!(placement("--seed 7"), placement("--seed 8"));
}

#[test]
fn games_with_different_names_are_apart() {
    let tables = [TestGame::new(ROOM), TestGame::new(ROOM)];
    assert_eq!(tables.each_ref().map(TestGame::join).map(|it| it.digit), ['1', '1']);
}
