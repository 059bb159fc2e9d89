//! What `--headless` promises to the script on the other end of its pipes.

mod matches;
mod recording;

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    thread,
    time::Instant,
};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    harness::{Game, Process},
    support::{PATIENCE, happens},
};

pub fn parse(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

/// Reads on to the first line of which the condition holds.
#[track_caller]
pub fn line_where(process: &Process, mut condition: impl FnMut(&Value) -> bool) -> Value {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let line = parse(&process.next_line());
        if condition(&line) {
            return line;
        }
        assert!(Instant::now() < deadline, "it never came: {line}");
    }
}

/// Runs a lone player to the end of its input.
fn run(arguments: &str, input: &[u8]) -> (i32, Vec<Value>, String) {
    let game = Game::new();
    let mut process = Process::spawn(game.command(arguments).arg("--headless"));
    process.write(input);
    process.close_input();
    let (status, lines) = process.finish();
    let stderr = process.stderr();
    let errors = stderr.split_inclusive('\n').filter(|line| !line.contains("nobody heard"));
    (status, lines.iter().map(|line| parse(line)).collect(), errors.collect())
}

/// The count of commands, column and direction in each line, as in "0:1n 1:2n".
fn steps(lines: &[Value]) -> String {
    let step =
        |line: &Value| format!("{}:{}{}", line["commands"], line["me"]["x"], line["me"]["dir"]);
    lines.iter().map(step).collect::<Vec<_>>().join(" ").replace('"', "")
}

#[test]
fn it_prints_a_line_at_the_start_and_for_each_command_and_no_other() {
    // The first step, and the one to the west, are into a wall.
    let input = b"back\nforward\nforward\nback\nleft\nforward\nabout\n\nright\r\nright";
    let (status, lines, stderr) = run("ann 1 6 n", input);
    assert_eq!(steps(&lines), "0:1n 1:1n 2:2n 3:3n 4:2n 5:2w 6:2w 7:2e 8:2s 9:2w");
    assert_eq!((status, stderr.as_str()), (0, ""));
}

#[test]
fn commands_come_in_any_case_with_any_spacing_and_after_a_byte_order_mark() {
    let input = "\u{feff}FORWARD\r\n\t Left \r\nSay\tGood  luck\r\nQUIT\r\nright\r\n";
    let utf_16 = Vec::from_iter(input.encode_utf16().flat_map(u16::to_le_bytes));
    for input in [input.as_bytes(), &utf_16] {
        let (status, lines, stderr) = run("ann 1 6 n", input);
        assert_eq!((status, stderr.as_str()), (0, ""));
        assert_eq!(steps(&lines), "0:1n 1:2n 2:2w 3:2w");
        assert_eq!(lines[3]["chat"][0]["text"], "Good  luck");
    }
}

#[test]
fn only_the_first_line_has_the_maze() {
    let (_, lines, _) = run("ann 1 6 n", b"left\n");
    let rows: Vec<_> = include_str!("../../../maps/warren.maze").lines().collect();
    assert_eq!((&lines[0]["maze"], lines[1].get("maze")), (&json!(rows), None));
}

#[test]
fn a_line_has_every_field() {
    let game = Game::new();
    let [mut ann, mut bob] = game.with(["ann 1 6 n", "bob 3 1 e"]);
    bob.process.write("say hi,  ann\n");
    let bob_id = &line_where(&ann.process, |line| line["chat"] != json!([]))["others"][0]["id"];
    ann.send("fire");
    let line = line_where(&ann.process, |line| line["commands"] == 1);
    let ann_id = &line["me"]["id"];
    let expected = json!({
        "me": {
            "name": "ann", "x": 1, "y": 6, "dir": "n", "score": -1, "id": ann_id, "lagging": false,
            "shots": 1, "tags": 0, "tagged": 0, "tagged_by": null,
        },
        "others": [
            {"name": "bob", "x": 3, "y": 1, "dir": "e", "score": 0, "id": bob_id, "lagging": false},
        ],
        "missile": {"x": 2, "y": 6},
        "missiles": [],
        "commands": 1,
        "chat": [{"from": "bob", "text": "hi,  ann", "id": bob_id, "number": 1}],
        "match": null,
    });
    assert_eq!(line, expected);
    assert!(ann_id != bob_id && ann_id.as_str().unwrap().len() == 8);

    let seen = &line_where(&bob.process, |line| line["missiles"] != json!([]))["missiles"];
    assert_eq!(*seen, json!([{"x": seen[0]["x"], "y": 6, "dir": "n", "owner": ann_id}]));
}

#[test]
fn a_line_tells_who_tagged_us_and_who_lags() {
    let game = Game::new();
    let [mut ann, bob] = game.with(["ann 1 6 n", "bob 2 6 s"]);
    ann.send("fire");
    let line = line_where(&bob.process, |line| line["me"]["tagged"] == 1);
    assert_eq!(line["me"]["tagged_by"], json!({"name": "ann", "id": line["others"][0]["id"]}));

    ann.process.signal(Signal::SIGKILL);
    line_where(&bob.process, |line| line["others"][0]["lagging"] == true);
}

