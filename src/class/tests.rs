//! Submissions as they really arrive.

use std::{fs, os::unix::fs::symlink, time::Duration};

use super::*;
use crate::confinement::{SandboxOptions, shell};

const HELLO: &str = "#include <stdio.h>\nint main(void) { return puts(\"new\") < 0; }\n";

fn class_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (file, text) in files {
        let file = folder.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap();
    }
    folder
}

fn open(folder: &TempDir, build: Option<&str>, run: Option<&str>) -> Class {
    let (build, run) = (build.map(String::from), run.map(String::from));
    Class::open(&ClassOptions { class: Some(folder.path().into()), build, run }).unwrap().unwrap()
}

fn outcomes(folder: &TempDir, build: Option<&str>, run: Option<&str>) -> Vec<(String, String)> {
    outcomes_of(&open(folder, build, run))
}

/// For each student, what the program prints, or why there is none.
fn outcomes_of(class: &Class) -> Vec<(String, String)> {
    let options = SandboxOptions { allow: Vec::new(), memory: 1024, unconfined: false };
    let sandboxes = SandboxFactory::new(&options, &[], &class.secrets());
    let outcome = |student: &Student| {
        let said = match class.prepare(student, &sandboxes, &AtomicBool::new(false)) {
            Ok(it) => {
                let output = shell(&it.command).current_dir(&it.folder).output().unwrap();
                String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
            }
            Err(why) => format!("{}\n{}", why.reason, why.output),
        };
        (student.name.clone(), said.trim().to_owned())
    };
    class.students.iter().map(outcome).collect()
}

fn outcome(files: &[(&str, &str)]) -> String {
    outcomes(&class_with(files), None, None).remove(0).1
}

#[test]
fn a_wrapped_archive_from_windows_and_a_mac_builds_afresh() {
    let class = class_with(&[
        ("Zoë Ng_123/hw 1/src/Makefile", "\u{feff}game:\r\n\tcc main.c -o game\r\n"),
        ("Zoë Ng_123/hw 1/src/main.c", HELLO),
        ("Zoë Ng_123/hw 1/report.pdf", ""),
        ("Zoë Ng_123/__MACOSX/hw 1/._main.c", ""),
        ("__MACOSX/._x", ""),
        ("index.html", ""),
    ]);
    let stale = class.path().join("Zoë Ng_123/hw 1/src/game");
    fs::copy("/bin/false", &stale).unwrap();
    assert_eq!(outcomes(&class, None, None), [("Zoë Ng_123".into(), "new".into())]);
    assert_eq!(fs::read(stale).unwrap(), fs::read("/bin/false").unwrap());
}

#[test]
fn a_run_script_comes_first_even_with_crlf_and_no_run_bit() {
    assert_eq!(outcome(&[("a/run", "#!/bin/sh\r\necho ran\r\n"), ("a/bot.py", "")]), "ran");
    assert_eq!(outcome(&[("a/run.sh", "echo ran\r\n")]), "ran");
}

#[test]
fn a_lone_script_needs_no_run_script_and_its_name_is_no_flag() {
    assert_eq!(outcome(&[("a/bot.py", "print('bot')"), ("a/paths.py", "")]), "bot");
    assert_eq!(outcome(&[("a/-c $(x).py", "print('odd')")]), "odd");
    assert!(
        outcome(&[("a/one.py", ""), ("a/two.py", "")])
            .contains("several programs (one.py, two.py)")
    );
}

#[test]
fn a_build_may_run_a_tool_that_it_has_made() {
    let makefile =
        "game: test_tool\n\t./test_tool && cp test_tool game\ntest_tool:\n\tcc a.c -o $@\n";
    assert_eq!(outcome(&[("a/Makefile", makefile), ("a/a.c", HELLO)]), "new");
}

#[test]
fn a_build_changes_the_mode_of_its_own_files_and_of_no_other() {
    let class = class_with(&[("a/a.c", HELLO), ("notes.txt", "")]);
    let notes = class.path().join("notes.txt");
    let before = notes.metadata().unwrap().permissions();
    // As a script of Cargo's does, it links its tool afresh each time that it is run.
    let build = format!(
        "rm -f tool; cc a.c -o tool && ./tool > log && ln -s {0} link && chmod 777 {0} link",
        notes.display()
    );
    assert_eq!(outcomes(&class, Some(&build), Some("cat log"))[0].1, "new");
    assert_eq!(notes.metadata().unwrap().permissions(), before);
}

#[test]
fn a_cargo_project_needs_no_makefile() {
    let manifest = "[package]\nname = \"game\"\nedition = \"2024\"\n";
    let main = r#"fn main() { println!("rust") }"#;
    let files =
        [("a/Cargo.toml", manifest), ("a/Cargo.lock", "version = 99"), ("a/src/main.rs", main)];
    assert_eq!(outcome(&files), "rust");
}

#[test]
fn a_build_can_start_ncurses() {
    let class =
        class_with(&[("a/a.c", "#include <curses.h>\nint main(void) { return !initscr(); }")]);
    let build = "cc a.c -lncurses && ./a.out";
    assert_eq!(outcomes(&class, Some(build), Some("echo built"))[0].1, "built");
}

#[test]
fn a_failed_build_keeps_the_compilers_words() {
    let said = outcome(&[
        ("a/Makefile", "all:\n\techo thiserror\n\tcc a.c\n"),
        ("a/a.c", "int main() { oops }"),
    ]);
    assert!(said.starts_with("it does not build: a.c:1:") && said.contains("make: ***"), "{said}");
}

#[test]
fn a_build_that_waits_for_ever_is_ended() {
    let folder = class_with(&[("a/Makefile", "all:\n\t@sleep 600\n")]);
    let mut class = open(&folder, None, None);
    assert_eq!(class.build_limit.blocked, Duration::from_secs(20));
    class.build_limit.blocked = Duration::from_millis(200);
    let said = outcomes_of(&class).remove(0).1;
    assert_eq!(said, "it does not build: the build was blocked for 200ms by the wall clock");
}

#[test]
fn neither_a_build_nor_a_link_reaches_another_students_work() {
    let class = class_with(&[("a/run", "cat copied linked"), ("b/run", "echo secret")]);
    let theirs = class.path().join("b/run");
    symlink(&theirs, class.path().join("a/linked")).unwrap();
    let build = format!("cat {} > copied; true", theirs.display());
    assert!(!outcomes(&class, Some(&build), None)[0].1.contains("secret"));
}

#[test]
fn options_replace_either_step() {
    let class = class_with(&[("a/Makefile", "all:\n\tfalse\n")]);
    assert_eq!(outcomes(&class, Some("echo built > log"), Some("cat log"))[0].1, "built");
}

#[test]
fn nobody_goes_missing_or_is_listed_twice() {
    let class = class_with(&[
        ("ann.zip", ""),
        ("bob/work.tar.gz", ""),
        ("cy/.DS_Store", ""),
        ("di/a.cpp", ""),
        ("di.tar.gz", ""),
        ("ed.py", ""),
        ("marks.csv", ""),
    ]);
    let reasons = [
        "it is an archive",
        "it holds an archive",
        "its folder is empty",
        "it has no program",
        "it is a loose file",
    ];
    let outcomes = outcomes(&class, None, None);
    assert_eq!(outcomes.len(), reasons.len());
    for ((_, said), reason) in outcomes.iter().zip(reasons) {
        assert!(said.starts_with(reason), "{said}");
    }
}
