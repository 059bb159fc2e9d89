//! `--bot`, `--bots` and `--rounds`.

use std::process::Stdio;

use goldchase::cell::{G_FOOL, G_GOLD};
use nix::sys::signal::Signal;

use crate::table::{EXIT, ROOM, Table, text, yard};

/// So slow that the bot never moves during a test.
const STILL: &str = "--pace 600000";

#[test]
fn a_lone_bot_wins_on_every_built_in_map_and_cleans_up() {
    for map in ["mine", "castle", "caverns"] {
        let table = Table::new(ROOM);
        let output = table.output(&format!("--bot --pace 0 {map}"));
        let moves = text(&output.stdout).strip_prefix("Player 1 won in ").unwrap();
        assert!(moves.strip_suffix(" moves\n").unwrap().parse::<u32>().unwrap() > 1);
        assert!(output.status.success() && table.files().is_empty());
    }
}

#[test]
fn a_bot_does_not_know_which_gold_is_real() {
    let table = Table::new(&ROOM.replacen('3', "40", 1));
    let _host = table.join();
    assert!(table.output("--bot --pace 0").status.success());
    assert!(table.find(G_FOOL).len() < 35);
}

#[test]
fn of_four_racing_bots_exactly_one_wins() {
    let table = Table::new(&yard(60, 20).replacen('1', "20", 1));
    let host = table.join();
    let start = |_| table.command("--bot --pace 1").stdout(Stdio::piped()).spawn().unwrap();
    let outputs = [(); 4].map(start).map(|bot| bot.wait_with_output().unwrap());
    let (won, lost): (Vec<_>, Vec<_>) = outputs.iter().partition(|it| it.status.success());
    assert_eq!(won.len(), 1);
    assert!(lost.iter().all(|it| it.status.code() == Some(1) && text(&it.stdout).contains("lost")));
    host.quit();
    assert!(table.files().is_empty());
}

#[test]
fn a_bot_that_cannot_win_says_why() {
    let table = Table::new(&yard(9, 5).replacen("* ", "**", 1));
    let output = table.output("--bot --pace 0");
    assert_eq!(text(&output.stdout), "Player 1 lost: the map has no exit\n");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn in_rounds_everyone_is_told_and_plays_on_for_fresh_gold() {
    let table = Table::new(ROOM);
    let (winner, other) = (table.join_with("--rounds"), table.join());
    table.skip_countdown();
    table.win(&winner);
    other.wait_for("won round 1!");
    assert_eq!((table.find(G_GOLD).len(), table.find(G_FOOL).len()), (1, 2));
    assert_eq!(table.only(winner.bit()), EXIT);

    table.skip_countdown();
    table.win(&other);
    winner.wait_for("won round 2!");
}

#[test]
fn a_joiner_cannot_bring_rounds_to_a_plain_game() {
    let table = Table::new(ROOM);
    let _creator = table.join();
    table.join_with("--rounds").wait_for("this game has no rounds");
}

#[test]
fn opponents_win_round_after_round() {
    let table = Table::new(ROOM);
    let human = table.join_with("--bots 2 --pace 1");
    human.wait_for("won round 2!");
    human.quit();
    table.wait_until_gone();
}

#[test]
fn opponents_stay_until_the_last_human_has_gone_even_by_kill() {
    let table = Table::new(ROOM);
    let host = table.join_with(&format!("--bots 2 {STILL}"));
    host.wait_for_players("123");
    let guest = table.join();
    host.quit();
    guest.wait_for_players("234");
    guest.signal(Signal::SIGKILL);
    table.wait_until_gone();
}
