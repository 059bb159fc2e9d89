//! `--bot` and `--bots`.

use std::process::Stdio;

use goldchase::cell::G_FOOL;
use nix::{sys::signal::Signal, unistd::Pid};
use serde_json::json;

use crate::{
    game::{ROOM, STILL, TestGame, open_map, text},
    program::Program,
    support::happens,
    tracer::Tracer,
};

#[test]
fn a_lone_bot_wins_on_every_built_in_map_and_cleans_up() {
    for map in ["mine", "castle", "caverns"] {
        let game = TestGame::new(ROOM);
        let output = game.output(&format!("--bot --pace 0 {map}"));
        let moves = text(&output.stdout).strip_prefix("Player 1 won in ").unwrap();
        assert!(moves.strip_suffix(" moves\n").unwrap().parse::<u32>().unwrap() > 1);
        assert!(output.status.success() && game.files().is_empty());
    }
}

#[test]
fn a_bot_does_not_know_which_gold_is_real() {
    let game = TestGame::new(&ROOM.replacen('3', "40", 1));
    let _host = game.join();
    assert!(game.output("--bot --pace 0").status.success());
    assert!(game.find(G_FOOL).len() < 35);
}

#[test]
fn of_four_racing_bots_exactly_one_wins() {
    let game = TestGame::new(&open_map(60, 20).replacen('1', "20", 1));
    let host = game.join();
    let start = |_| game.command("--bot --pace 1").stdout(Stdio::piped()).spawn().unwrap();
    let outputs = [(); 4].map(start).map(|bot| bot.wait_with_output().unwrap());
    let (won, lost): (Vec<_>, Vec<_>) = outputs.iter().partition(|it| it.status.success());
    assert_eq!(won.len(), 1);
    assert!(lost.iter().all(|it| it.status.code() == Some(1) && text(&it.stdout).contains("lost")));
    host.quit();
    assert!(game.files().is_empty());
}

#[test]
fn a_bot_that_cannot_win_says_why() {
    let game = TestGame::new(&open_map(9, 5).replacen("* ", "**", 1));
    let output = game.output("--bot --pace 0");
    assert_eq!(text(&output.stdout), "Player 1 lost: the map has no exit\n");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn every_strength_wins_alone() {
    for strength in ["easy", "medium", "hard", "expert"] {
        let output =
            TestGame::new(ROOM).output(&format!("--bot --pace 0 --strength {strength} castle"));
        assert!(text(&output.stdout).starts_with("Player 1 won"), "{strength}");
    }
}

#[test]
fn in_rounds_a_bot_is_told_that_it_lost() {
    let game = TestGame::new(ROOM);
    let winner = Program::join(&game, "--rounds");
    let bot = game.command(&format!("--bot {STILL}")).stdout(Stdio::piped()).spawn().unwrap();
    winner.wait_for("joined");
    winner.win(&game);
    let output = bot.wait_with_output().unwrap();
    assert_eq!(text(&output.stdout), "Player 2 lost: player 1 won the round\n");
}

#[test]
fn opponents_win_round_after_round() {
    for arguments in ["--bots 2 --pace 1", "--chase --bots 3 --strength hard"] {
        let game = TestGame::new(ROOM);
        let program = Program::join(&game, arguments);
        for round in 1..=2 {
            game.skip_countdown();
            assert_eq!(program.wait_for("won")["round"], round);
            program.wait_for("board");
        }
        drop(program);
        game.wait_until_gone();
    }
}

#[test]
fn a_newcomer_takes_a_bots_seat_even_if_the_bot_is_stopped() {
    let game = TestGame::new(ROOM);
    let people = [(); 4].map(|()| Program::join(&game, "--rounds"));
    let bot = game.command(&format!("--bot {STILL}")).stdout(Stdio::piped()).spawn().unwrap();
    while people[0].wait_for("joined")["number"] != 5 {}
    let tracer = Tracer::hold_idle(&game, Pid::from_raw(bot.id() as i32));
    let human = game.join();
    assert_eq!((human.digit, &people[0].wait_for("left")["name"]), ('5', &json!("bot5")));
    assert!(text(&game.output("--headless").stderr).contains("the game is full"));

    drop(tracer);
    let output = bot.wait_with_output().unwrap();
    assert!(text(&output.stdout).ends_with(" lost: a newcomer has taken this bot's seat\n"));
    game.skip_countdown();
    game.walk(&human, game.free_step(&human).1);
}

#[test]
fn guests_top_the_bots_up_and_queue_when_five_people_are_seated() {
    let game = TestGame::new(ROOM);
    let arguments = format!("--guest --bots 2 {STILL}");
    let bots = || {
        game.status()["players"].as_array().unwrap().iter().filter(|it| it["bot"] == true).count()
    };
    let _first = [(); 2].map(|()| Program::join(&game, &arguments));
    game.wait_for_players(4);
    assert_eq!(bots(), 2);
    let rest = [(); 3].map(|()| Program::join(&game, &arguments));
    assert_eq!(bots(), 0);
    game.launch(&arguments).wait_for("1st in line");
    drop(rest);
    assert!(happens(|| bots() == 2), "the bots did not come back");
}

#[test]
fn a_spectator_who_brings_bots_keeps_them_playing_until_leaving() {
    let game = TestGame::new(ROOM);
    let spectator = game.launch("--watch --bots 4 --pace 1");
    game.wait_for_players(4);
    game.skip_countdown();
    spectator.wait_for("won round");
    spectator.send("Q");
    game.wait_until_gone();
}

#[test]
fn bots_are_refused_a_game_that_is_already_won() {
    let game = TestGame::new(ROOM);
    let (winner, _other) = (Program::join(&game, ""), Program::join(&game, ""));
    winner.win(&game);
    let output = game.output("--headless --bots 2");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("already won"));
    game.wait_for_players(1);
}

#[test]
fn opponents_stay_until_the_last_human_has_gone_even_by_kill() {
    let game = TestGame::new(ROOM);
    let host = game.join_with(&format!("--bots 2 {STILL}"));
    game.wait_for_players(3);
    let guest = game.join();
    host.quit();
    guest.send("\r");
    guest.wait_for_players("234");
    guest.signal(Signal::SIGKILL);
    game.wait_until_gone();
}
