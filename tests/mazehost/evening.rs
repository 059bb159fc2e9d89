//! A whole evening, on a server that was given no game.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    harness::{GOLDCHASE, Host, MAZEWAR, Process, gold_chase_status, hall, names, open_table},
    support::{Terminal, happens},
};

/// One corridor with its exit on the right.
const CORRIDOR: &str = "1\n************\n*           \n************\n";

/// Walks from end to end, and makes for the exit whenever it gets the gold.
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
        match reply["result"].as_str().unwrap() {
            "won" => return,
            "blocked" if reply["x"] != 1 => command = "left\n",
            "blocked" | "real_gold" | "stole" => command = "right\n",
            _ => {}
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
    let descriptors = host.descriptors();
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
    gus.wait_for("hal");
    hal.wait_for("bot1");

    // Hal's link dies without closing, and he logs in again to the same game.
    let hals_game = host.game_with("hal");
    hal.signal(Signal::SIGSTOP);
    let hal = host.guest("hal");
    hal.wait_for("bot1");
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
    assert!(happens(|| host.descriptors() <= descriptors));
}

/// A player's name, their side and their side's score, which is `None` if it has no place.
type Row = (String, String, Option<i64>);

/// The matches that a recording has from end to end.
fn recorded_matches(file: &Path) -> Vec<Vec<Row>> {
    let is_mazewar = file.file_name().unwrap().to_str().unwrap().contains("mazewar");
    let mut replay = Command::new(if is_mazewar { MAZEWAR } else { GOLDCHASE });
    let output = replay.args(["--headless", "--replay"]).arg(file).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines = String::from_utf8(output.stdout).unwrap();
    let lines =
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let name = |player: &Value| player["name"].as_str().unwrap().to_owned();
    if is_mazewar {
        let last = &lines.last().unwrap()["match"];
        assert_eq!(last["phase"], "over");
        let standings = last["standings"].as_array().unwrap();
        let side = |rat: &Value| rat["team"].as_str().map_or(name(rat), String::from);
        let row = |rat: &Value| {
            let allies = standings.iter().filter(|it| side(it) == side(rat));
            let total = allies.map(|it| it["score"].as_i64().unwrap()).sum();
            let is_unplaced =
                |it: &Value| it["tags"] == 0 && (it == rat || it["score"].as_i64() > Some(total));
            let has_place = rat["team"].is_string() || !standings.iter().any(is_unplaced);
            (name(rat), side(rat), has_place.then_some(total))
        };
        return vec![standings.iter().map(row).collect()];
    }
    let (mut seats, mut matches) = (BTreeMap::new(), Vec::new());
    for line in &lines {
        let joined = (line["event"] == "joined").then_some(line);
        for player in line["players"].as_array().into_iter().flatten().chain(joined) {
            seats.insert(player["number"].as_u64(), name(player));
        }
        // These matches are of one round.
        if line["ends_match"] == true {
            let winner = &seats[&line["number"].as_u64()];
            let row = |name: &String| (name.clone(), name.clone(), (name == winner).then_some(1));
            matches.push(seats.values().map(row).collect());
        }
    }
    matches
}

/// Each person's points by the lobby's rule.
fn points(matches: &[Vec<Row>]) -> BTreeMap<String, usize> {
    let (mut points, is_person) = (BTreeMap::new(), |row: &&Row| !row.0.starts_with("bot"));
    for rows in matches {
        for (name, side, score) in rows.iter().filter(is_person) {
            let rivals = Vec::from_iter(rows.iter().filter(|rival| rival.1 != *side));
            let beaten = Vec::from_iter(rivals.iter().copied().filter(|rival| rival.2 < *score));
            *points.entry(name.clone()).or_default() += usize::from(beaten.len() == rivals.len())
                + beaten.into_iter().filter(is_person).count();
        }
    }
    points
}

