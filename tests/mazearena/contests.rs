//! Heats, seeds and the table.

use serde_json::{Value, json};

use crate::arena::{Arena, RUNNER, SMALL_CHASE};

fn example(file: &str) -> String {
    format!("ann=python3 '{}/examples/{file}'", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_example_bot_beats_an_easy_one_and_a_seed_repeats_it_on_any_number_of_jobs() {
    let contest = |options: &str| {
        let arguments = format!("--games 6 {options} goldchase --chase");
        Arena::new().run(&["easy", &example("goldchase_bot.py")], &arguments)
    };
    let report = contest("--seed 1 --jobs 1");
    assert_eq!((report.names(), &*report.stderr), (vec!["ann", "easy"], ""));
    assert_eq!(report.counts("ann")[1] + report.counts("easy")[1], 6);
    assert_eq!(contest("--seed 1 --jobs 3").json, report.json);
    // Two seeds can give the same total by chance.
    let seconds = |seed| contest(&format!("--seed {seed}")).json["seconds_of_play"].clone();
    assert!((2..5).any(|seed| seconds(seed) != report.json["seconds_of_play"]));
}

#[test]
fn the_example_rat_outscores_one_that_shoots_at_walls_and_a_seed_repeats_it() {
    let dodger = &example("mazewar_dodger.py");
    let entries = ["wild=while read -r line; do echo; echo fire; done", dodger, "easy"];
    let contest = |jobs| {
        Arena::new().run(&entries, &format!("--games 9 --seed 1 --jobs {jobs} mazewar --match 20s"))
    };
    let report = contest(1);
    assert_eq!((report.names()[2], report.counts("wild")[0], &*report.stderr), ("wild", 9, ""));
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
fn each_entry_plays_about_100_games_and_a_mazewar_heat_seats_8() {
    let games = |count, game| {
        let entries = Vec::from_iter((0..count).map(|number| format!("{number}=easy")));
        let report = Arena::new().run(&Vec::from_iter(entries.iter().map(String::as_str)), game);
        (report.json["games"].as_u64().unwrap(), report.counts("0")[0])
    };
    assert_eq!([games(2, SMALL_CHASE), games(7, SMALL_CHASE)], [(100, 100), (140, 100)]);
    assert_eq!(games(9, "--games 9 mazewar --match 10s"), (9, 8));
}

#[test]
fn an_entry_that_played_no_game_has_no_rating_and_changes_nobody_elses() {
    let arguments = format!("--games 1 --seats 2 --seed 1 {SMALL_CHASE}");
    let [duel, five] = [2, 5].map(|count| Arena::new().run(&vec!["easy"; count], &arguments).json);
    let left_out = five["left_out"].as_array().unwrap();
    assert!(left_out.len() == 3 && left_out.iter().all(|it| it["reason"] == "it played no game"));
    for field in ["rating", "uncertainty", "worst_place"] {
        let column = |json: &Value| [0, 1, 2].map(|row| json["standings"][row][field].clone());
        assert_eq!(column(&five), column(&duel), "{field}");
    }
}

#[test]
fn a_games_programs_share_one_core() {
    let bot = "ann=python3 -c 'import os, sys; sys.exit(f\"{len(os.sched_getaffinity(0))} core\")'";
    let arena = Arena::new();
    let report =
        arena.finish(&mut arena.command(&[bot, "easy"], &format!("--games 1 {SMALL_CHASE}")));
    assert!(report.stderr.contains("ann| 1 core"), "{}", report.stderr);
}

#[test]
fn one_entrys_record_against_each_rival_adds_up() {
    let entries = [&format!("ann={RUNNER}"), "hard", "broken=false"];
    let arguments = format!("--games 12 --seed 1 --versus ann {SMALL_CHASE}");
    let report = Arena::new().run(&entries, &arguments);
    let [wins, losses] = ["ann", "hard"].map(|name| report.counts(name)[1]);
    let rivals = json!([
        {"name": "hard", "ahead": wins, "tied": 12 - wins - losses, "behind": losses},
        {"name": "broken", "ahead": 12, "tied": 0, "behind": 0},
    ]);
    assert_eq!(report.json["versus"], json!({"name": "ann", "rivals": rivals}));
    let table = Arena::new().printed(&entries, &arguments);
    assert!(table.contains("ann against  ahead  tied  behind\nhard "), "{table}");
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
    let table = Arena::new().printed(&entries, &arguments);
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
        (
            &["hard", "easy"],
            "--record new --lost-by me goldchase",
            "nobody in the contest is called me",
        ),
        (&["hard", "easy"], "--versus me goldchase", "nobody in the contest is called me"),
        (&["hard", "easy"], "--rerun 3 goldchase", "needs the contest's --seed"),
        (&["hard", "easy"], "--seed 1 --games 4 --rerun 5 goldchase", "last game is 4"),
        (&["hard", "easy"], "--seed 1 --rerun 101 goldchase", "last game is 100"),
        (&["hard", " =easy"], "goldchase", "a name takes 1 to 255 bytes"),
        (&[], "--class nowhere goldchase", "--class nowhere"),
    ] {
        let output = arena.command(entries, arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && stderr.contains(cause), "{stderr}");
        assert!(output.stdout.is_empty());
    }
}
