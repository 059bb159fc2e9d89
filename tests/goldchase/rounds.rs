//! `--rounds`, `--first-to` and `--chase`, as programs play them.

use std::time::{Duration, Instant};

use goldchase::cell::{G_FOOL, G_GOLD};
use serde_json::json;

use crate::{
    game::{EXIT, ROOM, TestGame},
    program::{Program, cell_of, gold_of},
};

#[test]
fn everyone_is_told_of_a_win_and_plays_on_for_fresh_gold() {
    let game = TestGame::new(ROOM);
    let (winner, other) = (Program::join(&game, "--rounds"), Program::join(&game, ""));
    winner.win(&game);
    assert_eq!(other.wait_for("found")["gold"], "real");
    let won = json!({"event": "won", "number": 1, "round": 1, "ends_match": false});
    for program in [&winner, &other] {
        assert_eq!(program.wait_for("won"), won);
        let board = program.next();
        assert_eq!(gold_of(&board), game.find(G_GOLD | G_FOOL));
        assert_eq!((&board["round"], &board["players"][0]["wins"]), (&json!(2), &json!(1)));
        assert_eq!(cell_of(&board["players"][0]), EXIT);
    }
    assert_eq!((game.find(G_GOLD).len(), game.find(G_FOOL).len()), (1, 2));
    other.win(&game);
    assert_eq!(winner.wait_for("won")["round"], 2);
}

/// A loaded machine only makes it later, so the bound cannot fail by chance.
#[test]
fn the_countdown_and_the_top_speed_delay_replies_and_drop_none() {
    let (game, before) = (TestGame::new(ROOM), Instant::now());
    let program = Program::join(&game, "--rounds");
    let (row, _) = game.only(program.bit());
    let pair = if row > 3 { "up\ndown" } else { "down\nup" };
    program.send(&[pair; 3].join("\n"));
    assert!((0..6).all(|_| program.wait_for("reply")["result"] != "blocked"));
    assert!(before.elapsed() >= Duration::from_millis(3000 + 5 * 100));
}

#[test]
fn first_to_ends_the_match_and_starts_another() {
    let game = TestGame::new(ROOM);
    let program = Program::join(&game, "--first-to 2");
    for (round, ends_match) in [(1, false), (2, true), (1, false)] {
        program.win(&game);
        let won = json!({"event": "won", "number": 1, "round": round, "ends_match": ends_match});
        assert_eq!(program.next(), won);
    }
    assert_eq!(game.status()["players"][0]["wins"], 1);
}

#[test]
fn a_rival_steals_the_gold_and_wins_with_it() {
    let game = TestGame::new(ROOM);
    let (victim, thief) = (Program::join(&game, "--chase"), Program::join(&game, ""));
    let gold = victim.take_real_gold(&game);
    let last_step = thief.approach(&game, gold);
    game.skip_protection();
    assert_eq!(thief.ask(last_step)["result"], "stole");
    assert_eq!(victim.wait_for("stole"), json!({"event": "stole", "number": 2, "from": 1}));
    thief.walk(&game, EXIT);
    assert_eq!(thief.ask("left")["result"], "won");
    let board = victim.wait_for("board");
    assert_eq!(cell_of(&board["players"][1]), game.only(thief.bit()));
}

#[test]
fn a_program_that_the_carrier_runs_into_is_told_that_it_has_the_gold() {
    let game = TestGame::new(ROOM);
    let (victim, thief) = (Program::join(&game, "--chase"), Program::join(&game, ""));
    victim.take_real_gold(&game);
    let last_step = victim.approach(&game, game.only(thief.bit()));
    game.skip_protection();
    assert_eq!(victim.ask(last_step)["result"], "moved");
    for program in [&victim, &thief] {
        assert_eq!(program.wait_for("stole"), json!({"event": "stole", "number": 2, "from": 1}));
    }
    assert_eq!(thief.next()["carrier"], 2);
}

#[test]
fn a_joiner_is_told_that_the_creator_chose_the_format() {
    for (creator, joiner, note) in [
        ("", "--rounds", "this game has no rounds"),
        ("--rounds", "--chase", "this game is no chase"),
        ("--first-to 2", "--first-to 3", "using the running game's --first-to"),
    ] {
        let game = TestGame::new(ROOM);
        let _creator = Program::join(&game, creator);
        let stderr = game.output(&format!("--headless {joiner}")).stderr;
        assert_eq!(stderr, format!("goldchase: {note}\n").as_bytes());
    }
}
