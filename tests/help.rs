//! What every program's `--help` and `--help-all` have in common.

use std::{collections::BTreeSet, process::Command};

const PROGRAMS: &[&str] = &[
    env!("CARGO_BIN_EXE_goldchase"),
    env!("CARGO_BIN_EXE_mazewar"),
    env!("CARGO_BIN_EXE_mazearena"),
    env!("CARGO_BIN_EXE_mazecheck"),
    #[cfg(feature = "mazehost")]
    env!("CARGO_BIN_EXE_mazehost"),
];

fn help(program: &str, arguments: &str) -> String {
    let output =
        Command::new(program).args(arguments.split(' ')).env("COLUMNS", "80").output().unwrap();
    assert!(output.status.success(), "{program} {arguments}");
    String::from_utf8(output.stdout).unwrap()
}

fn flags(text: &str) -> BTreeSet<&str> {
    let words = text.split(|it: char| !it.is_ascii_lowercase() && it != '-');
    words.filter(|word| word.starts_with("--")).collect()
}

#[test]
fn the_help_fits_on_a_screen_of_80x24_with_the_next_prompt() {
    for program in PROGRAMS {
        let help = help(program, "--help");
        assert!(help.lines().count() < 24, "{help}");
        assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    }
}

#[test]
fn the_help_names_every_option_that_the_full_help_explains() {
    for program in PROGRAMS {
        let (short, full) = (help(program, "-h"), help(program, "--help-all"));
        let mut named = flags(&short);
        named.extend(["--help", "--help-all", "--version"]);
        assert_eq!(named, flags(&full), "{program}");
    }
}

#[test]
fn the_help_of_each_game_says_how_to_play() {
    assert!(help(PROGRAMS[0], "--help").contains("only one is real"));
    assert!(help(PROGRAMS[1], "--help").contains("k fires"));
}

#[test]
fn the_full_help_can_be_asked_for_after_the_arenas_game() {
    assert!(help(PROGRAMS[2], "mazewar --help").contains("--help-all"));
    assert!(
        flags(&help(PROGRAMS[2], "mazewar --help-all")).is_superset(&["--maze", "--seats"].into())
    );
}
