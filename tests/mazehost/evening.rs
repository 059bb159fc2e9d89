//! A whole evening, on a server that was given no game.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    harness::{Host, Process, gold_chase_status, names},
    support::{Terminal, happens},
};

/// One corridor with its exit on the right, so walking to the left end and back wins a round.
const CORRIDOR: &str = "1\n************\n*           \n************\n";

fn win_a_round(program: &mut Process) {
    let mut command = "left\n";
    loop {
        program.write(command);
        let reply = loop {
            let line: Value = serde_json::from_str(&program.next_line()).unwrap();
            if line["event"] == "reply" {
                break line;
            }
        };
        if reply["result"] == "won" {
            return;
        }
        if reply["x"] == 1 {
            command = "right\n";
        }
    }
}

#[track_caller]
fn wait_for_table(table: &str, mut wanted: impl FnMut(&[&str], &Value) -> bool) {
    let is_seen = happens(|| {
        let status = gold_chase_status(table);
        status["players"].as_array().is_some_and(|it| wanted(&names(it), &status["waiting"]))
    });
    assert!(is_seen, "the table is {}", gold_chase_status(table));
}

fn back_to_the_lobby(guest: &Terminal, keys: &str) {
    guest.send(keys);
    guest.wait_for("Lobby");
}

#[test]
fn eight_guests_and_a_program_play_both_games_take_turns_and_come_back() {
    let host = Host::lobby_with_map(CORRIDOR);
    let [ann, bob, cy, dee, eve, fay, gus, hal] =
        ["ann", "bob", "cy", "dee", "eve", "fay", "gus", "hal"].map(|name| host.guest(name));
    hal.send("tgood evening\r");
    ann.wait_for("hal: good evening");

    // Four sit down with the program, and the bots give way.
    for guest in [&ann, &bob, &cy, &dee] {
        guest.send("g");
    }
    let table = host.table_of("ann");
    let (mut program, _) = host.program_with("prog", "goldchase");
    wait_for_table(&table, |seated, _| seated == ["ann", "bob", "cy", "dee", "prog"]);

    // Two queue, and two play Mazewar.
    for (guest, name) in [(&eve, "eve"), (&fay, "fay")] {
        guest.wait_for("full");
        guest.send("g\r");
        wait_for_table(&table, |_, waiting| waiting.to_string().contains(name));
    }
    gus.send("m");
    hal.send("m");
    gus.wait_for("bot2");
    hal.wait_for("bot2");

    // Hal's link dies without closing, and he logs in again to the same game.
    let hals_game = host.game_with("hal");
    hal.signal(Signal::SIGSTOP);
    let hal = host.guest("hal");
    hal.wait_for("bot2");
    assert_eq!(host.game_with("hal"), hals_game);

    // The program wins the match, and at the podium two of the losers make way.
    for guest in [&ann, &bob, &cy, &dee] {
        guest.send("\r");
    }
    for _ in 0..3 {
        win_a_round(&mut program);
    }
    wait_for_table(&table, |seated, waiting| {
        seated.ends_with(&["eve", "fay", "prog"]) && waiting.as_array().unwrap().len() == 2
    });

    // Eve's link closes. While she is away the queue gets her seat, and she is still in the game.
    let eves_game = host.game_with("--name=eve");
    drop(eve);
    wait_for_table(&table, |seated, _| seated.len() == 5 && !seated.contains(&"eve"));
    let eve = host.guest("eve");
    eve.wait_for("prog");
    assert_eq!(host.game_with("--name=eve"), eves_game);

    program.write("quit\n");
    assert_eq!(program.finish().0, 0);
    for guest in [&ann, &bob, &cy, &dee, &eve, &fay] {
        back_to_the_lobby(guest, "Q");
    }
    for guest in [&gus, &hal] {
        back_to_the_lobby(guest, "q");
    }
    ann.wait_for("8 here");
    for mut guest in [ann, bob, cy, dee, eve, fay, gus, hal] {
        guest.send("q");
        assert_eq!(guest.wait_for_exit().code(), Some(0));
        guest.wait_until("the shell's screen", Terminal::is_restored);
    }
    assert!(happens(|| host.children() == 0 && host.games().is_empty()));
}
