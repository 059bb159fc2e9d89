//! Several tables of each game, and what each of them plays.

use std::process::Command;

use serde_json::Value;

use crate::{
    harness::{Host, MAZEWAR, Process, Site, arguments, hall, names, open_table, wait_for_rats},
    support::happens,
};

/// Reads a Mazewar program's lines until its match is as wanted, and gives the standings.
#[track_caller]
fn wait_for_standings(program: &Process, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
    loop {
        let line: Value = serde_json::from_str(&program.next_line()).unwrap();
        let standings = line["match"]["standings"].as_array().filter(|it| wanted(it));
        if let (Some(standings), "playing") =
            (standings, line["match"]["phase"].as_str().unwrap_or(""))
        {
            return standings.clone();
        }
    }
}

#[test]
fn a_table_plays_what_its_form_says_and_goes_away_when_it_is_empty() {
    let files = [
        ("maps/-short cut.TXT", "\u{feff}1\r\n*******\r\n*      \r\n*******\r\n"),
        ("maps/hall.txt", &hall()),
        ("maps/README.md", "Some maps"),
    ];
    let host = Host::among_files("--maps maps", &files);
    let [ann, bob, cy, onlooker] = ["ann", "bob", "cy", "onlooker"].map(|name| host.guest(name));
    open_table(&ann, &[0, -1, -1, 1, 1]);
    onlooker.wait_for("-short cut, first to 5, 1 hard bot");
    open_table(&bob, &[1, -1, -2, 0, -1, 1]);
    onlooker.wait_for("hall, 3m matches in teams, no bots");
    open_table(&cy, &[1]);
    onlooker.wait_for("Mazewar 2");
    cy.wait_for("bot2");

    // A program sits at the first table of its game, and meets nobody from another.
    let (_seated, start) = host.program_with("dee", "goldchase");
    assert_eq!((&start["walls"][0], &start["first_to"]), (&"*******".into(), &5.into()));
    host.game_with("--strength=hard");
    let (mut rat, first) = host.program_with("rat", "mazewar");
    assert_eq!(first["maze"][2], "*".repeat(32));
    wait_for_rats(&rat, |rats| names(rats) == ["bob"]);
    rat.write("match\n");
    let standings = wait_for_standings(&rat, |all| all.len() == 2);
    assert!(standings[0]["team"].is_string() && standings[0]["team"] != standings[1]["team"]);

    cy.send("q");
    onlooker.wait_for_no("Mazewar 2");
    assert!(happens(|| host
        .games()
        .into_iter()
        .all(|it| !arguments(it).contains(&"--maze=warren".into()))));
}

#[test]
fn a_guest_who_visits_the_lobby_during_a_match_comes_back_to_the_same_score() {
    let host = Host::start("");
    let ann = host.guest("ann");
    open_table(&ann, &[1, 0, -2]);
    host.game_with("ann");
    let (mut bob, _) = host.program_with("bob", "mazewar");
    wait_for_rats(&bob, |rats| names(rats) == ["ann"]);
    bob.write("match\n");
    let anns =
        |all: &[Value]| all.iter().find(|it| it["name"] == "ann").cloned().unwrap_or_default();
    wait_for_standings(&bob, |all| all.len() == 2);
    assert!(happens(|| {
        ann.send("k");
        anns(&wait_for_standings(&bob, |_| true))["shots"] != 0
    }));

    ann.send("qy");
    ann.wait_for("Mazewar 1, when you left: ");
    let before = anns(&wait_for_standings(&bob, |all| anns(all)["left"] == true));
    ann.send("m");
    let after = wait_for_standings(&bob, |all| anns(all)["left"] == false);
    assert_eq!((after.len(), &anns(&after)["score"]), (2, &before["score"]));
}

#[test]
fn the_lobby_selects_the_table_that_a_guest_has_just_left() {
    let host = Host::start("");
    let [ann, bob, cy] = ["ann", "bob", "cy"].map(|name| host.guest(name));
    for (guest, table) in [(&ann, "Mazewar 1"), (&bob, "Mazewar 2")] {
        open_table(guest, &[1]);
        cy.wait_for(table);
    }
    cy.send("jj\r");
    cy.wait_for("k fire");
    cy.send("q");
    cy.wait_for("> Mazewar 2");
}

#[test]
fn a_private_mazewar_keeps_off_the_port_of_other_games_on_the_machine() {
    let site = Site::new();
    let mut command = site.command("");
    command.args(["mazewar", "--bots", "1"]);
    let host = site.serve(command);
    let _ann = host.program("ann");
    let port =
        arguments(host.only_game()).into_iter().find(|it| it.starts_with("--port=")).unwrap();
    assert_ne!(port, "--port=5244");

    // The game is where its arguments say, and sealed.
    let mut sniff = Command::new(MAZEWAR);
    sniff
        .args(["--sniff", "--interface=127.0.0.1", "--ttl=0", &port])
        .env_remove("MAZEWAR_PASSPHRASE");
    assert!(Process::spawn(&mut sniff).next_line().contains("sealed"));
}
