//! Times real `goldchase` processes against `cat` echoing a key on the same kind of terminal.
//!
//! Rounds of the two alternate, and a time is that at which the last byte of a frame arrived.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    cell::Cell,
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    os::fd::AsFd,
    process::{self, Child, ChildStdin, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use goldchase::cell::{G_FOOL, G_GOLD, G_PLR0, G_WALL};
use nix::{
    poll::{PollFd, PollFlags, ppoll},
    pty::PtyMaster,
    sys::{
        signal::{Signal, kill},
        termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr},
    },
    unistd::{Pid, geteuid},
};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use support::{
    PATIENCE,
    terminal::{open_pty, spawn_on},
};

const BINARY: &str = env!("CARGO_BIN_EXE_goldchase");
const ROUNDS: usize = 6;
const KEYSTROKES: usize = 250;
const LOCK_STEPS: usize = 2000;
const TYPED_AHEAD: usize = 1000;
/// Long enough for a frame to end, and for everybody to be asleep before the next key.
const PAUSE: Duration = Duration::from_micros(500);
const SETTLING: Duration = Duration::from_millis(100);
const PACED_STEPS: usize = 200;
/// Slower than the top speed of a game with rounds, so that no step waits for its turn.
const PACE: Duration = Duration::from_millis(130);

/// Map width and height, then terminal columns and rows.
const SCENES: [[usize; 4]; 4] =
    [[80, 26, 82, 29], [260, 80, 262, 83], [78, 21, 80, 24], [1000, 1000, 80, 24]];
/// A window so large that the players of a game with rounds are figures with names.
const FIGURES: [usize; 4] = [78, 21, 200, 55];

fn main() {
    println!("map        terminal  echo us  own/echo  other/echo  moves/echo  wake-ups  RSS KiB");
    for scene @ [width, height, columns, rows] in SCENES {
        let mut game = Game::start(BINARY, scene, &[]);
        let wake_ups = game.idle_wake_ups();
        let [mut echo, mut own, mut other, mut typed_ahead] = [const { Vec::new() }; 4];
        for _ in 0..ROUNDS {
            echo.extend(time_echoes());
            for _ in 0..KEYSTROKES {
                let [mover, other_player] = game.time_step(PAUSE);
                own.extend(mover);
                other.extend(other_player);
            }
            typed_ahead.push(game.time_typing_ahead());
        }
        let echo = median(echo);
        // On a map that scrolls, the other player is usually looking elsewhere.
        let other =
            if width < columns { format!("{:.2}", median(other) / echo) } else { "-".into() };
        println!(
            "{:<10} {:<8} {:8.1} {:9.2} {other:>11} {:11.1} {wake_ups:9} {:8}",
            format!("{width}x{height}"),
            format!("{columns}x{rows}"),
            echo * 1e6,
            median(own) / echo,
            echo / median(typed_ahead),
            game.players[0].status("VmRSS:"),
        );
    }
    compare_rounds();
    compare_lock_step();
}

/// Steps in a game with rounds. `BASELINE` may name another build, which then takes turns with ours.
fn compare_rounds() {
    println!("\nrounds     terminal build     own/echo  other/echo  bytes a step");
    let builds = [("this", Some(BINARY.into())), ("baseline", env::var("BASELINE").ok())];
    for scene @ [width, height, columns, rows] in [SCENES[2], SCENES[1], FIGURES] {
        let start = |(build, binary): &(_, Option<String>)| {
            let game = Game::start(binary.as_ref()?, scene, &["--rounds"]);
            Some((*build, game, [const { Vec::new() }; 2]))
        };
        let mut games = Vec::from_iter(builds.iter().filter_map(start));
        let (cat, mut echoes) = (start_cat(), Vec::new());
        let pause = PACE / (games.len() as u32 + 1);
        // The feed's first lines go after a while, and would count as a step's bytes.
        thread::sleep(Duration::from_secs(10));
        for (_, game, _) in &games {
            arrivals(&game.players, SETTLING);
            game.players[0].bytes.set(0);
        }
        for _ in 0..PACED_STEPS {
            echoes.extend(time_keys(&cat, b"x", pause)[0]);
            for (_, game, [own, other]) in &mut games {
                let [mover, other_player] = game.time_step(pause);
                own.extend(mover);
                other.extend(other_player);
            }
        }
        let echo = median(echoes);
        for (build, game, times) in games {
            let [own, other] = times.map(|times| median(times) / echo);
            println!(
                "{:<10} {:<8} {build:<8} {own:9.2} {other:11.2} {:13.1}",
                format!("{width}x{height}"),
                format!("{columns}x{rows}"),
                game.players[0].bytes.get() as f64 / PACED_STEPS as f64,
            );
        }
    }
}

