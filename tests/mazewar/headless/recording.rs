//! `--watch --headless`, `--record` and `--replay --headless`.

use std::{fs, path::Path};

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{line_where, parse};
use crate::harness::{Game, Process, mazewar};

/// A match of 20 s, as version 1 of the format holds it. It must play for ever.
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mazewar/sample.rec");

fn replay(file: impl AsRef<Path>) -> Vec<String> {
    let mut process = Process::spawn(mazewar("--headless --replay").arg(file.as_ref()));
    let (status, lines) = process.finish();
    assert_eq!((status, process.stderr().as_str()), (0, ""));
    lines
}

fn events(lines: &[String]) -> Vec<Value> {
    lines.iter().flat_map(|line| parse(line)["events"].as_array().unwrap().clone()).collect()
}

#[test]
fn a_spectator_takes_no_seat_and_its_replay_prints_the_same_lines() {
    let (game, folder) = (Game::new(), TempDir::new().unwrap());
    let file = folder.path().join("game.rec");
    let mut spectator = Process::spawn(game.command("--watch --headless --record").arg(&file));
    let mut printed = vec![spectator.next_line()];
    let [mut ann, _bob] = game.with(["ann 1 6 n", "bob 3 6 s"]);
    ann.process.write("say hello\nfire\n");
    while !events(&printed).iter().any(|it| it["event"] == "tag") {
        printed.push(spectator.next_line());
    }
    assert_eq!(ann.catch_up().names(), ["ann", "bob"]);
    spectator.signal(Signal::SIGINT);
    printed.extend(spectator.finish().1);

    assert_eq!(replay(&file), printed);
    assert!(printed.iter().map(|line| parse(line)["time_ms"].as_u64().unwrap()).is_sorted());
    assert_eq!(printed.iter().rposition(|line| line.contains(r#""maze":"#)), Some(0));
}

#[test]
fn a_spectator_brings_bots_and_one_of_them_calls_its_match() {
    let spectator =
        Process::spawn(&mut Game::new().command("--watch --headless --bots 3 --match 1m"));
    let line = line_where(&spectator, |line| line["match"]["standings"][2].is_object());
    let names: Vec<_> = line["others"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(json!(names), json!(["bot1", "bot2", "bot3"]));
}

#[test]
fn a_players_recording_has_its_own_rat_and_nothing_private() {
    let (game, folder) = (Game::new(), TempDir::new().unwrap());
    let file = folder.path().join("game.rec");
    let mut command = game.command("ann 1 6 n --headless --listen=127.0.0.1:0 --record");
    let mut ann = Process::spawn(command.arg(&file).env("MAZEWAR_PASSPHRASE", "our own secret"));
    ann.write("forward\nwait\nquit\n");
    assert_eq!(ann.finish().0, 0);

    let lines = replay(&file);
    assert!(lines.iter().any(|line| parse(line)["others"][0]["x"] == 2), "{lines:?}");
    assert!(["secret", "127.0.0.1", r#""me""#].iter().all(|it| !lines.concat().contains(it)));
}

#[test]
fn a_file_that_exists_is_kept_and_one_that_is_no_recording_is_refused() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.txt");
    fs::write(&file, "my notes, which are no recording").unwrap();
    for (option, cause) in [("ann --record", "exists already"), ("--replay", "notes.txt")] {
        let mut process =
            Process::spawn(Game::new().command(&format!("--headless {option}")).arg(&file));
        assert_eq!(process.finish(), (1, vec![]));
        assert!(process.stderr().contains(cause), "{}", process.stderr());
    }
    assert!(fs::read_to_string(&file).unwrap().starts_with("my notes"));
}

#[test]
fn a_game_that_never_begins_leaves_no_file_in_the_way_of_the_next_try() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("game.rec");
    let failures = [("ann --match 1m", "needs a terminal"), ("--headless ann 0 0 n", "a wall")];
    for (arguments, cause) in failures {
        let mut process =
            Process::spawn(Game::new().command(&format!("{arguments} --record")).arg(&file));
        assert_eq!(process.finish(), (1, vec![]));
        assert!(process.stderr().contains(cause), "{}", process.stderr());
        assert!(!file.exists(), "{arguments}");
    }
}

#[test]
fn the_sample_still_plays() {
    let lines = replay(SAMPLE);
    let last = parse(lines.last().unwrap());
    let standings = last["match"]["standings"].as_array().unwrap();
    let tags: u64 = standings.iter().map(|it| it["tags"].as_u64().unwrap()).sum();
    let in_play = lines.iter().take_while(|line| parse(line)["match"]["phase"] != "over").count();
    let told = events(&lines[..in_play]).iter().filter(|it| it["event"] == "tag").count();
    assert_eq!((&last["match"]["phase"], standings.len()), (&json!("over"), 4));
    assert!(tags > 0 && told as u64 == tags, "{told} of {tags} tags");
}

#[test]
fn a_cast_marks_the_match_and_shows_its_podium() {
    let (status, lines) = Process::spawn(mazewar("--cast --replay").arg(SAMPLE)).finish();
    assert_eq!((status, &parse(&lines[0])["version"]), (0, &json!(2)));
    let events = Vec::from_iter(lines[1..].iter().map(|line| parse(line)));
    assert!(events.iter().any(|event| event[1] == "m" && event[2] == "Match"));
    assert!(events.iter().any(|event| event[2].as_str().unwrap().contains("Match over")));
}
