//! `--watch`.

use std::process::Command;

use nix::sys::signal::Signal;

use crate::{
    arena::{Arena, Player, start},
    support::Terminal,
};

/// What a spectator's map shows in a cell of the maze, at 80x24.
fn cell(spectator: &Terminal, x: usize, y: usize) -> String {
    spectator.lines()[y].chars().skip(2 * x).take(2).collect()
}

#[test]
fn a_spectator_sees_every_rat_its_missile_the_scores_and_the_feed() {
    let arena = Arena::new();
    let mut spectator = arena.join("--watch");
    let (ann, _bob) = (arena.join("ann 5 6 n"), arena.join("bob 15 6 s"));
    let _cy = arena.join("cy 10 2 e");
    spectator.wait_until("three rats", |it| {
        [cell(it, 5, 6), cell(it, 15, 6), cell(it, 10, 2)] == ["►a", "◄b", "▼c"]
    });
    ann.wait_to_see("bob");
    ann.send("k");
    spectator.wait_until("the missile", |it| it.lines()[6].contains('•'));
    spectator.wait_for("ann tagged bob");
    spectator.wait_until("ann in the lead", |it| it.lines()[1].ends_with(" ann         10"));
    ann.send("thello\r");
    spectator.wait_for("ann: hello");
    spectator.send("\t");
    spectator.wait_for("tags  shots  tagged");

    spectator.send("q");
    assert!(spectator.wait_for_exit().success());
    spectator.wait_until("it restored", Terminal::is_restored);
}

#[test]
fn a_full_game_can_be_watched_at_any_size() {
    let arena = Arena::new();
    let ann = arena.join("ann --bots 63 --time-interval 4000000000");
    ann.wait_for("and 58 more");
    let spectator = Terminal::spawn(&mut arena.command("--watch"), 2, 2);
    for (rows, columns) in [(2, 200), (200, 2), (17, 50), (70, 220)] {
        spectator.resize(rows, columns);
    }
    spectator.wait_until("64 arrows", |it| {
        it.lines().concat().matches(['▲', '►', '▼', '◄']).count() == 64
    });
}

#[test]
fn a_spectator_can_bring_bots_and_leaves_when_its_guest_is_away() {
    let mut spectator = Arena::new().join("--watch --bots 2");
    spectator.wait_for("bot2 joined");
    spectator.signal(Signal::SIGUSR1);
    assert!(spectator.wait_for_exit().success());
}

#[test]
fn the_sample_recording_plays_and_jumps_both_ways() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mazewar/sample.rec");
    let mut viewer = start(Command::new(env!("CARGO_BIN_EXE_mazewar")).args(["--replay", sample]));
    viewer.send(" ]");
    viewer.wait_for("Match 0:20");
    viewer.send("\x1bOC");
    viewer.wait_for("Match 0:15");
    viewer.wait_for("ann: good luck");
    viewer.send("]");
    viewer.wait_for("Match over");
    viewer.send("\r");
    viewer.wait_until("the podium closes, though paused", |viewer| !viewer.shows("Match over"));
    viewer.send("[\t");
    viewer.wait_for("This match");
    viewer.send("q");
    assert!(viewer.wait_for_exit().success());
}
