//! Signals, the system's limits, and what bots and their authors are told.

use std::{
    fs,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
};

use nix::{
    sys::{
        signal::{Signal, kill, killpg},
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::Pid,
};

use crate::{
    arena::{Arena, ONE_MATCH, RUNNER, SMALL_CHASE, without_kernel_warning},
    support::{Terminal, happens},
};

/// The same command, after these lines of the shell's.
fn after(script: &str, arena: &Arena, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{script}; exec "$@""#), "sh"]);
    shell.arg(command.get_program()).args(command.get_args());
    shell.current_dir(arena.path()).env("TMPDIR", arena.path().join("tmp"));
    shell
}

fn spawn_with_errors_shown(arena: &Arena, command: &Command) -> Terminal {
    Terminal::spawn(&mut after("exec 2>&1", arena, command), 24, 80)
}

#[test]
fn ctrl_c_prints_the_standings_so_far() {
    let (arena, runner) = (Arena::new(), format!("ann={RUNNER}"));
    let command = arena.command(&[&runner, "hard"], &format!("--games 1000000 {SMALL_CHASE}"));
    let mut terminal = spawn_with_errors_shown(&arena, &command);
    terminal.wait_until("progress", |it| it.shows("/1000000 games") && !it.shows(" 0/1000000"));
    assert!(terminal.shows(" left"));
    terminal.send("\x03");
    assert_eq!(terminal.wait_for_exit().code(), Some(130));
    terminal.wait_for("with --seed");
    assert!(terminal.shows("ann ") && terminal.shows("hard "));
    arena.assert_nothing_is_left();
}

#[test]
fn ctrl_c_does_not_wait_for_a_long_game_of_built_in_bots() {
    let arena = Arena::new();
    let command = arena.command(&["hard"; 8], "--jobs 1 --record kept mazewar --match 12h");
    let mut terminal = spawn_with_errors_shown(&arena, &command);
    terminal.wait_for(" 0/104 games");
    terminal.send("\x03");
    assert_eq!(terminal.wait_for_exit().code(), Some(130));
    terminal.wait_for("0 games, with --seed");
    assert_eq!(arena.path().join("kept").read_dir().unwrap().count(), 1);
    assert_eq!(arena.read("kept/index.csv").lines().count(), 1);
}

#[test]
fn no_bot_outlives_an_arena_that_is_ended_while_it_waits_without_limit() {
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let arena = Arena::new();
        let arguments = format!("--time-limit 0 --jobs 2 --unconfined {SMALL_CHASE}");
        let stuck = "stuck=(setsid sleep 600 &); echo >> started; sleep 600";
        let mut command = arena.command(&[stuck, "easy"], &arguments);
        arena.write("started", "");
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        assert!(happens(|| arena.read("started").len() == 2));
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        child.wait().unwrap();
        assert!(happens(|| arena.processes().is_empty()));
    }
}

#[test]
fn a_bot_that_is_paused_for_a_rivals_turn_ends_with_a_killed_arena() {
    let arena = Arena::new();
    let mut command = arena
        .command(&["ann=sleep 600", "bob=sleep 600"], &format!("--time-limit 60000 {ONE_MATCH}"));
    let mut child = command.spawn().unwrap();
    let is_paused = |it: &PathBuf| {
        fs::read_to_string(it.join("status")).is_ok_and(|it| it.contains("(stopped)"))
    };
    let has_paused = happens(|| arena.processes().iter().any(is_paused));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_paused && happens(|| arena.processes().is_empty()));
}

