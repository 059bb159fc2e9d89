//! `--watch --headless`, `--record` and `--replay`.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::{Command, Output, Stdio},
};

use goldchase::cell::G_FOOL;
use serde_json::Value;

use crate::{
    game::{BINARY, ROOM, TestGame, text},
    player::players_on,
    program::Program,
    support::{Terminal, happens},
};

/// Made with the first version of the format, which must play for ever.
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/goldchase/sample.rec");

fn replay(game: &TestGame, file: &str) -> Output {
    let mut command = Command::new(BINARY);
    command.current_dir(&game.folder).args(["--replay", file, "--headless"]).output().unwrap()
}

fn events(printed: &[u8]) -> Vec<String> {
    let lines = text(printed).lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let events = lines.inspect(|line| assert!(line["time_ms"].is_u64(), "{line}"));
    events.map(|line| line["event"].as_str().unwrap().into()).filter(|it| it != "moved").collect()
}

#[test]
fn a_replay_prints_what_the_spectator_printed() {
    let game = TestGame::new(ROOM);
    let mut ann = Program::join(&game, "--rounds");
    let mut command = game.command("--watch --headless --record game.rec");
    let mut watcher = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut printed) = (BufReader::new(watcher.stdout.take().unwrap()), Vec::new());
    output.read_until(b'\n', &mut printed).unwrap();
    assert_eq!(game.status()["players"].as_array().unwrap().len(), 1, "it took a seat");
    ann.win(&game);
    ann.ask("say good game");
    ann.ask("quit");
    assert!(ann.wait_for_exit().success());
    output.read_to_end(&mut printed).unwrap();
    assert!(watcher.wait().unwrap().success());
    assert_eq!(events(&printed), ["start", "found", "won", "board", "said", "left"]);
    assert_eq!(text(&replay(&game, "game.rec").stdout), text(&printed));
}

#[test]
fn a_reader_who_falls_behind_costs_the_recording_nothing() {
    // The first line alone is more than the 2 MiB that is kept for the reader.
    let game = TestGame::new(&format!("150000\n{}", format!("{:1000}\n", "*").repeat(1000)));
    let ann = Program::join(&game, "");
    let mut command = game.command("--watch --headless --record game.rec");
    let mut watcher = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut printed) = (BufReader::new(watcher.stdout.take().unwrap()), Vec::new());
    output.fill_buf().unwrap();
    ann.ask("say hello");
    ann.ask("quit");
    let recorded = || events(&replay(&game, "game.rec").stdout);
    assert!(happens(|| recorded() == ["start", "said", "left"]), "{:?}", recorded());
    output.read_to_end(&mut printed).unwrap();
    assert!(watcher.wait().unwrap().success());
    assert_eq!(events(&printed), ["start", "board"]);
}

#[test]
fn a_players_recording_holds_no_secret_of_theirs() {
    let game = TestGame::new(ROOM);
    let mut ann = Program::join(&game, "--record game.rec");
    let bob = game.join();
    bob.send("m1psst\r");
    ann.wait_for("said");
    ann.walk(&game, game.find(G_FOOL)[0]);
    ann.take_real_gold(&game);
    ann.ask("quit");
    assert!(ann.wait_for_exit().success());
    let printed = replay(&game, "game.rec").stdout;
    assert_eq!(events(&printed), ["start", "joined", "found", "found", "left"]);
    assert!(["psst", "real", "fools"].iter().all(|secret| !text(&printed).contains(secret)));
}

#[test]
fn no_file_is_overwritten_and_no_other_kind_is_played() {
    let game = TestGame::new(ROOM);
    let refused = game.output("--headless --record mymap.txt");
    assert!(refused.status.code() == Some(1) && text(&refused.stderr).contains("exists"));
    assert_eq!(fs::read_to_string(game.folder.path().join("mymap.txt")).unwrap(), ROOM);
    assert!(game.files().is_empty());
    let refused = replay(&game, "mymap.txt");
    assert!(refused.status.code() == Some(1) && text(&refused.stderr).contains("recording"));
}

