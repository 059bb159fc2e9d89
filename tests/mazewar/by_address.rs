//! `--listen`, `--join` and private games, on loopback. A [`Game`] here is one LAN, since multicast
//! on one port does not reach another.

use std::{
    fs,
    net::{Ipv4Addr, UdpSocket},
    process::Command,
};

use nix::sys::signal::Signal;
use tempfile::NamedTempFile;

use crate::{
    harness::{Game, LISTEN, Player, Process, corridor, state, wait_for_agreement},
    support::PATIENCE,
};

fn join_through(listener: &Player) -> String {
    listener.process.join_options()
}

fn with_passphrase(mut command: Command, passphrase: &str) -> Command {
    command.env("MAZEWAR_PASSPHRASE", passphrase);
    command
}

/// The error with which it fails to start.
#[track_caller]
fn failure(command: &mut Command) -> String {
    let mut process = Process::spawn(command.arg("--headless"));
    let (status, output) = process.finish();
    assert!(status != 0 && output.is_empty(), "{status}: {output:?}");
    process.stderr()
}

/// A socket that answers nothing, and its address.
fn silent_socket() -> (UdpSocket, String) {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    (socket, address)
}

#[test]
fn a_game_outlives_the_player_whom_everybody_joined() {
    let lans = [(); 3].map(|()| Game::new());
    let mut ann = lans[0].join(&format!("ann 3 1 n {LISTEN}"));
    let mut bob = lans[1].join(&format!("bob 12 6 n {}", join_through(&ann)));
    let mut cat = lans[2].join(&format!("cat 14 6 s {}", join_through(&ann)));
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);

    ann.send("quit");
    wait_for_agreement([&mut bob, &mut cat]);
    bob.send("fire");
    bob.wait_for_score(10);
    cat.wait_for_score(-5);

    let mut dan = lans[0].join(&format!("dan {}", join_through(&cat)));
    wait_for_agreement([&mut bob, &mut cat, &mut dan]);
}

#[test]
fn a_link_joins_two_lans_into_one_game() {
    let (west, east) = (Game::new(), Game::new());
    let [mut ann, mut bob] = west.with(["ann 12 6 n", &format!("bob 3 1 n {LISTEN}")]);
    let mut cat = east.join(&format!("cat 5 1 n {}", join_through(&bob)));
    let mut dan = east.join("dan 14 6 s");
    wait_for_agreement([&mut ann, &mut bob, &mut cat, &mut dan]);
    ann.send("fire");
    ann.wait_for_score(10);
    dan.wait_for_score(-5);

    dan.send("quit");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
}

#[test]
fn a_player_with_a_ttl_of_0_is_bridged_neither_way() {
    let (here, there) = (Game::new(), Game::new());
    let [mut ann, mut bob, mut cat] = here.with(["ann --ttl 0", &format!("bob {LISTEN}"), "cat"]);
    let mut dan = there.join(&format!("dan {}", join_through(&bob)));
    cat.wait_for_names(&["ann", "bob", "cat", "dan"]);

    // Each shot has passed through the bridge, or been stopped there, by the time of the next.
    for shooter in [&mut ann, &mut dan] {
        shooter.send("fire");
        let name = shooter.view.me.rat.name.clone();
        cat.wait_until("the shot", |view| {
            view.others.iter().any(|it| it.name == name && it.score != 0)
        });
    }
    cat.send("quit");
    bob.wait_for_names(&["ann", "bob", "dan"]);
    ann.wait_for_names(&["ann", "bob"]);
    dan.wait_for_names(&["bob", "dan"]);
}

#[test]
fn a_loss_of_100_percent_deafens_a_player_once_it_has_joined_and_it_says_so() {
    let (here, there) = (Game::new(), Game::new());
    let mut ann = here.join(&format!("ann {LISTEN}"));
    let mut bob = there.join(&format!("bob --loss 100 {}", join_through(&ann)));
    bob.process.wait_for_warning("--loss: dropping 100% of what arrives");
    ann.wait_for_names(&["ann", "bob"]);
    ann.process.wait_for_warning("bob cannot hear you");
    assert_eq!(bob.catch_up().names(), ["bob"]);
}

#[test]
fn a_joiner_learns_the_maze_and_starts_where_that_maze_has_floor() {
    let (there, here) = (Game::in_maze(corridor(30)), Game::new());
    let mut ann = there.join(&format!("ann 1 1 n {LISTEN}"));
    // In the built-in maze the first of these cells is wall, and the second is floor.
    let mut bob = here.join(&format!("bob 12 1 s {}", join_through(&ann)));
    wait_for_agreement([&mut ann, &mut bob]);
    assert!(!bob.process.stderr().contains("another maze"));
    let in_a_wall = failure(&mut here.command(&format!("cat 12 6 n {}", join_through(&ann))));
    assert!(in_a_wall.contains("it is a wall"), "{in_a_wall}");
}

