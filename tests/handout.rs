//! examples/handout.rs, built as a student would: without the default features.

mod support;

use std::{fs, path::Path, process::Command, sync::LazyLock};

use nix::sys::signal::Signal;
use support::{Terminal, happens};
use tempfile::TempDir;

static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--offline", "--no-default-features", "--example", "handout"]);
    let built = cargo.arg("--message-format=json-render-diagnostics").output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = String::from_utf8(built.stdout).unwrap();
    let (_, rest) = messages.rsplit_once(r#""executable":""#).unwrap();
    rest.split('"').next().unwrap().into()
});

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
fn the_finder_of_the_real_gold_wins_at_the_edge_and_the_last_player_cleans_up() {
    // Only the right-hand end is open. Spaces dismiss the notices, and do nothing else.
    let game = Game::new("2\n*****\n*    \n*****\n");
    let mut player = game.join("1");
    assert!(game.exists());
    player.send("kjh h h h l l l ");
    player.wait_until("all the gold taken", |it| it.shows("   1│") && !it.shows("dismiss"));
    player.send("l");
    player.wait_for("You Won!");
    player.send("  ");
    assert!(player.wait_for_exit().success());
    assert!(!game.exists());
}

#[test]
fn five_may_play_and_a_newcomer_takes_the_lowest_free_number() {
    let game = Game::new("1\n        \n");
    let mut players = Vec::from(["1", "2", "3", "4", "5"].map(|digit| game.join(digit)));
    let mut sixth = game.start();
    assert_eq!(sixth.wait_for_exit().code(), Some(1));
    assert!(sixth.stderr().contains("full"));

    players[1].signal(Signal::SIGINT);
    players[0].wait_for_no("2");
    players.push(game.join("2"));
    players[0].wait_for("2");
    players.iter().for_each(|player| player.send("Q "));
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
