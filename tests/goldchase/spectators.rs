//! `--watch`, which takes no seat.

use crate::{
    game::{ROOM, TestGame, text},
    player::{mark_at, players_on},
    support::Terminal,
};

#[test]
fn a_watcher_sees_a_full_game_live_and_leaves_it_untouched() {
    let game = TestGame::new(ROOM);
    let players = [(); 5].map(|()| game.join());
    let mut watcher = game.launch("--watch");
    watcher.wait_until("everybody", |it| players_on(it) == "12345");
    let gold = game.take_real_gold(&players[2]);
    watcher.wait_until("the move", |it| mark_at(it, gold) == Some('3'));

    let before = game.cells();
    watcher.send("hjk4");
    watcher.wait_for("Watching player 4");
    watcher.send("Q");
    assert!(watcher.wait_for_exit().success());
    watcher.wait_until("it restored", Terminal::is_restored);
    assert_eq!(game.cells(), before);
}

#[test]
fn a_watcher_keeps_no_game_alive() {
    let game = TestGame::new(ROOM);
    let player = game.join();
    let mut watcher = game.launch("--watch");
    watcher.wait_for("Watching player 1");
    player.quit();
    assert!(game.files().is_empty());
    watcher.wait_for("The game is over");
    assert!(watcher.wait_for_exit().success());
}

#[test]
fn watching_nothing_is_an_error_and_creates_nothing() {
    let game = TestGame::new(ROOM);
    let mut watcher = game.launch("--watch");
    assert_eq!(watcher.wait_for_exit().code(), Some(1));
    assert!(watcher.stderr().contains("no game is running") && game.files().is_empty());
}

#[test]
fn with_no_game_it_says_so_even_without_a_terminal() {
    let output = TestGame::new(ROOM).output("--watch");
    assert!(text(&output.stderr).contains("no game"), "{output:?}");
}
