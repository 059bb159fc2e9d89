//! Every way of leaving or pausing that a process can see coming.

use std::os::unix::process::ExitStatusExt;

use goldchase::cell::G_GOLD;
use nix::sys::signal::Signal;

use crate::{
    support::Terminal,
    table::{Player, ROOM, Table},
};

/// One player leaves from behind a notice, with the real gold; the other then leaves last.
fn leave_by(how: impl Fn(&mut Terminal), status: i32) -> [Player; 2] {
    let table = Table::new(ROOM);
    let (mut first, mut last) = (table.join(), table.join());
    let gold = table.only(G_GOLD);
    table.walk(&first, gold);
    first.wait_for("real gold");
    how(&mut first);
    assert_eq!(first.wait_for_exit().code(), Some(status));
    last.wait_for_players("2");
    last.wait_to_see('G', gold);

    how(&mut last);
    assert_eq!(last.wait_for_exit().code(), Some(status));
    assert!(table.files().is_empty());
    assert_eq!(first.stderr() + &last.stderr(), "");
    [first, last]
}

fn assert_restored(players: [Player; 2]) {
    players.iter().for_each(|player| player.wait_until("it restored", Terminal::is_restored));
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
    let table = Table::new(ROOM);
    let (mut crasher, other) = (table.join(), table.join());
    crasher.signal(Signal::SIGABRT);
    assert_eq!(crasher.wait_for_exit().signal(), Some(Signal::SIGABRT as i32));
    crasher.wait_until("it restored", Terminal::is_restored);
    other.wait_for_players("2");
}

#[test]
fn a_suspended_player_holds_nobody_up_and_comes_back_to_the_present() {
    let table = Table::new(ROOM);
    let (sleeper, other) = (table.join(), table.join());
    sleeper.send("\x1a");
    sleeper.wait_until("it stopped", |it| it.state() == 'T' && it.is_restored());
    table.take_real_gold(&other);
    table.assert_can_move(&other);

    sleeper.signal(Signal::SIGCONT);
    sleeper.wait_to_see('2', table.only(other.bit()));
    table.assert_can_move(&sleeper);
    sleeper.quit();
}
