//! Starting and leaving at the same instant.

use std::{fs, process::Command};

use goldchase::cell::{G_ANYP, G_FOOL, G_GOLD};

use crate::{
    game::{BINARY, ROOM, TestGame},
    player::{Player, digit_of},
    support::Terminal,
    tracer::Tracer,
};

/// A player who starts on Enter.
fn gated(game: &TestGame) -> Terminal {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"echo ready; read go; exec "$@""#, "sh", BINARY]);
    shell.args(game.command("").get_args());
    let terminal = Terminal::spawn(shell.current_dir(&game.folder), 24, 80);
    terminal.wait_for("ready");
    terminal
}

fn assert_one_game(game: &TestGame, players: Vec<Player>) {
    let mut digits: Vec<_> = players.iter().map(|player| player.digit).collect();
    digits.sort_unstable();
    for player in &players {
        player.wait_for_players(&String::from_iter(&digits));
    }
    assert_eq!((game.find(G_GOLD).len(), game.find(G_FOOL).len()), (1, 2));
    game.assert_can_move(&players[0]);
    for player in players {
        player.quit();
    }
    assert!(game.files().is_empty());
}

/// Starts a player while another is held, and lets that one go on once the newcomer is seated or
/// is waiting for the lobby.
fn overtake(game: &TestGame, tracer: Tracer) -> Player {
    let newcomer = game.launch("");
    newcomer.wait_until("it settle", |it| {
        digit_of(it).is_some() || has_open(it, game) && it.state() == 'S'
    });
    drop(tracer);
    Player::seated(newcomer)
}

/// Whether the process has the game's segment open, even if that has been unlinked since.
fn has_open(process: &Terminal, game: &TestGame) -> bool {
    let fds = fs::read_dir(format!("/proc/{}/fd", process.pid())).unwrap().flatten();
    let mut files = fds.filter_map(|fd| fs::read_link(fd.path()).ok());
    files.any(|file| file.to_string_lossy().split(' ').next() == game.segment().to_str())
}

#[test]
fn simultaneous_first_starts_make_one_game() {
    for _ in 0..8 {
        let game = TestGame::new(ROOM);
        let starters = [(); 5].map(|()| gated(&game));
        for starter in &starters {
            starter.send("\n");
        }
        assert_one_game(&game, starters.map(Player::seated).into());
    }
}

#[test]
fn a_joiner_may_arrive_at_any_system_call_of_the_creator() {
    for calls in (0..).step_by(2) {
        let game = TestGame::new(ROOM);
        let creator = gated(&game);
        let tracer = Tracer::hold(creator.pid());
        creator.send("\n");
        while !game.segment().exists() {
            assert!(tracer.to_next_system_call());
        }
        let is_seated = || game.semaphore().exists() && !game.find(G_ANYP).is_empty();
        let is_midway = (0..calls).all(|_| tracer.to_next_system_call() && !is_seated());
        let joiner = overtake(&game, tracer);
        assert_one_game(&game, vec![Player::seated(creator), joiner]);
        if !is_midway {
            return assert!(calls > 10);
        }
    }
}

#[test]
fn a_joiner_may_arrive_at_any_system_call_of_the_last_leaver() {
    for calls in (0..).step_by(2) {
        let game = TestGame::new(ROOM);
        let mut leaver = game.join();
        let tracer = Tracer::hold_with_semaphore(&game, &leaver, 'Q');
        let is_midway = (0..calls).all(|_| tracer.to_next_system_call() && game.segment().exists());
        let joiner = overtake(&game, tracer);
        leaver.dismiss("Exiting");
        assert!(leaver.wait_for_exit().success());
        assert_one_game(&game, vec![joiner, game.join()]);
        if !is_midway {
            return assert!(calls > 10);
        }
    }
}
