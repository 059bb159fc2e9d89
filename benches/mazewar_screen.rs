//! Measures what Mazewar's screen costs, in bytes a frame and in CPU, and what a recording costs.
//! It fails if it misses a target.
//!
//! Name other builds to measure them too: `cargo bench --bench mazewar_screen -- PROGRAM...`

#[allow(unused_imports, reason = "the tests use the rest")]
#[path = "../tests/mazewar/harness/mod.rs"]
mod harness;
#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    env, fs,
    process::{Command, ExitCode},
    thread::sleep,
    time::{Duration, Instant},
};

use goldchase::mazewar::simulated::{Entrant, Maze, Simulation, Strength};
use harness::{Game, peak_kib};
use nix::{sys::signal::Signal, time::clock_getcpuclockid};
use support::Terminal;
use tempfile::NamedTempFile;

/// Rows, columns, and the most bytes that the median frame may take.
const SCREENS: [(u16, u16, f64); 2] = [(24, 80, 2475.0), (60, 200, 8250.0)];
const MAX_CPU_PERCENT: f64 = 5.0;
const MAX_MIB: f64 = 8.0;
const MAX_RECORDING_KB: f64 = 500.0;
const MAX_JUMP_MS: f64 = 100.0;
/// Of the memory for a replay of an hour to that for one of five minutes.
const MAX_MEMORY_RATIO: f64 = 1.2;

/// A tour of the warren from `1 6 n`. Every key changes the view.
const TOUR: &str = "ddfddfddsddsddddsddfddddsddfdddddddddfddadds";
/// A frame is over when the terminal has been sent nothing for this long.
const SILENCE: Duration = Duration::from_millis(150);
/// How long CPU time is measured for.
const WINDOW: Duration = Duration::from_secs(10);

fn main() -> ExitCode {
    let mut has_missed = false;
    let ours = env!("CARGO_BIN_EXE_mazewar");
    let others = env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    for program in [ours.to_owned()].into_iter().chain(others) {
        println!("{program}");
        for (rows, columns, max_bytes) in SCREENS {
            let bytes = median_frame(&program, rows, columns);
            let (cpu, memory) = among_robots(&program, rows, columns);
            for (what, figure, unit, limit) in [
                ("median frame, walking and turning", bytes, "B", max_bytes),
                ("one of 64 robots: CPU", cpu, "%", MAX_CPU_PERCENT),
                ("one of 64 robots: memory", memory, "MiB", MAX_MIB),
            ] {
                let what = format!("{columns}x{rows}, {what}");
                has_missed |= report(&what, figure, unit, limit) && program == ours;
            }
        }
    }

    let [short, long] = ["5m", "1h"].map(record_eight_robots);
    let size = fs::metadata(&short).unwrap().len() as f64 / 1000.0;
    let [(_, short_memory), (jump, memory)] = [(&short, 4), (&long, 59)].map(jump_by_minutes);
    for (what, figure, unit, limit) in [
        ("a recorded 5-minute match of 8 at the top speed", size, "kB", MAX_RECORDING_KB),
        ("the slowest of 59 jumps in a replay of an hour", jump, "ms", MAX_JUMP_MS),
        ("its memory, against that for 5 minutes", memory / short_memory, "x", MAX_MEMORY_RATIO),
    ] {
        has_missed |= report(what, figure, unit, limit);
    }
    if has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// True if the target is missed.
fn report(what: &str, figure: f64, unit: &str, limit: f64) -> bool {
    let verdict = if figure > limit { "MISSED" } else { "met" };
    println!("{what:<60} {figure:>9.1} {unit}  (target {limit}: {verdict})");
    figure > limit
}

fn record_eight_robots(length: &str) -> NamedTempFile {
    let robot =
        |n| Entrant { name: format!("bot{n}").parse().unwrap(), robot: Some(Strength::Hard) };
    let entrants = (1..=8).map(robot).collect();
    let mut game = Simulation::new(&Maze::built_in(), length.parse().unwrap(), entrants, 1);
    game.record();
    while game.advance() {}
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, game.into_recording().unwrap().unwrap()).unwrap();
    file
}

/// The milliseconds from key to screen of the slowest jump, and the peak memory in KiB.
fn jump_by_minutes((file, minutes): (&NamedTempFile, u32)) -> (f64, f64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazewar"));
    let terminal = Terminal::spawn(command.arg("--replay").arg(file.path()), 24, 80);
    terminal.wait_for("q quit");
    terminal.send(" [");
    terminal.wait_for("Paused x1  0:00.0");
    let jump = |minute| {
        let pressed = Instant::now();
        terminal.send("\x1bOA");
        terminal.wait_for(&format!(" {minute}:00.0 /"));
        pressed.elapsed()
    };
    let slowest = (1..=minutes).map(jump).max().unwrap();
    (slowest.as_secs_f64() * 1000.0, peak_kib(terminal.pid()) as f64)
}

fn start(program: &str, game: &Game, arguments: &str, rows: u16, columns: u16) -> Terminal {
    let mut command = Command::new(program);
    let terminal = Terminal::spawn(command.args(game.command(arguments).get_args()), rows, columns);
    terminal.wait_for("q quit");
    terminal
}

fn median_frame(program: &str, rows: u16, columns: u16) -> f64 {
    let game = Game::new();
    let terminal = start(program, &game, "ann 1 6 n", rows, columns);
    let mut sent = bytes_once_silent(&terminal);
    let mut frames = Vec::new();
    for key in TOUR.bytes() {
        terminal.send([key]);
        terminal.wait_until("a frame", |terminal| terminal.output().len() > sent);
        let total = bytes_once_silent(&terminal);
        frames.push(total - sent);
        sent = total;
    }
    frames.sort();
    frames[frames.len() / 2] as f64
}

/// All the bytes that the terminal has been sent.
fn bytes_once_silent(terminal: &Terminal) -> usize {
    loop {
        let before = terminal.output().len();
        sleep(SILENCE);
        if terminal.output().len() == before {
            return before;
        }
    }
}

/// The share of a core and the peak memory. Each robot acts five times a second, and the measured
/// process is the 64th.
fn among_robots(program: &str, rows: u16, columns: u16) -> (f64, f64) {
    let game = Game::new();
    let mut robots = game.join("-robot -time_interval 200 host --bots 62");
    robots.wait_until("the bots", |view| view.others.len() == 62);
    let mut terminal = start(program, &game, "-robot -time_interval 200 screen", rows, columns);
    sleep(Duration::from_secs(1));

    let clock = clock_getcpuclockid(terminal.pid()).unwrap();
    let cpu_time = || Duration::from(clock.now().unwrap());
    let (before, started) = (cpu_time(), Instant::now());
    sleep(WINDOW);
    let share = (cpu_time() - before).div_duration_f64(started.elapsed());
    assert_eq!(robots.catch_up().others.len(), 63);
    let memory = peak_kib(terminal.pid()) as f64 / 1024.0;
    terminal.signal(Signal::SIGTERM);
    terminal.wait_for_exit();
    (100.0 * share, memory)
}
