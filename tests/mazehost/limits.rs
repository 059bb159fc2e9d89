//! Past each cap the refusal is quick, and the game goes on.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{Ipv4Addr, SocketAddr, TcpStream},
    process::Command,
    time::{Duration, Instant},
};

use socket2::{Domain, Socket, Type};

use crate::{
    harness::{Host, Process, Site, status_number},
    support::{PATIENCE, happens},
};

const SERVER_VERSION: &str = "SSH-2.0-mazehost\r\n";

/// Connects from 127.0.0.`from`, says nothing, and gives the first line that comes back.
fn connect(host: &Host, from: u8) -> (TcpStream, String) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, from], 0)).into()).unwrap();
    socket.connect(&SocketAddr::from((Ipv4Addr::LOCALHOST, host.port)).into()).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let (stream, mut line) = (TcpStream::from(socket), String::new());
    BufReader::new(&stream).read_line(&mut line).unwrap();
    (stream, line)
}

fn assert_still_playing(guest: &mut Process) {
    guest.write("left\n");
    while !guest.next_line().contains("reply") {}
}

/// A server whose soft and hard limits on descriptors are these.
fn with_descriptors(soft: usize, hard: usize, arguments: &str) -> Host {
    let site = Site::new();
    let server = site.command(arguments);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"ulimit -Sn {soft} && ulimit -Hn {hard} && exec "$@""#), "sh"]);
    shell.arg(server.get_program()).args(server.get_args());
    shell.env("XDG_STATE_HOME", site.state.path());
    site.serve(shell)
}

#[test]
fn connections_that_never_log_in_keep_nobody_out_and_cannot_flood_the_log() {
    // With so few descriptors there are about 30 places for logging in.
    let host = with_descriptors(32, 256, "goldchase");
    let (mut ann, _) = host.program("ann");
    let (patient, _) = connect(&host, 9);
    let idle: Vec<_> = (0..200).map(|number| connect(&host, 1 + number % 4)).collect();
    assert!(idle.iter().all(|(_, line)| line == SERVER_VERSION));
    let _bob = host.program("bob");
    assert_still_playing(&mut ann);

    let is_closed = |mut stream: &TcpStream| {
        stream.set_nonblocking(true).unwrap();
        io::copy(&mut stream, &mut io::sink()).is_ok()
    };
    assert!(is_closed(&idle[0].0) && !is_closed(&patient));
    host.wait_for_log("to make room for a login");
    host.wait_for_log("lines left out of the log: ");
}

#[test]
fn at_the_hard_limit_on_descriptors_a_guest_is_told_that_the_server_is_full() {
    let host = with_descriptors(24, 56, "--open goldchase");
    assert!(host.printed_warnings().contains("room for only 3 guests"));
    let _guests = ["a", "b", "c"].map(|name| host.guest(name));
    let mut late = Process::spawn(&mut host.ssh("d", "-T"));
    assert_eq!(late.finish().0, 1);
    assert!(late.stderr().contains("the server is full"), "{}", late.stderr());
}

#[test]
fn guests_are_capped() {
    // Neither game has 80 seats, so the guests play one that echoes.
    let site = Site::new();
    let server = site.with_game("for (int byte; (byte = getchar()) != EOF;) putchar(byte);");
    let command = site.command_at(&server, "--open goldchase");
    let host = site.serve(command);
    let join = || {
        let mut guest =
            Process::spawn(&mut host.ssh("ann", "-T -o KexAlgorithms=curve25519-sha256"));
        guest.write("hello\n");
        assert_eq!(guest.next_line(), "hello");
        guest
    };
    let mut guests: Vec<_> = (0..80).map(|_| join()).collect();

    let mut late = Process::spawn(&mut host.ssh("bob", "-T"));
    assert_eq!(late.finish().0, 1);
    assert!(late.stderr().contains("the server is full"), "{}", late.stderr());
    let descriptors = host.descriptors();
    guests.pop();
    assert!(happens(|| host.children() == 79 && host.descriptors() < descriptors));
    join();
}

#[test]
fn a_connection_gets_one_channel() {
    let host = Host::start("goldchase");
    let control = format!("-T -S {}/control", host.site.state.path().display());
    let mut ann = Process::spawn(&mut host.ssh("ann", &format!("{control} -M")));
    ann.next_line();
    // Refused, ssh would make a connection of its own, for which it now has no password.
    let mut second = Process::spawn(&mut host.ssh("bob", &format!("{control} -o BatchMode=yes")));
    assert_eq!(second.finish(), (255, vec![]));
    assert!(second.stderr().contains("Session open refused"), "{}", second.stderr());
    assert_still_playing(&mut ann);
}

#[test]
fn too_many_bytes_of_requests_end_the_connection() {
    let host = Host::start("goldchase");
    let mut ssh = host.ssh("ann", "-T -o SendEnv=LARGE");
    assert_eq!(Process::spawn(ssh.env("LARGE", "x".repeat(20_000))).finish(), (255, vec![]));
    assert!(host.games().is_empty());
}

#[test]
fn input_that_the_game_does_not_read_is_not_buffered() {
    let site = Site::new();
    let server = site.with_game(
        r#"long bytes = 0; sleep(1); while (getchar() != EOF) bytes++; printf("%ld\n", bytes);"#,
    );
    let command = site.command_at(&server, "--open goldchase");
    let host = site.serve(command);
    let send = |bytes: usize| {
        let mut guest = Process::spawn(&mut host.ssh("ann", "-T"));
        guest.write(vec![0; bytes]);
        guest.close_input();
        assert_eq!(guest.finish(), (0, vec![bytes.to_string()]));
        status_number(host.process.pid(), "VmHWM:").unwrap()
    };
    let (before, after) = (send(1), send(16 << 20));
    assert!(after < before + 2048, "from {before} KiB to {after}");
}

#[test]
fn a_client_that_speaks_no_ssh_is_dropped() {
    let host = Host::start("goldchase");
    let (mut ann, _) = host.program("ann");
    let oversized_packet = [b"SSH-2.0-x\r\n".as_slice(), &[0xff; 64]].concat();
    for bytes in [b"GET / HTTP/1.1\r\n\r\n".repeat(100), vec![b'x'; 1 << 16], oversized_packet] {
        let (mut stream, _) = connect(&host, 1);
        let _ = stream.write_all(&bytes);
        let outcome = io::copy(&mut stream, &mut io::sink()).map_err(|why| why.kind());
        assert_ne!(outcome, Err(io::ErrorKind::WouldBlock));
    }
    assert_still_playing(&mut ann);
}

#[test]
#[ignore = "it waits out a timeout; run by `make test-network`"]
fn a_slow_typist_gets_in_but_two_minutes_are_the_most() {
    let host = Host::start("goldchase");
    let start = Instant::now();
    let mut never_playing = Process::spawn(&mut host.ssh("eve", "-N"));
    let (mut silent, _) = connect(&host, 1);
    let slow = Process::spawn(host.ssh("ann", "-T").env("TYPING_SECONDS", "100"));
    assert!(slow.line_within(Duration::from_secs(120)).unwrap().contains("start"));

    silent.set_read_timeout(Some(PATIENCE * 2)).unwrap();
    io::copy(&mut silent, &mut io::sink()).unwrap();
    assert!(start.elapsed() >= Duration::from_secs(120));
    assert_eq!(never_playing.finish().0, 255);
    host.wait_for_log("took too long to log in");
    host.wait_for_people(&["ann"]);
}
