//! Times `mazearena`, and the recordings that it makes. This program is also the bots that play.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    collections::VecDeque,
    env, fs,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use nix::{
    sched::{CpuSet, sched_getaffinity, sched_setaffinity},
    unistd::Pid,
};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use serde_json::Value;
use support::Terminal;
use tempfile::TempDir;

const IDLE_TURNS: u32 = 5000;
const REPEATS: usize = 3;

fn main() {
    match env::args().nth(1).as_deref() {
        Some("idler") => return idle(),
        Some("quitter") => return println!("quit"),
        Some("seeker") => return seek_gold(),
        Some("rat") => return scurry(),
        _ => {}
    }
    let turn = || {
        let (time, _) = contest("idler", 2, "--games 10 --jobs 1 goldchase --chase");
        time.div_duration_f64(time_round_trips(10 * 2 * IDLE_TURNS))
    };
    // The arena keeps a game on one core, where a round trip is far quicker.
    println!("a turn: {:.2} pipe round trips on one core (target 2)", on_one_core(|| median(turn)));

    let start = median(|| {
        let (time, _) = contest("quitter", 4, "--games 100 --jobs 1 goldchase --chase");
        time.div_duration_f64(on_one_core(|| time_plain_starts(100 * 4)))
    });
    println!("a bot's start and end in the sandbox: {start:.1} plain ones");

    let chase =
        |jobs| contest("seeker", 4, &format!("--games 1000 --jobs {jobs} goldchase --chase"));
    let (time, standings) = on_one_core(|| chase(1));
    let speed = standings["seconds_of_play"].as_f64().unwrap() / time.as_secs_f64();
    println!("1,000 chases of 4 on one core: {time:.1?}, {speed:.0} times real time (target 300)");
    let gain = time.div_duration_f64(chase(2).0);
    println!("two jobs against one: {gain:.2} times as fast (target 1.7)");

    let (usual, large) = (class(16), class(160));
    let growth = large.div_duration_f64(usual);
    println!(
        "a class of 16: {usual:.0?} a student, and {growth:.2} times that with 160 (target 1)"
    );

    // A version manager's `python3` is a script, which takes longer to start than the bot to play.
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    let example = &*format!("--entry=ann={} examples/goldchase_bot.py", python.trim());
    let others = "--entry=hard --games=50 --jobs=1 goldchase --chase".split(' ');
    let arguments = [example].into_iter().chain(others).map(String::from);
    let chase = time_arena(env!("CARGO_MANIFEST_DIR").as_ref(), arguments).0 / 50;
    println!("the Python example's chase: {chase:.0?} (target 60ms)");

    for length in ["5m", "60m"] {
        let folder = TempDir::new().unwrap();
        let path = folder.path().display();
        contest("rat", 8, &format!("--games 1 --record {path} mazewar --match {length}"));
        let file = folder.path().join("1.rec");
        let (kilobytes, (jump, memory)) =
            (file.metadata().unwrap().len() / 1000, time_jumps(&file));
        println!(
            "a {length} match of 8: {kilobytes} kB, the slowest jump {jump:.0?}, peak {memory}"
        );
    }
    println!("(targets: 500 kB for 5m, and for 60m a jump of 100 ms and no more memory)");
}

fn median(mut measure: impl FnMut() -> f64) -> f64 {
    let mut figures = [(); REPEATS].map(|()| measure());
    figures.sort_by(f64::total_cmp);
    figures[REPEATS / 2]
}

fn on_one_core<T>(work: impl FnOnce() -> T) -> T {
    let (me, mut one) = (Pid::from_raw(0), CpuSet::new());
    let all = sched_getaffinity(me).unwrap();
    one.set((0..).find(|&core| all.is_set(core) == Ok(true)).unwrap()).unwrap();
    sched_setaffinity(me, &one).unwrap();
    let result = work();
    sched_setaffinity(me, &all).unwrap();
    result
}

/// How long a contest between copies of one bot took, and its standings.
fn contest(bot: &str, copies: usize, arguments: &str) -> (Duration, Value) {
    let folder = TempDir::new().unwrap();
    fs::copy(env::current_exe().unwrap(), folder.path().join("bot")).unwrap();
    let entries = (1..=copies).map(|number| format!("--entry={bot}{number}=./bot {bot}"));
    time_arena(folder.path(), entries.chain(arguments.split(' ').map(String::from)))
}

/// The time that each student adds to a contest with the default number of games.
fn class(students: u32) -> Duration {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("hall.txt"), "1\n**********\n*         \n**********\n").unwrap();
    for student in 0..students {
        let own = folder.path().join(format!("class/{student}"));
        let runner =
            "while read -r line; do case $line in *start*|*reply*) echo right;; esac; done";
        fs::create_dir_all(&own).and_then(|()| fs::write(own.join("run"), runner)).unwrap();
    }
    let arguments = "--class class goldchase --chase hall.txt".split(' ').map(String::from);
    time_arena(folder.path(), arguments).0 / students
}

