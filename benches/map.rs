//! Times one step through `Map`, from C++ and from Rust, against ncurses alone.
//!
//! `drawMap` is not told what has changed, so it must read the whole board. The program that it is
//! compared with knows the two cells, and draws only those.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    env, io, iter,
    process::{self, Command, Stdio},
    sync::atomic::{AtomicU8, Ordering::Relaxed},
    thread,
    time::Duration,
};

use goldchase::{Map, cell::G_PLR0};
use nix::time::ClockId;
use support::{
    solutions::link_with_libmap,
    terminal::{open_pty, spawn_on},
};

const ROUNDS: usize = 9;
const STEPS: u32 = 5000;
/// Rows and columns: the usual board, and one with ten times its cells.
const BOARDS: [(u16, u16); 2] = [(21, 78), (67, 245)];

fn main() {
    if let [_, role, height, width, _] = &Vec::from_iter(env::args())[..]
        && role == "rust"
    {
        walk(height.parse().unwrap(), width.parse().unwrap());
    }
    let cpp = link_with_libmap("benches/map_steps.cpp", "map-steps", "-O2 -Ivendor/libmap");
    let programs = [("bare", &cpp), ("map", &cpp), ("rust", &env::current_exe().unwrap())];
    println!("board   ncurses us  C++/ncurses  Rust/ncurses");
    for (height, width) in BOARDS {
        let mut times = [const { Vec::new() }; 3];
        for _ in 0..ROUNDS {
            for ((role, program), times) in programs.iter().zip(&mut times) {
                times.push(time_step(Command::new(program).arg(role), height, width));
            }
        }
        let [bare, cpp, rust] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        let board = format!("{width}x{height}");
        println!("{board:7} {bare:10.1} {:12.2} {:13.2}", cpp / bare, rust / bare);
    }
}

fn time_step(command: &mut Command, height: u16, width: u16) -> f64 {
    let (mut master, terminal) = open_pty(height + 3, width + 2);
    thread::spawn(move || io::copy(&mut master, &mut io::sink()));
    command.args([height.into(), width.into(), STEPS].map(|it: u32| it.to_string()));
    let child = spawn_on(&terminal, command.env("TERM", "xterm-256color").stderr(Stdio::piped()));
    String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap().parse().unwrap()
}

/// What map_steps.cpp does.
fn walk(height: usize, width: usize) -> ! {
    let board = Vec::from_iter(iter::repeat_with(AtomicU8::default).take(height * width));
    let mut map = Map::new(&board, height, width).unwrap();
    let middle = &board[height / 2 * width + width / 2..];
    let clock = || ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap();
    let start = clock();
    for count in 0..STEPS as usize {
        middle[count % 2].store(0, Relaxed);
        middle[1 - count % 2].store(G_PLR0, Relaxed);
        map.draw_map();
    }
    let step = Duration::from(clock() - start) / STEPS;
    eprint!("{}", step.as_secs_f64() * 1e6);
    // Dropping the `Map` would wait for a key.
    process::exit(0)
}
