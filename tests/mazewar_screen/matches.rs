//! A match, from the call to the podium.

use nix::sys::signal::Signal;

use crate::arena::{Arena, Player};

#[test]
fn a_match_has_a_countdown_a_clock_and_the_same_podium_for_all() {
    let arena = Arena::new();
    let (bob, cy) = (arena.join("bob 1 14 s"), arena.join("cy 30 14 n"));
    bob.send("k");
    cy.wait_for_score("bob", -1);
    let ann = arena.join("ann 5 6 n --match 5s");
    ann.send("\r");
    bob.wait_for("Match in");
    bob.wait_for("Match 0:0");
    bob.wait_for_score("bob", 0);

    bob.wait_for_score("cy", 0);
    cy.signal(Signal::SIGTERM);
    for player in [&ann, &bob] {
        player.wait_for("Match over");
        player.wait_for("-  cy       0  (left)");
        assert!(!player.shows("1st"), "a place for nothing");
    }
    bob.send("tgg\r");
    bob.wait_for("bob: gg");
    assert!(bob.shows("Match over"));
    bob.send("m");
    ann.wait_for("Match in");
}

#[test]
fn the_m_key_twice_calls_five_minutes_and_quitting_them_takes_a_yes() {
    let mut ann = Arena::new().join("ann");
    ann.send("m");
    ann.wait_for("m again calls a match of 5m");
    ann.send("m");
    ann.wait_for("Match 4:5");
    ann.send("m");
    ann.wait_for("A match is already on");
    ann.send("q");
    ann.wait_for("Quit the match?");
    ann.send("y");
    assert!(ann.wait_for_exit().success());
    ann.wait_for("Standings in the match so far");
}

#[test]
fn the_parting_standings_keep_a_player_who_scored_and_left_first() {
    let arena = Arena::new();
    let (mut ann, bob) = (arena.join("ann 5 6 n"), arena.join("bob 1 14 s"));
    bob.send("k");
    ann.wait_for_score("bob", -1);
    bob.send("q");
    ann.wait_for("bob left");
    ann.send("q");
    assert!(ann.wait_for_exit().success());
    ann.wait_for("-  bob     -1  (left)");
}

#[test]
fn a_guest_who_waits_alone_hears_the_bell_and_one_who_is_away_keeps_their_place() {
    let arena = Arena::new();
    let ann = arena.join("ann 5 6 n --guest --match 2m");
    assert!(!ann.output().contains(&7));
    let bob = arena.join("bob 8 6 s --guest --match 2m");
    ann.wait_until("the bell", |ann| ann.output().contains(&7));
    ann.wait_to_see("bob");

    bob.signal(Signal::SIGUSR1);
    ann.wait_for("(away)");
    ann.wait_to_lose_sight_of("bob");
    bob.signal(Signal::SIGUSR2);
    ann.wait_to_see("bob");
    bob.send("m");
    bob.wait_for("m again calls a match of 2m");
    assert!(!bob.output().contains(&7));
}

#[test]
fn one_who_starts_with_a_match_is_out_of_the_maze_and_sees_the_keys_until_enter() {
    let arena = Arena::new();
    let (bob, ann) = (arena.join("bob 7 6 s"), arena.join("ann 5 6 n --match 2m"));
    ann.wait_for("Enter starts a match of 2m");
    ann.wait_for("step forward");
    bob.wait_for("(away)");
    assert!(!bob.sees("ann") && !bob.shows("Match in"));
    ann.send("\r");
    bob.wait_for_no("(away)");
    for player in [&ann, &bob] {
        player.wait_for("Match 1:5");
    }
}

#[test]
fn teams_are_even_and_their_totals_are_on_the_podium() {
    let arena = Arena::new();
    let ann = arena.join("ann --bots 3 --time-interval 4000000000 --match 1s --teams");
    ann.wait_for("Enter starts a match of 1s in teams");
    ann.send("\r");
    ann.wait_for("Match over: red 0 ties with blue 0");
    let rows = |team: &str| {
        let is_in_team = |line: &&String| line.contains("-  ") && line.contains(team);
        ann.lines().iter().filter(is_in_team).count()
    };
    assert_eq!([rows(" red"), rows(" blue")], [2, 2]);
    ann.send("m");
    ann.wait_for("Match in");
    ann.wait_for(" red 0 ");
}
