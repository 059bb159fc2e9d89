//! `Map` as a Rust program uses it. Each test runs its own body again, on a pseudo-terminal.

mod support;

use std::{
    env,
    process::Command,
    sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed},
    thread,
    time::Duration,
};

use goldchase::{
    Map, MapError, NoKey,
    cell::{G_GOLD, G_PLR0, G_PLR2},
    key,
};
use nix::sys::{
    pthread::{pthread_kill, pthread_self},
    signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction},
};
use support::{Terminal, happens};

/// In the test, starts a process that runs `program`. In that process, returns `None` after it.
fn on_a_terminal(program: fn(Map)) -> Option<Terminal> {
    if env::var_os("ON_A_TERMINAL").is_some() {
        program(Map::new(&[G_PLR0, G_GOLD].map(AtomicU8::new), 1, 2).unwrap());
        return None;
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
    let terminal = Terminal::spawn(command.env("ON_A_TERMINAL", "1"), 24, 80);
    terminal.wait_for("┘");
    Some(terminal)
}

#[test]
fn the_methods_return_what_was_typed_and_dropping_says_exiting() {
    let Some(mut terminal) = on_a_terminal(|mut map| {
        assert_eq!(map.get_key(), Some('k' as i32));
        assert_eq!(map.get_player(G_PLR0 | G_PLR2), Some(G_PLR2));
        assert_eq!(map.get_player(G_PLR0), None);
        let message = map.get_message();
        map.post_notice(&message.to_uppercase());
    }) else {
        return;
    };
    terminal.send("k23\x7fhello\r");
    for notice in ["HELLO", "Exiting"] {
        terminal.wait_for(notice);
        terminal.send(" ");
    }
    assert!(terminal.wait_for_exit().success());
    terminal.wait_until("it restored", Terminal::is_restored);
}

#[test]
#[allow(unsafe_code)]
fn a_wait_says_why_it_has_no_key() {
    let Some(mut terminal) = on_a_terminal(|mut map| {
        extern "C" fn do_nothing(_: i32) {}
        let action =
            SigAction::new(SigHandler::Handler(do_nothing), SaFlags::empty(), SigSet::empty());
        // SAFETY: the handler does nothing.
        unsafe { sigaction(Signal::SIGUSR1, &action) }.unwrap();
        // SAFETY: this installs no code.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };

        assert_eq!(map.wait_for_key(Some(Duration::MAX)), Ok(key::LEFT));
        for limit in [Duration::ZERO, Duration::from_millis(10)] {
            assert_eq!(map.wait_for_key(Some(limit)), Err(NoKey::TimedOut));
        }
        let (waiter, is_done) = (pthread_self(), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                happens(|| pthread_kill(waiter, Signal::SIGUSR1).is_ok() && is_done.load(Relaxed))
            });
            assert_eq!(map.wait_for_key(None), Err(NoKey::Interrupted));
            is_done.store(true, Relaxed);
        });
        map.post_notice("Hang up");
        eprintln!("{:?}", map.wait_for_key(None));
    }) else {
        return;
    };
    terminal.send("\x1bOD");
    terminal.wait_for("Hang up");
    terminal.hang_up();
    terminal.wait_for_exit();
    assert!(terminal.stderr().starts_with("Err(EndOfInput)"), "{}", terminal.stderr());
}

#[test]
fn a_panic_restores_the_terminal_without_a_prompt() {
    let Some(mut terminal) = on_a_terminal(|mut map| panic!("key {:?}", map.get_key())) else {
        return;
    };
    terminal.send("k");
    assert!(!terminal.wait_for_exit().success());
    assert!(terminal.stderr().contains("key Some(107)"));
    terminal.wait_until("it restored", Terminal::is_restored);
}

#[test]
fn the_message_before_a_failing_exit_stays_on_the_screen() {
    let Some(mut terminal) = on_a_terminal(|mut map| {
        map.get_key();
        nix::unistd::dup2_stderr(std::io::stdout()).unwrap();
        eprintln!("no such game");
        std::process::exit(1);
    }) else {
        return;
    };
    terminal.send("k");
    assert_eq!(terminal.wait_for_exit().code(), Some(1));
    terminal.scribble("prompt>");
    terminal.wait_for("prompt>");
    assert!(terminal.shows("no such game") && terminal.has_shell_modes());
}

#[test]
fn a_map_carries_on_after_another_thread_has_panicked() {
    let Some(mut terminal) = on_a_terminal(|mut map| {
        map.get_key();
        assert!(thread::spawn(|| panic!("elsewhere")).join().is_err());
        map.post_notice("Still here");
    }) else {
        return;
    };
    terminal.send("k");
    terminal.wait_until("the board again", |it| it.shows("Still here") && it.shows("│1G│"));
    terminal.send("  ");
    assert!(terminal.wait_for_exit().success());
    terminal.wait_until("it restored", Terminal::is_restored);
}

#[test]
fn maps_may_overlap_in_time_but_not_in_threads() {
    let Some(mut terminal) = on_a_terminal(|mut first| {
        static BOARD: [AtomicU8; 1] = [AtomicU8::new(G_PLR2)];
        let elsewhere = thread::spawn(|| Map::new(&BOARD, 1, 1).err()).join().unwrap();
        assert!(matches!(elsewhere, Some(MapError::Terminal(_))));
        drop(Map::new(&BOARD, 1, 1).unwrap());
        first.draw_map();
        assert_eq!(first.get_key(), Some('k' as i32));
    }) else {
        return;
    };
    terminal.wait_for("│3││");
    terminal.send(" ");
    terminal.wait_for("│1G│");
    terminal.send("k ");
    assert!(terminal.wait_for_exit().success());
}

#[test]
fn a_board_of_the_wrong_length_is_refused_before_the_terminal_is_touched() {
    let board = [0; 6].map(AtomicU8::new);
    for (height, width) in [(2, 2), (0, 6), (usize::MAX, 2)] {
        assert!(matches!(Map::new(&board, height, width), Err(MapError::BadBoard)));
    }
}
