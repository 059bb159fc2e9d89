//! Broken bots lose their games, and the contest goes on.

use crate::arena::{Arena, SMALL_CHASE};

#[track_caller]
fn forfeit_of(command: &str, options: &str) -> String {
    let arguments = format!("--games 4 {options} {SMALL_CHASE}");
    let arena = Arena::new();
    let report = arena.finish(&mut arena.command(&[&format!("bad={command}"), "easy"], &arguments));
    assert_eq!([report.counts("easy"), report.counts("bad")], [[4, 4, 0], [4, 0, 4]], "{command}");
    assert_eq!(report.names(), ["easy", "bad"]);
    assert_eq!(report.stderr.matches("bad forfeits game").count(), 2);
    report.stderr
}

#[test]
fn the_cause_is_named() {
    for (command, cause) in [
        ("echo wait; exit 3", "exited with status 3"),
        ("exec sh -c 'exec >&- 2>&-; sleep 0.05; exit 4'", "exited with status 4"),
        ("kill -SEGV $$", "ended by SIGSEGV"),
        ("./missing", "./missing: not found"),
        ("exec >&- ; sleep 600", "closed its output"),
        ("yes wait", "flooded its output"),
        ("cat /dev/zero", "a line of more than 1024 bytes"),
    ] {
        let stderr = forfeit_of(command, "");
        assert!(stderr.contains(cause), "{command}: {stderr}");
    }
}

#[test]
fn a_silent_bot_runs_out_of_time_whatever_it_writes_on_standard_error() {
    for (command, cause) in [
        ("sleep 600", "blocked for 5s by the wall clock"),
        ("while :; do echo thinking >&2; done", "more than 100ms of processor time"),
    ] {
        let stderr = forfeit_of(command, "--time-limit 20 --jobs 4");
        assert!(stderr.contains(cause), "{command}: {stderr}");
    }
}

#[test]
fn a_rat_forfeits_for_what_is_no_command_and_blank_lines_buy_it_no_time() {
    for (command, limit, cause) in [
        ("echo dance; sleep 600", 1000, "unknown command \"dance\""),
        ("while echo; do sleep 0.01; done", 20, "of processor time"),
    ] {
        let arguments = format!("--games 1 --time-limit {limit} mazewar --match 10s");
        let report = Arena::new().run(&[&format!("bad={command}"), "easy"], &arguments);
        assert!(report.counts("bad") == [1, 0, 1] && report.stderr.contains(cause), "{command}");
    }
}

#[test]
fn the_end_of_standard_error_is_shown_as_text() {
    let stderr = forfeit_of(r"seq 100000 >&2; printf '\033[2J%%s\n' >&2", "");
    assert!(stderr.contains("bad| 100000\nmazearena:   bad| ?[2J%s\n"), "{stderr}");
    assert_eq!(stderr.matches("bad| ").count(), 2 * 10);
}

#[test]
fn a_bots_children_end_with_it_even_if_they_try_to_leave() {
    forfeit_of("exec 3>&1 >&2; (sleep 600 &) 3>&-; setsid sleep 600 3>&- & sleep 0.1", "");
}
