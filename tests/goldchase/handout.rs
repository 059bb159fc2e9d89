//! The rules of the assignment.

use std::{fs, os::unix::fs::PermissionsExt};

use goldchase::cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL};

use crate::{
    player::mark_at,
    table::{EXIT, ROOM, Table, beside, yard},
};

#[test]
fn letters_and_arrows_move_and_others_see_it_unprompted() {
    let table = Table::new(&yard(16, 8));
    let (mover, onlooker) = (table.join(), table.join());
    let gold = table.only(G_GOLD);
    let mut here = if gold.1 < 8 { (3, 12) } else { (3, 3) };
    table.walk(&mover, here);
    let arrows = ["\x1bOD", "\x1bOB", "\x1bOC", "\x1bOA"];
    for (typed, key) in ["h", "j", "l", "k"].into_iter().chain(arrows).zip("hjlk".chars().cycle()) {
        mover.send(typed);
        here = beside(here, key);
        mover.wait_to_see('1', here);
        onlooker.wait_to_see('1', here);
    }
    assert_eq!(table.only(mover.bit()), here);
}

#[test]
fn the_segment_holds_the_map_as_bits_with_the_gold_and_players_apart() {
    let table = Table::new(ROOM);
    let _players = [(); 5].map(|()| table.join());
    let cells = table.cells();
    let walls = ROOM.lines().skip(1).flat_map(str::chars).map(|it| it == '*');
    assert!(cells.iter().map(|cell| cell & G_WALL != 0).eq(walls));
    assert!(cells.iter().all(|cell| cell.count_ones() <= 1));
    assert_eq!([G_GOLD, G_FOOL, G_ANYP].map(|bits| table.find(bits).len()), [1, 2, 5]);
    for file in [table.segment(), table.semaphore()] {
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn gold_says_what_it_is_and_disappears() {
    let table = Table::new(ROOM);
    let (finder, other) = (table.join(), table.join());
    let fools = table.find(G_FOOL)[0];
    other.wait_to_see('G', fools);
    table.walk(&finder, fools);
    finder.dismiss("You found fool's gold!");
    assert!(finder.shows("no gold yet"));

    table.take_real_gold(&finder);
    finder.wait_for("real gold: reach the edge!");
    other.wait_to_see(' ', fools);
    assert_eq!((table.find(G_FOOL).len(), table.find(G_GOLD).len()), (1, 0));
}

#[test]
fn walls_and_the_edge_silently_stop_a_player_with_fools_gold() {
    let table = Table::new(ROOM);
    let player = table.join();
    table.walk(&player, table.find(G_FOOL)[0]);
    player.dismiss("fool's gold");
    table.walk(&player, EXIT);
    player.send("hhkjl");
    player.wait_to_see('1', beside(EXIT, 'l'));
    assert!(!player.shows("dismiss"));
}

#[test]
fn players_pass_through_each_other() {
    let table = Table::new(ROOM);
    let (first, second) = (table.join(), table.join());
    let meeting = table.only(second.bit());
    table.walk(&first, meeting);
    second.wait_for_players("1");
    table.assert_can_move(&first);
    second.wait_to_see('2', meeting);
}

#[test]
fn the_winner_leaves_and_nobody_else_is_told() {
    let table = Table::new(ROOM);
    let (mut winner, other) = (table.join(), table.join());
    table.win(&winner);
    other.wait_for_players("2");
    winner.dismiss("You Won!");
    winner.dismiss("Exiting");
    assert!(winner.wait_for_exit().success());
    table.assert_can_move(&other);
    assert!(!other.shows("dismiss"));
    assert_eq!(table.find(G_GOLD), []);
    table.join().wait_for("the real gold is gone");
}

#[test]
fn a_notice_swallows_moves_while_others_move_on_behind_it() {
    let table = Table::new(ROOM);
    let (reader, mover) = (table.join(), table.join());
    let fools = table.find(G_FOOL)[0];
    reader.send(table.route(table.only(reader.bit()), fools) + "hjhj");
    reader.wait_for("fool's gold");
    // The notice hides the middle rows.
    table.walk(&mover, (1, 1));
    reader.wait_to_see('2', (1, 1));
    reader.dismiss("fool's gold");
    assert_eq!(mark_at(&reader, fools), Some('1'));
}

#[test]
fn only_a_capital_q_quits_and_it_frees_the_seat_even_during_a_notice() {
    let table = Table::new(ROOM);
    let (mut quitter, other) = (table.join(), table.join());
    quitter.send("q");
    let gold = table.only(G_GOLD);
    table.walk(&quitter, gold);
    quitter.wait_for("You found the real gold!");
    quitter.send("Q");
    quitter.wait_for("Exiting");
    other.wait_for_players("2");
    other.wait_to_see('G', gold);
    assert_eq!(table.only(G_GOLD), gold);
    assert_eq!(table.join().digit, '1');
    quitter.send("Q");
    assert!(quitter.wait_for_exit().success());
}

#[test]
fn a_newcomer_takes_the_lowest_free_number_and_a_sixth_is_refused() {
    let table = Table::new(ROOM);
    let mut players = Vec::from([(); 5].map(|()| table.join()));
    assert_eq!(players.iter().map(|it| it.digit).collect::<String>(), "12345");
    let mut sixth = table.launch("");
    assert_eq!(sixth.wait_for_exit().code(), Some(1));
    assert!(sixth.stderr().contains("the game is full"));
    sixth.wait_until("it restored", |it| it.is_restored());

    players.remove(3).quit();
    players.remove(0).quit();
    assert_eq!([(); 2].map(|()| table.join()).map(|it| it.digit), ['1', '4']);
}

#[test]
fn the_last_to_leave_removes_the_game() {
    let table = Table::new(ROOM);
    let (creator, joiner) = (table.join(), table.join());
    creator.quit();
    assert_eq!(table.files().len(), 2);
    table.assert_can_move(&joiner);
    joiner.quit();
    assert!(table.files().is_empty());
}

#[test]
fn the_seed_decides_the_placement() {
    let placement = |seed: &str| {
        let table = Table::new(ROOM);
        let _players = (table.join_with(seed), table.join());
        table.cells()
    };
    assert_eq!(placement("--seed 7"), placement("--seed 7"));
    assert_ne!(placement("--seed 7"), placement("--seed 8"));
}

#[test]
fn games_with_different_names_are_apart() {
    let tables = [Table::new(ROOM), Table::new(ROOM)];
    assert_eq!(tables.each_ref().map(Table::join).map(|it| it.digit), ['1', '1']);
}