/// A program that waits for each reply of `--headless`, against the same line echoed by `cat`.
fn compare_lock_step() {
    let mut map = tempfile::NamedTempFile::new().unwrap();
    // The gold and the player are too far apart, with this seed, for a step to find it.
    writeln!(map, "1\n{}", [" ".repeat(80), " ".repeat(80)].join("\n")).unwrap();
    let name = format!("--game=bench-{}", process::id());
    let mut game =
        Pipes::spawn(Command::new(BINARY).arg(map.path()).args(["--headless", "--seed=1", &name]));
    game.output.read_line(&mut String::new()).unwrap();
    let mut cat = Pipes::spawn(&mut Command::new("cat"));
    let (mut echoes, mut moves) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let commands = ["left\n", "right\n"].into_iter().cycle().take(LOCK_STEPS);
        echoes.extend(commands.clone().map(|line| cat.time_answer(line, line)));
        moves.extend(commands.map(|line| game.time_answer(line, "moved")));
    }
    let echo = median(echoes);
    println!("\npipe round trip us  headless move/round trip");
    println!("{:18.1} {:25.2}", echo * 1e6, median(moves) / echo);
    for Pipes { mut child, input, .. } in [game, cat] {
        drop(input);
        child.wait().unwrap();
    }
}

struct Pipes {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Pipes {
    fn spawn(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Self { child, input, output: BufReader::new(output) }
    }