#[test]
fn four_tables_play_until_the_last_call_and_the_standings_agree_with_the_recordings() {
    let files = [("maps/corridor.txt", CORRIDOR), ("maps/hall.maze", &hall())];
    let mut host = Host::among_files("--maps maps --record kept", &files);
    let [ann, bob, cy, dee, eve, fay, gus, mut rude] =
        ["ann", "bob", "cy", "dee", "eve", "fay", "gus", "rude"].map(|name| host.guest(name));
    for (guest, steps, listed) in [
        (&ann, &[0, -1, -2, 0, -2][..], "corridor, first to 1, no bots"),
        (&cy, &[0, -1, -1, 1, -2], "corridor, first to 1, 1 hard bot"),
        (&dee, &[1, -1, 1, 0, 2, 1], "hall, 30s matches in teams, 3 medium bots"),
        (&fay, &[1, 1, -1, -1, 2], "burrow, 30s matches, 1 easy bot"),
    ] {
        open_table(guest, steps);
        gus.wait_for(listed);
    }
    bob.send("g");
    eve.send("m");
    dee.wait_for("eve");
    fay.wait_for("bot1");

    // A program beats two people at one table, and a bot beats one at the other.
    let (mut program, _) = host.program_with("prog", "goldchase");
    wait_for_table(&host.table_of("ann"), |seated, _| seated == ["ann", "bob", "prog"]);
    cy.wait_for_no("Lobby");
    cy.wait_for("bot");
    for guest in [&ann, &bob, &cy] {
        guest.send("\r");
    }
    win_a_round(&mut program);
    program.write("quit\n");
    back_to_the_lobby(&ann, "Q");
    ann.wait_for("Gold Chase 1: prog won. prog 1 (+3), ");
    ann.wait_for("+1 a win, +1 a person beaten");
    host.wait_for_log("Gold Chase 1: prog won");
    host.wait_for_log("Gold Chase 2: bot");
    back_to_the_lobby(&bob, "Q");

    for caller in [&dee, &fay] {
        caller.send("mm");
        caller.wait_for("0:2");
        caller.send("k");
    }
    gus.send("w");
    host.command("say The pizza has come");
    for guest in [&ann, &cy, &dee, &fay, &gus] {
        guest.wait_for("Host: The pizza has come");
    }
    host.command("kick rude");
    assert_eq!(rude.wait_for_exit().code(), Some(1));
    ann.wait_for("rude left");

    host.command("end");
    eve.wait_for("Last call");
    // A table with no match on closes, and the others play on.
    cy.wait_for("Lobby: last call");
    fay.wait_for("0:0");
    ann.wait_for("The evening is over");
    assert_eq!(host.process.finish().0, 0);

    let recordings = fs::read_dir(host.site.state.path().join("kept")).unwrap();
    let matches = Vec::from_iter(recordings.flat_map(|it| recorded_matches(&it.unwrap().path())));
    assert_eq!(matches.len(), 4, "{matches:?}");
    assert!(matches.iter().flatten().any(|row| row.1 == "red"));
    let log = host.log();
    let (headline, table) = log.split_once(" the evening with ").unwrap();
    let logged = table.lines().skip(2).map(|row| Vec::from_iter(row.split_whitespace()));
    let logged =
        BTreeMap::from_iter(logged.map(|row| (row[1].to_owned(), row[2].parse().unwrap())));
    assert_eq!(logged, points(&matches), "{matches:?}\n{log}");

    let winner = headline.lines().last().unwrap().split_once(' ').unwrap().1;
    for mut guest in [ann, bob, cy, dee, eve, fay, gus] {
        assert_eq!(guest.wait_for_exit().code(), Some(0));
        guest.wait_for("Thanks for coming");
        let left = Vec::from_iter(guest.lines().into_iter().filter(|row| !row.is_empty()));
        assert!(left.len() == 2 && left[0].starts_with(winner), "{left:?}");
    }
}
