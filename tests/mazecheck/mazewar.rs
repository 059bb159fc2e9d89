//! `mazecheck mazewar`, on sound players and on one with planted faults.

use std::{
    net::{Ipv4Addr, SocketAddrV4, UdpSocket},
    process::Command,
    sync::LazyLock,
    thread,
};

use serde_json::Value;
use socket2::{Domain, Socket, Type};

use crate::support::namespaces::forbid_namespaces;

const MAZEWAR: &str = env!("CARGO_BIN_EXE_mazewar");
const PYTHON_PLAYER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mazewar_player.py");

/// Its first argument names a fault.
static PLAYER: LazyLock<&str> = LazyLock::new(|| {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mazecheck/mazewar_player.cpp");
    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/mazewar_player");
    let flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", source, "-o", program];
    assert!(Command::new("g++").args(flags).status().expect("this test needs g++").success());
    program
});

/// Each fault, the check that it fails, and words that the failure must hold.
type Fault = (&'static str, &'static str, &'static str);

/// These meet every check.
const FAULTS: &[Fault] = &[
    ("no-reuse", "1.1", "SO_REUSEADDR"),
    ("walks-through-rats", "2.1", "another rat"),
    ("little-endian", "3.1", "little-endian"),
    ("same-sequence", "3.3", "The number after #0"),
    ("trusts-length", "4.2", "SIGABRT"),
    ("accepts-old", "4.3", "No reaction to #101"),
    ("joins-for-ever", "5.1", "No JOIN after"),
    ("no-answer", "5.2", "each JOIN"),
    ("no-farewell", "5.3", "LEAVING"),
    ("never-drops", "5.5", "after 5 s"),
    ("never-yields", "6.1", "moves to a free cell"),
    ("ignores-hits", "7.1", "|---->| 00000001 #1 \"ann\" at 14 6 s score 0 SHOT("),
    ("claims-once", "7.6", "in every state"),
    ("never-pays", "7.7", "A score of -5"),
    ("awards-twice", "7.10", "score 21"),
    ("floods", "8.2", "About one state a second"),
    ("no-extensions", "10.1", "an unknown record"),
];

/// To save time, these meet only their own check and those that it rests on.
const MORE_FAULTS: &[Fault] = &[
    ("no-htons", "1.1", "htons"),
    ("wrong-compass", "3.2", "13 6 e"),
    ("id-from-time", "3.4", "Three different ids"),
    ("any-maze", "4.2", "another maze"),
    ("no-wrap", "4.4", "A reaction to #2"),
    ("no-join", "5.1", "A JOIN in its first state"),
    ("ignores-leaving", "5.4", "departed"),
    ("drops-early", "5.5", "It stopped after 2."),
    ("always-yields", "6.2", "a higher id"),
    ("faces-walls", "7.2", "Expected:     It does not face a wall"),
    ("fast-missiles", "7.3", "until 800 ms"),
    ("no-history", "7.4", "whole flight"),
    ("overhears-nothing", "7.5", "No hit"),
    ("pays-at-the-hit", "7.7", "pays at the hit"),
    ("pays-twice", "7.7", "score -15"),
    ("pays-for-others", "7.7", "another victim"),
    ("little-endian-score", "7.7", "little-endian"),
    ("free-shots", "7.8", "A score of -1"),
    ("no-age", "7.8", "An age of about"),
    ("awards-anything", "7.9", "tagged 00000000"),
    ("one-verdict", "7.10", "as if the VERDICT were lost"),
    ("slow-heartbeat", "8.1", "within a second"),
    ("late-changes", "8.3", "within 50 ms"),
];

struct Results(Vec<Value>);

impl Results {
    fn of(options: &[&str], player: &[&str]) -> Self {
        Self::from_command(&mut command(options, player))
    }

    fn from_command(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let json: Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
        let results = Self(json["tests"].as_array().unwrap().clone());
        let is_inconclusive = json["output"].as_str().unwrap().contains("NOT A PASS");
        let has_failed = !results.with_status("failed".into()).is_empty();
        assert_eq!(output.status.code(), Some(if is_inconclusive { 3 } else { has_failed.into() }));
        results
    }

    /// The checks' numbers. One that is not judged has no status.
    fn with_status(&self, status: Value) -> Vec<&str> {
        let tests = self.0.iter().filter(|test| test["status"] == status);
        tests.map(|test| test["number"].as_str().unwrap()).collect()
    }

    fn output(&self, number: &str) -> &str {
        let test = self.0.iter().find(|test| test["number"] == number).unwrap();
        test["output"].as_str().unwrap_or_default()
    }

    /// Gradescope then counts the checks that were not judged.
    fn is_inconclusive(&self) -> bool {
        self.0.iter().any(|test| test["status"].is_null() && test["max_score"] == 1)
    }

    #[track_caller]
    fn assert_all_pass(&self) {
        let others = Vec::from_iter(self.0.iter().filter(|test| test["status"] != "passed"));
        assert!(!self.0.is_empty() && others.is_empty(), "{others:#?}");
    }
}

fn command(options: &[&str], player: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazecheck"));
    command.arg("--json").args(options).arg("mazewar").args(player);
    command
}

/// The checks mostly sleep, so many can run at once.
fn side_by_side<T: Sync>(cases: &[T], test: impl Fn(&T) + Sync) {
    thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| test(case));
        }
    });
}

