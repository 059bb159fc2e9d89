//! Time passes for a game while its process is stopped, or its machine is asleep.

use std::{fs, process::Command};

use nix::sys::signal::Signal;

use crate::{
    harness::{Game, Player, Process, state},
    headless::line_where,
    support::happens,
};

fn suspend(process: &Process) {
    process.signal(Signal::SIGSTOP);
    let status = || fs::read_to_string(format!("/proc/{}/status", process.pid())).unwrap();
    assert!(happens(|| status().contains("(stopped)")));
}

#[test]
fn a_player_who_came_and_went_during_a_suspension_is_never_shown_and_hits_nobody() {
    let game = Game::new();
    let [mut ann, mut bob] = game.with(["ann 3 1 n", "bob 29 6 s"]);
    suspend(&bob.process);
    // Eve fires at Bob from the next cell, and says so until his queue has overflowed.
    let shot = [2, 9, 0, 0, 0, 1, 28, 6, 0, 0, 0];
    for sequence in 1..=2000 {
        game.send(&[&state(7, sequence, (28, 6), b"eve")[..], &shot].concat());
    }
    ann.wait_until("eve", |view| view.names().contains(&"eve"));
    ann.wait_for_names(&["ann"]);

    bob.process.signal(Signal::SIGCONT);
    ann.send("left");
    bob.wait_until("ann's turn", |view| {
        assert!(!view.names().contains(&"eve") && view.pose() == (29, 6, 's'), "{view:?}");
        view.others.iter().any(|ann| ann.dir == 'w')
    });
}

#[test]
fn sniff_shows_when_a_datagram_arrived_and_not_when_it_was_read() {
    let game = Game::new();
    let (stopped, running) = (game.sniff(), game.sniff());
    suspend(&stopped);
    // A player's first states are 50 ms apart.
    let _ann = game.join("ann");
    let time_for_five_states = |sniffer: &Process| {
        let times = [(); 5].map(|()| sniffer.next_line()[..8].trim().parse::<f64>().unwrap());
        times[4] - times[0]
    };
    assert!(time_for_five_states(&running) > 0.1);
    stopped.signal(Signal::SIGCONT);
    assert!(time_for_five_states(&stopped) > 0.1);
}

/// Does to the clocks what an hour's sleep does, once the file that `WOKEN` names exists.
const SLEEP_LIBRARY: &str = r#"
#include <cstdlib>
#include <ctime>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int clock_gettime(clockid_t clock, timespec *time) noexcept {
    int outcome = syscall(SYS_clock_gettime, clock, time);
    bool counts_sleep = clock == CLOCK_BOOTTIME || clock == CLOCK_REALTIME;
    if (counts_sleep && access(getenv("WOKEN"), F_OK) == 0) time->tv_sec += 3600;
    return outcome;
}
"#;

#[test]
fn a_match_ends_while_its_player_sleeps_and_the_next_one_is_joined() {
    let (game, folder) = (Game::new(), tempfile::tempdir().unwrap());
    let [source, library, woken] =
        ["sleep.cpp", "sleep.so", "woken"].map(|it| folder.path().join(it));
    fs::write(&source, SLEEP_LIBRARY).unwrap();
    let mut compiler = Command::new("g++");
    assert!(
        compiler
            .args(["-shared", "-fPIC", "-o"])
            .args([&library, &source])
            .status()
            .unwrap()
            .success()
    );
    let mut command = game.command("zed --match 5m");
    let zed = Player::start(command.env("LD_PRELOAD", &library).env("WOKEN", &woken));
    line_where(&zed.process, |line| line["match"]["phase"] == "playing");

    fs::write(&woken, "").unwrap();
    line_where(&zed.process, |line| line["match"]["phase"] == "over");
    let _ann = game.join("ann --match 1h");
    line_where(&zed.process, |line| line["match"]["remaining_ms"].as_u64() > Some(3_000_000));
}
