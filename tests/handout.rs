//! examples/handout.rs, in what it does beyond the rules that `mazecheck` checks.

mod support;

use std::{fs, path::Path, process::Command};

use nix::sys::signal::Signal;
use support::{Terminal, happens, solutions::HANDOUT_IN_RUST as PROGRAM};
use tempfile::TempDir;

/// A folder with a map, which also lends the game its name.
struct Game(TempDir);

impl Game {
    fn new(map: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("mymap.txt"), map).unwrap();
        Self(folder)
    }

    fn name(&self) -> &str {
        self.0.path().file_name().unwrap().to_str().unwrap()
    }

    fn start(&self) -> Terminal {
        let mut command = Command::new(&*PROGRAM);
        Terminal::spawn(command.current_dir(&self.0).env("HANDOUT_GAME", self.name()), 24, 80)
    }

    fn join(&self, digit: &str) -> Terminal {
        let terminal = self.start();
        terminal.wait_for(digit);
        terminal
    }

    fn exists(&self) -> bool {
        let files =
            [format!("handout-{}", self.name()), format!("sem.handout-{}.turn", self.name())];
        files.iter().any(|file| Path::new("/dev/shm").join(file).exists())
    }
}

#[test]
fn the_others_see_a_player_come_and_leave_on_ctrl_c() {
    let game = Game::new("1\n        \n");
    let (first, second) = (game.join("1"), game.join("2"));
    first.wait_for("2");
    second.signal(Signal::SIGINT);
    first.wait_for_no("2");
    first.send("Q ");
    assert!(happens(|| !game.exists()));
}

#[test]
fn a_bad_map_is_refused_and_leaves_nothing_behind() {
    for (map, cause) in [("x\n \n", "number"), ("1\n  \n \n", "rectangle"), ("1\n* \n", "room")] {
        let game = Game::new(map);
        let mut player = game.start();
        assert_eq!(player.wait_for_exit().code(), Some(1));
        assert!(player.stderr().contains(cause) && !game.exists(), "{}", player.stderr());
    }
}

#[test]
fn updates_are_lost_without_the_semaphore_and_never_with_it() {
    let lost = |flags: &[&str]| {
        let output = Command::new(&*PROGRAM).arg("--race").args(flags).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert_eq!(report.lines().count(), 5);
        let count = |line: &str| line.split_whitespace().nth(4).unwrap().parse::<u32>().unwrap();
        report.lines().map(count).sum::<u32>()
    };
    assert_eq!(lost(&[]), 0);
    assert!(happens(|| lost(&["--no-semaphore"]) > 0));
}
