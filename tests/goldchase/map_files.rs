//! `--check` and `--generate`, which need no terminal.

use std::{
    fs,
    process::{Command, Output},
};

use crate::game::{BINARY, ROOM, open_map, text};

fn run(arguments: &[&str]) -> Output {
    let nowhere = tempfile::tempdir().unwrap();
    Command::new(BINARY).current_dir(&nowhere).args(arguments).output().unwrap()
}

fn check(bytes: impl AsRef<[u8]>) -> Output {
    let file = tempfile::Builder::new().suffix("-map.txt").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    run(&["--check", file.path().to_str().unwrap()])
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), ""));
    assert!(text(&output.stderr).contains(cause), "{}", text(&output.stderr));
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let notepad = format!("\u{feff}{}", ROOM.replace('\n', "\r\n"));
    for saved in [
        ROOM.into(),
        ROOM.trim_end().into(),
        ROOM.replace('\n', "\r").into(),
        format!("\n\n  {}\n\n", ROOM.replacen('\n', " \n\n", 1)).into_bytes(),
        notepad.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        notepad.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        notepad.into_bytes(),
    ] {
        let output = check(saved);
        assert_eq!((text(&output.stdout), text(&output.stderr)), (ROOM, ""));
        assert!(output.status.success());
    }
}

#[test]
fn ragged_rows_are_squared_with_a_warning_each() {
    let output = check("1\n********  \n*\n********\n");
    assert_eq!(text(&output.stdout), "1\n********\n*       \n********\n");
    let warnings: Vec<_> = text(&output.stderr).lines().collect();
    assert!(warnings[0].contains("line 2: trailing spaces trimmed"));
    assert!(warnings[1].contains("line 3: padded with floor"));
}

#[test]
fn a_refusal_names_the_file_the_place_and_the_cause() {
    assert_refused(check("My map\n1\n* *\n"), "-map.txt: line 1: expected the gold count");
    assert_refused(check("1\n*\t*\n"), "-map.txt: line 2, column 2: found a tab");
    assert_refused(check(b"1\n* \xff*\n"), "line 2, column 3");
    assert_refused(run(&["--check", "/"]), "/: Is a directory");
    assert_refused(run(&["--check", "nonesuch"]), "nonesuch: no such file");
}

#[test]
fn other_peoples_text_never_reaches_the_terminal_raw() {
    for output in [check("\x1b[2J\n"), run(&["--check", "\x1b[2J"])] {
        assert!(!output.status.success() && !output.stderr.contains(&0x1b));
    }
}

#[test]
fn the_limit_is_1000_by_1000_even_when_nearly_full_of_gold() {
    let largest = open_map(1000, 1000).replacen('1', "995000", 1);
    assert_eq!(text(&check(&largest).stdout), largest);
    assert_refused(check(open_map(1001, 3)), "the limit is 1000x1000");
    assert_refused(check(open_map(3, 1001)), "the limit is 1000x1000");
    assert_refused(run(&["--check", "/dev/zero"]), "the limit is 1000x1000");
}

#[test]
fn built_in_maps_go_by_name() {
    assert_eq!(text(&run(&["--check", "castle"]).stdout), include_str!("../../maps/castle.txt"));
    assert_eq!(text(&run(&["--check"]).stdout), include_str!("../../maps/mine.txt"));
}

#[test]
fn a_generated_map_has_no_warnings_and_is_repeatable() {
    let generate = |seed| run(&["--generate", "41x12", "--seed", seed]).stdout;
    let checked = check(generate("5"));
    assert_eq!((checked.stdout, checked.stderr), (generate("5"), vec![]));
    assert_ne!(generate("5"), generate("6"));
}