#[test]
fn a_contest_survives_being_suspended_while_bots_start() {
    let (arena, bots) = (Arena::new(), ["ann", "bob"].map(|name| format!("{name}={RUNNER}")));
    let mut command = arena
        .command(&[&bots[0], &bots[1]], &format!("--games 1000000 --record kept {SMALL_CHASE}"));
    let child =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let group = Pid::from_raw(child.id() as i32);
    let logs = || arena.path().join("kept/logs/ann").read_dir().map_or(0, Iterator::count);
    for _ in 0..50 {
        let before = logs();
        assert!(happens(|| logs() > before));
        killpg(group, Signal::SIGTSTP).unwrap();
        assert!(matches!(
            waitpid(group, Some(WaitPidFlag::WUNTRACED)),
            Ok(WaitStatus::Stopped(..))
        ));
        killpg(group, Signal::SIGCONT).unwrap();
    }
    killpg(group, Signal::SIGINT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*without_kernel_warning(&output.stderr)), (Some(130), ""));
    assert!(String::from_utf8_lossy(&output.stdout).contains("games, with --seed"));
}

#[test]
fn many_jobs_keep_within_a_hard_limit_on_descriptors() {
    let (arena, bots) =
        (Arena::new(), ["a", "b", "c", "d", "e"].map(|name| format!("{name}={RUNNER}")));
    let command = arena.command(
        &bots.each_ref().map(String::as_str),
        &format!("--games 20 --jobs 20 {SMALL_CHASE}"),
    );
    let report = arena.finish(&mut after("ulimit -n 100", &arena, &command));
    assert_eq!((&*report.stderr, report.counts("a")[0]), ("", 20));
}

#[test]
fn a_recording_that_cannot_be_written_is_an_error_and_leaves_no_part_of_a_file() {
    let arena = Arena::new();
    let command =
        arena.command(&["easy", "hard"], &format!("--games 6 --record kept {SMALL_CHASE}"));
    let report = arena.finish(&mut after("trap '' XFSZ; ulimit -f 0", &arena, &command));
    assert!(
        !report.is_success && report.stderr.contains("cannot record to kept/"),
        "{}",
        report.stderr
    );
    assert_eq!(report.counts("hard")[0], 6);
    assert_eq!(arena.path().join("kept").read_dir().unwrap().count(), 0);
}

#[test]
fn a_bot_reads_the_games_last_line_and_has_time_to_act_on_it() {
    for (game, answers, last_words) in [
        (format!("--games 1 {SMALL_CHASE}"), "*start*|*reply*", r#""event":"won""#),
        (ONE_MATCH.into(), "*", r#""phase":"over""#),
    ] {
        let arena = Arena::new();
        let bot = format!(
            r#"ann=while read -r line; do last=$line; case $line in {answers}) echo wait;; esac; done
            sleep 0.05; echo "$last" >&2"#
        );
        arena.run(&[&bot, "hard"], &format!("--record kept {game}"));
        let log = arena.read("kept/logs/ann/1.log");
        let last = log.lines().last().unwrap();
        assert!(last.starts_with("! {") && last.contains(last_words), "{last}");
    }
}

#[test]
fn a_bot_that_ignores_the_end_of_its_input_is_ended_and_loses_nothing() {
    for ending in ["sleep 600", "while :; do :; done", "yes"] {
        let report = Arena::new().run(
            &[&format!("ann={RUNNER}; {ending}"), "easy"],
            &format!("--games 1 {SMALL_CHASE}"),
        );
        assert_eq!((&*report.stderr, report.counts("ann")[2]), ("", 0));
    }
}

#[test]
fn debugging_text_on_standard_output_is_pointed_out_once() {
    let bot = format!("ann=echo thinking hard; {RUNNER}");
    let report = Arena::new().run(&[&bot, "easy"], &format!("--games 4 {SMALL_CHASE}"));
    assert!(report.stderr.contains("print notes on standard error"), "{}", report.stderr);
    assert_eq!(report.stderr.matches("ann| thinking hard").count(), 1);
}

#[test]
fn a_contest_in_which_no_program_ever_started_is_an_error() {
    let arena = Arena::new();
    let contest = |rival| {
        arena.finish(
            &mut arena.command(&["ann=./missing", rival], &format!("--games 2 {SMALL_CHASE}")),
        )
    };
    for rival in ["easy", "bob=python3 missing.py"] {
        let report = contest(rival);
        assert!(!report.is_success && report.stderr.ends_with("no program ever started\n"));
    }
    assert!(contest(&format!("bob={RUNNER}")).is_success);
}
