//! Measures real `mazewar` processes on loopback, and fails if one misses its target.
//!
//! The figures that need loss or delay come from the simulator: see `figures.rs` in
//! `src/mazewar/tests` and in `src/mazewar/tests/topology`.

#[allow(unused_imports, reason = "the tests use the rest")]
#[path = "../tests/mazewar/harness/mod.rs"]
mod harness;
#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    process::ExitCode,
    thread::{self, sleep},
    time::{Duration, Instant},
};

use harness::{Game, LISTEN, Player, Process, flood_datagram, peak_kib, wait_for_agreement};
use nix::{sys::signal::Signal, time::clock_getcpuclockid, unistd::Pid};
use support::happens;

/// How long a rate is measured for.
const WINDOW: Duration = Duration::from_secs(10);
/// Long enough for everybody to have finished joining.
const SETTLING: Duration = Duration::from_secs(1);

fn main() -> ExitCode {
    let mut table = Table::default();
    coming_and_going(&mut table);
    full_game(&mut table);
    traffic(&mut table);
    by_address(&mut table);
    through_a_relay(&mut table);
    among_robots(&mut table);
    under_flood(&mut table);
    if table.has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn coming_and_going(table: &mut Table) {
    let game = Game::new();
    let mut players = crowd(&game, 7);
    let (mut joins, mut quits) = (Vec::new(), Vec::new());
    for _ in 0..50 {
        let started = Instant::now();
        players.push(game.join("newcomer"));
        joins.push(time_until_all_see(&mut players, 7, started));

        let (mut leaver, started) = (players.pop().unwrap(), Instant::now());
        leaver.send("quit");
        quits.push(time_until_all_see(&mut players, 6, started));
    }
    table.times("process start until it and 7 others see each other", joins, Some(250.0));
    table.times("quit until gone from all 7", quits, None);

    // Killed just after it spoke, which is the worst moment.
    let mut victim = players.pop().unwrap();
    let dir = victim.catch_up().me.rat.dir;
    victim.send("left");
    victim.wait_until("its turn", |view| view.me.rat.dir != dir);
    let started = Instant::now();
    victim.process.signal(Signal::SIGKILL);
    let time = time_until_all_see(&mut players, 5, started);
    table.row("kill -9 until dropped by all", time.as_secs_f64(), "s", Some(5.5));
}

fn time_until_all_see(players: &mut [Player], others: usize, started: Instant) -> Duration {
    for player in players {
        player.wait_until("the right number of others", |view| view.others.len() == others);
    }
    started.elapsed()
}

fn full_game(table: &mut Table) {
    let game = Game::new();
    let mut players = crowd(&game, 64);
    for command in ["fire", "forward", "left"].repeat(3) {
        for player in &mut players {
            player.send(command);
        }
        sleep(SETTLING);
    }
    let total = |players: &mut [Player], count: fn(&mut Player) -> i32| -> i32 {
        players.iter_mut().map(count).sum()
    };
    assert!(happens(|| {
        total(&mut players, |player| player.catch_up().missile.iter().count() as i32) == 0
            && total(&mut players, |player| player.view.me.tags - player.view.me.tagged) == 0
    }));
    wait_for_agreement(&mut players);
    let tags = total(&mut players, |player| player.view.me.tags);
    println!("{} processes agree on every place and score after {tags} tags", players.len());

    let started = Instant::now();
    let mut late = Process::spawn(&mut game.command("late --headless"));
    assert!(late.finish().0 == 1 && late.stderr().contains("the game is full"));
    table.row(
        "the 65th is told that the game is full after",
        millis(started.elapsed()),
        "ms",
        None,
    );
    wait_for_agreement(&mut players);
}

fn traffic(table: &mut Table) {
    for size in [8, 32] {
        let game = Game::new();
        let _players = crowd(&game, size);
        let rate = bytes_a_second(&game, || sleep(WINDOW)) / size as f64;
        table.row(&format!("idle traffic a player, of {size}"), rate, "B/s", Some(60.0));
    }

    let game = Game::new();
    let (mut players, mut delays) = (crowd(&game, 8), Vec::new());
    let (moves, pause) = (8 * 5 * WINDOW.as_secs() as u32, Duration::from_millis(200 / 8));
    let rate = bytes_a_second(&game, || {
        let started = Instant::now();
        for turn in 1..=moves {
            delays.push(time_a_move(&mut players, turn as usize % 8));
            sleep((pause * turn).saturating_sub(started.elapsed()));
        }
    });
    table.row("traffic a player, of 8, at 5 moves a second", rate / 8.0, "B/s", Some(300.0));
    table.times("a command until all 7 others show it", delays, None);
}

fn time_a_move(players: &mut [Player], mover: usize) -> Duration {
    let (dir, started) = (players[mover].catch_up().me.rat.dir, Instant::now());
    players[mover].send("left");
    let rat = players[mover].wait_until("its turn", |view| view.me.rat.dir != dir).me.rat.clone();
    for player in players {
        player.wait_until("the turn", |view| view.rats().contains(&&rat));
    }
    started.elapsed()
}

/// The UDP payload of the whole game, as `--sniff` reports it.
fn bytes_a_second(game: &Game, activity: impl FnOnce()) -> f64 {
    let (sniffer, started) = (game.sniff(), Instant::now());
    activity();
    let size = |line: String| line.split_whitespace().nth(2).unwrap().parse::<f64>().unwrap();
    sniffer.unread_lines().map(size).sum::<f64>() / started.elapsed().as_secs_f64()
}

/// Loopback has next to no delay, so what is measured is the time that the processes add. Each is
/// on a multicast port of its own, and so hears the others only by unicast.
fn by_address(table: &mut Table) {
    let lans = [(); 8].map(|()| Game::new());
    let mut players = vec![lans[0].join(&format!("listener {LISTEN}"))];
    let joiner = format!("joiner {}", players[0].process.join_options());
    players.extend(lans[1..7].iter().map(|lan| lan.join(&joiner)));
    wait_for_agreement(&mut players);

    let mut joins = Vec::new();
    for _ in 0..50 {
        let started = Instant::now();
        players.push(lans[7].join(&joiner));
        joins.push(time_until_all_see(&mut players, 7, started));
        let mut leaver = players.pop().unwrap();
        leaver.send("quit");
        time_until_all_see(&mut players, 6, started);
    }
    table.usual_times("--join: process start until 8 see each other", joins, 50.0);

    players.push(lans[7].join(&joiner));
    table.usual_times("a command until 7 direct peers show it", time_moves(&mut players), 5.0);
}

/// The first player uses multicast alone, so the second relays its moves to the third.
fn through_a_relay(table: &mut Table) {
    let (here, there) = (Game::new(), Game::new());
    let mut players = vec![here.join("plain"), here.join(&format!("relay {LISTEN}"))];
    players.push(there.join(&format!("joiner {}", players[1].process.join_options())));
    table.usual_times("a command until a relayed peer shows it", time_moves(&mut players), 10.0);
}

/// Lets the game settle, and then times many moves of its first player.
fn time_moves(players: &mut [Player]) -> Vec<Duration> {
    sleep(SETTLING);
    wait_for_agreement(&mut *players);
    let mut delays = Vec::new();
    for _ in 0..200 {
        delays.push(time_a_move(players, 0));
        sleep(Duration::from_millis(25));
    }
    delays
}

/// Each acts five times a second. The measured process is a robot too, and the 64th player.
fn among_robots(table: &mut Table) {
    let game = Game::new();
    let mut robots = game.join("-robot -time_interval 200 host --bots 62");
    robots.wait_until("the bots", |view| view.others.len() == 62);
    let measured = game.join("-robot -time_interval 200 measured");
    robots.wait_until("it join", |view| view.others.len() == 63);
    sleep(SETTLING);
    let (pid, started) = (measured.process.pid(), Instant::now());
    let before = cpu_time(pid);
    sleep(WINDOW);
    let share = (cpu_time(pid) - before).div_duration_f64(started.elapsed());
    assert_eq!(robots.catch_up().others.len(), 63);
    table.row("one of 64 robots, headless: CPU", share * 100.0, "%", Some(5.0));
    table.row("one of 64 robots, headless: memory", peak_mib(pid), "MiB", Some(8.0));
}

fn under_flood(table: &mut Table) {
    const DATAGRAMS: u32 = 2_000_000;
    let game = Game::new();
    let (mut player, mut delays) = ([game.join("ann 3 1 n")], Vec::new());
    sleep(SETTLING);
    let started = Instant::now();
    let sent = thread::scope(|scope| {
        let counts = (0..DATAGRAMS).take_while(|_| started.elapsed() < WINDOW);
        let flood = scope.spawn(|| counts.map(|count| game.send(&flood_datagram(count))).count());
        while !flood.is_finished() {
            delays.push(time_a_move(&mut player, 0));
            sleep(Duration::from_millis(20));
        }
        flood.join().unwrap()
    });
    table.row("flood: sent", sent as f64 / started.elapsed().as_secs_f64(), "datagrams/s", None);
    table.times("flood: a command until it shows", delays, None);
    table.row("flood: memory", peak_mib(player[0].process.pid()), "MiB", Some(8.0));
}

/// A settled game of separate processes, with names of 8 bytes.
fn crowd(game: &Game, size: usize) -> Vec<Player> {
    let mut players: Vec<_> = (0..size).map(|n| game.join(&format!("player{n:02}"))).collect();
    sleep(SETTLING);
    wait_for_agreement(&mut players);
    players
}

fn cpu_time(pid: Pid) -> Duration {
    clock_getcpuclockid(pid).and_then(|clock| clock.now()).unwrap().into()
}

fn peak_mib(pid: Pid) -> f64 {
    peak_kib(pid) as f64 / 1024.0
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

#[derive(Default)]
struct Table {
    has_missed: bool,
}

impl Table {
    fn row(&mut self, what: &str, figure: f64, unit: &str, limit: Option<f64>) {
        let is_missed = limit.is_some_and(|limit| figure > limit);
        let verdict = if is_missed { "MISSED" } else { "met" };
        let target = limit.map_or(String::new(), |limit| format!("  (target {limit}: {verdict})"));
        println!("{what:<60} {figure:>9.1} {unit}{target}");
        self.has_missed |= is_missed;
    }

    /// The limit, in milliseconds, is for the worst.
    fn times(&mut self, what: &str, times: Vec<Duration>, limit: Option<f64>) {
        self.median_and_worst(what, times, [None, limit]);
    }

    /// The limit is for the median, since the worst is that of processes waiting for a core.
    fn usual_times(&mut self, what: &str, times: Vec<Duration>, limit: f64) {
        self.median_and_worst(what, times, [Some(limit), None]);
    }

    fn median_and_worst(&mut self, what: &str, mut times: Vec<Duration>, limits: [Option<f64>; 2]) {
        times.sort();
        self.row(&format!("{what}: median"), millis(times[times.len() / 2]), "ms", limits[0]);
        let worst = millis(times[times.len() - 1]);
        self.row(&format!("    worst of {}", times.len()), worst, "ms", limits[1]);
    }
}
