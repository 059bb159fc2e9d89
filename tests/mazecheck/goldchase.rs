//! `mazecheck goldchase`, on sound solutions and on one with planted faults.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::LazyLock,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{
    Terminal, happens,
    namespaces::{forbid, forbid_namespaces},
    solutions::{HANDOUT_IN_RUST, link_with_libmap},
};

/// Its environment names its faults, or its harmless quirks.
static PLANTED: LazyLock<PathBuf> = LazyLock::new(|| {
    link_with_libmap("tests/mazecheck/goldchase_solution.cpp", "planted", "-Ivendor/libmap")
});
static HANDOUT_IN_CPP: LazyLock<PathBuf> =
    LazyLock::new(|| link_with_libmap("examples/handout.cpp", "handout-cpp", "-Ivendor/libmap"));

/// Each fault, the check that it fails, and words that the failure must hold.
type Fault = (&'static str, &'static str, &'static str);

/// These meet every check.
const FAULTS: &[Fault] = &[
    ("upside-down", "1.1", "leads the wrong way"),
    ("crashes-on-gold", "2.2", "crashed with SIGSEGV"),
    ("wraps", "3.2", "wraps round"),
    ("players-block", "4.1", "blocks another"),
    ("wins-on-the-edge", "5.1", "for being on the edge"),
    ("silent-win", "5.2", "declares the win"),
    ("small-q", "6.1", "still running"),
    ("quitter-erases", "6.4", "should hold G_PLR"),
    ("drops-last-row", "7.1", "has 7 rows"),
    ("extra-gold", "8.1", "1 real gold and 1 fool's"),
    ("private-mapping", "9.1", "00 00 00"),
    ("first-unlinks", "10.4", "/dev/shm/planted is gone"),
    ("never-unlinks", "10.5", "still there"),
    ("next-number", "11.4", "becomes player 1"),
    ("joins-in-walls", "12.2", "in the wall"),
    ("ascii", "13.1", "A wall is 0x2a"),
    ("locks-round-getkey", "18.2", "It is 0."),
    ("starts-at-five", "18.3", "It is 5."),
    ("moves-unlocked", "18.6", "Held the semaphore"),
    ("quitter-posts-twice", "18.10", "It is 2."),
    ("sixth-keeps-it", "18.11", "It is 0."),
    ("reads-first creates-it-free fills-unlocked", "18.13", "process 1 created the game"),
];

/// To save time, these meet only their own check and those that it rests on.
const MORE_FAULTS: &[Fault] = &[
    ("trail", "1.1", "should hold nothing"),
    ("never-draws", "1.2", "drawMap"),
    ("no-fools-message", "2.1", "None did"),
    ("one-message", "2.3", "Gold!"),
    ("swaps-messages", "2.3", "swapped"),
    ("through-walls", "3.1", "G_WALL"),
    ("says-ouch", "3.1", "Ouch"),
    ("mover-erases", "4.1", "should hold G_PLR0 | G_PLR1"),
    ("no-win-below", "5.2", "Typed j"),
    ("wins-without-gold", "5.3", "Victory"),
    ("fools-gold-wins", "5.3", "fool's gold"),
    ("shares-the-gold", "5.4", "Victory"),
    ("winner-unlinks", "5.5", "is gone"),
    ("no-quit-with-gold", "6.2", "still running"),
    ("ghost", "6.3", "should hold nothing"),
    ("one-digit-count", "8.1", "11 fool's gold"),
    ("gold-in-walls", "8.1", "not empty"),
    ("fixed-gold", "8.2", "G_GOLD went to the same cell"),
    ("everybody-loads", "10.3", "Only the first should"),
    ("keeps-the-semaphore", "10.5", "A new game starts"),
    ("winner-keeps-its-seat", "10.6", "still there"),
    ("loads-unlocked", "10.7", "shm_open"),
    ("starts-at-two", "11.1", "It became player 2"),
    ("admits-a-sixth", "11.3", "G_WALL"),
    ("sixth-unlinks", "11.3", "It unlinked the game"),
    ("starts-in-walls", "12.1", "in the wall"),
    ("never-seeds", "12.3", "G_PLR0 went to the same cell"),
    ("only-first-seeds", "12.3", "G_PLR1 went to the same cell"),
    ("joins-on-gold", "12.4", "should hold G_"),
    ("no-semaphore", "18.1", "There is none"),
    ("wall-keeps-it", "18.2", "into the wall"),
    ("only-posts", "18.3", "It is 2."),
    ("notice-locked", "18.5", "Fool's gold"),
    ("exits-locked", "18.5", "Exiting"),
    ("left-unlocked", "18.6", "was sent \"h\""),
    ("writes-after-posting", "18.6", "took it back"),
    ("takes-gold-unlocked", "18.6", "G_FOOL to G_PLR0"),
    ("second-moves-unlocked", "18.7", "process 2 was sent"),
    ("joins-unlocked", "18.8", "process 2 started"),
    ("quits-unlocked", "18.9", "was sent \"Q\""),
    ("winner-keeps-it", "18.10", "It is 0."),
    ("chooses-seat-unlocked", "18.12", "2 different numbers"),
    ("reads-first creates-it-last", "18.13", "but had no semaphore"),
    ("reads-first posts-before-filling", "18.13", "process 1 created the game"),
];

fn mazecheck(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazecheck"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

fn planted(folder: &Path, options: &str, quirks: &str) -> Command {
    let mut command = mazecheck(folder, options);
    command.args(["goldchase", "env", &format!("QUIRKS={quirks}")]).arg(&*PLANTED);
    command
}

/// Gradescope's results file.
struct Results(Vec<Value>);

impl Results {
    fn of(command: &mut Command) -> Self {
        Self::with_status_unless_failed(command, 0)
    }

    fn with_status_unless_failed(command: &mut Command, status: i32) -> Self {
        let output = command.output().unwrap();
        let file: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        let results = Self(file["tests"].as_array().unwrap().clone());
        assert_eq!(file["score"], results.numbers("passed").len());
        let status = if results.numbers("failed").is_empty() { status } else { 1 };
        assert_eq!(output.status.code(), Some(status), "{}", results.describe());
        results
    }

    /// The status of a check that was not judged is "".
    fn numbers(&self, status: &str) -> Vec<&str> {
        let chosen = self.0.iter().filter(|test| test["status"].as_str().unwrap_or("") == status);
        chosen.map(|test| test["number"].as_str().unwrap()).collect()
    }

    /// What a check said, on one line.
    fn output(&self, number: &str) -> String {
        let test = self.0.iter().find(|test| test["number"] == number).unwrap();
        Vec::from_iter(test["output"].as_str().unwrap().split_whitespace()).join(" ")
    }

    fn describe(&self) -> String {
        let others = self.0.iter().filter(|test| test["status"] != "passed");
        others.map(|it| format!("{} {}", it["number"], it["output"].as_str().unwrap())).collect()
    }

    #[track_caller]
    fn assert_all_passed_but(&self, not_judged: &[&str]) {
        assert!(
            self.numbers("failed").is_empty() && self.numbers("") == not_judged,
            "{}",
            self.describe()
        );
    }
}

fn assert_found(faults: &[Fault], is_alone: bool) {
    let folder = TempDir::new().unwrap();
    let mut misses = Vec::new();
    for &(fault, number, words) in faults {
        let options = if is_alone { format!("--json --only {number}") } else { "--json".into() };
        let results = Results::of(&mut planted(folder.path(), &options, fault));
        let failed = results.numbers("failed");
        if !failed.contains(&number) || failed.len() > 3 || !results.output(number).contains(words)
        {
            misses.push(format!("{fault} failed {failed:?}\n{}", results.describe()));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn each_fault_fails_its_own_check_and_at_most_two_others() {
    assert_found(FAULTS, false);
}

#[test]
fn subtler_faults_fail_their_own_checks() {
    assert_found(MORE_FAULTS, true);
}

#[test]
fn our_own_solutions_pass_every_check_without_advice() {
    let folder = TempDir::new().unwrap();
    for program in [Path::new(env!("CARGO_BIN_EXE_goldchase")), &HANDOUT_IN_RUST, &HANDOUT_IN_CPP] {
        let results = Results::of(mazecheck(folder.path(), "--json goldchase").arg(program));
        results.assert_all_passed_but(&[]);
        assert!(
            results.0.iter().all(|test| test["output"] == ""),
            "it got advice: {:?}",
            results.0
        );
    }
}

#[test]
fn what_the_handout_leaves_free_fails_nothing() {
    let folder = TempDir::new().unwrap();
    let own_map = "1\n****\n*  *\n****";
    fs::write(folder.path().join("cave.dat"), own_map).unwrap();
    for (quirks, not_judged) in [
        ("map-for-the-creator greets signals queues daemon short-segment counts-seats", &[][..]),
        (
            "asks-for-the-map unnamed-semaphore gold-stays winner-stays seeds-with-its-id",
            &["18.13"],
        ),
        (
            "own-file-name reads-first creates-it-free reads-until-eof takes-its-number tries-the-semaphore greets-late",
            &["11.3", "11.4", "18.11"],
        ),
    ] {
        Results::of(&mut planted(folder.path(), "--json", quirks))
            .assert_all_passed_but(not_judged);
    }
    assert_eq!(fs::read_to_string(folder.path().join("cave.dat")).unwrap(), own_map);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn the_segment_may_be_filled_first_if_later_players_wait_for_the_semaphore() {
    let folder = TempDir::new().unwrap();
    Results::of(&mut planted(folder.path(), "--json --only 18.13", "waits-for-the-semaphore"))
        .assert_all_passed_but(&[]);
}

#[test]
fn a_script_with_placeholders_starts_a_solution_that_wants_odd_arguments() {
    let folder = TempDir::new().unwrap();
    let script = "#!/bin/sh\ncd \"$(dirname \"$(readlink -f \"$0\")\")\"\nQUIRKS=map-for-all ./game \"${1#--map=}\"\n";
    fs::write(folder.path().join("run"), script).unwrap();
    fs::set_permissions(folder.path().join("run"), PermissionsExt::from_mode(0o755)).unwrap();
    fs::hard_link(&*PLANTED, folder.path().join("game"))
        .or_else(|_| fs::copy(&*PLANTED, folder.path().join("game")).map(drop))
        .unwrap();
    Results::of(&mut mazecheck(
        folder.path(),
        "--json --only 18.7,18.13,10.7 goldchase ./run --map={map}",
    ))
    .assert_all_passed_but(&[]);
}

#[test]
fn a_solution_that_reads_a_map_from_elsewhere_neither_fails_nor_passes() {
    let folder = TempDir::new().unwrap();
    let command = |options| planted(folder.path(), options, "hard-coded-path");
    let results = Results::with_status_unless_failed(&mut command("--json"), 3);
    assert_eq!(results.numbers("failed"), [""; 0]);
    assert!(results.output("7.1").contains("{map}"), "{}", results.describe());
    assert!(results.0.iter().all(|test| test["max_score"] == 1));

    let output = command("--only 7.1").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.code() == Some(3) && report.contains("NOT A PASS: too little"),
        "{report}"
    );
}

#[test]
fn a_program_that_never_starts_has_failed_once() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("text"), "").unwrap();
    for (command, words) in [
        ("./missing", "not been built"),
        ("./text", "chmod +x"),
        ("false", "status 1"),
        ("cat /dev/zero", "without end"),
    ] {
        let results =
            Results::of(&mut mazecheck(folder.path(), &format!("--json goldchase {command}")));
        assert_eq!((results.numbers("failed"), results.numbers("passed")), (vec!["10.1"], vec![]));
        assert!(results.output("10.1").contains(words), "{}", results.describe());
    }
}

#[test]
fn a_failure_has_all_its_parts_and_its_command_runs_it_alone() {
    let folder = TempDir::new().unwrap();
    let text = |output: Output| String::from_utf8(output.stdout).unwrap();
    let report =
        text(planted(folder.path(), "--only 2", "crashes-on-gold greets").output().unwrap());
    let parts = [
        "FAILED 2.2",
        "Done:",
        "Expected:",
        "Happened:",
        "Likely cause:",
        "┌──",
        "last words",
        "(rests on 2.2)",
    ];
    assert!(parts.iter().all(|part| report.contains(part)), "{report}");

    let (_, command) = report.split_once("Run it alone: mazecheck").unwrap();
    let script = format!("exec \"$0\" {}", command.lines().next().unwrap());
    let alone = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_mazecheck")])
        .current_dir(&folder)
        .output();
    let alone = text(alone.unwrap());
    assert!(alone.contains("FAILED 2.2") && !alone.contains(" 2.1 "), "{alone}");
}

#[test]
fn a_programs_escape_sequences_do_not_reach_the_report() {
    let folder = TempDir::new().unwrap();
    let output = mazecheck(folder.path(), "goldchase sh -c")
        .arg(r"printf '\033[2Jgone' >&2")
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("?[2Jgone") && !report.contains('\x1b'), "{report}");
}

#[test]
fn an_unknown_check_is_refused() {
    let output = mazecheck(".".as_ref(), "--only 14 goldchase ./a.out").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("goldchase has no check 14"));
}

/// The user's own game has the very names that the checked copy will use.
#[test]
fn without_namespaces_the_verdicts_are_the_same_and_the_users_game_goes_on() {
    let (folder, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    fs::write(folder.path().join("mymap.txt"), "1\n*****\n*   *\n*****\n").unwrap();
    let quirks = "queues signals daemon";
    let mut own = Terminal::spawn(
        Command::new(&*PLANTED).env("QUIRKS", "queues").current_dir(&folder),
        24,
        80,
    );
    own.wait_for("1");
    let files = || ["/dev/shm/planted", "/dev/shm/sem.planted"].map(|it| fs::read(it).ok());
    let before = files();

    let mut command = planted(folder.path(), "--json", &format!("{quirks} moves-unlocked"));
    let results = Results::of(forbid_namespaces(command.env("TMPDIR", temporary.path())));
    let after = files();
    let note = forbid_namespaces(&mut planted(folder.path(), "--only 10.1", quirks))
        .output()
        .unwrap()
        .stderr;
    own.send("Q ");
    assert_eq!(own.wait_for_exit().code(), Some(42));

    assert_eq!(
        (results.numbers("failed"), results.numbers("")),
        (vec!["18.6"], vec!["18.7"]),
        "{}",
        results.describe()
    );
    assert!(before == after && before[0].is_some());
    assert!(String::from_utf8_lossy(&note).contains("share the machine's network"));
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}

#[test]
fn without_ptrace_a_write_that_cannot_be_seen_is_no_pass_and_one_that_can_still_fails() {
    let folder = TempDir::new().unwrap();
    for (fault, status) in [("writes-after-posting", ""), ("moves-unlocked", "failed")] {
        let mut command = planted(folder.path(), "--json --only 18.6", fault);
        let results = Results::with_status_unless_failed(forbid(libc::SYS_ptrace, &mut command), 3);
        assert_eq!(results.numbers(status), ["18.6"], "{}", results.describe());
    }
}

#[test]
fn without_namespaces_an_interrupted_check_leaves_no_file_and_no_process() {
    let (folder, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let mut command = planted(folder.path(), "", "daemon queues small-q");
    let mut checker =
        Terminal::spawn(forbid_namespaces(command.env("TMPDIR", temporary.path())), 24, 80);
    // The programs' working folder lies in TMPDIR, and their maps name the stand-in for /dev/shm.
    let programs =
        || {
            let processes = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
            Vec::from_iter(processes.filter(|it| {
                fs::read_link(it.join("cwd")).is_ok_and(|it| it.starts_with(&temporary))
            }))
        };
    let mut segments = BTreeSet::new();
    assert!(happens(|| {
        for maps in programs().iter().flat_map(|it| fs::read_to_string(it.join("maps"))) {
            let paths = maps.split_whitespace().filter(|it| it.starts_with("/dev/shm/mazecheck-"));
            segments.extend(paths.map(PathBuf::from));
        }
        !segments.is_empty()
    }));
    checker.send("\x03");
    assert!(!checker.wait_for_exit().success());
    assert!(programs().is_empty());
    assert!(segments.iter().all(|it| !it.parent().unwrap().exists()));
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}
