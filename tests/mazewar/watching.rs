//! `--list` and `--sniff`.

use std::{
    fs,
    io::{self, PipeReader, PipeWriter, Write},
    thread,
};

use nix::{
    fcntl::{FcntlArg, fcntl},
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    harness::{Game, Process, state},
    support::happens,
};

#[test]
fn list_prints_the_players_best_first_and_sends_nothing() {
    let game = Game::new();
    let [mut ann, mut bob] = game.with(["ann 12 6 n", "bob 13 6 s"]);
    bob.send("fire");
    ann.wait_for_score(-5);

    let sniffer = game.sniff();
    let (status, lines) = Process::spawn(&mut game.command("--list")).finish();
    let rows: Vec<Vec<_>> = lines.iter().map(|line| line.split_whitespace().collect()).collect();
    let scores: Vec<_> = rows.iter().map(|row| (row[0], row[2])).collect();
    assert_eq!((status, scores), (0, vec![("10", "bob"), ("-5", "ann")]));
    assert!(sniffer.unread_lines().all(|line| rows.iter().any(|row| line.contains(row[1]))));
}

#[test]
fn list_says_when_nobody_is_playing() {
    let game = Game::new();
    let mut list = Process::spawn(&mut game.command("--list"));
    assert_eq!(list.finish(), (0, vec![]));
    let expected = format!("mazewar: nobody is playing on loopback, port {}\n", game.port());
    assert_eq!(list.stderr(), expected);
}

#[test]
fn sniff_shows_a_players_life_from_joining_to_leaving() {
    let game = Game::new();
    let (mut sniffer, mut ann) = (game.sniff(), game.join("ann 12 6 n"));
    let first = sniffer.next_line();
    assert!(first.contains(r#"#1 "ann" maze f8626305 at 12 6 n score 0 JOIN("#), "{first}");
    ann.send("fire");
    while !sniffer.next_line().contains("SHOT(1 from 12 6 n") {}
    ann.process.close_input();
    while !sniffer.next_line().contains("score -1 LEAVING") {}

    sniffer.signal(Signal::SIGINT);
    assert_eq!(sniffer.finish().0, 130);
}

#[test]
fn sniff_says_why_a_datagram_is_invalid() {
    let (game, valid) = (Game::new(), state(7, 1, (5, 6), b"eve"));
    let sniffer = game.sniff();
    for (datagram, explanation) in [
        (&valid[..], r#"28 B  00000007 #1 "eve" maze f8626305 at 5 6 n score 7"#),
        (&[&valid[..12], &[0; 4], &valid[16..]].concat(), "score 7 (another maze)"),
        (b"", "0 B  invalid: it does not start with the magic number"),
        (b"MZW\x09\0\0\0\x07", "uses protocol version 9, not 1: 4d 5a 57 09 00 00 00 07"),
        (&valid[..27], "invalid: the name is cut short"),
        (&state(7, 1, (0, 0), b"eve"), "invalid: cell 0,0 is a wall"),
        (&state(7, 1, (5, 6), b"\x1b[2J"), "invalid: a name cannot hold the control character"),
        (&[&valid[..], &[0; 9000]].concat(), "invalid: it is longer than 1200 bytes"),
    ] {
        game.send(datagram);
        let line = sniffer.next_line();
        assert!(line.contains(explanation) && !line.contains(char::is_control), "{line}");
    }
}

#[test]
fn list_does_not_let_a_late_duplicate_bring_back_a_player_or_an_old_name() {
    let game = Game::new();
    let mut list = Process::spawn(&mut game.command("--list"));
    let mut farewell = state(7, 2, (5, 6), b"eve");
    farewell[23] = 1;
    let newer = [farewell, state(8, 0, (6, 6), b"new")];
    let older = [state(7, 1, (5, 6), b"eve"), state(8, u32::MAX, (6, 6), b"old")];
    // It does not say when it is listening, so the story is told until it ends.
    assert!(happens(|| {
        for datagram in newer.iter().chain(&older) {
            game.send(datagram);
        }
        !list.is_running()
    }));
    assert_eq!(list.finish(), (0, vec!["     7  00000008  new".into()]));
}

/// A pipe with no room left, and its unread end.
fn full_pipe() -> (PipeReader, PipeWriter) {
    let (reader, mut writer) = io::pipe().unwrap();
    let capacity = fcntl(&writer, FcntlArg::F_GETPIPE_SZ).unwrap();
    writer.write_all(&vec![b'\n'; capacity as usize]).unwrap();
    (reader, writer)
}

#[test]
fn a_signal_ends_list_and_sniff_though_nobody_reads_their_output() {
    let game = Game::new();
    let (_unread, pipe) = full_pipe();
    let start = |mode| {
        let [stdout, stderr] = [(); 2].map(|()| pipe.try_clone().unwrap());
        game.command(mode).stdout(stdout).stderr(stderr).spawn().unwrap()
    };
    let spectators = ["--list", "--sniff"].map(start);
    let _ann = game.join("ann");
    // By the time that a second one has ended, the first `--list` has something to print.
    for _ in 0..2 {
        Process::spawn(&mut game.command("--list")).finish();
    }
    for mut spectator in spectators {
        kill(Pid::from_raw(spectator.id() as i32), Signal::SIGTERM).unwrap();
        assert!(happens(|| spectator.try_wait().unwrap().is_some()));
        assert_eq!(spectator.wait().unwrap().code(), Some(143));
    }
}

/// Whether no socket on this port has a datagram waiting.
fn is_all_read(port: u16) -> bool {
    let table = fs::read_to_string("/proc/net/udp").unwrap();
    let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let mut ours = rows.filter(|row| row[1].ends_with(&format!(":{port:04X}")));
    ours.all(|row| row[4].ends_with(":00000000"))
}

#[test]
fn sniff_keeps_reading_for_a_reader_who_is_behind_and_says_what_was_missed() {
    let game = Game::new();
    let (mut reader, pipe) = full_pipe();
    let mut sniffer = Process::spawn_writing_to(&mut game.command("--sniff"), pipe);
    sniffer.wait_for_warning("listening");
    // A few at a time, so that the kernel drops none.
    for _ in 0..11 {
        for _ in 0..100 {
            game.send(b"junk");
        }
        assert!(happens(|| is_all_read(game.port())));
    }
    thread::spawn(move || io::copy(&mut reader, &mut io::sink()));
    sniffer.wait_for_warning("mazewar: the reader fell behind, and missed 76 lines\n");
    assert!(sniffer.is_running());
}
