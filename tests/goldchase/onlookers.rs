//! `--watch` and `--status`, which take no seat.

use serde_json::{Value, json};

use crate::{
    player::{mark_at, players_on},
    support::Terminal,
    table::{ROOM, Table, text},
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

#[test]
fn status_lists_the_living_and_says_nothing_of_gold() {
    let table = Table::new(ROOM);
    let listing = || serde_json::from_slice::<Value>(&table.output("--status --json").stdout);
    assert_eq!(listing().unwrap(), json!({"games": []}));

    let mut human = table.join_with("--bots 1 --pace 600000 --name ann");
    human.wait_for_players("12");
    let players =
        [(1, false, "ann"), (2, true, "bot2")].map(|(number, bot, name)| {
json!({"number": number, "bot": bot, "wins": 0, "name": name, "headless": false})});
    let expected = json!({"games": [{
        "name": table.name, "shared": false, "rounds": true, "width": 16, "height": 8,
        "chase": false, "first_to": null, "players": players,
    }]});
    assert_eq!(listing().unwrap(), expected);
    table.skip_countdown();
    table.take_real_gold(&human);
    assert_eq!(listing().unwrap(), expected);
    let lines =
        "private, 16x8, in rounds\n  Player 1: human, won 0 (ann)\n  Player 2: bot, won 0 (bot2)\n";
    assert_eq!(text(&table.output("--status").stdout), format!("{}: {lines}", table.name));

    human.hang_up();
    table.wait_until_gone();
    assert_eq!(text(&table.output("--status").stdout), "No games are running.\n");
}
