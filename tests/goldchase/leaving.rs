//! Every way of leaving or pausing that a process can see coming.

use std::os::unix::process::ExitStatusExt;

use goldchase::cell::G_GOLD;
use nix::sys::signal::Signal;

use crate::{
    game::{ROOM, TestGame},
    player::Player,
    support::Terminal,
};

/// One player leaves from behind a notice, with the real gold; the other then leaves last.
fn leave_by(how: impl Fn(&mut Terminal), status: i32) -> [Player; 2] {
    let game = TestGame::new(ROOM);
    let (mut first, mut last) = (game.join(), game.join());
    let gold = game.only(G_GOLD);
    game.walk(&first, gold);
    first.wait_for("real gold");
    how(&mut first);
    assert_eq!(first.wait_for_exit().code(), Some(status));
    last.wait_for_players("2");
    last.wait_to_see('G', gold);

    how(&mut last);
    assert_eq!(last.wait_for_exit().code(), Some(status));
    assert!(game.files().is_empty());
    assert_eq!(first.stderr() + &last.stderr(), "");
    [first, last]
}

fn assert_restored(players: [Player; 2]) {
    for player in players {
        player.wait_until("it restored", Terminal::is_restored);
    }
}

#[test]
fn quitting() {
    assert_restored(leave_by(|player| player.send("QQ"), 0));
}

#[test]
fn ctrl_c() {
    assert_restored(leave_by(|player| player.send("\x03"), 130));
}

#[test]
fn signals() {
    for signal in [Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGTERM] {
        assert_restored(leave_by(|player| player.signal(signal), 128 + signal as i32));
    }
}

#[test]
fn closing_the_terminal() {
    leave_by(Terminal::hang_up, 129);
}

#[test]
fn a_crash_restores_the_terminal_and_frees_the_seat() {
    for crash in [Signal::SIGABRT, Signal::SIGBUS] {
        let game = TestGame::new(ROOM);
        let (mut crasher, other) = (game.join(), game.join());
        crasher.signal(crash);
        assert_eq!(crasher.wait_for_exit().signal(), Some(crash as i32));
        crasher.wait_until("it restored", Terminal::is_restored);
        other.wait_for_players("2");
    }
}

fn suspended(game: &TestGame) -> Player {
    let player = Player::seated(Terminal::spawn_as_job(&game.command(""), 24, 80));
    player.send("\x1a");
    player.wait_until("the shell", |it| it.shows("suspended") && it.is_restored());
    player
}

#[test]
fn a_suspended_player_holds_nobody_up_and_comes_back_to_the_present() {
    let game = TestGame::new(ROOM);
    let (sleeper, other) = (suspended(&game), game.join());
    game.take_real_gold(&other);
    game.assert_can_move(&other);

    sleeper.send("fg\n");
    sleeper.wait_to_see('2', game.only(other.bit()));
    game.assert_can_move(&sleeper);
    sleeper.quit();
}

#[test]
fn a_player_sent_to_the_background_stays_off_the_terminal_and_can_be_killed() {
    let game = TestGame::new(ROOM);
    let sleeper = suspended(&game);
    let until_stopped = "until jobs >jobs; grep -q Stopped jobs; do :; done";
    sleeper.send(format!("bg; {until_stopped}; kill %1; kill -CONT %1; read line\n"));
    game.wait_until_gone();
    assert!(sleeper.is_restored());
}

#[test]
fn ctrl_z_with_no_shell_to_return_from_is_ignored() {
    let game = TestGame::new(ROOM);
    let player = game.join();
    player.wait_for("Q quit");
    let drawn = player.output().len();
    player.signal(Signal::SIGTSTP);
    // Keys typed before it has taken the terminal back are discarded.
    player.wait_until("a repaint", |it| {
        String::from_utf8_lossy(&it.output()[drawn..]).contains("Q quit")
    });
    game.assert_can_move(&player);
    player.quit();
}