#[test]
fn a_spectator_can_listen_for_others_and_can_join() {
    let lans = [(); 4].map(|()| Game::new());
    let relay = Process::spawn(&mut lans[0].command(&format!("--sniff {LISTEN}")));
    let through_it = relay.join_options();
    let mut ann = lans[1].join(&format!("ann {through_it}"));
    let mut bob = lans[2].join(&format!("bob {through_it}"));
    wait_for_agreement([&mut ann, &mut bob]);

    let (status, lines) =
        Process::spawn(&mut lans[3].command(&format!("--list {through_it}"))).finish();
    assert!(status == 0 && lines.len() == 2 && lines[0].ends_with("ann"), "{lines:?}");
}

#[test]
fn a_spectator_beside_a_listener_sees_the_players_who_joined_it() {
    let (here, there) = (Game::new(), Game::new());
    let mut ann = here.join(&format!("ann {LISTEN}"));
    let mut bob = there.join(&format!("bob {}", join_through(&ann)));
    wait_for_agreement([&mut ann, &mut bob]);
    let sniffer = here.sniff();
    assert!((0..100).any(|_| sniffer.next_line().contains("\"bob\"")));
}

#[test]
fn one_listener_that_answers_is_enough_and_it_may_be_named() {
    let (lans, (_silent, nowhere)) = ([Game::new(), Game::new()], silent_socket());
    let mut ann = lans[0].join(&format!("ann {LISTEN}"));
    let by_name = ann.process.invitation().replace("127.0.0.1", "localhost");
    let mut bob = lans[1].join(&format!("bob {LISTEN} --join {nowhere} --join {by_name}"));
    wait_for_agreement([&mut ann, &mut bob]);
}

#[test]
fn a_joiner_says_which_of_its_listeners_is_in_another_maze() {
    let lans = [Game::new(), Game::in_maze(corridor(30)), Game::new()];
    let [ann, bob] = [0, 1].map(|lan| lans[lan].join(&format!("ann {LISTEN}")));
    let both = format!("cat {} --join {}", join_through(&ann), bob.process.invitation());
    lans[2].join(&both).process.wait_for_warning("is in another maze");
}

#[test]
fn a_refusal_is_blamed_on_the_listener_that_sent_it() {
    let (lans, (_silent, nowhere)) = ([Game::new(), Game::new()], silent_socket());
    let listen = lans[0].command(&format!("ann {LISTEN}"));
    let ann = Player::start(&mut with_passphrase(listen, "open sesame"));
    ann.process.wait_for_warning("friends who have the passphrase can join");
    let error = failure(&mut lans[1].command(&format!("--join {nowhere} {}", join_through(&ann))));
    assert!(error.contains(&format!("the game at {} needs", ann.process.invitation())), "{error}");
}

#[test]
fn a_joiner_says_when_it_has_lost_contact_and_finds_a_restarted_listener() {
    let lans = [Game::new(), Game::new()];
    let mut ann = lans[0].join(&format!("ann {LISTEN}"));
    let mut bob = lans[1].join(&format!("bob {}", join_through(&ann)));
    wait_for_agreement([&mut ann, &mut bob]);
    let address = ann.process.invitation();
    ann.process.signal(Signal::SIGTERM);
    ann.process.finish();
    bob.process.wait_for_warning(&format!("lost contact with {address}"));

    let stranger = lans[0].join(&format!("eve --listen={address} --maze rings"));
    bob.process.wait_for_warning("the game there now is in another maze");
    drop(stranger);

    let mut cat = lans[0].join(&format!("--listen {address} cat"));
    wait_for_agreement([&mut bob, &mut cat]);
}

#[test]
fn an_address_that_does_not_answer_gets_a_few_small_datagrams_and_the_user_an_explanation() {
    let (game, (socket, address)) = (Game::new(), silent_socket());
    let error = failure(&mut game.command(&format!("ann {LISTEN} --join {address}")));
    assert!(error.contains(&format!("no answer from {address}: is `mazewar --listen`")), "{error}");

    socket.set_nonblocking(true).unwrap();
    let sizes: Vec<_> = (0..100).map_while(|_| socket.recv(&mut [0; 2000]).ok()).collect();
    assert_eq!(sizes, [89; 12]);
}

