//! `--watch`, which takes no seat.

use crate::{
    player::{mark_at, players_on},
    support::Terminal,
    table::{ROOM, Table},
};

#[test]
fn a_watcher_sees_a_full_game_live_and_leaves_it_untouched() {
    let table = Table::new(ROOM);
    let players = [(); 5].map(|()| table.join());
    let mut watcher = table.launch("--watch");
    watcher.wait_until("everybody", |it| players_on(it) == "12345");
    let gold = table.take_real_gold(&players[2]);
    watcher.wait_until("the move", |it| mark_at(it, gold) == Some('3'));

    let before = table.cells();
    watcher.send("hjk4");
    watcher.wait_for("Watching player 4");
    watcher.send("Q");
    assert!(watcher.wait_for_exit().success());
    watcher.wait_until("it restored", Terminal::is_restored);
    assert_eq!(table.cells(), before);
}

#[test]
fn a_watcher_keeps_no_game_alive() {
    let table = Table::new(ROOM);
    let player = table.join();
    let mut watcher = table.launch("--watch");
    watcher.wait_for("Watching player 1");
    player.quit();
    assert!(table.files().is_empty());
    watcher.wait_for("The game is over");
    assert!(watcher.wait_for_exit().success());
}

#[test]
fn watching_nothing_is_an_error_and_creates_nothing() {
    let table = Table::new(ROOM);
    let mut watcher = table.launch("--watch");
    assert_eq!(watcher.wait_for_exit().code(), Some(1));
    assert!(watcher.stderr().contains("no game is running") && table.files().is_empty());
}
