//! `--record`: each file is one that the game itself replays.

use std::{fs, process::Command};

use serde_json::Value;

use crate::{
    arena::{Arena, RUNNER, SMALL_CHASE},
    support::Terminal,
};

/// The lines of each file in the arena's folder `kept`, as this game prints them.
fn replays(arena: &Arena, game: &str) -> Vec<Vec<Value>> {
    let replay = |file: fs::DirEntry| {
        let mut command = Command::new(game);
        let output = command.args(["--headless", "--replay"]).arg(file.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        lines.map(Result::unwrap).collect()
    };
    fs::read_dir(arena.path().join("kept")).unwrap().flatten().map(replay).collect()
}

#[test]
fn the_lost_rounds_are_kept_and_each_ends_with_the_others_win() {
    let (arena, runner) = (Arena::new(), format!("ann={RUNNER}"));
    let contest = |options| {
        arena.run(&[&runner, "hard"], &format!("--games 20 --seed 1 {options} {SMALL_CHASE}"))
    };
    let report = contest("--record kept --lost-by ann");
    assert_eq!(report.json, contest("").json);
    let (rounds, [games, wins, _]) =
        (replays(&arena, env!("CARGO_BIN_EXE_goldchase")), report.counts("ann"));
    assert!(0 < wins && wins < games && rounds.len() as u64 == games - wins);
    for lines in rounds {
        let players = lines[0]["players"].as_array().unwrap();
        let hard = players.iter().find(|player| player["name"] == "hard").unwrap();
        let last = lines.last().unwrap();
        assert!(last["event"] == "won" && last["number"] == hard["number"], "{last}");
    }
}

#[test]
fn a_match_is_kept_with_every_rat_in_it_and_plays_on_the_screen() {
    let arena = Arena::new();
    let entries = ["ann=while read -r line; do echo fire; done", "hard"];
    arena.run(&entries, "--games 1 --seed 1 --record kept mazewar --match 10s");
    let mazewar = env!("CARGO_BIN_EXE_mazewar");
    let last = replays(&arena, mazewar).pop().unwrap().pop().unwrap();
    assert!(last["time_ms"].as_u64().unwrap() >= 10_000, "{last}");

    let mut command = Command::new(mazewar);
    let terminal =
        Terminal::spawn(command.current_dir(arena.path()).args(["--replay", "kept/1.rec"]), 24, 80);
    terminal.wait_for("Replay x1");
    terminal.send("\x1b[F");
    terminal
        .wait_until("the end", |it| ["The end", "ann", "hard"].iter().all(|text| it.shows(text)));
}
