//! Heats, seeds, the table, and stopping early.

use std::process::{Command, Stdio};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    arena::{Arena, RUNNER, SMALL_CHASE},
    support::{Terminal, happens},
};

const GOLDCHASE_BOT: &str = r#"ann=python3 "$EXAMPLES/goldchase_bot.py""#;

#[test]
fn the_example_bot_beats_an_easy_one_and_a_seed_repeats_it_on_any_number_of_jobs() {
    let contest = |options: &str| {
        let arguments = format!("--games 6 {options} goldchase --chase");
        Arena::new().run(&["easy", GOLDCHASE_BOT], &arguments)
    };
    let report = contest("--seed 1 --jobs 1");
    assert_eq!((report.names(), &*report.stderr), (vec!["ann", "easy"], ""));
    assert_eq!(report.counts("ann")[1] + report.counts("easy")[1], 6);
    assert_eq!(contest("--seed 1 --jobs 3").json, report.json);
    assert_ne!(contest("--seed 2").json["seconds_of_play"], report.json["seconds_of_play"]);
}

#[test]
fn the_example_rat_outscores_one_that_shoots_at_walls_and_a_seed_repeats_it() {
    let dodger = r#"ann=python3 "$EXAMPLES/mazewar_dodger.py""#;
    let entries = ["wild=while read -r line; do echo; echo fire; done", dodger, "easy"];
    let contest = |jobs| {
        Arena::new().run(&entries, &format!("--games 3 --seed 1 --jobs {jobs} mazewar --match 20s"))
    };
    let report = contest(1);
    assert_eq!(
        (report.names()[2], report.counts("wild"), &*report.stderr),
        ("wild", [3, 0, 0], "")
    );
    assert_eq!(contest(3).json, report.json);
}

#[test]
fn more_entries_than_seats_play_in_heats_equally_often() {
    let entries = ["easy", "easy", "easy", "medium", "medium", "top=HARD", "easy"];
    let report = Arena::new().run(&entries, &format!("--games 14 --seed 1 {SMALL_CHASE}"));
    let mut names = report.names();
    names.sort_unstable();
    assert_eq!(names, ["easy", "easy-2", "easy-3", "easy-4", "medium", "medium-2", "top"]);
    assert!(names.iter().all(|name| report.counts(name)[0] == 10));
}

#[test]
fn entries_and_options_may_stand_on_both_sides_of_the_game() {
    let report = Arena::new().run(&["easy"], &format!("{SMALL_CHASE} --entry hard --games 2"));
    assert_eq!(["easy", "hard"].map(|name| report.counts(name)[0]), [2, 2]);
}

#[test]
fn the_table_shows_tiers_and_draws_each_interval() {
    let entries = [&format!("金={RUNNER}"), &format!("twin={RUNNER}"), "broken=false"];
    let arguments = format!("--games 30 --seats 2 --seed 1 {SMALL_CHASE}");
    let arena = Arena::new();
    let table =
        String::from_utf8(arena.command(&entries, &arguments).output().unwrap().stdout).unwrap();
    let rows: Vec<_> = table.lines().collect();
    assert_eq!(
        rows[0],
        "name    tier  place  games  wins  forfeits        rating  0        50       100"
    );
    assert!(rows[1..3].iter().all(|row| row.contains("  1    1-2     20 ")), "{table}");
    assert!(rows[1..3].iter().any(|row| row.starts_with("金         1")), "{table}");
    assert!(rows[3].starts_with("broken     2      3     20     0        20 "), "{table}");
    assert!(rows[3].ends_with("-o--"), "{table}");
    assert_eq!(rows[6], "30 games, with --seed 1");
}

#[test]
fn bots_that_never_move_cannot_stop_the_clock() {
    let answering = |word| format!("{word}={}", RUNNER.replace("right", word));
    let entries = [answering("wait"), answering("nonsense")];
    let report = Arena::new().run(&[&entries[0], &entries[1]], &format!("--games 1 {SMALL_CHASE}"));
    assert_eq!([report.counts("wait"), report.counts("nonsense")], [[1, 0, 0]; 2]);
}

#[test]
fn a_bot_that_answers_every_line_is_no_flood() {
    // Each step of the other is one more line, so its answers get ever further ahead.
    let entries = [
        "eager=while read -r line; do echo wait; done",
        "pacer=while read -r line; do echo left; echo right; read -r line; done",
    ];
    let arena = Arena::new();
    arena.write("closed.txt", "1\n********\n*      *\n********\n");
    let report = arena.run(&entries, "--games 1 --seed 1 goldchase closed.txt");
    assert_eq!(report.counts("eager"), [1, 0, 0]);
    assert!(report.stderr.contains("nobody can win") && report.stderr.lines().count() == 1);
}

fn spawn_with_errors_shown(arena: &Arena, command: &Command) -> Terminal {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"exec "$@" 2>&1"#, "sh"]);
    shell.arg(command.get_program()).args(command.get_args());
    shell.current_dir(arena.path()).env("TMPDIR", arena.path().join("tmp"));
    Terminal::spawn(&mut shell, 24, 80)
}

#[test]
fn ctrl_c_prints_the_standings_so_far() {
    let (arena, runner) = (Arena::new(), format!("ann={RUNNER}"));
    let command = arena.command(&[&runner, "hard"], &format!("--games 1000000 {SMALL_CHASE}"));
    let mut terminal = spawn_with_errors_shown(&arena, &command);
    terminal.wait_until("progress", |it| it.shows("/1000000 games") && !it.shows(" 0/1000000"));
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
    assert_eq!(arena.path().join("kept").read_dir().unwrap().count(), 0);
}

#[test]
fn no_bot_outlives_an_arena_that_is_ended_while_it_waits_without_limit() {
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let arena = Arena::new();
        let arguments = format!("--time-limit 0 --jobs 2 {SMALL_CHASE}");
        let mut command = arena.command(&["stuck=sleep 600", "easy"], &arguments);
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        assert!(happens(|| arena.processes() == 3));
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        child.wait().unwrap();
        assert!(happens(|| arena.processes() == 0));
    }
}

#[test]
fn a_mistake_is_named_before_anything_is_played() {
    let arena = Arena::new();
    for (entries, arguments, cause) in [
        (&["hard"][..], "goldchase", "2 to 1000 entries"),
        (&["hard", "./bot"], "goldchase", "NAME=COMMAND, or a built-in bot: easy, medium, hard"),
        (&["a=x", "a=y"], "goldchase", "two entries are called a"),
        (&["hard", "a= "], "goldchase", "the command is missing"),
        (&["hard", "easy"], "--seats 6 goldchase", "at most 5 seats"),
        (&["hard", "easy"], "goldchase nowhere", "nowhere: no such file"),
        (&["hard", "easy"], "--record . goldchase", "not empty"),
        (&["hard", "easy"], "--record new --lost-by me goldchase", "no entry is called me"),
    ] {
        let output = arena.command(entries, arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && stderr.contains(cause), "{stderr}");
        assert!(output.stdout.is_empty());
    }
}
