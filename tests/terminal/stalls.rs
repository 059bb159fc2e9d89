//! Terminals and pipes that nobody reads, and signals at awkward moments.

use std::{
    io::{self, BufRead, BufReader, Write},
    os::unix::process::ExitStatusExt,
    process::Stdio,
    thread,
    time::Duration,
};

use nix::{
    fcntl::{FcntlArg, OFlag, fcntl},
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    game::Game,
    support::{Terminal, happens, terminal::fill},
};

const ENDINGS: [Signal; 3] = [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT];

/// Types a key, and waits until the game has read it and is asleep again.
fn play(terminal: &Terminal, key: &str) {
    terminal.send(key);
    terminal.wait_until("the key taken", |it| !it.has_unread_keys() && it.state() == 'S');
}

#[test]
fn a_stalled_terminal_costs_frames_and_nothing_else() {
    for game in Game::both() {
        let terminal = game.start();
        let place = game.place(&terminal);
        terminal.stall();
        let before = terminal.output().len();
        for _ in 0..50 {
            play(&terminal, "\x0c");
        }
        play(&terminal, game.keys_for_right().0);
        terminal.resume();
        game.wait_for_step(&terminal, place, "a stall");
        let repaints = terminal.output()[before..].windows(3).filter(|it| it == b"[2J").count();
        assert!(repaints <= 2, "{repaints} frames were queued");
        game.quit(terminal);
    }
}

#[test]
fn a_signal_ends_a_game_on_a_stalled_terminal_which_is_restored_when_it_drains() {
    for signal in ENDINGS {
        for game in Game::both() {
            let mut terminal = game.start();
            terminal.stall();
            play(&terminal, "\x0c");
            terminal.signal(signal);
            assert_eq!(terminal.wait_for_exit().code(), Some(128 + signal as i32));
            terminal.resume();
            terminal.wait_until("it restored", Terminal::is_restored);
        }
    }
}

#[test]
fn a_signal_ends_a_headless_game_whose_output_is_unread() {
    for signal in ENDINGS {
        for game in Game::both() {
            let (_unread, full) = io::pipe().unwrap();
            fill(&full);
            let mut command = game.command();
            command.arg("--headless").stdin(Stdio::piped());
            let mut child = command.stdout(full.try_clone().unwrap()).stderr(full).spawn().unwrap();
            child.stdin.as_ref().unwrap().write_all(b"nonsense\nleft\n").unwrap();
            let pid = Pid::from_raw(child.id() as i32);
            assert!(happens(|| has_blocked_signals(pid)));
            kill(pid, signal).unwrap();
            assert!(happens(|| child.try_wait().unwrap().is_some()), "{:?}", game.kind);
            assert_eq!(child.wait().unwrap().code(), Some(128 + signal as i32));
        }
    }
}

#[test]
fn a_shared_pipe_is_not_left_with_a_flag_that_another_process_set_for_a_moment() {
    for game in Game::both() {
        let (output, shared) = io::pipe().unwrap();
        fcntl(&shared, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).unwrap();
        let mut command = game.command();
        command.arg("--headless").stdin(Stdio::piped()).stdout(shared.try_clone().unwrap());
        let mut child = command.spawn().unwrap();
        let mut output = BufReader::new(output);
        output.read_line(&mut String::new()).unwrap();

        fcntl(&shared, FcntlArg::F_SETFL(OFlag::empty())).unwrap();
        child.stdin.take().unwrap().write_all(b"left\n").unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(fcntl(&shared, FcntlArg::F_GETFL).unwrap() & libc::O_NONBLOCK, 0);
    }
}

/// Whether the process has got as far as taking signals as events.
fn has_blocked_signals(pid: Pid) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    !status.contains("SigBlk:\t0000000000000000")
}

#[test]
fn a_signal_at_any_moment_of_start_up_gives_its_own_status() {
    for step in 0..24 {
        for game in Game::both() {
            let signal = ENDINGS[step % ENDINGS.len()];
            let mut terminal = Terminal::spawn(&mut game.command(), 24, 80);
            // The delay is what is being varied: any length must do.
            thread::sleep(Duration::from_micros(400) * step as u32);
            terminal.signal(signal);
            let status = terminal.wait_for_exit();
            assert_eq!(
                status.code().map(|code| code - 128).or(status.signal()),
                Some(signal as i32)
            );
            terminal.wait_until("it restored", Terminal::is_restored);
        }
    }
}