#[test]
fn a_recording_may_come_through_a_pipe() {
    let shell = |script: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", script, BINARY, SAMPLE]);
        command
    };
    let printed = |script| shell(script).output().unwrap().stdout;
    let expected = printed(r#""$0" --headless --replay "$1""#);
    assert!(!expected.is_empty());
    assert_eq!(printed(r#"cat "$1" | "$0" --headless --replay /dev/stdin"#), expected);
    let refused = shell(r#"yes | "$0" --headless --replay -"#).output().unwrap();
    assert!(text(&refused.stderr).contains("not a recording"));

    let mut screen = Terminal::spawn(&mut shell(r#"cat "$1" | "$0" --replay -"#), 24, 80);
    screen.wait_for("q quit");
    screen.send("q");
    assert!(screen.wait_for_exit().success());
}

#[test]
fn a_cast_has_a_marker_for_each_round_and_ends_on_the_screen_that_a_replay_does() {
    let cast = Command::new(BINARY).args(["--replay", SAMPLE, "--cast"]).output().unwrap();
    let mut lines =
        text(&cast.stdout).lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let header = lines.next().unwrap();
    assert_eq!([&header["version"], &header["height"], &header["width"]], [2, 24, 80]);
    let mut emulator = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
    let (mut markers, mut time) = (Vec::new(), 0.0);
    for event in lines {
        assert!(event[0].as_f64().unwrap() >= time);
        time = event[0].as_f64().unwrap();
        match event[1].as_str().unwrap() {
            "o" => emulator.process(event[2].as_str().unwrap().as_bytes()),
            _ => markers.push(format!("{} {}", event[1], event[2])),
        }
    }
    assert_eq!(markers[..2], [r#""m" "Round 1""#, r#""m" "Round 2""#]);

    // A jump must show what play does, down to the feed.
    let rows = Vec::from_iter(emulator.screen().rows(0, 80).map(|row| row.trim_end().to_owned()));
    let screen = Terminal::spawn(Command::new(BINARY).args(["--replay", SAMPLE]), 24, 80);
    screen.wait_for("Replay");
    screen.send("\x1b[F");
    screen.wait_until("the cast's last frame", |it| it.lines()[..23] == rows[..23]);
    assert!(screen.shows("Match over"));
}

#[test]
fn after_a_jump_the_feed_has_the_news_from_before_it() {
    let screen = Terminal::spawn(Command::new(BINARY).args(["--replay", SAMPLE]), 40, 80);
    screen.wait_for("Replay");
    screen.send(" ]");
    screen.wait_until("the win in the feed too", |it| {
        it.shows("Round 2 starts in") && it.lines().concat().matches("won round 1!").count() == 2
    });
}

#[test]
fn a_recording_that_cannot_be_written_fails_the_program() {
    let game = TestGame::new(ROOM);
    let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#;
    let ann = Program::join(&game, "");
    let mut command = Command::new("sh");
    command
        .current_dir(&game.folder)
        .args(["-c", script, BINARY])
        .args(game.command("--watch --headless --record game.rec").get_args());
    let mut watcher = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    watcher.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    ann.ask("quit");
    let output = watcher.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("the recording has ended early: File too large"));
}

#[test]
fn the_sample_plays_on_the_spectators_screen_and_jumps_both_ways() {
    let mut screen = Terminal::spawn(Command::new(BINARY).args(["--replay", SAMPLE]), 24, 80);
    screen.wait_for("Replay");
    screen.send(" ]");
    screen.wait_until("round 2", |it| it.shows("Round 2 starts in") && it.shows("★1/2"));
    screen.send("\x1b[F");
    screen.wait_until("the podium", |it| it.shows("Match over") && it.shows("The end"));
    screen.send("\x1b[H\x1b[C");
    screen.wait_until("round 1", |it| {
        it.shows("0:05.0") && !it.shows("★1/2") && players_on(it).len() > 1
    });
    screen.send("q");
    assert!(screen.wait_for_exit().success());
}
