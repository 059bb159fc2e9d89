//! What a guest gets.

use std::{iter, net::UdpSocket, process::Command, thread};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

use crate::{
    harness::{
        Host, MAZEWAR, Process, Site, children, environment, names, on_screen, wait_for_rats,
    },
    support::{Terminal, happens},
};

fn terminal_size(game: Pid) -> String {
    let stty = Command::new("stty").args(["-F", &format!("/proc/{game}/fd/0"), "size"]).output();
    String::from_utf8(stty.unwrap().stdout).unwrap().trim().into()
}

#[test]
fn guests_meet_under_their_names_which_are_shortened_if_need_be() {
    let host = Host::start("goldchase --rounds");
    let (ann, _zoe) = (host.guest("ann"), host.guest("Zoë B"));
    let _long = host.program("lantern.keeper@students.example.org");
    host.wait_for_people(&["ann", "Zoë B", "lantern.keeper@students.example."]);
    ann.wait_for("Zoë B");
    host.wait_for_log("\"ann\" joined");
}

#[test]
fn the_hosts_command_works_as_printed_and_needs_no_password_the_first_time() {
    for (arguments, sight) in [("goldchase --rounds", "host"), ("mazewar", "host"), ("", "Lobby")] {
        let host = Host::start(arguments);
        let mut shell = Command::new("sh");
        let printed = host.printed("To play here too:");
        shell.args(["-c", &format!("exec {printed} -F /dev/null -o BatchMode=yes")]);
        on_screen(&mut shell).wait_for(sight);
        host.wait_for_log("\"host\" joined");
        assert_eq!(Process::spawn(&mut shell).finish().0, 255);
    }
}

#[test]
fn each_server_has_a_gold_chase_of_its_own() {
    let hosts = ["--chase", "--rounds"].map(|kind| {
        let site = Site::new();
        let mut command = site.command("");
        command.args(["goldchase", kind]);
        site.serve(command)
    });
    let guests = hosts.each_ref().map(|host| host.program("ann"));
    assert_eq!(guests.each_ref().map(|(_, start)| &start["chase"]), [true, false]);
    assert!(hosts[0].table_of("ann").starts_with("--game=hosted-"));
}

#[test]
fn a_guest_may_choose_no_colour_or_ascii() {
    let host = Host::start("mazewar");
    let drawn = |variable: &str| {
        // Each under a name of their own, or they would take over the last one's game.
        let guest = on_screen(&mut host.ssh(variable, &format!("-o SetEnv={variable}")));
        let output = String::from_utf8_lossy(&guest.output()).into_owned();
        (output.contains(";5;") || output.contains("\x1b[33m"), output.is_ascii())
    };
    assert_eq!(drawn("LANG=en_GB.UTF-8"), (true, false));
    assert!(!drawn("NO_COLOR=1").0);
    assert_eq!(drawn("LANG=de_DE.ISO-8859-1"), (true, true));
}

#[test]
fn mazewar_has_colours_unicode_and_the_mouse_even_if_the_hosts_terminal_has_none() {
    let site = Site::new();
    let mut command = site.command("--open mazewar");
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
    // A side of zero is ignored.
    let client = format!("/proc/{}/fd/0", ann.pid());
    Command::new("stty").args(["-F", &client, "cols", "0", "rows", "30"]).status().unwrap();
    assert!(happens(|| terminal_size(game) == "30 500"), "{}", terminal_size(game));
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
        host.wait_for_log(&format!("left: exit status {status}"));
    }
}

#[test]
fn a_sixth_person_queues_and_a_sixth_program_is_told_that_the_game_is_full() {
    let host = Host::start("goldchase");
    let five = ["a", "b", "c", "d", "e"];
    let _seated = five.map(|name| host.guest(name));
    host.wait_for_people(&five);

    let mut watcher = host.guest("f");
    watcher.wait_for("1st in line");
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
    let is_everybody = || names(&host.players()).starts_with(&["ann", "ann 2", "ann 3"]);
    assert!(happens(is_everybody), "{:?}", host.players());
    assert!(happens(|| host.games().len() == 4), "{:?}", host.players());
    assert_eq!(host.players().len(), 4);
}

