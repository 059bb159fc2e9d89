//! What the host types in the server's own terminal.

use std::{iter::repeat_with, process::Command, time::Instant};

use nix::sys::signal::{Signal, kill};

use crate::{
    harness::{Host, Process, Site, on_screen},
    support::{Terminal, happens},
};

/// Whether a program of this name gets to play with this password.
fn is_admitted(host: &Host, name: &str, password: &str) -> bool {
    let mut ssh = host.ssh(name, "-T -o NumberOfPasswordPrompts=1 goldchase");
    let mut program = Process::spawn(ssh.env("GUEST_PASSWORD", password));
    program.close_input();
    program.finish().0 == 0
}

#[test]
fn who_lists_the_guests_and_a_mistake_is_answered() {
    let mut host = Host::start("");
    assert_eq!(host.command("\u{feff} WHO\r"), "Nobody is here.");
    assert!(host.command("quit").contains("who, say TEXT, kick NAME, password or end"));
    assert!(host.command("kick ann").starts_with("Nobody here is called ann"));
    assert!(host.command(&format!("say {}", "x".repeat(201))).contains("1 to 200 bytes"));
    assert!(host.command(&"x".repeat(9000)).contains("at most 1024 bytes"));

    let _guests = (host.guest("ann"), host.program_with("Ann", "goldchase"));
    assert_eq!(host.command("who"), "ann    in the lobby");
    assert_eq!(host.process.next_line(), "Ann 2  Gold Chase 1");
    assert_eq!(host.process.next_line(), "Gold Chase 1: mine, first to 3, 2 medium bots");

    host.process.close_input();
    host.guest("bob").wait_for("3 here");
}

#[test]
fn an_announcement_reaches_a_plain_game_and_a_program_as_mere_text() {
    let mut host = Host::start("goldchase");
    let (ann, (bob, _)) = (host.guest("ann"), host.program("bob"));
    host.command("say Pizza \x1b[2J%s");
    ann.wait_for("Host: Pizza ?[2J%s");
    bob.wait_for_warning("Host: Pizza ?[2J%s");
}

#[test]
fn an_announcement_follows_a_guest_who_is_on_the_way_from_the_lobby_to_a_game() {
    for (key, sight) in [("m", "k fire"), ("g", "Every G")] {
        let mut host = Host::start("");
        let ann = host.guest("ann");
        // Stopped, the lobby takes her key only after the announcement has been made.
        let lobby = host.only_game();
        kill(lobby, Signal::SIGSTOP).unwrap();
        ann.send(key);
        host.command("say Pizza");
        kill(lobby, Signal::SIGCONT).unwrap();
        ann.wait_until("it in the game", |it| it.shows(sight) && it.shows("Host: Pizza"));
    }
}

#[test]
fn after_a_new_password_the_old_one_admits_nobody_new_under_any_name() {
    for arguments in ["", "--open"] {
        let mut host = Host::start(arguments);
        let old = host.printed("Password:").to_owned();
        let (mut ann, _bob, mut rude) = (host.guest("ann"), host.guest("bob"), host.guest("rude"));
        rude.send("g");
        host.game_with("--name=rude");
        assert!(host.command("kick RUDE").starts_with("Removed rude"));
        let answer = host.command("password");
        let new = answer.rsplit(' ').next().unwrap();
        assert_eq!(rude.wait_for_exit().code(), Some(1));
        rude.wait_for("the host has removed you");
        assert!(rude.is_restored() && !rude.shows(new));

        // One who leaves is told the new password, and her name is of no use to anybody.
        ann.send("q");
        ann.wait_for(&format!("To come back, you need the new password:  {new}"));
        ann.wait_for_exit();
        for name in ["rude", "stranger", "bob", "ann"] {
            assert!(!is_admitted(&host, name, &old), "{name}");
        }
        assert!(is_admitted(&host, "cy", new));
        on_screen(host.ssh("Ann", "").env("GUEST_PASSWORD", new)).wait_for("2 here");
    }
}

