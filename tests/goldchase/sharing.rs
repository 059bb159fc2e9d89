//! Shared games. Only root can be two Unix users, so `make test-network` runs most of these.

use std::{
    fs::{self, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::PathBuf,
    process::Command,
};

use crate::{
    game::{BINARY, ROOM, TestGame, text},
    player::Player,
    program::Program,
    support::Terminal,
};

const HOST: u32 = 61_001;
const GUEST: u32 = 61_002;

struct Machine {
    game: TestGame,
    binary: PathBuf,
}

impl Machine {
    fn new() -> Self {
        let game = TestGame::new(ROOM);
        fs::set_permissions(&game.folder, Permissions::from_mode(0o755)).unwrap();
        // The build may be in a folder that only root can enter. A child makes the copy: a file
        // that this process had open for writing could leak into another test's fork, and be busy.
        let binary = game.folder.path().join("goldchase");
        assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
        Self { game, binary }
    }

    fn command(&self, user: u32, arguments: &str) -> Command {
        let mut command = self.game.command_of(&self.binary, arguments);
        command.uid(user).gid(user);
        command
    }

    fn join(&self, user: u32, arguments: &str) -> Player {
        Player::seated(Terminal::spawn(&mut self.command(user, arguments), 24, 80))
    }
}

#[test]
#[ignore = "needs root"]
fn private_games_neither_collide_nor_show() {
    let machine = Machine::new();
    let _host = machine.join(HOST, "");
    let status = machine.command(GUEST, "--status").output().unwrap();
    assert_eq!(text(&status.stdout), "No games are running.\n");
    for file in machine.game.files() {
        assert!(!Command::new("cat").arg(file).uid(GUEST).output().unwrap().status.success());
    }
    assert_eq!(machine.join(GUEST, "").digit, '1');
}

#[test]
#[ignore = "needs root"]
fn friends_join_a_shared_game_by_name_and_outlive_a_killed_host() {
    let machine = Machine::new();
    let (host, guest) = (machine.join(HOST, "--shared"), machine.join(GUEST, ""));
    guest.wait_for("a shared game");
    host.wait_for_players("12");
    guest.send("bhello\r");
    host.wait_for("Player 2 says: hello");
    drop(host);
    guest.wait_for_players("2");
}

#[test]
#[ignore = "needs root"]
fn a_shared_game_starts_afresh_whoever_left_last() {
    // A user of its own, or another test's start could clear away the files that it leaves.
    const HOST: u32 = 61_003;
    let machine = Machine::new();
    let (host, guest) = (machine.join(HOST, "--shared"), machine.join(GUEST, "--shared"));
    host.quit();
    guest.quit();
    let status = machine.command(HOST, "--status").output().unwrap();
    assert_eq!(text(&status.stdout), "No games are running.\n");

    let (guest, host) = (machine.join(GUEST, "--shared castle"), machine.join(HOST, "--shared"));
    host.wait_for_players("12");
    assert!(host.lines()[0].chars().count() > 60, "it kept the old map");
    guest.quit();
    host.quit();
    assert!(machine.game.files().is_empty());
}

#[test]
#[ignore = "needs root"]
fn a_file_planted_under_a_private_name_is_not_trusted() {
    let machine = Machine::new();
    let planted = format!("/dev/shm/goldchase.{HOST}.{}", machine.game.name);
    fs::write(&planted, "").unwrap();
    fs::set_permissions(&planted, Permissions::from_mode(0o666)).unwrap();
    let output = machine.command(HOST, "--bot").output().unwrap();
    assert!(text(&output.stderr).contains("belongs to another user"));
}

#[test]
fn a_shared_game_by_a_private_games_name_is_pointed_out() {
    let game = TestGame::new(ROOM);
    let _private = Program::join(&game, "");
    let _shared = Program::join(&game, "--shared");
    game.join().wait_for("--shared joins a running game");
}