#[test]
fn chat_said_just_before_leaving_arrives_as_text() {
    let game = Game::new();
    let [mut ann, bob] = game.with(["ann", "bob"]);
    let said: Vec<_> = (0..30).map(|n| format!(r#"{n} %s%n "\é鼠" {}"#, "x".repeat(99))).collect();
    ann.process.write(format!("say {}\nquit\n", said.join("\nsay ")));
    let chat = &line_where(&bob.process, |line| line["others"] == json!([]))["chat"];
    assert!(chat.as_array().unwrap().iter().map(|line| &line["text"]).eq(&said), "{chat}");
}

#[test]
fn bad_chat_is_refused_with_the_reason() {
    let input = format!("say\nsay \x1b[2J\nsay {}\n", "x".repeat(201));
    let (status, lines, stderr) = run("ann 1 6 n", input.as_bytes());
    assert_eq!((status, steps(&lines).as_str()), (1, "0:1n"));
    for reason in ["1 to 200 bytes, not 0", "control character U+001B", "not 201"] {
        assert!(stderr.contains(reason), "{stderr}");
    }
}

#[test]
fn a_name_comes_through_json_unharmed() {
    let name = r#"%s"\é鼠"#;
    let [ann, _other] = Game::new().with(["ann", name]);
    assert_eq!(ann.view.others[0].name, name);
}

#[test]
fn a_wait_is_counted_and_takes_its_time_even_at_the_end_of_input() {
    let (status, lines, _) = run("ann 1 6 n", b"fire\nwait\nwait\nWAIT\n");
    let last = lines.last().unwrap();
    assert_eq!((status, &last["commands"]), (0, &json!(4)));
    assert_ne!(last["missile"]["x"], 2, "the missile is still in its first cell");
}

#[test]
fn a_program_that_is_away_leaves_the_maze_and_comes_back_with_its_score() {
    let game = Game::new();
    let [mut ann, mut bob] = game.with(["ann 1 6 n", "bob 1 1 s"]);
    bob.send("fire");
    ann.wait_until("his shot", |view| view.others[0].score == -1);
    bob.process.signal(Signal::SIGUSR1);
    ann.wait_for_names(&["ann"]);
    bob.process.signal(Signal::SIGUSR2);
    ann.wait_until("him return", |view| view.others.iter().any(|bob| bob.score == -1));
}

#[test]
fn nothing_after_quit_is_obeyed() {
    let (status, lines, _) = run("ann 1 6 n", b"quit\nforward\n");
    assert_eq!((status, steps(&lines).as_str()), (0, "0:1n"));
}

#[test]
fn a_bad_line_is_reported_and_skipped() {
    let input = [b"jump\n\x1b[2J\xff\n", &[b'x'; 20_000][..], b"\nforward\n"].concat();
    let (status, lines, stderr) = run("ann 1 6 n", &input);
    assert_eq!((status, steps(&lines).as_str()), (1, "0:1n 1:2n"));
    assert!(stderr.starts_with("mazewar: unknown command \"jump\": use forward,"), "{stderr}");
    assert!(stderr.lines().count() == 3 && stderr.len() < 500 && !stderr.contains('\x1b'));
}

#[test]
fn a_signal_ends_it_with_the_shells_status_and_a_farewell() {
    for signal in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM] {
        let game = Game::new();
        let (sniffer, mut ann) = (game.sniff(), game.join("ann"));
        ann.process.signal(signal);
        assert_eq!(ann.process.finish().0, 128 + signal as i32);
        while !sniffer.next_line().contains("LEAVING") {}
    }
}

#[test]
fn a_player_whose_output_is_not_read_can_be_tagged_and_ends_when_its_reader_goes() {
    let game = Game::new();
    let mut command = game.command("bob 4 6 s --headless");
    let mut bob = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(bob.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    // The answers to these are several times what a pipe holds.
    bob.stdin.as_mut().unwrap().write_all("left\n".repeat(5000).as_bytes()).unwrap();

    let mut ann = game.join("ann 1 6 n");
    ann.send("fire");
    ann.wait_until("bob pay", |view| view.others.iter().any(|bob| bob.score == -5));

    drop(output);
    assert!(happens(|| bob.try_wait().unwrap().is_some()));
    assert!(bob.wait().unwrap().success());
}

#[test]
fn commands_are_applied_though_neither_output_nor_errors_are_read() {
    const TURNS: usize = 20_000;
    let game = Game::new();
    let mut ann = game.join("ann 1 6 n");
    let mut command = game.command("bob 4 6 s --headless");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut bob = command.spawn().unwrap();
    let mut input = bob.stdin.take().unwrap();
    let script = "about\njump\n".repeat(TURNS) + "back\n";
    let writer = thread::spawn(move || input.write_all(script.as_bytes()).map(|()| input));
    ann.wait_until("bob step back", |view| view.others.iter().any(|bob| bob.x == 5));

    drop(writer.join().unwrap().unwrap());
    ann.wait_for_names(&["ann"]);
    let lines: Vec<_> = BufReader::new(bob.stdout.take().unwrap()).lines().collect();
    assert!(lines.len() < TURNS, "the backlog has no bound");
    assert_eq!(parse(lines.last().unwrap().as_ref().unwrap())["commands"], TURNS + 1);
    assert_eq!(bob.wait().unwrap().code(), Some(1));
}

#[test]
fn a_peek_lasts_until_the_next_command_and_needs_floor_ahead() {
    let (status, lines, _) = run("ann 1 6 n", b"peek left\nPeek  RIGHT\nabout\npeek left\n");
    let peeks = Value::from_iter(lines.iter().map(|line| line["peek"].clone()));
    assert_eq!((status, peeks), (0, json!([null, "left", "right", null, null])));
    assert_eq!(steps(&lines), "0:1n 1:1n 2:1n 3:1s 4:1s");
}
