//! What `--headless` promises to the script on the other end of its pipes.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use nix::sys::signal::Signal;

use crate::{
    harness::{Game, Process},
    support::happens,
};

/// Runs a lone player to the end of its input.
fn run(arguments: &str, input: &[u8]) -> (i32, Vec<String>, String) {
    let game = Game::new();
    let mut process = Process::spawn(game.command(arguments).arg("--headless"));
    process.write(input);
    process.close_input();
    let (status, lines) = process.finish();
    (status, lines, process.stderr())
}

fn alone_at(x: usize, dir: char) -> String {
    let me = r#""score":0,"shots":0,"tags":0,"tagged":0"#;
    format!(
        r#"{{"me":{{"name":"ann","x":{x},"y":6,"dir":"{dir}",{me}}},"others":[],"missile":null}}"#
    )
}

#[test]
fn it_prints_a_line_at_the_start_and_for_each_change_and_no_other() {
    // The first step, and the one to the west, are into a wall.
    let input = b"back\nforward\nforward\nback\nleft\nforward\nabout\n\nright\r\nright";
    let poses = [(1, 'n'), (2, 'n'), (3, 'n'), (2, 'n'), (2, 'w'), (2, 'e'), (2, 's'), (2, 'w')];
    let lines = poses.map(|(x, dir)| alone_at(x, dir)).to_vec();
    assert_eq!(run("ann 1 6 n", input), (0, lines, String::new()));
}

#[test]
fn a_line_has_the_other_rats_and_our_own_missile() {
    let game = Game::new();
    let [mut ann, _bob] = game.with(["ann 12 6 n", "bob 3 1 e"]);
    ann.send("fire");
    assert_eq!(
        ann.process.next_line(),
        concat!(
            r#"{"me":{"name":"ann","x":12,"y":6,"dir":"n","score":-1,"shots":1,"tags":0,"tagged":0},"#,
            r#""others":[{"name":"bob","x":3,"y":1,"dir":"e","score":0}],"missile":{"x":13,"y":6}}"#
        )
    );
}

#[test]
fn a_name_comes_through_json_unharmed() {
    let name = r#"%s"\é鼠"#;
    let [ann, _other] = Game::new().with(["ann", name]);
    assert_eq!(ann.view.others[0].name, name);
}

#[test]
fn nothing_after_quit_is_obeyed() {
    assert_eq!(run("ann 1 6 n", b"quit\nforward\n"), (0, vec![alone_at(1, 'n')], String::new()));
}

#[test]
fn a_bad_line_is_reported_and_skipped() {
    let input = [b"jump\n\x1b[2J\xff\n", &[b'x'; 20_000][..], b"\nforward\n"].concat();
    let (status, lines, stderr) = run("ann 1 6 n", &input);
    assert_eq!((status, lines), (1, vec![alone_at(1, 'n'), alone_at(2, 'n')]));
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