#[test]
fn a_bot_that_ends_leaves_no_zombie() {
    let host = Host::start("goldchase --bots 1");
    let _ann = host.guest("ann");
    kill(host.game_with("--bot"), Signal::SIGTERM).unwrap();
    let game = host.game_with("--name=ann");
    assert!(happens(|| children(game) == 0));
}

#[test]
fn mazewar_has_its_robots_once_and_they_give_way_to_people() {
    let host = Host::start("--open mazewar --bots 2");
    let rat = host.local_rat();
    wait_for_rats(&rat, |rats| names(rats) == ["bot1", "bot2"]);
    let (ann, _bob) = (host.guest("ann"), host.guest("bob"));
    wait_for_rats(&rat, |rats| names(rats) == ["ann", "bob"]);
    ann.send("q");
    wait_for_rats(&rat, |rats| names(rats) == ["bob", "bot1"]);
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
    let host = Host::start("--open mazewar");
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
fn a_login_calls_no_match_and_the_host_sets_the_length_of_one_that_a_guest_calls() {
    let host = Host::start("mazewar --match 7m");
    let ((mut ann, _), (bob, _)) = (host.program("ann"), host.program("bob"));
    let next_state = || serde_json::from_str::<Value>(&bob.next_line()).unwrap();
    ann.write("say hello\n");
    let greeted = iter::repeat_with(next_state).find(|state| state["chat"][0]["text"] == "hello");
    assert_eq!(greeted.unwrap()["match"], Value::Null);

    ann.write("match\n");
    let playing = iter::repeat_with(next_state).find(|state| state["match"]["phase"] == "playing");
    let remaining = playing.unwrap()["match"]["remaining_ms"].as_u64().unwrap();
    assert!((360_000..=420_000).contains(&remaining), "{remaining}");
}

#[test]
fn the_password_keeps_a_hosted_mazewar_from_those_who_have_not_logged_in() {
    let host = Host::start("mazewar");
    let (ann, _) = host.program("ann");
    let mut list = Command::new(MAZEWAR);
    list.args(host.site.game_options("mazewar")).arg("--list").env_remove("MAZEWAR_PASSPHRASE");
    let mut is_ann_listed = |passphrase: Option<&str>| {
        let output = list.envs(passphrase.map(|it| ("MAZEWAR_PASSPHRASE", it))).output().unwrap();
        String::from_utf8_lossy(&output.stdout).contains("ann")
    };
    assert!(!is_ann_listed(None));
    // Were the key made from the password, one datagram would let it be guessed offline.
    assert!(!is_ann_listed(Some(host.printed("Password:"))));
    let _bob = host.program("bob");
    wait_for_rats(&ann, |rats| names(rats) == ["bob"]);
}

/// Every test's server has `--ttl 0`, which must not keep its guests from those who join.
#[test]
fn mazewar_listens_once_for_players_who_join_with_the_printed_passphrase() {
    for (bots, everybody) in [(0, &["ann", "bob"][..]), (3, &["ann", "bob", "bot1"])] {
        let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let host = Host::start(&format!("mazewar --listen=localhost:{port} --bots {bots}"));
        let _guests = ["ann", "bob"].map(|name| host.program(name));
        // On a multicast port of its own, so only the unicast link can carry the game.
        let elsewhere = Site::new();
        let mut joiner = Command::new(MAZEWAR);
        joiner.args(elsewhere.game_options("mazewar")).arg(format!("--join=127.0.0.1:{port}"));
        joiner.args(["--headless", "cy"]).env_remove("MAZEWAR_PASSPHRASE");
        assert_eq!(Process::spawn(&mut joiner).finish().0, 1);

        joiner.envs(host.printed("For mazewar --join:").split_once('='));
        wait_for_rats(&Process::spawn(&mut joiner), |rats| names(rats) == everybody);
    }
}
