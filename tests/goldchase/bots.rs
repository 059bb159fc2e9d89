//! `--bot` and `--bots`.

use std::process::Stdio;

use goldchase::cell::G_FOOL;
use nix::{sys::signal::Signal, unistd::Pid};
use serde_json::json;

use crate::{
    program::Program,
    table::{ROOM, STILL, Table, text, yard},
    tracer::Tracer,
};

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
fn every_strength_wins_alone() {
    for strength in ["easy", "medium", "hard"] {
        let output =
            Table::new(ROOM).output(&format!("--bot --pace 0 --strength {strength} castle"));
        assert!(text(&output.stdout).starts_with("Player 1 won"), "{strength}");
    }
}

#[test]
fn in_rounds_a_bot_is_told_that_it_lost() {
    let table = Table::new(ROOM);
    let winner = Program::join(&table, "--rounds");
    let bot = table.command(&format!("--bot {STILL}")).stdout(Stdio::piped()).spawn().unwrap();
    winner.wait_for("joined");
    winner.win(&table);
    let output = bot.wait_with_output().unwrap();
    assert_eq!(text(&output.stdout), "Player 2 lost: player 1 won the round\n");
}

#[test]
fn opponents_win_round_after_round() {
    for arguments in ["--bots 2 --pace 1", "--chase --bots 3 --strength hard"] {
        let table = Table::new(ROOM);
        let program = Program::join(&table, arguments);
        for round in 1..=2 {
            table.skip_countdown();
            assert_eq!(program.wait_for("won")["round"], round);
            program.wait_for("board");
        }
        drop(program);
        table.wait_until_gone();
    }
}

#[test]
fn a_newcomer_takes_a_bots_seat_even_if_the_bot_is_stopped() {
    let table = Table::new(ROOM);
    let people = [(); 4].map(|()| Program::join(&table, "--rounds"));
    let bot = table.command(&format!("--bot {STILL}")).stdout(Stdio::piped()).spawn().unwrap();
    while people[0].wait_for("joined")["number"] != 5 {}
    let tracer = Tracer::hold_idle(&table, Pid::from_raw(bot.id() as i32));
    let human = table.join();
    assert_eq!((human.digit, &people[0].wait_for("left")["name"]), ('5', &json!("bot5")));
    assert!(text(&table.output("--headless").stderr).contains("the game is full"));

    drop(tracer);
    let output = bot.wait_with_output().unwrap();
    assert_eq!(text(&output.stdout), "Player 5 lost: a newcomer has taken this bot's seat\n");
    table.skip_countdown();
    table.walk(&human, table.free_step(&human).1);
}

#[test]
fn guests_top_the_bots_up_and_watch_when_five_people_are_seated() {
    let table = Table::new(ROOM);
    let arguments = format!("--guest --bots 2 {STILL}");
    let bots = || {
        table.status()["players"].as_array().unwrap().iter().filter(|it| it["bot"] == true).count()
    };
    let _first = [(); 2].map(|()| Program::join(&table, &arguments));
    table.wait_for_players(4);
    assert_eq!(bots(), 2);
    let _rest = [(); 3].map(|()| Program::join(&table, &arguments));
    assert_eq!(bots(), 0);
    table.launch(&arguments).wait_for("the game is full");
}

#[test]
fn a_spectator_who_brings_bots_keeps_them_playing_until_leaving() {
    let table = Table::new(ROOM);
    let spectator = table.launch("--watch --bots 4 --pace 1");
    table.wait_for_players(4);
    table.skip_countdown();
    spectator.wait_for("won round");
    spectator.send("Q");
    table.wait_until_gone();
}

#[test]
fn bots_are_refused_a_game_that_is_already_won() {
    let table = Table::new(ROOM);
    let (winner, _other) = (Program::join(&table, ""), Program::join(&table, ""));
    winner.win(&table);
    let output = table.output("--headless --bots 2");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("already won"));
    table.wait_for_players(1);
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
