//! Times mazehost against OpenSSH's `sshd`, and weighs it under many guests. All on loopback.

#[allow(unused_imports, reason = "the tests use the rest")]
#[path = "../tests/mazehost/harness/mod.rs"]
mod harness;
#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    fs,
    io::{Read, Write},
    net::{Ipv4Addr, TcpListener},
    os::fd::AsFd,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use harness::{GOLDCHASE, Host, MAZEWAR, Process, Site, on_screen, status_number, wait_for_rats};
use nix::{
    poll::{PollFd, PollFlags, ppoll},
    pty::PtyMaster,
    sys::signal::Signal,
    unistd::{User, geteuid},
};
use support::{
    PATIENCE, happens,
    terminal::{open_pty, spawn_on},
};

const SSHD: &str = "/usr/sbin/sshd";
/// Both servers get the cipher that the client prefers anyway, and no key is disguised by a delay.
const SAME_FOR_BOTH: &str = "-t -c chacha20-poly1305@openssh.com \
    -o IgnoreUnknown=ObscureKeystrokeTiming -o ObscureKeystrokeTiming=no";
/// Long enough for a frame to end.
const QUIET: Duration = Duration::from_millis(5);
const GUESTS: usize = 64;
const VISITS: usize = 1000;

/// A game in which the same two keys draw the same two frames for ever.
struct Scene {
    game: &'static str,
    program: &'static str,
    option: &'static str,
    map: String,
    keys: [&'static str; 2],
    keystrokes: usize,
    /// Longer than the game's pacing of keys, so that it holds none back.
    pause: Duration,
}

fn main() {
    if fs::exists(SSHD).unwrap() {
        println!("key to screen  mazehost us  sshd us  mazehost/sshd");
        for scene in scenes() {
            compare_with_sshd(&scene);
        }
    } else {
        println!("key to screen: not measured, for lack of {SSHD}");
    }
    weigh_a_full_game();
    look_for_leaks();
}

fn scenes() -> [Scene; 2] {
    let wall = format!("{}\n", "*".repeat(32));
    [
        Scene {
            game: "goldchase",
            program: GOLDCHASE,
            // With this seed, the gold is out of the way of the two steps.
            option: "--seed=1 ",
            map: format!("1\n{wall}{}{wall}", format!("*{:30}*\n", "").repeat(16)),
            keys: ["h", "l"],
            keystrokes: 1000,
            pause: Duration::ZERO,
        },
        Scene {
            game: "mazewar",
            program: MAZEWAR,
            option: "--maze=",
            map: format!("{wall}*  {}\n{}", "*".repeat(29), wall.repeat(14)),
            keys: ["a", "a"],
            keystrokes: 100,
            pause: Duration::from_millis(200),
        },
    ]
}

/// The two servers take each key in turn, so that whatever else the machine does falls on both.
fn compare_with_sshd(scene: &Scene) {
    let site = Site::new();
    let map = site.state.path().join("map");
    fs::write(&map, &scene.map).unwrap();
    let option = format!("{}{}", scene.option, map.display());
    let host = Host::start(&format!("--open {} {option}", scene.game));
    let name = if scene.game == "mazewar" { "ann" } else { "--name ann" };
    let options = site.game_options(scene.game).join(" ");
    let (sshd, login) = start_sshd(&site, &format!("{} {option} {options} {name}", scene.program));

    let user = User::from_uid(geteuid()).unwrap().unwrap().name;
    let clients = [
        Client::start(&mut host.ssh("ann", SAME_FOR_BOTH)),
        Client::start(&mut host.ssh(&user, &format!("{SAME_FOR_BOTH} {login}"))),
    ];
    let mut times = [Vec::new(), Vec::new()];
    for key in scene.keys.iter().cycle().take(scene.keystrokes) {
        for (client, times) in clients.iter().zip(&mut times) {
            thread::sleep(scene.pause);
            times.extend(client.time_key(key));
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        assert!(times.len() > scene.keystrokes / 2, "most keys drew nothing");
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    });
    println!("{:<14} {ours:11.0} {theirs:8.0} {:14.2}", scene.game, ours / theirs);
    sshd.signal(Signal::SIGTERM);
}

/// An `sshd` for this user that runs only the command, and ssh's options for logging in to it.
fn start_sshd(site: &Site, command: &str) -> (Process, String) {
    let folder = site.state.path().display();
    let mut keygen = Command::new("ssh-keygen");
    keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", &format!("{folder}/key")]);
    assert!(keygen.status().unwrap().success());
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    let config = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\n\
         AuthenticationMethods publickey\nStrictModes no\nPidFile none\nDisableForwarding yes\n\
         SetEnv LC_ALL=C.UTF-8\nForceCommand exec {command}\n"
    );
    fs::write(format!("{folder}/sshd_config"), config).unwrap();
    if geteuid().is_root() {
        // As root, Debian's sshd needs the folder that its service would have made.
        fs::create_dir_all("/run/sshd").unwrap();
    }
    let sshd = Process::spawn(Command::new(SSHD).args(["-Def", &format!("{folder}/sshd_config")]));
    sshd.wait_for_warning("Server listening");
    (sshd, format!("-p {port} -i {folder}/key -o PubkeyAuthentication=yes -o BatchMode=yes"))
}