    fn time_answer(&mut self, line: &str, expected: &str) -> Duration {
        let (mut answer, sent) = (String::new(), Instant::now());
        self.input.write_all(line.as_bytes()).unwrap();
        self.output.read_line(&mut answer).unwrap();
        let time = sent.elapsed();
        assert!(answer.contains(expected), "{answer}");
        time
    }
}

fn start_cat() -> [Process; 1] {
    let cat = Process::spawn(&mut Command::new("cat"), 80, 24);
    let mut modes = tcgetattr(&cat.terminal).unwrap();
    cfmakeraw(&mut modes);
    tcsetattr(&cat.terminal, SetArg::TCSANOW, &modes).unwrap();
    [cat]
}

fn time_echoes() -> Vec<Duration> {
    let cat = start_cat();
    (0..KEYSTROKES).filter_map(|_| time_keys(&cat, b"x", PAUSE)[0]).collect()
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

/// Two players, of whom the first walks.
struct Game {
    players: [Process; 2],
    segment: String,
    cells: Vec<u8>,
    width: usize,
    here: usize,
    came_from: usize,
    rng: Xoshiro256PlusPlus,
}

impl Game {
    fn start(binary: &str, [width, height, columns, rows]: [usize; 4], options: &[&str]) -> Self {
        let mut map = tempfile::NamedTempFile::new().unwrap();
        let generate = ["--seed=1".into(), format!("--generate={width}x{height}")];
        map.write_all(&Command::new(BINARY).args(generate).output().unwrap().stdout).unwrap();
        let name = format!("bench-{}", rand::random::<u32>());
        let players = [(); 2].map(|()| {
            let mut command = Command::new(binary);
            command.arg(map.path()).args(["--seed=1", "--game", &name]).args(options);
            let player = Process::spawn(&mut command, columns, rows);
            if options.is_empty() {
                player.read_until("Player ");
            } else {
                player.read_until("★");
                (&player.terminal).write_all(b"\r").unwrap();
            }
            player
        });
        let segment = format!("/dev/shm/goldchase.{}.{name}", geteuid());
        let cells = read_cells(&segment, width * height);
        let here = cells.iter().position(|cell| cell & G_PLR0 != 0).unwrap();
        let rng = Xoshiro256PlusPlus::seed_from_u64(1);
        Self { players, segment, cells, width, here, came_from: here, rng }
    }

    fn idle_wake_ups(&self) -> u64 {
        let switches = || self.players.iter().map(|it| it.status("voluntary_ctxt_switches:"));
        arrivals(&self.players, Duration::from_secs(1));
        let before: u64 = switches().sum();
        thread::sleep(Duration::from_secs(1));
        switches().sum::<u64>() - before
    }

    fn time_step(&mut self, pause: Duration) -> [Option<Duration>; 2] {
        let key = self.next_key();
        time_keys(&self.players, &[key], pause)
    }

    /// For each move. The closing `m` opens a dialog, so there is a frame even after a round trip.
    fn time_typing_ahead(&mut self) -> Duration {
        let keys: Vec<_> = (0..TYPED_AHEAD).map(|_| self.next_key()).chain(*b"m").collect();
        let [time, _] = time_keys(&self.players, &keys, SETTLING);
        time_keys(&self.players, b"\x7f", SETTLING);
        let cells = read_cells(&self.segment, self.cells.len());
        assert!(cells[self.here] & G_PLR0 != 0, "a move was lost");
        time.unwrap() / TYPED_AHEAD as u32
    }

    /// A random walk that touches no gold, and turns back only when it must.
    fn next_key(&mut self) -> u8 {
        let (here, width) = (self.here, self.width);
        let around = [here - 1, here + width, here.wrapping_sub(width), here + 1];
        let is_open =
            |to| self.cells.get(to).is_some_and(|it| it & (G_WALL | G_GOLD | G_FOOL) == 0);
        let open: Vec<_> = b"hjkl".iter().zip(around).filter(|&(_, to)| is_open(to)).collect();
        let onward: Vec<_> = open.iter().filter(|&&(_, to)| to != self.came_from).collect();
        let &(&key, to) = onward.choose(&mut self.rng).copied().unwrap_or(&open[0]);
        (self.came_from, self.here) = (here, to);
        key
    }
}

fn read_cells(segment: &str, count: usize) -> Vec<u8> {
    let mut bytes = fs::read(segment).unwrap();
    bytes.split_off(bytes.len() - count)
}

/// Types at the first process, and says how long each took to finish answering, if it did.
fn time_keys<const N: usize>(
    processes: &[Process; N],
    keys: &[u8],
    quiet: Duration,
) -> [Option<Duration>; N] {
    let sent = Instant::now();
    (&processes[0].terminal).write_all(keys).unwrap();
    let mut last = [None; N];
    while last[0].is_none() {
        assert!(sent.elapsed() < PATIENCE, "no answer");
        let more = arrivals(processes, quiet);
        last = std::array::from_fn(|index| more[index].or(last[index]));
    }
    last.map(|arrival: Option<Instant>| Some(arrival? - sent))
}

/// Reads until all have been quiet for so long, and says when each last wrote.
fn arrivals<const N: usize>(processes: &[Process; N], quiet: Duration) -> [Option<Instant>; N] {
    let (mut last, mut buffer) = ([None; N], [0; 4096]);
    let mut fds =
        processes.each_ref().map(|it| PollFd::new(it.terminal.as_fd(), PollFlags::POLLIN));
    while ppoll(&mut fds, Some(quiet.into()), None).unwrap() > 0 {
        let now = Instant::now();
        for index in (0..N).filter(|&index| fds[index].any() == Some(true)) {
            let Process { terminal, bytes, .. } = &processes[index];
            let length = Read::read(&mut &*terminal, &mut buffer).unwrap();
            assert_ne!(length, 0);
            bytes.set(bytes.get() + length);
            last[index] = Some(now);
        }
    }
    last
}

struct Process {
    child: Child,
    terminal: PtyMaster,
    /// How many it has written.
    bytes: Cell<usize>,
}

impl Process {
    fn spawn(command: &mut Command, columns: usize, rows: usize) -> Self {
        let (terminal, slave) = open_pty(rows as u16, columns as u16);
        Self { child: spawn_on(&slave, command), terminal, bytes: Cell::new(0) }
    }

    fn read_until(&self, text: &str) {
        let (mut seen, mut buffer) = (Vec::new(), [0; 4096]);
        while !String::from_utf8_lossy(&seen).contains(text) {
            let length = (&self.terminal).read(&mut buffer).unwrap();
            seen.extend(&buffer[..length]);
        }
    }

    /// A number from /proc.
    fn status(&self, field: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let value = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        value.split_whitespace().next().unwrap().parse().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGTERM).unwrap();
        self.child.wait().unwrap();
    }
}
