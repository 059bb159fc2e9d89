//! Arguments and maze files, good and bad.

use std::process::Command;

use crate::harness::{Game, Player, Process, maze_file, mazewar, wait_for_agreement};

const WARREN: &str = include_str!("../../maps/warren.maze");

/// Standard error of a command that must refuse to start.
#[track_caller]
fn refusal(command: &mut Command, status: i32) -> String {
    let mut process = Process::spawn(command);
    assert_eq!(process.finish(), (status, vec![]), "{command:?}");
    process.stderr()
}

#[test]
fn the_compass_is_the_frameworks_and_the_help_says_so() {
    for (dir, x, y) in [('n', 19, 6), ('s', 17, 6), ('e', 18, 7)] {
        let mut ann = Game::new().join(&format!("ann 18 6 {dir}"));
        ann.send("forward");
        ann.wait_until("her step", |view| view.pose() == (x, y, dir));
    }
    let help = mazewar("--help-all").output().unwrap().stdout;
    let words: Vec<_> = str::from_utf8(&help).unwrap().split_whitespace().collect();
    assert!(words.join(" ").contains("n is +x (right on the map), e is +y"));
}

#[test]
fn the_help_is_grouped_names_the_main_keys_and_fits_80_columns() {
    let help = |columns| {
        let output = mazewar("--help-all").env("COLUMNS", columns).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let narrow = help("80");
    for text in ["Game:", "Robots:", "On a LAN:", "Without a screen:", "k fires", "q quits"] {
        assert!(narrow.contains(text), "no {text:?} in {narrow}");
    }
    assert_eq!(narrow, help("200"), "a line was wrapped");
}

#[test]
fn with_no_name_and_no_terminal_it_takes_the_login_name() {
    let player = Player::start(Game::new().command("").env("LOGNAME", "login"));
    assert_eq!(player.view.names(), ["login"]);
}

#[test]
fn a_start_in_a_wall_or_outside_the_maze_is_refused() {
    let refused = |start| refusal(&mut Game::new().command(&format!("ann {start} n")), 1);
    assert_eq!(refused("0 0"), "mazewar: cannot start at 0,0: it is a wall\n");
    for start in ["32 6", "5 16", "-1 6", "257 6"] {
        assert!(refused(start).contains("it is outside the maze"), "{start}");
    }
}

#[test]
fn a_bad_argument_is_named() {
    for (arguments, complaint) in [
        ("ann 12 6", "<DIR>"),
        ("ann 12 6 up", "it must be n, s, e or w"),
        ("ann twelve 6 n", "'twelve'"),
        ("a\x1b[2J", "the control character U+001B"),
        ("--bots 64", "--bots"),
        ("--name ann", "[NAME [X Y DIR]]"),
        ("-time_interval 0", "--time-interval"),
        ("--group 127.0.0.1", "it must be a multicast address"),
        ("--list --sniff", "cannot be used with"),
        ("--list ann", "cannot be used with"),
        ("--sniff --bots 2", "cannot be used with"),
    ] {
        let stderr = refusal(&mut Game::new().command(arguments), 2);
        assert!(stderr.contains(complaint) && !stderr.contains('\x1b'), "{arguments}: {stderr}");
        assert!(!stderr.contains("'-- -"), "{arguments}: {stderr}");
    }
}

#[test]
fn an_interface_is_chosen_by_name_or_address() {
    let game = Game::new();
    let on =
        |interface| mazewar(&format!("--interface {interface} --ttl 0 --port {}", game.port()));
    wait_for_agreement([&mut Player::start(&mut on("lo")), &mut game.join("bob")]);
    assert!(refusal(&mut on("no-such-thing"), 1).contains("is called \"no-such-thing\""));
}

#[test]
fn a_dry_run_fails_as_playing_would_and_sends_nothing() {
    let game = Game::new();
    let sniffer = game.sniff();
    assert!(refusal(&mut game.command("--dry-run ann 0 0 n"), 1).contains("it is a wall"));
    assert_eq!(Process::spawn(&mut game.command("--dry-run ann --bots 2")).finish(), (0, vec![]));
    game.send(b"the first datagram");
    assert!(sniffer.next_line().contains("18 B  invalid"));
}

#[test]
fn the_screen_needs_a_terminal() {
    assert!(refusal(&mut Game::new().command("ann"), 1).contains("terminal"));
}

#[test]
fn a_maze_is_the_same_however_an_editor_saved_it() {
    let mut game = Game::new();
    let mut ann = game.join("ann");
    game.maze = Some(maze_file(format!("\u{feff}{}\r\n", WARREN.replace('\n', "\r\n"))));
    wait_for_agreement([&mut ann, &mut game.join("bob")]);
}

#[test]
fn a_player_in_another_maze_is_reported_and_not_mixed_in() {
    let mut game = Game::new();
    let ann = game.join("ann");
    game.maze = Some(maze_file(WARREN.replacen("**", "  ", 1)));
    let bob = game.join("bob 0 0 n");
    for (player, warning) in
        &mut [(ann, "bob is in another maze"), (bob, "ann is in another maze: warren")]
    {
        player.process.wait_for_warning(&format!("mazewar: {warning}\n"));
        assert_eq!(player.catch_up().others, []);
    }
}

#[test]
fn a_bad_maze_file_is_refused_with_its_name_and_what_is_wrong() {
    let game = Game::new();
    for (text, complaint) in [
        (&b""[..], "there are no rows"),
        (b"***\n* *\n***\n", "a maze is 16 lines of 32 characters, but this is 3 of 3"),
        (WARREN.replacen(' ', "#", 1).as_bytes(), "line 2, column 2: found '#'"),
        (WARREN.replace(' ', "*").as_bytes(), "at least two floor cells"),
        (b"\x7fELF\xff\0", "line 1, column 1"),
    ] {
        let file = maze_file(text);
        let stderr = refusal(game.command("ann --maze").arg(file.path()), 1);
        assert!(stderr.starts_with(&format!("mazewar: {}: ", file.path().display())), "{stderr}");
        assert!(stderr.contains(complaint), "{stderr}");
    }
    for (path, complaint) in [("/no/such", "such file"), ("/", "directory"), ("/dev/zero", "large")]
    {
        assert!(refusal(game.command("ann --maze").arg(path), 1).contains(complaint), "{path}");
    }
}
