//! Starting, pausing and every way of leaving.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Instant,
};

use nix::sys::signal::Signal;

use crate::{
    arena::{Arena, GROUP, Player, start},
    support::{PATIENCE, Terminal},
};

/// Ann leaves, and must tell Bob so. If she did not, he would only lose contact with her.
fn leaves(how: impl FnOnce(&mut Terminal), status: i32) -> Terminal {
    let arena = Arena::new();
    let (mut ann, bob) = (arena.join("ann 5 6 n"), arena.join("bob 7 6 s"));
    bob.wait_to_see("ann");
    how(&mut ann);
    bob.wait_for("ann left");
    bob.wait_until("ann gone", |bob| bob.score("ann").is_none());
    assert_eq!(ann.wait_for_exit().code(), Some(status));
    assert_eq!(ann.stderr(), "");
    ann
}

#[test]
fn with_no_arguments_it_asks_for_a_name() {
    for (answer, name) in [("ann\n", "ann"), ("\n", "login")] {
        let arena = Arena::new();
        let player = Terminal::spawn(arena.command("").env("LOGNAME", "login"), 24, 80);
        player.wait_for("Your name");
        player.send(answer);
        player.wait_for_score(name, 0);
    }
}

#[test]
fn q_delete_and_ctrl_c_quit_and_print_the_standings_on_the_restored_terminal() {
    for (key, status) in [("q", 0), ("\x1b[3~", 0), ("\x03", 130)] {
        let ann = leaves(|ann| ann.send(key), status);
        ann.wait_until("it restored", Terminal::is_restored);
        ann.wait_for("-  bob      0");
        assert_eq!(ann.lines()[..3], ["Standings", "           score", "   -  ann      0  (you)"]);
    }
}

#[test]
fn a_signal_quits_and_restores_the_terminal() {
    for signal in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM] {
        let ann = leaves(|ann| ann.signal(signal), 128 + signal as i32);
        ann.wait_until("it restored", Terminal::is_restored);
    }
}

#[test]
fn closing_the_terminal_quits() {
    leaves(Terminal::hang_up, 129);
}

#[test]
fn a_crash_restores_the_terminal() {
    let arena = Arena::new();
    let mut ann = arena.join("ann");
    ann.signal(Signal::SIGABRT);
    assert_eq!(ann.wait_for_exit().signal(), Some(Signal::SIGABRT as i32));
    ann.wait_until("it restored", Terminal::is_restored);
}

#[test]
fn ctrl_z_lends_the_terminal_and_fg_takes_it_back_at_its_new_size() {
    let arena = Arena::new();
    let ann = Terminal::spawn_as_job(&arena.command("ann 5 6 n"), 24, 80);
    ann.wait_for("q quit");
    ann.send("\x1a");
    ann.wait_until("the shell", |ann| ann.shows("suspended") && ann.is_restored());
    ann.resize(30, 80);
    ann.send("fg\n");
    ann.wait_until("the keys on the last row", |ann| ann.lines()[29].contains("q quit"));
    assert_ne!(ann.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    ann.send("\x1bOA");
    ann.wait_for_arrow(6, 6, '►');
}

#[test]
fn keys_are_heard_through_busy_robots_and_a_flood_of_junk() {
    let arena = Arena::new();
    let mut ann = arena.join("ann --bots 20 --time-interval 1");
    let (is_done, deadline) = (AtomicBool::new(false), Instant::now() + PATIENCE);
    // Being bound to 127.0.0.1, the socket sends its multicast on loopback.
    arena.socket.set_multicast_ttl_v4(0).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            for _ in
                (0..2_000_000).take_while(|_| !is_done.load(Relaxed) && Instant::now() < deadline)
            {
                arena.socket.send_to(b"\x1b[2J junk", (GROUP, arena.port())).unwrap();
            }
        });
        // Robots tag her and so move her about, and a peek needs floor ahead: she keeps trying.
        ann.wait_until("a peek", |ann| {
            ann.send("fj");
            ann.shows("Peeking left")
        });
        ann.send("q");
        assert!(ann.wait_for_exit().success());
        is_done.store(true, Relaxed);
    });
}

#[test]
fn a_built_in_maze_goes_by_its_name_unless_a_file_has_it() {
    let arena = Arena::new();
    let ann = start(&mut arena.outsider("ann --maze rings"));
    let _bob = start(&mut arena.outsider("bob --maze burrow"));
    ann.wait_for("bob is in another maze: burrow");

    fs::write(arena.folder.path().join("burrow"), include_str!("../../maps/rings.maze")).unwrap();
    let _cy = start(&mut arena.outsider("cy --maze burrow"));
    ann.wait_for_score("cy", 0);
}
