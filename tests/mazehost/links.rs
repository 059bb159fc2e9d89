//! Links that close, stall or go silent.

use std::{
    thread,
    time::{Duration, Instant},
};

use nix::sys::signal::Signal;

use crate::{
    harness::{Host, Process, Proxy, on_screen, wait_for_rats},
    support::{Terminal, happens},
};

#[test]
fn a_closed_connection_frees_the_seat_and_leaves_nothing_behind() {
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
    host.wait_for_log("\"bob\" left: the connection closed");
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
    host.wait_for_log("left: the session closed");
    assert_eq!(host.players().len(), 0);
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
fn a_vanished_guest_is_dropped_within_20_s_and_an_idle_one_never() {
    let host = Host::start("goldchase");
    let (mut idle, vanishing) = (host.guest("idle"), host.guest("vanishing"));
    host.wait_for_people(&["idle", "vanishing"]);
    vanishing.signal(Signal::SIGSTOP);
    let vanished = Instant::now();
    host.wait_for_people(&["idle"]);
    assert!(vanished.elapsed() < Duration::from_secs(20));
    host.wait_for_log("\"vanishing\" left: the connection went silent");

    // Past every timeout that the server has, the time to log in included.
    thread::sleep(Duration::from_secs(65) - vanished.elapsed());
    host.wait_for_people(&["idle"]);
    idle.send("Q ");
    assert_eq!(idle.wait_for_exit().code(), Some(0));
}
