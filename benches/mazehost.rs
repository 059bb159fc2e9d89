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
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use harness::{
    GOLDCHASE, Host, MAZEWAR, Process, Site, gold_chase_status, on_screen, status_number,
    wait_for_rats,
};
use nix::{
    poll::{PollFd, PollFlags, ppoll},
    pty::PtyMaster,
    sys::signal::Signal,
    time::clock_getcpuclockid,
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
/// Longer than a step of a countdown.
const SETTLED: Duration = Duration::from_secs(2);
const GUESTS: usize = 64;
const LOBBY_GUESTS: usize = 80;
/// Long enough for the server to probe the links after their last output.
const LAST_PROBES: Duration = Duration::from_secs(7);
const IDLE_TIME: Duration = Duration::from_secs(30);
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
        println!("key to screen   mazehost us  sshd us  mazehost/sshd");
        compare_from_the_lobby();
        for scene in scenes() {
            compare_with_sshd(&scene);
        }
    } else {
        println!("key to screen: not measured, for lack of {SSHD}");
    }
    weigh_an_idle_lobby();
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
            map: open_map(),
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

fn open_map() -> String {
    let wall = format!("{}\n", "*".repeat(32));
    format!("1\n{wall}{}{wall}", format!("*{:30}*\n", "").repeat(16))
}

/// In both games, four idle programs take the other seats, so that no bot draws frames of its own.
fn compare_from_the_lobby() {
    let (host, site) = (Host::lobby_with_map(&open_map()), Site::new());
    let map = host.site.state.path().join("mymap.txt");
    let apart = site.game_options("goldchase").join("=");
    let as_in_the_lobby = "--chase --first-to 3 --bots 2 --guest";
    let game = format!("{GOLDCHASE} {} {apart} {as_in_the_lobby}", map.display());
    let (sshd, login) = start_sshd(&site, &format!("{game} --name ann"));
    let clients = [Client::start(&mut host.ssh("ann", SAME_FOR_BOTH)), log_in(&host, &login)];
    clients[0].press("g");
    let _programs = [host.table_of("ann"), apart].map(|table| {
        assert!(happens(|| gold_chase_status(&table)["players"].is_array()));
        [(); 4].map(|()| {
            let mut command = Command::new(GOLDCHASE);
            Process::spawn_writing_to(command.args(["--headless", &table]), Stdio::null())
        })
    });
    for client in &clients {
        // Ready, and then the countdown.
        client.press("\r");
    }
    // The pause is for the top speed.
    compare("from the lobby", &clients, ["h", "l"], 400, Duration::from_millis(60));
    sshd.signal(Signal::SIGTERM);
}

fn compare_with_sshd(scene: &Scene) {
    let site = Site::new();
    let map = site.state.path().join("map");
    fs::write(&map, &scene.map).unwrap();
    let option = format!("{}{}", scene.option, map.display());
    let host = Host::start(&format!("--open {} {option}", scene.game));
    let name = if scene.game == "mazewar" { "ann" } else { "--name ann" };
    let options = site.game_options(scene.game).join(" ");
    let (sshd, login) = start_sshd(&site, &format!("{} {option} {options} {name}", scene.program));
    let clients = [Client::start(&mut host.ssh("ann", SAME_FOR_BOTH)), log_in(&host, &login)];
    compare(scene.game, &clients, scene.keys, scene.keystrokes, scene.pause);
    sshd.signal(Signal::SIGTERM);
}

/// The two servers take each key in turn, so that whatever else the machine does falls on both.
fn compare(
    title: &str,
    clients: &[Client; 2],
    keys: [&str; 2],
    keystrokes: usize,
    pause: Duration,
) {
    let mut times = [Vec::new(), Vec::new()];
    for key in keys.iter().cycle().take(keystrokes) {
        for (client, times) in clients.iter().zip(&mut times) {
            thread::sleep(pause);
            times.extend(client.time_key(key));
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        assert!(times.len() > keystrokes / 2, "most keys drew nothing");
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    });
    println!("{title:<15} {ours:11.0} {theirs:8.0} {:14.2}", ours / theirs);
}

