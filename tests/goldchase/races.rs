//! Starting and leaving at the same instant.

use std::{fs, process::Command};

use goldchase::cell::{G_ANYP, G_FOOL, G_GOLD};

use crate::{
    player::{Player, digit_of},
    support::Terminal,
    table::{BINARY, ROOM, Table},
    tracer::Tracer,
};

/// A player who starts on Enter.
fn gated(table: &Table) -> Terminal {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"echo ready; read go; exec "$@""#, "sh", BINARY]);
    shell.args(table.command("").get_args());
    let terminal = Terminal::spawn(shell.current_dir(&table.folder), 24, 80);
    terminal.wait_for("ready");
    terminal
}

fn assert_one_game(table: &Table, players: Vec<Player>) {
    let mut digits: Vec<_> = players.iter().map(|player| player.digit).collect();
    digits.sort_unstable();
    for player in &players {
        player.wait_for_players(&String::from_iter(&digits));
    }
    assert_eq!((table.find(G_GOLD).len(), table.find(G_FOOL).len()), (1, 2));
    table.assert_can_move(&players[0]);
    for player in players {
        player.quit();
    }
    assert!(table.files().is_empty());
}

/// Starts a player while another is held, and lets that one go on once the newcomer is seated or
/// is waiting for the lobby.
fn overtake(table: &Table, tracer: Tracer) -> Player {
    let newcomer = table.launch("");
    newcomer.wait_until("it settle", |it| {
        digit_of(it).is_some() || has_open(it, table) && it.state() == 'S'
    });
    drop(tracer);
    Player::seated(newcomer)
}

/// Whether the process has the game's segment open, even if that has been unlinked since.
fn has_open(process: &Terminal, table: &Table) -> bool {
    let fds = fs::read_dir(format!("/proc/{}/fd", process.pid())).unwrap().flatten();
    let mut files = fds.filter_map(|fd| fs::read_link(fd.path()).ok());
    files.any(|file| file.to_string_lossy().split(' ').next() == table.segment().to_str())
}

#[test]
fn simultaneous_first_starts_make_one_game() {
    for _ in 0..8 {
        let table = Table::new(ROOM);
        let starters = [(); 5].map(|()| gated(&table));
        for starter in &starters {
            starter.send("\n");
        }
        assert_one_game(&table, starters.map(Player::seated).into());
    }
}

#[test]
fn a_joiner_may_arrive_at_any_system_call_of_the_creator() {
    for calls in (0..).step_by(2) {
        let table = Table::new(ROOM);
        let creator = gated(&table);
        let tracer = Tracer::hold(creator.pid());
        creator.send("\n");
        while !table.segment().exists() {
            assert!(tracer.to_next_system_call());
        }
        let is_seated = || table.semaphore().exists() && !table.find(G_ANYP).is_empty();
        let is_midway = (0..calls).all(|_| tracer.to_next_system_call() && !is_seated());
        let joiner = overtake(&table, tracer);
        assert_one_game(&table, vec![Player::seated(creator), joiner]);
        if !is_midway {
            return assert!(calls > 10);
        }
    }
}

#[test]
fn a_joiner_may_arrive_at_any_system_call_of_the_last_leaver() {
    for calls in (0..).step_by(2) {
        let table = Table::new(ROOM);
        let mut leaver = table.join();
        let tracer = Tracer::hold_with_semaphore(&table, &leaver, 'Q');
        let is_midway =
            (0..calls).all(|_| tracer.to_next_system_call() && table.segment().exists());
        let joiner = overtake(&table, tracer);
        leaver.dismiss("Exiting");
        assert!(leaver.wait_for_exit().success());
        assert_one_game(&table, vec![joiner, table.join()]);
        if !is_midway {
            return assert!(calls > 10);
        }
    }
}
