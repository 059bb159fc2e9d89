//! The command line, finding the games, and the ends that the server can come to.

use std::{
    fs,
    net::{Ipv6Addr, TcpListener, UdpSocket},
    path::Path,
    process::Command,
};

use nix::sys::signal::{Signal, kill};

use crate::{
    harness::{GOLDCHASE, Host, MAZEHOST, Process, Site, names, wait_for_rats},
    support::{Terminal, happens},
};

/// Its status and its error. It must not have said that it listens.
fn failure(mut command: Command) -> (i32, String) {
    let mut server = Process::spawn(&mut command);
    let (status, lines) = server.finish();
    assert_eq!(lines, [""; 0]);
    (status, server.stderr())
}

#[test]
fn a_bad_option_is_reported_before_it_listens() {
    for (arguments, status, cause) in [
        ("goldchase --no-such", 2, "--no-such"),
        ("goldchase --bots 9", 2, "--bots"),
        ("goldchase no-such-map", 1, "no-such-map"),
        ("goldchase --status", 1, "--status"),
        ("goldchase --name ann", 1, "--name"),
        ("mazewar --maze no-such-maze", 1, "no-such-maze"),
        ("mazewar -robot", 1, "--robot"),
        ("mazewar ann", 1, "a name is not"),
        ("mazewar --listen 6000", 2, "write --listen=6000"),
        ("goldchase --open", 1, "before the game's name"),
        ("goldchase --listen 127.0.0.1:2200", 1, "before the game's name"),
        ("--chase", 2, "[GAME [GAME_OPTIONS]...]"),
        ("--port 2200", 2, "[--listen [HOST:]PORT]"),
        ("mazewar --record game.rec", 1, "before the game's name"),
        ("--record /proc/no-such", 1, "cannot record in /proc/no-such"),
        ("--maps no-such", 1, "--maps no-such: No such file"),
        ("--maps . mazewar", 2, "--maps"),
        ("--listen 127.0.0.1:ssh mazewar", 2, "port"),
    ] {
        let (code, error) = failure(Site::new().command(arguments));
        assert!(code == status && error.contains(cause), "{arguments}: {code}, {error}");
        assert!(!error.contains("'-- -"), "{arguments}: {error}");
    }
}

#[test]
fn a_games_help_is_the_one_that_the_game_itself_prints() {
    let help = |mut command: Command| command.arg("--help").output().unwrap().stdout;
    let mut hosted = Command::new(MAZEHOST);
    hosted.arg("goldchase");
    assert_eq!(help(hosted), help(Command::new(GOLDCHASE)));
}

#[test]
fn a_folder_of_maps_is_checked_before_it_listens() {
    let map = "1\n****\n*   \n****\n";
    for (files, cause) in [
        (&[("maps/README", "Some maps")][..], "no map or maze"),
        (&[("maps/good.txt", map), ("maps/bad.TXT", "1\n* x*\n")], "bad.TXT: line 2, column 3"),
        (&[("maps/small.maze", "*  *\n")], "small.maze: a maze is 16 lines"),
        (&[("maps/shut.txt", "1\n****\n*  *\n****\n")], "shut.txt: the map has no exit"),
        (&[("maps/twin.txt", map), ("maps/twin.map", map)], "both be listed as twin"),
    ] {
        let site = Site::new();
        site.write(files);
        let mut command = site.command("--maps maps");
        command.current_dir(&site.state);
        let (status, error) = failure(command);
        assert!(status == 1 && error.contains(cause), "{cause}: {status}, {error}");
    }
}

#[test]
fn a_join_that_fails_is_reported_before_it_listens() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let arguments = format!("mazewar --bots 1 --listen=127.0.0.1:0 --join {address}");
    let (status, error) = failure(Site::new().command(&arguments));
    assert!(status == 1 && error.contains("no answer"), "{error}");
}

#[test]
fn the_scorekeepers_messages_are_logged_with_the_time() {
    let host = Host::start("mazewar --listen=127.0.0.1:0");
    host.wait_for_log(" mazewar: friends who have the passphrase can join");
    assert!(host.log().lines().all(|line| line.starts_with(|first: char| first.is_ascii_digit())));
}

#[test]
fn the_scorekeeper_is_started_again_if_it_dies() {
    let host = Host::start("mazewar --bots 1 --time-interval 200");
    let first = host.game_with("--bots=1");
    kill(first, Signal::SIGKILL).unwrap();
    host.wait_for_log("starting it again");
    assert_ne!(host.game_with("--bots=1"), first);
    wait_for_rats(&host.program("ann").0, |rats| names(rats) == ["bot1"]);
}

