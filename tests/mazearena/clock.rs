//! A bot is held to its own processor time, whatever its rivals and the machine are doing.

use std::process::Stdio;

use nix::{
    sched::{CpuSet, sched_getcpu, sched_setaffinity},
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    arena::{Arena, ONE_MATCH, Report, WAITS},
    support::happens,
};

const THINK: &str = "
import os, signal, sys, time
def think(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def in_child(work):
    done, doing = os.pipe()
    if os.fork() == 0: work(); os._exit(0)
    os.close(doing); os.read(done, 1)
";
const BUSY_RIVAL: &str =
    "for n in 1 2 3 4; do (while :; do :; done) & done; while read -r line; do echo wait; done";

/// A rat that does this in its fourth turn.
fn bot(arena: &Arena, name: &str, work: &str) -> String {
    let turns = format!(
        "for turn, line in enumerate(sys.stdin):\n    if turn == 3: {work}\n    print('wait', flush=True)\n"
    );
    arena.python_bot(name, &format!("{THINK}{turns}"))
}

/// The test's thread stays on its core, and so do all the processes that it starts.
fn run_on_one_core(arena: &Arena, entries: &[String], arguments: &str) -> Report {
    let mut one = CpuSet::new();
    one.set(sched_getcpu().unwrap())
        .and_then(|()| sched_setaffinity(Pid::from_raw(0), &one))
        .unwrap();
    arena.run(&Vec::from_iter(entries.iter().map(String::as_str)), arguments)
}

#[test]
fn thinking_too_long_forfeits_in_whichever_process_it_is_done() {
    for work in [
        "think(0.3)",
        "in_child(lambda: think(0.3))",
        "[(in_child(lambda: think(0.03)), os.wait()) for _ in range(10)]",
        "[in_child(lambda: os.fork() or think(0.03)) for _ in range(10)]",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); [in_child(lambda: think(0.1)) for _ in range(20)]",
    ] {
        let arena = Arena::new();
        let report = arena
            .run(&[&bot(&arena, "ann", work), "easy"], &format!("--time-limit 150 {ONE_MATCH}"));
        assert!(
            report.stderr.contains("more than 150ms of processor time"),
            "{work}: {}",
            report.stderr
        );
    }
}

#[test]
fn neither_sleeping_nor_earlier_turns_count_as_processor_time() {
    let arena = Arena::new();
    let steady = "for turn, line in enumerate(sys.stdin): think(0.05 * (turn < 8)); print('wait', flush=True)";
    let bots = [
        bot(&arena, "ann", "time.sleep(0.5)"),
        arena.python_bot("bob", &format!("{THINK}{steady}")),
    ];
    assert_eq!(
        arena.run(&[&bots[0], &bots[1]], &format!("--time-limit 150 {ONE_MATCH}")).stderr,
        ""
    );
}

#[test]
fn rivals_that_think_out_of_turn_cost_nobody_a_game() {
    let arena = Arena::new();
    let mut entries = vec![bot(&arena, "ann", "think(0.2)")];
    entries.extend((0..3).map(|number| format!("rival{number}={BUSY_RIVAL}")));
    assert_eq!(
        run_on_one_core(&arena, &entries, &format!("--time-limit 400 {ONE_MATCH}")).stderr,
        ""
    );
}

#[test]
fn a_bot_cannot_think_through_a_rivals_slow_turn() {
    let arena = Arena::new();
    let ponderer =
        "import threading\nthreading.Thread(target=think, args=[600], daemon=True).start()
for turn, line in enumerate(sys.stdin):
    if turn == 1: before = time.process_time()
    if turn == 5: sys.exit(f'gained {time.process_time() - before > 1}')
    print('wait', flush=True)";
    let bots = [
        bot(&arena, "ann", "time.sleep(2)"),
        arena.python_bot("bob", &format!("{THINK}{ponderer}")),
    ];
    let report = arena.run(&[&bots[0], &bots[1]], ONE_MATCH);
    assert!(report.stderr.contains("bob| gained False"), "{}", report.stderr);
}

#[test]
fn bots_that_start_together_on_one_core_forfeit_nothing() {
    let arena = Arena::new();
    let source = format!("{THINK}think(0.1)\n{WAITS}");
    let entries =
        Vec::from_iter((0..6).map(|number| arena.python_bot(&format!("s{number}"), &source)));
    let arguments = "--time-limit 100 --games 2 --jobs 2 mazewar --match 10s";
    assert_eq!(run_on_one_core(&arena, &entries, arguments).stderr, "");
}

#[test]
fn a_bot_that_thinks_on_while_the_arena_is_suspended_forfeits_nothing() {
    let arena = Arena::new();
    let mark = |file: &str| arena.path().join(file).exists();
    // In its slow turn it waits for the suspension, answers, and then uses twice the limit.
    let work = "time.sleep(0.1); os.mkdir('asked')\n    while turn == 3 and not os.path.exists('suspended'): time.sleep(0.01)
    if turn == 3 and os.fork() == 0: time.sleep(0.1); think(0.4); os.mkdir('thought'); think(600)";
    let arguments = format!("--unconfined --time-limit 200 {ONE_MATCH}");
    let mut command = arena.command(&[&bot(&arena, "ann", work), "easy"], &arguments);
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let signal = |signal| kill(Pid::from_raw(child.id() as i32), signal).unwrap();
    assert!(happens(|| mark("asked")));
    signal(Signal::SIGSTOP);
    arena.write("suspended", "");
    assert!(happens(|| mark("thought")));
    signal(Signal::SIGCONT);
    assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr), "");
}