/// To `sshd`, with the client's settings for mazehost.
fn log_in(host: &Host, login: &str) -> Client {
    let user = User::from_uid(geteuid()).unwrap().unwrap().name;
    Client::start(&mut host.ssh(&user, &format!("{SAME_FOR_BOTH} {login}")))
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
        client.last_arrival(PATIENCE, SETTLED).expect("no game appeared");
        client
    }

    /// Waits until the screen has settled.
    fn press(&self, key: &str) {
        (&self.terminal).write_all(key.as_bytes()).unwrap();
        self.last_arrival(PATIENCE, SETTLED).expect("the key drew nothing");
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

fn weigh_an_idle_lobby() {
    let host = Host::start("");
    let guests: Vec<_> = (0..LOBBY_GUESTS).map(|it| host.guest(&format!("g{it}"))).collect();
    guests.iter().for_each(|guest| guest.wait_for(&format!("{LOBBY_GUESTS} here")));
    let processes = [host.games(), vec![host.process.pid()]].concat();
    let cpu_time = || {
        let clocks = processes.iter().map(|&pid| clock_getcpuclockid(pid).unwrap());
        clocks.map(|clock| Duration::from(clock.now().unwrap())).sum::<Duration>()
    };
    thread::sleep(LAST_PROBES);
    let before = cpu_time();
    thread::sleep(IDLE_TIME);
    let percent = 100.0 * (cpu_time() - before).div_duration_f64(IDLE_TIME);
    println!("\nthe server and {} idle lobbies take {percent:.2}% of a core", processes.len() - 1);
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

/// Half of the visitors lose their link in a game, come back, and leave by way of the lobby. The
/// others are killed in the lobby, or are programs that quit or are killed.
fn look_for_leaks() {
    let host = Host::start("");
    let quick = "-o KexAlgorithms=curve25519-sha256";
    let arrive = |name: &str| on_screen(&mut host.ssh(name, quick));
    let drop_and_return = |name: &str, [enter, quit]: [&str; 2], loss: Signal| {
        let lost = arrive(name);
        lost.send(enter);
        lost.wait_for_no("Lobby");
        lost.wait_for("bot");
        lost.signal(loss);
        let mut back = arrive(name);
        back.wait_for("bot");
        back.send(quit);
        back.wait_for("Lobby");
        back.send("q");
        assert!(back.wait_for_exit().success());
    };
    let visit = |number: usize| {
        let name = format!("g{number}");
        // A stopped client leaves its connection open, which takes the server longer to give up.
        let loss = if number % 100 < 4 { Signal::SIGSTOP } else { Signal::SIGKILL };
        match number % 8 {
            0 | 4 => drop_and_return(&name, ["g", "Q"], loss),
            1 | 5 => drop_and_return(&name, ["m", "q"], loss),
            2 | 6 => drop(arrive(&name)),
            3 => drop(host.program_with(&name, &format!("{quick} mazewar"))),
            _ => {
                let (mut program, _) = host.program_with(&name, &format!("{quick} goldchase"));
                program.close_input();
                program.finish();
            }
        }
    };
    println!("\nvisits  processes  descriptors  RSS KiB");
    let idle = host.descriptors();
    // Its children include zombies, and its games include bots.
    let processes = || host.children().max(host.games().len());
    for number in 1..=VISITS {
        visit(number);
        if [VISITS / 10, VISITS / 2, VISITS].contains(&number) {
            happens(|| (processes(), host.descriptors()) == (0, idle));
            let resident = status_number(host.process.pid(), "VmRSS:").unwrap();
            let extra = host.descriptors() as isize - idle as isize;
            println!("{number:6} {:10} {extra:+12} {resident:8}", processes());
        }
    }
}
