//! `--class`: submissions as they arrive, and a row for everybody.

use crate::arena::{Arena, RUNNER, SMALL_CHASE};

const LONG_NAME: &str = "Anastasia Papadopoulou-Lindqvist_20417_assignsubmission_file_";
const PYTHON_RUNNER: &str = "import sys
word = open('word.txt').read()
for line in sys.stdin:
    if 'start' in line or 'reply' in line: print(word, flush=True)
";

fn class() -> Arena {
    let arena = Arena::new();
    for (file, text) in [
        (&*format!("{LONG_NAME}/wrapped/bot.py"), PYTHON_RUNNER),
        (&format!("{LONG_NAME}/wrapped/word.txt"), "right"),
        (&format!("{LONG_NAME}2/run"), &format!("#!/bin/sh\r\n{RUNNER}\r\n")),
        ("=1+1/Makefile", "run: bot.txt\n\tcp bot.txt run\n"),
        ("=1+1/bot.txt", &format!("#!/bin/sh\n{RUNNER}\n")),
        ("broken/Makefile", "bot:\n\t@echo error: no semicolon; false\n"),
        ("chatty/run", &format!("#!/bin/sh\n{}\n", RUNNER.replace("right", "hello"))),
        ("crashes/bot.py", "raise ValueError('no plan')\n"),
        ("empty/notes.txt", ""),
        ("spins/run", "#!/bin/sh\nwhile :; do :; done\n"),
    ] {
        arena.write(&format!("class/{file}"), text);
    }
    arena
}

#[test]
fn those_that_can_play_do_under_their_whole_names_and_the_rest_are_listed_with_reasons() {
    let arena = class();
    let arguments = format!("--class class --games 4 --time-limit 100 --record kept {SMALL_CHASE}");
    let report = arena.run(&["easy"], &arguments);
    for name in [LONG_NAME, &format!("{LONG_NAME}2"), "=1+1", "easy"] {
        assert!(matches!(report.counts(name), [4, _, 0]), "{name}");
    }
    let left_out = report.json["left_out"].as_array().unwrap();
    assert_eq!((report.names().len(), left_out.len()), (4, 5));
    for (row, (name, reason)) in left_out.iter().zip([
        ("broken", "it does not build: error: no semicolon"),
        ("chatty", "none of its lines was a command"),
        ("crashes", "it exited with status 1"),
        ("empty", ""),
        ("spins", "it used more than 500ms of processor time"),
    ]) {
        assert!(
            row["name"] == name && row["reason"].as_str().unwrap().starts_with(reason),
            "{row}"
        );
    }
    assert!(report.stderr.contains("crashes| ValueError: no plan"));
    assert!(arena.read("kept/logs/crashes/left-out.log").contains("ValueError: no plan"));
    assert!(!arena.path().join("class/=1+1/run").exists());
}

#[test]
fn the_table_and_the_spreadsheet_have_a_row_for_everybody_and_no_formula() {
    let arena = class();
    let arguments = format!("--class class --games 3 --time-limit 100 {SMALL_CHASE}");
    let csv = arena.printed(&[], &format!("--csv {arguments}"));
    let rows = Vec::from_iter(csv.lines());
    let fields = "name,games,wins,forfeits,rating,uncertainty,tier,best_place,worst_place,too_close_to,reason";
    assert_eq!((rows[0], rows.len()), (fields, 9));
    assert!(csv.contains("\n'=1+1,3,") && csv.contains(&format!("\n{LONG_NAME},3,")), "{csv}");
    assert!(rows.contains(&"crashes,0,,,,,,,,,it exited with status 1"), "{csv}");
    let table = arena.printed(&[], &arguments);
    assert!(
        table.contains(&format!("\n{LONG_NAME}2 "))
            && table.contains("\nspins is left out: it used")
    );
}

#[test]
fn a_submission_reads_no_other() {
    let arena = Arena::new();
    let original = arena.path().join("class/bob/run");
    let look = format!(
        "cat '{}' && exit; cat ../*/run | grep -q 'b[o]b was here' && exit",
        original.display()
    );
    arena
        .write("class/ann/run", &format!("#!/bin/sh\nexec 3>&1 >&2; {look}; exec >&3; {RUNNER}\n"));
    arena.write("class/bob/run", &format!("#!/bin/sh\n# bob was here\n{RUNNER}\n"));
    let players = |options| {
        arena
            .run(&["easy"], &format!("--class class --games 1 {options} {SMALL_CHASE}"))
            .names()
            .len()
    };

    assert_eq!([players(""), players("--unconfined")], [3, 2]);
    // The copies are in a temporary folder beneath this one.
    assert_eq!(players("--allow ."), 3);
}

#[test]
fn a_class_in_which_nobody_can_play_is_an_error_that_gives_the_reasons() {
    let arena = Arena::new();
    arena.write("class/ann/bot.py", "raise ValueError('no plan')\n");
    for (entries, error) in [
        (&["easy"][..], "fewer than two entries can play"),
        (&["easy"; 2], "no program ever started"),
    ] {
        let output =
            arena.command(entries, &format!("--class class {SMALL_CHASE}")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(error), "{stderr}");
        assert!(stderr.contains("ann is left out"));
    }
}
