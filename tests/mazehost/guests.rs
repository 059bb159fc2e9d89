//! What a guest gets.

use std::{net::UdpSocket, process::Command, thread};

use nix::unistd::Pid;
use serde_json::Value;

use crate::{
    harness::{Host, MAZEWAR, Process, Site, environment, on_screen, wait_for_rats},
    support::{Terminal, happens},
};

fn names(rats: &[Value]) -> Vec<&str> {
    let mut names: Vec<_> = rats.iter().map(|rat| rat["name"].as_str().unwrap()).collect();
    names.sort();
    names
}

fn terminal_size(game: Pid) -> String {
    let stty = Command::new("stty").args(["-F", &format!("/proc/{game}/fd/0"), "size"]).output();
    String::from_utf8(stty.unwrap().stdout).unwrap().trim().into()
}

#[test]
fn guests_and_the_host_meet_in_gold_chase_under_their_names() {
    let host = Host::start("goldchase --rounds");
    let (ann, _zoe) = (host.guest("ann"), host.guest("Zoë B"));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec {} --name cy", host.printed("To play here too:"))]);
    let _cy = on_screen(&mut shell);
    host.wait_for_people(&["ann", "Zoë B", "cy"]);
    ann.wait_for("Zoë B");
    host.wait_for_log("\"ann\" joined");
}

#[test]
fn mazewar_has_colours_unicode_and_the_mouse_even_if_the_hosts_terminal_has_none() {
    let site = Site::new();
    let mut command = site.command("mazewar");
    command.envs([("LC_ALL", "C"), ("NO_COLOR", "1"), ("TERM", "dumb")]);
    let host = site.serve(command);
    let (rat, ann) = (host.local_rat(), host.guest("ann"));
    wait_for_rats(&rat, |rats| names(rats) == ["ann"]);
    ann.wait_until("a block", |it| it.shows("▀") || it.shows("▄"));
    ann.wait_until("256 colours", |it| {
        let cells = it.screen().contents_formatted();
        cells.contains("48;5;")
    });

    // The middle button fires, which costs a point.
    ann.send("\x1b[<1;9;9M\x1b[<1;9;9m");
    wait_for_rats(&rat, |rats| rats[0]["score"] != 0);
}

#[test]
fn the_window_follows_the_guests_up_to_the_cap() {
    let host = Host::start("mazewar");
    let ann = host.guest("ann");
    let game = host.only_game();
    assert_eq!(terminal_size(game), "24 80");
    ann.resize(50, 120);
    ann.wait_until("the lower rows in use", |it| {
        it.lines()[40..].iter().any(|row| !row.is_empty())
    });
    assert_eq!(terminal_size(game), "50 120");
    ann.resize(300, 900);
    assert!(happens(|| terminal_size(game) == "200 500"), "{}", terminal_size(game));
}

#[test]
fn a_term_that_the_host_lacks_or_that_is_a_path_plays_as_xterm() {
    let host = Host::start("goldchase");
    let fallback = "xterm-256color";
    for (asked, given) in
        [("vt100", "vt100"), ("unheard-of", fallback), ("../v/vt100", fallback), ("", fallback)]
    {
        let mut ann = on_screen(host.ssh("ann", "").env("TERM", asked));
        assert!(environment(host.only_game()).contains(&format!("TERM={given}")), "{asked}");
        ann.send("Q ");
        assert_eq!(ann.wait_for_exit().code(), Some(0));
    }
}

#[test]
fn the_exit_status_and_the_parting_words_arrive_on_a_restored_terminal() {
    let host = Host::start("mazewar");
    for (key, status) in [("q", 0), ("\x03", 130)] {
        let mut ann = host.guest("annabel");
        ann.send(key);
        assert_eq!(ann.wait_for_exit().code(), Some(status));
        ann.wait_until("the shell's screen", Terminal::is_restored);
        if status == 0 {
            // In the standings.
            ann.wait_for("annabel");
        }
        host.wait_for_log(&format!("left: the game exited with status {status}"));
    }
}

#[test]
fn a_sixth_person_watches_and_a_sixth_program_is_told_that_the_game_is_full() {
    let host = Host::start("goldchase");
    let five = ["a", "b", "c", "d", "e"];
    let _seated = five.map(|name| host.guest(name));
    host.wait_for_people(&five);

    let mut watcher = host.guest("f");
    watcher.wait_for("Watching");
    let mut program = Process::spawn(&mut host.ssh("g", "-T"));
    assert_eq!(program.finish(), (1, vec![]));
    assert!(program.stderr().contains("full"), "{}", program.stderr());
    host.wait_for_people(&five);
    watcher.send("Q");
    assert_eq!(watcher.wait_for_exit().code(), Some(0));
}

#[test]
fn gold_chase_has_its_bots_once_even_for_guests_who_come_together() {
    let host = Host::start("--open goldchase --bots 1");
    let clients = [(); 3].map(|()| host.ssh("ann", ""));
    let _guests =
        clients.map(|mut ssh| thread::spawn(move || on_screen(&mut ssh))).map(|it| it.join());
    host.wait_for_people(&["ann"; 3]);
    assert!(happens(|| host.games().len() == 4), "{:?}", host.players());
    assert_eq!(host.players().len(), 4);
}

#[test]
fn mazewar_has_its_robots_once_and_they_outlast_the_first_guest() {
    let host = Host::start("mazewar --bots 2");
    let rat = host.local_rat();
    let (ann, _bob) = (host.guest("ann"), host.guest("bob"));
    wait_for_rats(&rat, |rats| names(rats) == ["ann", "bob", "bot1", "bot2"]);
    ann.send("q");
    wait_for_rats(&rat, |rats| names(rats) == ["bob", "bot1", "bot2"]);
}

#[test]
fn with_no_terminal_gold_chase_answers_every_command_and_ends_with_the_input() {
    let host = Host::start("goldchase");
    let (mut bot, start) = host.program("ann");
    assert_eq!(start["event"], "start");
    host.wait_for_people(&["ann"]);
    // Several times what the SSH window and the pipes hold.
    let count = 20_000;
    bot.write("no such command\n".repeat(count));
    bot.close_input();
    let (status, lines) = bot.finish();
    assert_eq!(status, 0);
    assert_eq!(lines.iter().filter(|line| line.contains(r#""event":"reply""#)).count(), count);
}

#[test]
fn with_no_terminal_mazewar_takes_commands() {
    let host = Host::start("mazewar");
    let rat = host.local_rat();
    let (mut bot, first) = host.program("ann");
    assert_eq!(first["me"]["name"], "ann");
    wait_for_rats(&rat, |rats| names(rats) == ["ann"]);
    bot.write("fire\n");
    wait_for_rats(&rat, |rats| rats[0]["score"] != 0);
    bot.write("quit\n");
    assert_eq!(bot.finish().0, 0);
}

#[test]
fn mazewar_listens_once_for_players_who_join_by_address() {
    for (bots, everybody) in [(0, &["ann", "bob"][..]), (1, &["ann", "bob", "bot1"])] {
        let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let host = Host::start(&format!("mazewar --listen={address} --bots {bots}"));
        let _guests = ["ann", "bob"].map(|name| host.program(name));
        // On a multicast port of its own, so only the unicast link can carry the game.
        let elsewhere = Site::new();
        let mut joiner = Command::new(MAZEWAR);
        joiner.args(elsewhere.game_options("mazewar")).arg(format!("--join={address}"));
        let joiner = Process::spawn(joiner.args(["--headless", "cy"]));
        wait_for_rats(&joiner, |rats| names(rats) == everybody);
    }
}