#[test]
fn it_listens_on_a_hosts_name() {
    assert_eq!(Host::start("--listen localhost:0 goldchase").program("ann").1["event"], "start");
}

#[test]
fn a_busy_port_is_reported() {
    let busy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = busy.local_addr().unwrap();
    let (status, error) = failure(Site::new().command(&format!("--listen {address} mazewar")));
    assert!(status == 1 && error.contains(&address.to_string()) && error.contains("in use"));
}

#[test]
#[ignore = "needs root"]
fn by_default_it_listens_on_port_2222_of_ipv4_and_ipv6() {
    // In a network of this thread's own, which has only loopback.
    nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNET).expect("this test needs root");
    assert!(Command::new("ip").args(["link", "set", "lo", "up"]).status().unwrap().success());
    let site = Site::new();
    let mut command = Command::new(MAZEHOST);
    command.arg("goldchase").args(site.game_options("goldchase"));
    command.env("XDG_STATE_HOME", site.state.path());
    let host = site.serve(command);
    assert_eq!(host.port, 2222);
    let _ann = host.program("ann");
    host.wait_for_log(" 127.0.0.1:");
    if TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok() {
        let _bob = Process::spawn(&mut host.ssh("bob", "-T -o HostName=::1"));
        host.wait_for_people(&["ann", "bob"]);
    }
}

#[test]
fn it_finds_a_game_beside_itself_and_then_on_path() {
    let real_games = Path::new(GOLDCHASE).parent().unwrap();
    let site = Site::new();
    let server = site.with_game(r#"puts("beside");"#);
    let mut missing = site.command_at(&server, "mazewar");
    missing.env("PATH", site.state.path());
    assert!(failure(missing).1.contains("mazewar is neither beside mazehost nor on PATH"));

    let [beside, on_path] = ["goldchase", "mazewar"].map(|game| {
        let mut command = site.command_at(&server, game);
        command.env("PATH", real_games);
        Site::new().serve(command)
    });
    assert_eq!(Process::spawn(&mut beside.ssh("ann", "-T")).next_line(), "beside");
    assert_eq!(on_path.program("ann").1["me"]["name"], "ann");
}

#[test]
fn a_stop_signal_ends_every_guests_game_cleanly() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let mut host = Host::start("goldchase --bots 1");
        let (mut ann, (mut bob, _)) = (host.guest("ann"), host.program("bob"));
        host.process.signal(signal);
        assert_eq!(host.process.finish().0, 128 + signal as i32);

        assert_eq!(ann.wait_for_exit().code(), Some(143));
        ann.wait_for("mazehost: the host has ended the game");
        ann.wait_until("the shell's screen", Terminal::is_restored);
        assert_eq!(bob.finish().0, 143);
        assert!(bob.stderr().contains("the host has ended the game"));
        assert!(happens(|| host.games().is_empty()));
    }
}

#[test]
fn the_server_ends_with_an_error_if_it_can_open_no_more_terminals() {
    let mut host = Host::start("");
    let mut ann = host.guest("ann");
    kill(host.pty_opener(), Signal::SIGKILL).unwrap();
    ann.wait_for("Last call");
    assert_eq!(ann.wait_for_exit().code(), Some(0));
    assert_eq!(host.process.finish().0, 1);
    assert!(host.log().contains("opens terminals has died"), "{}", host.log());
}

#[test]
fn a_game_that_cannot_start_inside_the_sandbox_is_reported_before_the_invitation() {
    let site = Site::new();
    let server = site.with_game("");
    let secret = site.state.path().join("secret");
    fs::write(&secret, "").unwrap();
    let source = format!("#include <stdio.h>\nint main() {{ return !fopen({secret:?}, \"r\"); }}");
    site.compile(&source, "goldchase", &[]);
    let (status, error) = failure(site.command_at(&server, "goldchase"));
    assert!(status == 1 && error.contains("sandbox"), "{status}, {error}");
}

#[test]
fn no_game_outlives_a_killed_server() {
    for (arguments, processes) in [("goldchase --bots 2", 4), ("mazewar --bots 2", 3)] {
        let host = Host::start(arguments);
        let _guests = (host.guest("ann"), host.program("bob"));
        assert!(happens(|| host.games().len() == processes), "{:?}", host.games());
        host.process.signal(Signal::SIGKILL);
        assert!(happens(|| host.games().is_empty()), "{arguments}: {:?}", host.games());
    }
}
