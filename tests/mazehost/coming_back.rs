//! A seat waits for a guest whose link is lost.

use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    harness::{Host, Process, on_screen, wait_for_rats},
    support::{PATIENCE, Terminal, happens},
};

/// Ann has fired a shot, so she has a score to lose. The program sees her rat, which is given too.
fn mazewar() -> (Host, Terminal, Process, Value) {
    let host = Host::start("mazewar");
    let (ann, (observer, _)) = (host.guest("ann"), host.program("observer"));
    ann.send("k");
    let rat = wait_for_rats(&observer, |rats| rats.len() == 1 && rats[0]["score"] != 0).remove(0);
    (host, ann, observer, rat)
}

/// A key of this guest's turns the rat that has this id.
#[track_caller]
fn assert_steers(guest: &Terminal, observer: &Process, rat: &mut Value) {
    guest.wait_for("observer");
    guest.send("a");
    let rats = wait_for_rats(observer, |rats| rats.iter().any(|it| it["dir"] != rat["dir"]));
    assert_eq!((rats.len(), &rats[0]["id"]), (1, &rat["id"]));
    // The rats start anywhere, so her one shot may go on to tag the observer.
    assert!([-1, 10].contains(&rats[0]["score"].as_i64().unwrap()), "{rats:?}");
    rat.clone_from(&rats[0]);
}

#[test]
fn a_new_login_gets_the_same_rat_whether_the_old_connection_is_closed_or_only_dead() {
    let (host, mut ann, observer, mut rat) = mazewar();
    for (signal, name) in [(Signal::SIGKILL, "Ann"), (Signal::SIGSTOP, "ANN")] {
        ann.signal(signal);
        let again = Terminal::spawn(&mut host.ssh(name, ""), 40, 120);
        again.wait_until("the lower rows in use", |it| !it.lines()[39].is_empty());
        assert_steers(&again, &observer, &mut rat);
        ann = again;
    }
    ann.send("q");
    assert_eq!(ann.wait_for_exit().code(), Some(0));
    ann.wait_until("the shell's screen", Terminal::is_restored);
}

#[test]
fn a_namesake_never_displaces_a_guest_who_is_alive() {
    let (host, mut ann, observer, _) = mazewar();
    let _other_ann = host.guest("ann");
    wait_for_rats(&observer, |rats| rats.len() == 2);
    assert!(!ann.has_exited());
}

#[test]
fn a_guest_who_is_away_is_shown_so_and_a_gold_chase_seat_is_kept() {
    let host = Host::start("");
    let [ann, bob] = ["ann", "bob"].map(|name| host.guest(name));
    ann.send("g");
    ann.wait_for_no("Lobby");
    ann.wait_for("bot");
    let game = host.game_with("--name=ann");
    ann.signal(Signal::SIGKILL);
    bob.wait_for("away");

    host.guest("ann").wait_for("bot");
    host.wait_for_log("\"ann\" is back");
    assert!(host.games().contains(&game));
}

#[test]
fn a_guest_who_comes_back_and_asks_for_the_other_game_gets_it() {
    let host = Host::start("");
    let ann = host.guest("ann");
    ann.send("g");
    host.game_with("--name=ann");
    drop(ann);
    host.wait_for_log("\"ann\" is away");
    let ann = on_screen(&mut host.ssh("ann", "-t mazewar"));
    host.game_with("ann");
    ann.wait_for("k fire");
    ann.send("q");
    ann.wait_for("1 here");
}

#[test]
#[ignore = "it waits out two timeouts; run by `make test-network`"]
fn the_same_connection_may_recover_but_no_seat_waits_for_ever() {
    let (host, ann, observer, mut rat) = mazewar();
    ann.signal(Signal::SIGSTOP);
    host.wait_for_log("\"ann\" is away: the connection went silent");
    ann.signal(Signal::SIGCONT);
    host.wait_for_log("\"ann\" is back");
    assert_steers(&ann, &observer, &mut rat);

    ann.signal(Signal::SIGKILL);
    let has_left = || host.log().contains("\"ann\" left: the connection closed");
    let waits = Duration::from_secs(180).div_duration_f32(PATIENCE) as usize;
    assert!((0..waits).any(|_| happens(has_left)));
    assert!(happens(|| host.games().len() == 2));
}