/// ssh on a terminal that nothing else reads, so that no emulator is timed with it.
struct Client {
    ssh: Child,
    terminal: PtyMaster,
}

impl Client {
    fn start(ssh: &mut Command) -> Self {
        let (terminal, slave) = open_pty(24, 80);
        let client = Self { ssh: spawn_on(&slave, ssh), terminal };
        client.last_arrival(PATIENCE, Duration::from_secs(2)).expect("no game appeared");
        client
    }

    /// Until the last byte of the frame, if the key drew one.
    fn time_key(&self, key: &str) -> Option<Duration> {
        self.last_arrival(Duration::ZERO, QUIET);
        let sent = Instant::now();
        (&self.terminal).write_all(key.as_bytes()).unwrap();
        Some(self.last_arrival(Duration::from_secs(1), QUIET)? - sent)
    }

    /// Waits so long for the first byte, then reads until there has been a quiet spell.
    fn last_arrival(&self, patience: Duration, quiet: Duration) -> Option<Instant> {
        let mut fds = [PollFd::new(self.terminal.as_fd(), PollFlags::POLLIN)];
        let (mut last, mut wait) = (None, patience);
        while ppoll(&mut fds, Some(wait.into()), None).unwrap() > 0 {
            (last, wait) = (Some(Instant::now()), quiet);
            assert_ne!((&self.terminal).read(&mut [0; 4096]).expect("ssh has exited"), 0);
        }
        last
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.ssh.kill();
        let _ = self.ssh.wait();
    }
}

/// All but one have screens and keep moving. That one has none, and checks that it sees them move.
fn weigh_a_full_game() {
    let host = Host::start("--open mazewar");
    let (observer, _) = host.program("observer");
    let mut guests: Vec<_> = (1..GUESTS).map(|number| host.guest(&format!("g{number}"))).collect();
    let before = wait_for_rats(&observer, |rats| rats.len() == GUESTS - 1);
    let start = Instant::now();
    for key in ["d", "s", "d", "f", "d", "a"].iter().cycle().take(50) {
        for guest in &guests {
            guest.send(key);
        }
        thread::sleep(Duration::from_millis(200));
    }
    let after = wait_for_rats(&observer, |rats| rats.len() == GUESTS - 1);
    assert_ne!(before, after);
    let playing = 1 + guests.iter_mut().map(|it| usize::from(!it.has_exited())).sum::<usize>();
    let peak = status_number(host.process.pid(), "VmHWM:").unwrap() as f64 / 1024.0;
    let seconds = start.elapsed().as_secs();
    println!(
        "\n{playing} Mazewar guests played for {seconds} s; the server peaked at {peak:.1} MiB"
    );
}

/// Each visitor gets as far as a game. By turns they have a terminal or none, and quit or are killed.
fn look_for_leaks() {
    let host = Host::start("--open goldchase");
    let visit = |number: usize| {
        let quick = "-o KexAlgorithms=curve25519-sha256";
        let quits = number % 4 < 2;
        if number.is_multiple_of(2) {
            let mut guest = on_screen(&mut host.ssh("ann", quick));
            if quits {
                guest.send("Q ");
                guest.wait_for_exit();
            }
        } else {
            let mut guest = Process::spawn(&mut host.ssh("bob", &format!("-T {quick}")));
            guest.next_line();
            if quits {
                guest.close_input();
                guest.finish();
            }
        }
    };
    println!("\nvisits  processes  descriptors  RSS KiB");
    let idle = host.descriptors();
    for number in 1..=VISITS {
        visit(number);
        if [VISITS / 10, VISITS / 2, VISITS].contains(&number) {
            happens(|| (host.children(), host.descriptors()) == (0, idle));
            let resident = status_number(host.process.pid(), "VmRSS:").unwrap();
            let extra = host.descriptors() as isize - idle as isize;
            println!("{number:6} {:10} {extra:+12} {resident:8}", host.children());
        }
    }
}
