//! Whatever a client asks for, it gets the games and nothing else.

use std::{fs, io, net::TcpListener, process::Command};

use crate::harness::{Host, Process, Site, environment, on_screen, wait_for_rats};

/// What ssh says as it gives up.
fn refusal(host: &Host, options: &str) -> String {
    let mut ssh = Process::spawn(&mut host.ssh("ann", options));
    assert_eq!(ssh.finish(), (255, vec![]), "{options}");
    ssh.stderr()
}

#[test]
fn commands_and_subsystems_are_refused() {
    let host = Host::start("goldchase");
    let file = host.site.state.path().join("made");
    assert!(refusal(&host, &format!("touch {}", file.display())).contains("exec request failed"));
    assert!(refusal(&host, "goldchase --status").contains("exec request failed"));
    assert!(refusal(&host, "-s sftp").contains("subsystem request failed"));
    assert!(!file.exists() && host.games().is_empty());
    assert!(!host.log().contains("touch"));
}

#[test]
#[ignore = "it needs Dropbear; run by `make test-network`"]
fn a_client_that_asks_for_no_reply_to_its_command_is_told_and_let_go() {
    let host = Host::start("--open goldchase");
    let mut dbclient = Command::new("dbclient");
    dbclient.args(["-y", "-y", "-p", &host.port.to_string(), "ann@127.0.0.1", "id"]);
    let mut client = Process::spawn(dbclient.env("HOME", host.site.state.path()));
    assert_eq!(client.finish(), (1, vec![]));
    assert!(client.stderr().contains("only the games are served"), "{}", client.stderr());
}

#[test]
fn forwarding_is_refused() {
    let host = Host::start("goldchase");
    let target = TcpListener::bind("127.0.0.1:0").unwrap();
    target.set_nonblocking(true).unwrap();
    let address = target.local_addr().unwrap();
    let socket = host.site.state.path().join("socket");

    assert!(refusal(&host, &format!("-W {address}")).contains("forwarding failed"));
    for place in ["0".into(), socket.display().to_string()] {
        let options = format!("-N -o ExitOnForwardFailure=yes -R {place}:{address}");
        assert!(refusal(&host, &options).contains("forwarding failed"));
    }
    assert_eq!(target.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    assert!(!socket.exists());
}

#[test]
fn the_game_gets_neither_the_guests_variables_nor_the_password() {
    let site = Site::new();
    let mut command = site.command("goldchase");
    command.env("MAZEHOST_PASSWORD", "sesame");
    let host = site.serve(command);
    let mut ssh = host.ssh("ann", "-o SendEnv=CHOSEN -o SendEnv=LC_ALL");
    ssh.envs([("GUEST_PASSWORD", "sesame"), ("CHOSEN", "by-guest"), ("LC_ALL", "by-guest")]);
    let _ann = on_screen(&mut ssh);
    let variables = environment(host.only_game());
    assert!(variables.contains(&"LC_ALL=C.UTF-8".into()));
    assert!(!variables.iter().any(|it| it.contains("by-guest") || it.contains("sesame")));
}

#[test]
fn a_name_that_looks_like_a_flag_or_a_path_is_only_a_name() {
    let (goldchase, mazewar) = (Host::start("goldchase"), Host::start("--open mazewar"));
    let rat = mazewar.local_rat();
    for name in ["--bots=4", "-robot", "--", "../../etc/passwd"] {
        let _guests = [goldchase.program(name), mazewar.program(name)];
        goldchase.wait_for_people(&[name]);
        assert_eq!(goldchase.players().len(), 1);
        wait_for_rats(&rat, |rats| rats.len() == 1 && rats[0]["name"] == name);
    }
}

#[test]
fn a_bad_name_is_refused_with_the_reason_and_stays_out_of_the_log() {
    let host = Host::start("goldchase");
    for (name, reason) in [("a\u{9b}2J", "U+009B"), ("a\u{202e}b", "U+202E")] {
        let mut ssh = Process::spawn(&mut host.ssh(name, "-T"));
        assert_eq!(ssh.finish(), (1, vec![]));
        assert!(ssh.stderr().contains(reason), "{}", ssh.stderr());
        assert!(!host.log().contains(name));
    }
    assert_eq!(host.log().matches("was refused").count(), 2);
}

#[test]
fn control_keys_neither_stop_the_game_nor_dump_its_core() {
    let host = Host::start("goldchase");
    let mut ann = host.guest("ann");
    let limits = fs::read_to_string(format!("/proc/{}/limits", host.only_game())).unwrap();
    let core = limits.lines().find_map(|line| line.strip_prefix("Max core file size")).unwrap();
    assert_eq!(core.split_whitespace().collect::<Vec<_>>(), ["0", "0", "bytes"]);

    // Ctrl-Z, Ctrl-\ and Ctrl-S. A game that any of them had stopped would not take the Q.
    ann.send("\x1a\x1c\x13Q ");
    assert_eq!(ann.wait_for_exit().code(), Some(0));
}
