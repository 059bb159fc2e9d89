//! `mazewar` and the Python examples: the player that was written from the specification alone,
//! and the bot that plays through `--headless`. The tests of `mazecheck` hold both players to the
//! protocol's rules.

use std::{fs, process::Command};

use crate::{
    harness::{Game, Player, Process, state, wait_for_agreement},
    headless::line_where,
};

pub const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mazewar_player.py");
const DODGER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mazewar_dodger.py");

type Join = fn(&Game, &str) -> Player;

/// Each game is played twice, so that each implementation takes each part.
const CASTS: [[Join; 2]; 2] = [[Game::join, join_in_python], [join_in_python, Game::join]];

pub fn python(script: &str) -> Command {
    let found = Command::new("python3").arg("--version").output();
    found.expect("this test needs python3, 3.9 or later, on the PATH");
    let mut command = Command::new("python3");
    command.arg(script);
    command
}

fn spawn_python(script: &str, game: &Game, arguments: &str) -> Process {
    let arguments = format!("--interface 127.0.0.1 --ttl 0 --port {} {arguments}", game.port());
    Process::spawn(python(script).args(arguments.split_whitespace()))
}

fn join_in_python(game: &Game, arguments: &str) -> Player {
    Player::adopt(spawn_python(SCRIPT, game, arguments))
}

#[test]
fn each_sees_the_other_join_move_and_leave() {
    for [first, second] in CASTS {
        let game = Game::new();
        let [mut ann, mut zoe] = [first(&game, "ann 12 6 n"), second(&game, "zoë 14 6 s")];
        wait_for_agreement([&mut ann, &mut zoe]);

        // Ann blocks the second step, and a wall the last.
        zoe.send("forward forward back back about left forward right right");
        zoe.wait_until("her last turn", |view| view.pose() == (15, 6, 'e'));
        wait_for_agreement([&mut ann, &mut zoe]);

        zoe.send("quit");
        assert_eq!(zoe.process.finish().0, 0);
        // This state arrives after her farewell, so Ann cannot hear of Cat and still show her.
        game.send(&state(8, 1, (2, 6), b"cat"));
        let view = ann.wait_until("cat", |view| view.names().contains(&"cat"));
        assert_eq!(view.names(), ["ann", "cat"]);
    }
}

#[test]
fn the_python_player_explains_a_bad_command_line() {
    let mut process = spawn_python(SCRIPT, &Game::new(), "ann 0 0 n");
    assert_eq!(process.finish(), (2, vec![]));
    assert!(process.stderr().contains("0 0 is not a floor cell"), "{}", process.stderr());
}

#[test]
fn the_python_player_runs_when_copied_elsewhere() {
    let (game, folder) = (Game::new(), tempfile::tempdir().unwrap());
    let copy = folder.path().join("player.py");
    fs::copy(SCRIPT, &copy).unwrap();
    let mut bob = Player::adopt(spawn_python(copy.to_str().unwrap(), &game, "bob 14 6 s"));
    wait_for_agreement([&mut game.join("ann 12 6 n"), &mut bob]);
}

#[test]
fn the_python_player_plays_on_beside_a_match_and_chat() {
    let game = Game::new();
    let mut ann = game.join("ann --match 5m");
    let me = &line_where(&ann.process, |line| line["match"]["phase"] == "playing")["me"];
    // A fresh place never faces a wall, so there is room for a rat right ahead.
    let [x, y] = ["x", "y"].map(|axis| me[axis].as_u64().unwrap());
    let (x, y) = match me["dir"].as_str().unwrap() {
        "n" => (x + 1, y),
        "e" => (x, y + 1),
        "s" => (x - 1, y),
        _ => (x, y - 1),
    };
    let mut bob = join_in_python(&game, &format!("bob {x} {y} n"));
    bob.wait_for_names(&["ann", "bob"]);

    ann.process.write("say got you\nfire\n");
    bob.wait_for_score(-5);
    let line = line_where(&ann.process, |line| line["me"]["score"] == 10);
    let standings = line["match"]["standings"].as_array().unwrap();
    assert!(standings.len() == 1 && standings[0]["score"] == 10, "{line}");
}

#[test]
fn the_example_bot_dodges_a_missile_and_fires_at_a_rat_ahead() {
    let game = Game::new();
    let mut ann = game.join("ann 1 6 n");
    let mazewar = game.command("--headless dodger 25 6 s");
    let mut command = python(DODGER);
    let _dodger = Process::spawn(command.arg(mazewar.get_program()).args(mazewar.get_args()));
    line_where(&ann.process, |line| line["missiles"][0]["dir"] == "s");

    // Ann fires back, and steps out of the corridor.
    ann.send("fire left forward");
    ann.wait_until("her missile fly", |view| view.missile.is_some());
    let end = ann.wait_until("it land", |view| view.missile.is_none());
    assert!(end.me.tags == 0 && end.others[0].y != 6, "{end:?}");
}
