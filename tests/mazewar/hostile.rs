//! A real player among datagrams that no honest one sends.

use crate::harness::{Game, allocated_kib, flood_datagram, peak_kib, state};

#[test]
fn impossible_states_are_ignored_and_a_possible_one_is_believed() {
    let game = Game::new();
    let mut ann = game.join("ann 3 1 n");
    let eve = state(7, 1, (5, 6), b"eve");
    for length in 0..eve.len() {
        game.send(&eve[..length]);
    }
    for datagram in [
        state(0, 1, (5, 6), b"nobody"),
        state(8, 1, (0, 0), b"in a wall"),
        state(9, 1, (255, 255), b"outside"),
        state(10, 1, (5, 6), b"\x1b]0;owned\x07"),
        state(11, 1, (5, 6), b"\xff\xfe"),
        state(12, 1, (5, 6), b""),
        [eve.clone(), [3, 8, 0, 0, 0, 1, 0, 0, 0, 1].repeat(65)].concat(),
        [eve, vec![0; 60_000]].concat(),
    ] {
        game.send(&datagram);
    }

    game.send(&state(13, 1, (5, 6), b"bob"));
    assert_eq!(ann.wait_until("company", |view| !view.others.is_empty()).names(), ["ann", "bob"]);
    assert_eq!(ann.process.stderr(), "");
}

#[test]
fn a_replay_neither_moves_a_rat_back_nor_revives_it() {
    let game = Game::new();
    let mut ann = game.join("ann 3 1 n");
    let (old, mut farewell) = (state(7, 1, (5, 6), b"eve"), state(7, 3, (6, 6), b"eve"));
    farewell[23] = 1;

    // Each last datagram is a marker, which shows that those before it have been read.
    for datagram in [&state(7, 2, (6, 6), b"eve"), &old, &state(8, 1, (9, 6), b"one")] {
        game.send(datagram);
    }
    assert_eq!(ann.wait_for_names(&["ann", "eve", "one"]).others[0].x, 6);
    for datagram in [&farewell, &old, &state(8, 2, (9, 6), b"two")] {
        game.send(datagram);
    }
    let view = ann.wait_until("the marker", |view| view.names().contains(&"two"));
    assert_eq!(view.names(), ["ann", "two"]);
}

#[test]
fn a_player_of_another_version_is_reported() {
    let game = Game::new();
    let mut ann = game.join("ann");
    game.send(b"MZW\x02\0\0\0\x07 and anything at all");
    ann.process.wait_for_warning("mazewar: a player uses protocol version 2\n");
    assert_eq!(ann.catch_up().others, []);
}

#[test]
fn through_a_flood_commands_are_obeyed_and_memory_stays_bounded() {
    let game = Game::new();
    let mut ann = game.join("ann 3 1 n");
    // Until she has joined, a crowd would turn her away.
    game.wait_for_end_of_joining();
    let first_peak = peak_kib(ann.process.pid());

    let mut datagrams = (0..).map(flood_datagram);
    let mut flood = |turns| {
        for dir in "eswn".chars().cycle().take(turns) {
            // No more than her socket holds, so that she has to deal with every one.
            for datagram in datagrams.by_ref().take(100) {
                game.send(&datagram);
            }
            ann.send("right");
            ann.wait_until("her turn", |view| view.pose() == (3, 1, dir));
        }
        assert!((100..=127).contains(&ann.view.others.len()), "{}", ann.view.others.len());
        allocated_kib(ann.process.pid())
    };
    // The first flood fills her tables. Keeping the second one's datagrams would take 1 MiB.
    let (before, after) = (flood(20), flood(60));
    assert!(after < before + 512, "{before} KiB, then {after}");
    // Full tables take up to 1,000 KiB, and the code that fills them 300 more.
    let peak = peak_kib(ann.process.pid());
    assert!(peak < first_peak + 1536, "{first_peak} KiB, then {peak}");
}
