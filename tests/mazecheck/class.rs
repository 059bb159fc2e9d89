//! `mazecheck --class`, on submissions as they really arrive.

use std::{
    fs,
    os::fd::AsFd,
    process::{Command, Output, Stdio},
};

use nix::{
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{happens, namespaces::forbid_namespaces};

const GOLDCHASE: &str = env!("CARGO_BIN_EXE_goldchase");

/// A folder with `class` and an empty `tmp`. Each `game` is a sound program.
fn course(files: &[(&str, &str)]) -> TempDir {
    let course = TempDir::new().unwrap();
    fs::create_dir(course.path().join("tmp")).unwrap();
    for (file, text) in files {
        let file = course.path().join("class").join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let text =
            if file.ends_with("game") { fs::read(GOLDCHASE).unwrap() } else { (*text).into() };
        fs::write(file, text).unwrap();
    }
    course
}

fn mazecheck(course: &TempDir, options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazecheck"));
    command.current_dir(course).env("TMPDIR", course.path().join("tmp"));
    command.args(["--class", "class", "--only", "6.1"]).args(options.split_whitespace());
    command.arg("goldchase");
    command
}

fn printed(course: &TempDir, output: Output, status: i32) -> String {
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(fs::read_dir(course.path().join("tmp")).unwrap().count(), 0);
    String::from_utf8(output.stdout).unwrap()
}

fn mixed_class() -> TempDir {
    course(&[
        ("=sound, with a long name/hw1/game", ""),
        ("broken/Makefile", "all:\r\n\tcc main.c\r\n"),
        ("broken/main.c", "int main() { oops }"),
        ("crashes/run", "echo no luck >&2; exit 3"),
    ])
}

#[test]
fn everybody_gets_a_row_and_a_report_with_or_without_namespaces() {
    let course = mixed_class();
    let csv = printed(&course, mazecheck(&course, "--csv --reports out").output().unwrap(), 1);
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).records().flatten().collect();
    assert!(csv.starts_with("name,passed,failed,not_judged,problem,check "), "{csv}");
    let names = Vec::from_iter(rows.iter().map(|row| &row[0]));
    assert_eq!(names, ["'=sound, with a long name", "broken", "crashes"]);
    assert!(rows[0].iter().skip(5).all(|verdict| verdict == "passed"), "{csv}");
    assert!(rows[1][4].starts_with("it does not build: main.c:1"), "{csv}");
    assert_eq!([&rows[2][1], &rows[2][2]], ["0", "1"]);
    let report = |name| fs::read_to_string(course.path().join("out").join(name)).unwrap();
    assert!(report("broken.txt").contains("oops") && report("crashes.txt").contains("no luck"));

    let shared = forbid_namespaces(&mut mazecheck(&course, "--csv")).output().unwrap();
    assert_eq!(printed(&course, shared, 1), csv);
}

#[test]
fn the_table_says_what_the_class_failed_most_and_json_names_each_student() {
    let course = mixed_class();
    let table = printed(&course, mazecheck(&course, "").output().unwrap(), 1);
    assert!(table.contains("students  failed most\n       1  "), "{table}");
    let json = printed(&course, mazecheck(&course, "--json").output().unwrap(), 1);
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&json[1]["name"], &json[1]["score"]), (&"broken".into(), &0.into()));
}

#[test]
fn a_class_that_fails_nothing_exits_with_0() {
    let course = course(&[("ann/game", "")]);
    assert!(!printed(&course, mazecheck(&course, "").output().unwrap(), 0).contains("failed most"));
}

#[test]
fn a_class_with_work_that_could_not_be_judged_is_no_pass() {
    let draws_no_map = "stty raw; echo board; touch /dev/shm/mine; cat";
    for (file, text, problem) in [
        ("bob.zip", "", "it is an archive"),
        ("bob/run", draws_no_map, "too little was judged. 9.1: It never opened"),
    ] {
        let course = course(&[("ann/game", ""), (file, text)]);
        let csv = printed(&course, mazecheck(&course, "--csv").output().unwrap(), 3);
        assert!(csv.lines().last().unwrap().contains(problem), "{csv}");
    }
}

#[test]
fn marks_that_fill_a_pipe_all_reach_a_slow_reader() {
    let files = Vec::from_iter((0..400).map(|number| format!("{number:0200}.zip")));
    let course = course(&Vec::from_iter(files.iter().map(|file| (file.as_str(), ""))));
    let checker = mazecheck(&course, "--csv").stdout(Stdio::piped()).spawn().unwrap();
    let pipe = checker.stdout.as_ref().unwrap().as_fd();
    assert_eq!(poll(&mut [PollFd::new(pipe, PollFlags::POLLIN)], PollTimeout::NONE), Ok(1));
    assert_eq!(printed(&course, checker.wait_with_output().unwrap(), 3).lines().count(), 401);
}

#[test]
fn ctrl_c_in_a_build_prints_no_marks_and_leaves_nothing() {
    let course = course(&[("ann/Makefile", "all:\n\tsleep 600\n")]);
    let checker = mazecheck(&course, "--csv").stdout(Stdio::piped()).spawn().unwrap();
    assert!(happens(|| fs::read_dir(course.path().join("tmp")).unwrap().count() > 0));
    kill(Pid::from_raw(checker.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(printed(&course, checker.wait_with_output().unwrap(), 130), "");
}

#[test]
fn an_option_for_a_class_is_refused_with_one_solution() {
    for option in ["--build=make", "--run=true", "--csv", "--reports=out", "--jobs=2"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mazecheck"));
        let output = command.args([option, "goldchase", "true"]).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{option}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot be used with"));
    }
}
