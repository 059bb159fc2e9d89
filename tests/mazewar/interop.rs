//! `mazewar` against the Python player, which was written from the specification alone.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use crate::harness::{Game, Player, Process, state, wait_for_agreement};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mazewar_player.py");

type Join = fn(&Game, &str) -> Player;

/// Each game is played twice, so that each implementation takes each part.
const CASTS: [[Join; 2]; 2] = [[Game::join, join_in_python], [join_in_python, Game::join]];

fn spawn_python(game: &Game, arguments: &str) -> Process {
    let python = || Command::new("python3");
    python().arg("--version").output().expect("this test needs python3, 3.9 or later, on the PATH");
    let arguments = format!("--interface 127.0.0.1 --ttl 0 --port {} {arguments}", game.port());
    Process::spawn(python().arg(SCRIPT).args(arguments.split_whitespace()))
}

fn join_in_python(game: &Game, arguments: &str) -> Player {
    Player::adopt(spawn_python(game, arguments))
}

#[test]
fn each_sees_the_other_join_move_and_leave() {
    for [first, second] in CASTS {
        let game = Game::new();
        let [mut ann, mut zoe] = [first(&game, "ann 12 6 n"), second(&game, "zoë 14 6 s")];
        wait_for_agreement([&mut ann, &mut zoe]);

        // Ann blocks the second step, and a wall the last.
        zoe.send("forward forward back back about left forward right right");
        zoe.wait_until("her last turn", |view| view.pose() == (15, 6, 'e'));
        wait_for_agreement([&mut ann, &mut zoe]);

        let quit = Instant::now();
        zoe.send("quit");
        ann.wait_for_names(&["ann"]);
        assert!(quit.elapsed() < Duration::from_secs(4), "it was her silence that dropped her");
        assert_eq!(zoe.process.finish().0, 0);
    }
}

#[test]
fn each_tags_the_other_and_both_agree_on_the_scores() {
    for [shooter, victim] in CASTS {
        let game = Game::new();
        let [mut ann, mut bob] = [shooter(&game, "ann 12 6 n"), victim(&game, "bob 14 6 s")];
        wait_for_agreement([&mut ann, &mut bob]);

        ann.send("fire");
        assert!(ann.wait_for_score(10).missile.is_none());
        let (x, y, _) = bob.wait_for_score(-5).pose();
        assert_ne!((x, y), (14, 6));
        wait_for_agreement([&mut ann, &mut bob]);
        assert_eq!([bob.view.others[0].score, ann.view.others[0].score], [10, -5]);
    }
}

#[test]
fn the_earlier_keeps_a_shared_cell_and_the_later_steps_aside() {
    for [earlier, later] in CASTS {
        let game = Game::new();
        let [mut ann, mut bob] = [earlier(&game, "ann 1 6 n"), later(&game, "bob 1 6 s")];
        bob.wait_until("him yield", |view| view.pose() != (1, 6, 's'));
        wait_for_agreement([&mut ann, &mut bob]);

        assert_eq!(ann.view.pose(), (1, 6, 'n'));
        assert!([(2, 6, 's'), (1, 5, 's')].contains(&bob.view.pose()), "{:?}", bob.view);
    }
}

#[test]
fn both_discard_the_same_datagrams() {
    let game = Game::new();
    let mut players = [game.join("ann 12 6 n"), join_in_python(&game, "bob 14 6 s")];
    wait_for_agreement(&mut players);

    let valid = state(7, 1, (1, 6), b"bad");
    (0..valid.len()).for_each(|length| game.send(&valid[..length]));
    // The version, id, fingerprint, x (twice), direction and name (twice).
    for (offset, byte) in [(3, 2), (7, 0), (12, 0), (20, 0), (20, 32), (22, 4), (25, 27), (25, 255)]
    {
        let mut datagram = valid.clone();
        datagram[offset] = byte;
        game.send(&datagram);
    }
    let two_joins = [1, 8, 0, 0, 0, 0, 0, 0, 0, 1].repeat(2);
    let shot_from_a_wall = [2, 9, 0, 0, 0, 1, 0, 0, 0, 0, 0];
    for records in [&[128][..], &[3, 1, 0], &two_joins, &shot_from_a_wall, &[0; 1174]] {
        game.send(&[&valid, records].concat());
    }
    game.send(&[&state(8, 1, (2, 6), b"cat")[..], &[128, 1, 0]].concat());

    for player in &mut players {
        let view = player.wait_until("cat", |view| view.names().contains(&"cat"));
        assert_eq!(view.names(), ["ann", "bob", "cat"]);
    }
}

#[test]
fn the_python_player_explains_a_bad_command_line() {
    let mut process = spawn_python(&Game::new(), "ann 0 0 n");
    assert_eq!(process.finish(), (2, vec![]));
    assert!(process.stderr().contains("0 0 is not a floor cell"), "{}", process.stderr());
}