fn assert_found(&(fault, number, words): &Fault, options: &[&str]) {
    let results = Results::of(options, &[*PLAYER, fault]);
    assert_eq!(results.with_status("failed".into()), [number], "{fault}: {:#?}", results.0);
    let squeeze = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let output = results.output(number);
    assert!(squeeze(output).contains(&squeeze(words)), "{fault}: {output}");
}

#[test]
fn sound_players_pass_every_check() {
    let players: [&[&str]; 4] =
        [&[MAZEWAR], &[MAZEWAR, "--headless"], &["python3", PYTHON_PLAYER], &[*PLAYER, "none"]];
    side_by_side(&players, |player| Results::of(&[], player).assert_all_pass());
}

#[test]
fn each_fault_fails_its_own_check_and_no_other() {
    side_by_side(FAULTS, |fault| assert_found(fault, &[]));
}

#[test]
fn subtler_faults_are_found() {
    side_by_side(MORE_FAULTS, |fault| assert_found(fault, &["--only", fault.1]));
}

#[test]
fn a_rat_is_steered_by_the_frameworks_keys_and_mouse() {
    let options = ["--only", "2.1,5.3,7.8"];
    side_by_side(&["keys", "mouse"], |way| {
        Results::of(&options, &[*PLAYER, way]).assert_all_pass()
    });
}

#[test]
fn a_rat_that_cannot_be_steered_fails_nothing() {
    let results = Results::of(&[], &[*PLAYER, "unsteered"]);
    assert_eq!(results.with_status("failed".into()), [""; 0]);
    assert_eq!(results.with_status(Value::Null), ["5.3", "2.1", "7.8", "7.10", "1.3"]);
    assert!(!results.is_inconclusive());
}

#[test]
fn a_robot_fails_nothing() {
    let cases: [(&[&str], _); 2] =
        [(&[MAZEWAR, "--headless", "--robot"], "4.1"), (&[*PLAYER, "fires-back"], "7.7")];
    side_by_side(&cases, |(player, number)| {
        let results = Results::of(&[], player);
        assert_eq!(results.with_status("failed".into()), [""; 0], "{:#?}", results.0);
        assert!(results.output(number).contains("by itself"), "{:#?}", results.0);
        assert!(*number != "4.1" || results.is_inconclusive());
    });
}

#[test]
fn a_broken_should_is_advice() {
    let cases = [("chatty", "8.2", "one would do"), ("one-farewell", "5.3", "three times")];
    side_by_side(&cases, |&(habit, number, advice)| {
        let results = Results::of(&["--only", number], &[*PLAYER, habit]);
        results.assert_all_pass();
        assert!(results.output(number).contains(advice), "{:#?}", results.0);
    });
}

#[test]
fn without_namespaces_it_judges_alike_and_a_game_on_the_usual_port_hears_nothing() {
    let group = SocketAddrV4::new(Ipv4Addr::new(224, 1, 1, 1), 5244);
    let game = Socket::new(Domain::IPV4, Type::DGRAM.nonblocking(), None).unwrap();
    game.set_reuse_address(true).unwrap();
    game.bind(&group.into()).unwrap();
    game.join_multicast_v4(group.ip(), &Ipv4Addr::LOCALHOST).unwrap();

    let cases: [(&[&str], &[&str]); 6] = [
        (&[MAZEWAR], &[]),
        (&["python3", PYTHON_PLAYER], &[]),
        (&[*PLAYER, "none"], &[]),
        (&[*PLAYER, "no-reuse"], &["1.1"]),
        (&[*PLAYER, "never-pays"], &["7.7"]),
        (&[*PLAYER, "no-membership"], &["4.1"]),
    ];
    side_by_side(&cases, |&(player, failures)| {
        let mut command = command(&["--only", "3.3,5.3,7.7"], player);
        let results = Results::from_command(forbid_namespaces(&mut command));
        assert_eq!(results.with_status("failed".into()), failures, "{:#?}", results.0);
        if failures.is_empty() {
            results.assert_all_pass();
        }
    });

    // Somebody may really be playing on this machine, so only our own rats count.
    let (game, mut datagram) = (UdpSocket::from(game), [0; 1200]);
    while let Ok(length) = game.recv(&mut datagram) {
        let name = datagram[..length].get(24..).unwrap_or_default();
        assert!(!name.starts_with(b"\x07student") && !name.starts_with(b"\x08newcomer"));
    }
}