#[test]
fn a_signal_while_joining_gives_its_status_and_leaves_no_recording() {
    let (game, (socket, address)) = (Game::new(), silent_socket());
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.rec");
    let mut command = game.command(&format!("ann --headless {LISTEN} --join {address} --record"));
    let mut process = Process::spawn(command.arg(&file));
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.recv(&mut [0; 2000]).unwrap();
    process.signal(Signal::SIGINT);
    assert_eq!(process.finish(), (130, vec![]));
    assert!(!file.exists(), "the next try would be refused");
}

#[test]
fn bad_addresses_and_a_busy_port_are_refused() {
    let (game, (_socket, taken)) = (Game::new(), silent_socket());
    for (arguments, cause) in [
        ("--listen=0".into(), "from 1 to 65535"),
        ("--listen=65536".into(), "from 1 to 65535"),
        ("--listen=ann/bob".into(), "name or address"),
        ("--listen=192.0.2.99:5245".into(), "cannot listen on 192.0.2.99"),
        ("--listen 0".into(), "from 1 to 65535"),
        ("--listen 192.0.2.99 ann".into(), "cannot listen on 192.0.2.99"),
        (format!("ann --listen {taken}"), "another program has it"),
        (format!("--listen={taken}"), "another program has it"),
        ("--join ann:port".into(), "from 1 to 65535"),
        ("--join [::1".into(), "name or address"),
        ("--join 224.1.1.1".into(), "not the address of one machine"),
        ("--join 127.0.0.1 ".repeat(17), "at most 16 times"),
    ] {
        let error = failure(&mut game.command(&arguments));
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn a_private_game_spans_both_kinds_of_link_and_outsiders_neither_see_nor_disturb_it() {
    let (west, east) = (Game::new(), Game::new());
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, "\u{feff} open sesame\r\n\r\n").unwrap();
    let private = |lan: &Game, arguments: &str| {
        Player::start(&mut with_passphrase(lan.command(arguments), "open sesame"))
    };
    let sniffer = west.sniff();
    let mut ann = private(&west, &format!("ann {LISTEN}"));
    let mut bob = west.join(&format!("bob --passphrase-file {}", file.path().display()));
    let mut cat = private(&east, &format!("cat {}", join_through(&ann)));
    assert!(sniffer.next_line().contains("sealed"));

    let mut eve = west.join("eve");
    let mut fay = Player::start(&mut with_passphrase(west.command("fay"), "open barley"));
    west.send(&state(1, 1, (3, 1), b"forged"));
    eve.process.wait_for_warning("the game on this network needs a passphrase");
    fay.process.wait_for_warning("passphrase");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
    assert_eq!(fay.catch_up().names(), ["fay"]);
    assert!(!eve.catch_up().names().contains(&"ann"));
    assert!(sniffer.unread_lines().all(|line| !line.contains("\"ann\"")));
}

#[test]
fn a_joiner_is_told_how_its_passphrase_differs() {
    let lans = [(); 3].map(|()| Game::new());
    let listen = |lan: &Game| lan.command(&format!("ann {LISTEN}"));
    let open = Player::start(&mut listen(&lans[0]));
    let private = Player::start(&mut with_passphrase(listen(&lans[1]), "open sesame"));
    let join = |listener| lans[2].command(&join_through(listener));
    for (mut command, cause) in [
        (with_passphrase(join(&private), "open barley"), "has a different passphrase"),
        (join(&private), "needs a passphrase"),
        (with_passphrase(join(&open), "open sesame"), "has no passphrase"),
    ] {
        let error = failure(&mut command);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_passphrase_that_is_not_text_counts_byte_for_byte_and_is_pointed_out() {
    let game = Game::new();
    let [mut ann, mut bob, eve] = [b"cr\xe8me\n", b"cr\xe8me\n", b"cr\xe9me\n"].map(|saved| {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, saved).unwrap();
        game.join(&format!("--passphrase-file {}", file.path().display()))
    });
    eve.process.wait_for_warning("is not UTF-8 text");
    eve.process.wait_for_warning("has a different passphrase");
    wait_for_agreement([&mut ann, &mut bob]);
}

#[test]
fn a_passphrase_that_is_missing_empty_or_endless_is_refused() {
    let game = Game::new();
    let from_file = |path| game.command(&format!("--passphrase-file {path}"));
    for (mut command, cause) in [
        (from_file("/no/such/file"), "cannot read the passphrase from /no/such/file"),
        (from_file("/dev/null"), "the passphrase in /dev/null is empty"),
        (from_file("/dev/zero"), "longer than 1024 bytes"),
        (with_passphrase(game.command(""), " \n"), "the passphrase in MAZEWAR_PASSPHRASE is empty"),
    ] {
        let error = failure(&mut command);
        assert!(error.contains(cause), "{error}");
    }
}