fn time_arena(folder: &Path, arguments: impl Iterator<Item = String>) -> (Duration, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazearena"));
    command.current_dir(folder).args(["--json", "--seed", "1"]).args(arguments);
    let start = Instant::now();
    let output = command.output().unwrap();
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    (start.elapsed(), serde_json::from_slice(&output.stdout).unwrap())
}

fn time_plain_starts(count: u32) -> Duration {
    let (mut bot, start) = (Command::new(env::current_exe().unwrap()), Instant::now());
    bot.arg("quitter");
    for _ in 0..count {
        assert_eq!(bot.output().unwrap().stdout, b"quit\n");
    }
    start.elapsed()
}

fn time_round_trips(count: u32) -> Duration {
    let mut cat = Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (cat.stdin.take().unwrap(), BufReader::new(cat.stdout.take().unwrap()));
    let start = Instant::now();
    for _ in 0..count {
        input.write_all(b"wait\n").and_then(|()| output.skip_until(b'\n')).unwrap();
    }
    let time = start.elapsed();
    drop(input);
    cat.wait().unwrap();
    time
}

/// The slowest of some jumps in a paused replay, from the key to the screen, and the peak memory.
fn time_jumps(file: &Path) -> (Duration, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazewar"));
    let terminal = Terminal::spawn(command.arg("--replay").arg(file), 24, 80);
    terminal.wait_for("Replay x1");
    terminal.send(" ");
    terminal.wait_for("Paused");
    let (end, left, down) = ("\x1b[F", "\x1b[D", "\x1b[B");
    let jumps = [end, left, left, down, left, down, left, "[", end, down].map(|key| {
        let (before, start) = (terminal.lines().pop(), Instant::now());
        terminal.send(key);
        terminal.wait_until("the jump", |it| it.lines().pop() != before);
        start.elapsed()
    });
    let status = fs::read_to_string(format!("/proc/{}/status", terminal.pid())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    (jumps.into_iter().max().unwrap(), peak.trim().into())
}

fn lines() -> impl Iterator<Item = String> {
    io::stdin().lines().map_while(Result::ok)
}

/// Answers at once, without looking.
fn idle() {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    for turn in 1..=IDLE_TURNS {
        let command = if turn < IDLE_TURNS { b"wait\n" } else { b"quit\n" };
        input.skip_until(b'\n').and_then(|_| output.write_all(command)).unwrap();
    }
}

/// A rat that is never still, which makes the largest recording.
fn scurry() {
    let commands = ["forward", "forward", "forward", "back", "left", "right", "fire"];
    let mut dice = None;
    for line in lines() {
        let seed = || Xoshiro256PlusPlus::seed_from_u64(crc32fast::hash(line.as_bytes()).into());
        println!("{}", commands.choose(dice.get_or_insert_with(seed)).unwrap());
    }
}

/// As examples/goldchase_bot.py: to the nearest gold, and with the real gold to the nearest exit.
fn seek_gold() {
    let place = |x: &Value, y: &Value| (x.as_u64().unwrap() as usize, y.as_u64().unwrap() as usize);
    let (mut rows, mut is_carrying) = (Vec::<Vec<u8>>::new(), false);
    for text in lines().filter(|text| !text.contains(r#""event":"moved""#)) {
        let line: Value = serde_json::from_str(&text).unwrap();
        let here = match line["event"].as_str().unwrap() {
            "start" => {
                let list = |name| line[name].as_array().unwrap().iter();
                rows = list("walls").map(|row| row.as_str().unwrap().into()).collect();
                for (x, y) in list("gold").map(|gold| place(&gold[0], &gold[1])) {
                    rows[y][x] = b'G';
                }
                let me = list("players").find(|player| player["number"] == line["me"]).unwrap();
                place(&me["x"], &me["y"])
            }
            "reply" => {
                let (x, y) = place(&line["x"], &line["y"]);
                rows[y][x] = b' ';
                is_carrying |= line["result"] == "real_gold" || line["result"] == "stole";
                (x, y)
            }
            "found" => {
                let (x, y) = place(&line["x"], &line["y"]);
                rows[y][x] = b' ';
                continue;
            }
            event => {
                is_carrying &= event != "stole";
                continue;
            }
        };
        println!("{}", first_step(rows.clone(), here, (!is_carrying).then_some(b'G')));
    }
}

/// Towards the nearest such mark, or with `None` off the map.
fn first_step(mut rows: Vec<Vec<u8>>, from: (usize, usize), goal: Option<u8>) -> &'static str {
    let mut queue = VecDeque::from([(from, None)]);
    while let Some(((x, y), first)) = queue.pop_front() {
        for (command, dx, dy) in [("left", -1, 0), ("down", 0, 1), ("up", 0, -1), ("right", 1, 0)] {
            let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
            match rows.get_mut(y).and_then(|row| row.get_mut(x)) {
                mark if mark.as_deref() == goal.as_ref() => return first.unwrap_or(command),
                None | Some(b'*') => {}
                Some(mark) => {
                    *mark = b'*';
                    queue.push_back(((x, y), first.or(Some(command))));
                }
            }
        }
    }
    "wait"
}
