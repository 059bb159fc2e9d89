//! The lobby, and the ways from it to a game and back.

use std::path::Path;

use nix::sys::signal::{Signal, kill};

use crate::{
    harness::{Host, MAZEWAR, Process, Site, arguments, names, wait_for_rats},
    support::happens,
};

#[test]
fn guests_see_each_other_chat_and_come_back_from_a_game() {
    let host = Host::start("");
    let mut ann = host.guest("ann");
    assert!(!ann.output().contains(&7));
    let bob = host.guest("bob");
    ann.wait_for("2 here");
    ann.wait_until("the bell", |it| it.output().contains(&7));
    bob.send("t%s \x1b[31mhello\r");
    ann.wait_for("bob: %s hello");

    bob.send("m");
    bob.wait_for("bot2");
    ann.wait_for("1 playing");
    ann.send("w");
    ann.wait_for("bot2");
    for guest in [&ann, &bob] {
        guest.send("q");
        guest.wait_for("bob: %s hello");
    }
    // The robots go when their table is empty.
    let are_all_lobbies = || host.games().into_iter().all(|it| arguments(it)[1] == "--lobby");
    assert!(happens(are_all_lobbies));

    ann.send("q");
    assert_eq!(ann.wait_for_exit().code(), Some(0));
    bob.wait_for("ann left");
    // The game's own standings are not left behind.
    bob.send("q");
    bob.wait_for("Thanks for coming");
    assert_eq!(bob.lines().concat(), "Thanks for coming, bob.");
}

#[test]
fn a_program_names_its_game_and_a_sixth_gets_a_table_of_its_own() {
    let host = Host::start("");
    let mut undecided = Process::spawn(&mut host.ssh("ann", "-T"));
    assert_eq!(undecided.finish(), (1, vec![]));
    assert!(undecided.stderr().contains("goldchase or mazewar"), "{}", undecided.stderr());

    let (rat, _) = host.program_with("rat", "mazewar");
    wait_for_rats(&rat, |rats| names(rats) == ["bot1", "bot2"]);
    let programs = ["a", "b", "c", "d", "e", "f"].map(|name| host.program_with(name, "goldchase"));
    assert!(programs.iter().all(|(_, start)| start["chase"] == true));
    let onlooker = host.guest("onlooker");
    onlooker.wait_for("a, b, c, d, e");
    onlooker.wait_until("f at the second table", |it| {
        it.lines().iter().any(|row| row.contains("Gold Chase 2") && row.contains("1 playing"))
    });
}

#[test]
fn a_server_of_one_game_refuses_a_program_that_names_the_other() {
    let host = Host::start("goldchase");
    assert_eq!(host.program_with("ann", "goldchase").1["event"], "start");
    let mut rat = Process::spawn(&mut host.ssh("bob", "-T mazewar"));
    assert_eq!(rat.finish(), (1, vec![]));
    assert!(rat.stderr().contains("only goldchase is served"), "{}", rat.stderr());
}

#[test]
fn a_guest_whose_game_is_killed_lands_in_the_lobby_and_one_who_hangs_up_there_is_gone() {
    let host = Host::start("");
    let ann = host.guest("ann");
    ann.send("m");
    ann.wait_for("bot2");
    kill(host.game_with("ann"), Signal::SIGKILL).unwrap();
    ann.wait_for("1 here");
    ann.wait_for("The game stopped unexpectedly");
    host.wait_for_log("exit status 137");
    ann.signal(Signal::SIGKILL);
    assert!(happens(|| host.children() == 0));
}

#[test]
fn the_lobby_shows_why_a_game_failed() {
    let site = Site::new();
    let server = site.with_game(r#"fputs("a warning\nno room for gold\n", stderr); return 1;"#);
    let mut command = site.command_at(&server, "");
    command.env("PATH", Path::new(MAZEWAR).parent().unwrap());
    let host = site.serve(command);
    let ann = host.guest("ann");
    ann.send("g");
    ann.wait_until("the error in the lobby", |it| {
        it.shows("1 here") && it.shows("no room for gold")
    });
}
