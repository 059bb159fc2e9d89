//! `--record` and `--rerun`: what a student who lost can look at.

use std::{fs, process::Command};

use serde_json::Value;

use crate::{
    arena::{Arena, ONE_MATCH, RUNNER, SMALL_CHASE},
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
    let files = fs::read_dir(arena.path().join("kept")).unwrap().flatten();
    files.filter(|file| file.path().extension() == Some("rec".as_ref())).map(replay).collect()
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

#[test]
fn the_index_leads_to_each_players_log_and_says_why_it_forfeited() {
    let arena = Arena::new();
    let entries = ["../=read -r line; printf 'oops\\033[2J\\n' >&2; echo wait; exit 3", "hard"];
    arena.run(&entries, &format!("--games 2 --seed 1 --record kept {SMALL_CHASE}"));
    let index = arena.read("kept/index.csv");
    let rows = Vec::from_iter(index.lines());
    assert_eq!((rows[0], rows.len()), ("game,seat,name,score,won,forfeit,recording,log", 5));
    for row in
        [",../,,false,it exited with status 3,2.rec,logs/%2E.%2F/2.log", ",hard,1,true,,2.rec,"]
    {
        assert!(rows[3..].iter().any(|it| it.starts_with("2,") && it.ends_with(row)), "{index}");
    }
    let log = arena.read("kept/logs/%2E.%2F/2.log");
    let lines = Vec::from_iter(log.lines());
    assert!(lines[0].starts_with(r#"< {"event":"start""#), "{log}");
    assert_eq!(lines[1..3], ["! oops?[2J", "> wait"]);
}

#[test]
fn a_long_log_keeps_its_start_and_its_end_within_256_kib() {
    let arena = Arena::new();
    arena.run(&["ann=seq 100000 >&2; echo quit", "easy"], &format!("--record kept {ONE_MATCH}"));
    let log = arena.read("kept/logs/ann/1.log");
    assert!((250 << 10..=256 << 10).contains(&log.len()));
    assert!(
        ["\n! 1\n", " lines left out]\n", "\n! 100000\n> quit\n"].iter().all(|it| log.contains(it))
    );
}

#[test]
fn one_game_is_played_again_alone_with_standard_error_shown() {
    let (arena, bot) = (Arena::new(), format!("ann=echo my plan >&2; {RUNNER}"));
    let contest = |options: String| {
        arena.run(
            &[&bot, "easy", "hard"],
            &format!("--games 9 --seats 2 --seed 1 {options} {SMALL_CHASE}"),
        )
    };
    assert_eq!(contest("--record all".into()).stderr, "");
    let index = arena.read("all/index.csv");
    for game in 4..=6 {
        let again = contest(format!("--rerun {game} --record {game}"));
        let rows = Vec::from_iter(index.lines().filter(|row| row.starts_with(&format!("{game},"))));
        assert_eq!(Vec::from_iter(arena.read(&format!("{game}/index.csv")).lines().skip(1)), rows);
        assert_eq!(again.json.as_array().unwrap().len(), 2);
        if rows.concat().contains(",ann,") {
            assert_eq!(again.stderr, "ann| my plan\n");
            let log = |folder: &str| arena.read(&format!("{folder}/logs/ann/{game}.log"));
            assert_eq!(log(&game.to_string()), log("all"));
        }
    }
}