#[test]
fn an_old_password_continues_only_a_visit_that_began_with_it_at_the_same_address() {
    for arguments in ["", "--open"] {
        let mut host = Host::start(arguments);
        let (playing, waiting) = (host.guest("ann"), host.guest("bob"));
        playing.send("m");
        let game = host.game_with("ann");
        host.command("password");
        host.process.next_line();
        let answer = host.command("password");
        let newest = answer.rsplit(' ').next().unwrap();
        let newcomer = on_screen(host.ssh("cy", "").env("GUEST_PASSWORD", newest));
        newcomer.send("m");
        host.game_with("cy");
        drop((playing, waiting, newcomer));
        for name in ["ann", "bob", "cy"] {
            host.wait_for_log(&format!("{name:?} is away"));
        }

        for (name, address) in [("ann", "127.0.0.2"), ("cy", "127.0.0.1")] {
            let mut ssh = host.ssh(name, &format!("-tt -b {address} -o NumberOfPasswordPrompts=1"));
            assert_eq!(Process::spawn(&mut ssh).finish().0, 255, "{name}");
        }
        let mut returned = host.guest("bob");
        returned.wait_for("3 here");
        // It might be anybody at bob's address, so it does not learn the new password.
        returned.send("q");
        assert!(returned.wait_for_exit().success());
        returned.wait_until("it restored", |it| it.is_restored());
        assert!(!returned.shows(newest));
        host.guest("Ann").wait_for("k fire");
        assert_eq!(host.game_with("ann"), game);
    }
}

#[test]
#[ignore = "it waits out a timeout; run by `make test-network`"]
fn the_last_call_gives_up_on_a_chase_in_which_nobody_moves() {
    let mut host = Host::start("goldchase --chase --first-to 3");
    let (mut ann, _) = host.program("ann");
    // The scorekeeper has seen the match begin once a step is allowed.
    for step in ["left\n", "up\n", "right\n", "down\n"].iter().cycle() {
        ann.write(step);
        let reply = repeat_with(|| ann.next_line()).find(|line| line.contains("reply")).unwrap();
        if reply.contains("moved") {
            break;
        }
    }
    let called_at = Instant::now();
    host.command("end");
    assert!((0..3).any(|_| happens(|| !host.process.is_running())), "it never ended");
    assert!(called_at.elapsed().as_secs() >= 30, "it did not wait for the match");
    assert_eq!((host.process.finish().0, ann.finish().0), (0, 0));
}

#[test]
fn a_second_end_does_not_wait_for_the_matches() {
    let mut host = Host::start("mazewar");
    let (mut ann, _) = host.program("ann");
    ann.write("match\n");
    while !ann.next_line().contains("playing") {}
    assert!(host.command("end").starts_with("Last call"));
    let mut late = Process::spawn(&mut host.ssh("bob", "-T"));
    assert_eq!(late.finish().0, 1);
    assert!(late.stderr().contains("the evening is ending"), "{}", late.stderr());
    host.process.write("end\n");
    assert_eq!((host.process.finish().0, ann.finish().0), (0, 0));
}

#[test]
fn in_the_background_it_leaves_the_keys_to_the_shell_and_takes_commands_after_fg() {
    let site = Site::new();
    let server = site.command("--open");
    let mut shell = Command::new("sh");
    let script = r#""$@" & read first; read second; echo "the shell read $second"; fg"#;
    shell.args(["-mc", script, "sh"]).arg(server.get_program()).args(server.get_args());
    let mut terminal = Terminal::spawn(shell.env("XDG_STATE_HOME", site.state.path()), 24, 200);
    terminal.wait_for("To play here too:");
    terminal.send("one\r");
    assert!(happens(|| !terminal.has_unread_keys()));

    let lines = terminal.lines();
    let ssh = lines.iter().find_map(|line| line.strip_prefix("To play here too:")).unwrap();
    let mut guest = Command::new("sh");
    let guest = on_screen(guest.args(["-c", &format!("exec {ssh} -F /dev/null")]));
    terminal.send("two\r");
    terminal.wait_for("the shell read two");
    terminal.send("end\r");
    guest.wait_for("Last call");
    assert_eq!(terminal.wait_for_exit().code(), Some(0));
}
