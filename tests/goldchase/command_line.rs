//! Help and usage errors.

use std::process::{Command, Output};

use crate::game::{BINARY, text};

fn run(arguments: &str) -> Output {
    Command::new(BINARY).args(arguments.split(' ')).output().unwrap()
}

#[test]
fn help_teaches_the_game() {
    let output = run("--help-all");
    assert!(output.status.success());
    for lesson in ["h j k l", "only one is real", "Joining:", "Bots:"] {
        assert!(text(&output.stdout).contains(lesson), "no {lesson:?}");
    }
}

#[test]
fn bad_values_and_flags_that_contradict_are_usage_errors() {
    for arguments in [
        "--nonesuch",
        "--game ../x",
        "--seed x",
        "--bots 5",
        "--generate 4x4",
        "--generate 1001x9",
        "--pace 5",
        "--json",
        "--strength easy",
        "--bots 1 --strength godlike",
        "--first-to 0",
        "--name=",
        "--name a\x1b[2J",
        "--headless --bot",
        "--headless --inspect",
        "--watch --chase",
        "--inspect --guest",
        "--replay x --record y",
        "--status --bots 1",
        "--check --chase",
        "--watch --json",
        "--bot --bots 1",
        "--bot --watch",
        "--watch mine",
        "--watch --rounds",
        "--watch --pace 5",
        "--status --seed 1",
        "--status --check",
        "--check --shared",
        "--generate 9x9 mine",
    ] {
        let output = run(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(text(&output.stderr).starts_with("error: "));
    }
}
