//! Links that close, stall or go silent.

use std::{io, process::Command, thread, time::Duration};

use nix::sys::signal::Signal;

use crate::{
    harness::{Host, Process, Proxy, on_screen, status_number, wait_for_rats},
    support::{Terminal, happens},
};

#[test]
fn in_a_game_without_scores_a_closed_connection_frees_the_seat_and_leaves_nothing_behind() {
    let host = Host::start("--open goldchase");
    let _ann = host.guest("ann");
    let descriptors = host.descriptors();
    for _ in 0..3 {
        let (bob, (cy, _)) = (host.guest("bob"), host.program("cy"));
        host.wait_for_people(&["ann", "bob", "cy"]);
        bob.signal(Signal::SIGKILL);
        cy.signal(Signal::SIGKILL);
        host.wait_for_people(&["ann"]);
    }
    host.wait_for_log("\"cy\" left: the connection closed");
    assert!(happens(|| (host.children(), host.descriptors()) == (1, descriptors)));
}

#[test]
fn a_closed_session_frees_the_seat_though_its_connection_stays() {
    let host = Host::start("goldchase");
    let control = host.site.state.path().join("control");
    let _master = Process::spawn(&mut host.ssh("ann", &format!("-N -M -S {}", control.display())));
    assert!(happens(|| control.exists()));
    let ann = on_screen(&mut host.ssh("ann", &format!("-S {}", control.display())));
    host.wait_for_people(&["ann"]);
    ann.signal(Signal::SIGKILL);
    host.wait_for_people(&[]);
    host.wait_for_log("\"ann\" left");
}

/// Turns a guest's rat round and round, each time waiting until another player has seen it.
fn spin(guest: &Terminal, observer: &Process, facing: &mut serde_json::Value) {
    for _ in 0..12 {
        for key in ["s", "a"] {
            guest.send(key);
            *facing = wait_for_rats(observer, |rats| rats[0]["dir"] != *facing)[0]["dir"].clone();
        }
    }
}

#[test]
fn a_stalled_link_drops_frames_holds_up_nobody_and_then_shows_the_newest() {
    let host = Host::start("mazewar");
    let proxy = Proxy::to(host.port);
    let (bob, _) = host.program("bob");
    let mut ann = on_screen(&mut host.ssh("ann", &format!("-p {}", proxy.port)));
    let mut facing = wait_for_rats(&bob, |rats| rats.len() == 1)[0]["dir"].clone();
    let mut bytes_for_a_spin = || {
        let before = proxy.bytes_from_server();
        spin(&ann, &bob, &mut facing);
        proxy.bytes_from_server() - before
    };

    proxy.stall();
    let stalled = bytes_for_a_spin();
    proxy.resume();
    let flowing = bytes_for_a_spin();
    assert!(stalled < flowing / 2, "{stalled} bytes queued, of {flowing}");

    proxy.stall();
    bytes_for_a_spin();
    let _newcomer = host.program("newcomer");
    proxy.resume();
    ann.wait_for("newcomer");
    ann.send("q");
    assert_eq!(ann.wait_for_exit().code(), Some(0));
}

#[test]
fn quitting_over_a_stalled_link_still_restores_the_terminal() {
    let host = Host::start("mazewar");
    let proxy = Proxy::to(host.port);
    let (bob, _) = host.program("bob");
    let mut ann = on_screen(&mut host.ssh("ann", &format!("-p {}", proxy.port)));
    let mut facing = wait_for_rats(&bob, |rats| rats.len() == 1)[0]["dir"].clone();
    proxy.stall();
    spin(&ann, &bob, &mut facing);
    ann.send("q");
    wait_for_rats(&bob, <[_]>::is_empty);
    proxy.resume();
    assert_eq!(ann.wait_for_exit().code(), Some(0));
    ann.wait_until("the shell's screen", Terminal::is_restored);
}

#[test]
#[ignore = "it waits out a timeout; run by `make test-network`"]
fn a_vanished_guest_is_dropped_and_an_idle_or_slow_one_is_not() {
    let host = Host::start("goldchase");
    let proxy = Proxy::limited(host.port, 1000);
    let (mut slow, _) = host.program_with("slow", &format!("-p {}", proxy.port));
    slow.write("no such command\n".repeat(1000));
    let mut idle = host.guest("idle");
    // Each is silent for a whole timeout, after the others have been there for as long.
    for name in ["first", "second"] {
        let vanishing = host.guest(name);
        vanishing.signal(Signal::SIGSTOP);
        host.wait_for_log(&format!("\"{name}\" is away: the connection went silent"));
        host.wait_for_people(&["slow", "idle"]);
    }
    idle.send("Q ");
    assert_eq!(idle.wait_for_exit().code(), Some(0));
}

#[test]
#[ignore = "it waits out a timeout; run by `make test-network`"]
fn an_idle_lobby_wakes_nobody_but_a_lost_link_is_noticed_once_there_is_news() {
    let host = Host::start("");
    let ann = host.guest("ann");
    let processes = [host.process.pid(), host.only_game()];
    let wake_ups = || processes.map(|pid| status_number(pid, "voluntary_ctxt_switches:"));
    // The quiet is the subject: it is as long as two probes would take.
    let is_quiet = || {
        let before = wake_ups();
        thread::sleep(Duration::from_secs(7));
        wake_ups() == before
    };
    assert!(is_quiet() || is_quiet());

    ann.signal(Signal::SIGSTOP);
    host.guest("bob").wait_for("away");
}

#[test]
#[ignore = "it waits out a timeout; run by `make test-network`"]
fn a_pause_of_the_server_itself_costs_no_guest_and_no_program_their_place() {
    let host = Host::start("goldchase --rounds");
    let (_ann, (mut bob, _)) = (host.guest("ann"), host.program("bob"));
    let vanishing = host.guest("cy");
    vanishing.signal(Signal::SIGSTOP);
    host.process.signal(Signal::SIGSTOP);
    // The pause is the subject: it is longer than any link may be silent.
    thread::sleep(Duration::from_secs(15));
    host.process.signal(Signal::SIGCONT);

    // By the time that the one dead link has been judged, so have the others.
    host.wait_for_log("\"cy\" is away");
    assert_eq!(host.log().matches("is away").count(), 1, "{}", host.log());
    bob.write("quit\n");
    assert_eq!(bob.finish().0, 0);
}

/// While its output is unread, plink reads nothing from the server, and so answers no probe.
#[test]
#[ignore = "it needs PuTTY, and waits out a timeout; run by `make test-network`"]
fn a_client_that_answers_no_probe_stays() {
    let host = Host::start("--open goldchase");
    let (_unread, stdout) = io::pipe().unwrap();
    let mut plink = Command::new("plink");
    plink.args(["-batch", "-T", "-hostkey", host.printed("Host key:"), "-P"]);
    plink.args([&host.port.to_string(), "ann@127.0.0.1"]).env("HOME", host.site.state.path());
    let mut ann = Process::spawn_writing_to(&mut plink, stdout);
    host.wait_for_people(&["ann"]);
    ann.write("no such command\n".repeat(3000));
    for name in ["first", "second"] {
        let vanishing = host.guest(name);
        vanishing.signal(Signal::SIGSTOP);
        host.wait_for_log(&format!("\"{name}\" is away"));
        host.wait_for_people(&["ann"]);
    }
}
