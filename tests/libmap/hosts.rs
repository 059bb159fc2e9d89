//! What students' programs do around a `Map`: handlers, daemons, globals and ncurses of their own.

use std::{
    fs,
    process::Command,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Instant,
};

use nix::sys::signal::{Signal, kill};

use crate::{
    client::{BOARD, TOGGLED, WITH_OUR_HEADERS, results, run},
    support::{PATIENCE, Terminal},
};

fn waiting(script: &str) -> Terminal {
    let client = run(script);
    client.wait_until("it waiting", |client| client.shows(BOARD[4]) && client.state() == 'S');
    client
}

#[test]
fn a_handler_may_draw_and_interrupts_get_key_only_without_sa_restart() {
    for (handler, key) in [("usr1-draws", "-1"), ("usr1-draws-restarting", "120")] {
        let client = waiting(&format!("open {handler} key notice Done"));
        client.signal(Signal::SIGUSR1);
        client.wait_for(TOGGLED);
        if key == "-1" {
            client.wait_for("Done");
        }
        client.send("x ");
        assert_eq!(results(client), [key]);
    }
}

#[test]
fn a_handlers_notice_stacks_on_a_dialog_and_takes_the_keys() {
    let client = waiting("usr2-notifies open message");
    client.send("before");
    client.wait_for("before");
    client.signal(Signal::SIGUSR2);
    client.wait_for("From a handler");
    client.send("lost ,after\r");
    assert_eq!(results(client), ["before,after"]);
}

#[test]
fn a_handler_may_destroy_the_map_under_any_waiting_method() {
    for (method, result) in [("key", "-1"), ("player 3", "0"), ("message", ""), ("notice Hi", "")] {
        let client = waiting(&format!("term-closes open {method}"));
        client.signal(Signal::SIGTERM);
        client.wait_for("Exiting");
        client.send(" ");
        assert_eq!(results(client).concat(), result);
    }
}

#[test]
fn a_loop_of_get_key_does_not_spin_when_no_key_can_come() {
    let calls = |client: Terminal| client.stderr().lines().last().unwrap().parse::<u32>().unwrap();
    let mut destroyed = waiting("term-destroys open key keys-for 200");
    destroyed.signal(Signal::SIGTERM);
    destroyed.wait_for("Exiting");
    destroyed.send(" ");
    assert!(destroyed.wait_for_exit().success());
    assert!(calls(destroyed) <= 10);

    let mut hung_up = waiting("ignore-hangup open key keys-for 200");
    hung_up.hang_up();
    assert!(hung_up.wait_for_exit().success());
    assert!(calls(hung_up) <= 10);
}

#[test]
fn the_board_may_be_unmapped_before_the_map_is_destroyed() {
    let client = run("open-mapped unmap notice Gone close");
    client.wait_for("Gone");
    client.resize(30, 60);
    client.send(" ");
    client.wait_until("the farewell", |it| it.shows("Exiting") && it.shows(BOARD[2]));
    client.send(" ");
    assert!(results(client).is_empty());
}

#[test]
fn the_programs_own_getch_knows_the_arrows() {
    let client = waiting("open getch");
    client.send("\x1bOA");
    assert_eq!(results(client), ["259"]);
}

#[test]
fn exit_leaves_alone_what_was_printed_after_endwin() {
    let mut client = run("open endwin print Goodbye");
    assert!(client.wait_for_exit().success());
    client.wait_for("Goodbye");
    assert!(client.output().ends_with(b"Goodbye\r\n"));
}

#[test]
fn a_failing_programs_message_stays_and_the_shell_gets_its_modes_back() {
    for (script, words) in [
        ("open assert", "six players"),
        ("open throw", "terminate called"),
        ("open perror", "sem_open"),
        ("close-at-exit open perror", "sem_open"),
    ] {
        let mut client = run(&format!("errors-on-screen {script}"));
        assert!(!client.wait_for_exit().success());
        client.scribble("prompt>");
        client.wait_for("prompt>");
        let screen = client.lines().concat();
        assert!(screen.contains(words) && client.has_shell_modes(), "{script}: {screen}");
    }
    assert!(results(run("errors-on-screen open")).is_empty());
}

#[test]
fn a_storm_of_drawing_handlers_loses_no_key() {
    let rounds = 50;
    let script = " draw message notice Hi player 6".repeat(rounds);
    let client = waiting(&format!("open usr1-draws{script}"));
    let (pid, is_over, deadline) =
        (client.pid(), AtomicBool::new(false), Instant::now() + PATIENCE);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Relaxed) && Instant::now() < deadline {
                kill(pid, Signal::SIGUSR1).unwrap();
                thread::yield_now();
            }
        });
        client.wait_for(TOGGLED);
        for round in 1..=rounds {
            client.send("through the storm\r 3");
            client.wait_until("an answer", |it| it.stderr().lines().count() >= 2 * round - 1);
        }
        is_over.store(true, Relaxed);
    });
    assert_eq!(results(client), ["through the storm", "4"].repeat(rounds));
}

#[test]
fn the_library_starts_no_thread_and_leaves_ordinary_signals_alone() {
    let mut client = waiting("ignore-ctrl-c open key");
    assert_eq!(fs::read_dir(format!("/proc/{}/task", client.pid())).unwrap().count(), 1);
    client.signal(Signal::SIGINT);
    // With no handler of the program's, ncurses restores the terminal and exits.
    client.signal(Signal::SIGTERM);
    assert_eq!(client.wait_for_exit().code(), Some(1));
    client.wait_until("it restored", Terminal::is_restored);
    assert_eq!(client.stderr(), "");
}

#[test]
fn a_handler_that_came_during_ctrl_z_runs_once_the_screen_is_back() {
    let mut command = Command::new(&*WITH_OUR_HEADERS);
    command.args(["usr1-draws-restarting", "open", "notice", "Ready"]);
    let mut client = Terminal::spawn_as_job(&command, 24, 80);
    // The board shows sooner, while the handler has no `Map` to draw on yet.
    client.wait_for("Ready");
    client.send("\x1a");
    client.wait_for("suspended");
    client.send("kill -USR1 %1; fg\n");
    client.wait_for(TOGGLED);
    client.send(" ");
    assert!(client.wait_for_exit().success());
    client.wait_until("it restored", Terminal::is_restored);
}

#[test]
fn a_forked_daemon_leaves_the_terminal_to_its_parent() {
    let client = run("open daemon notice Parent");
    client.wait_for("Parent");
    assert!(client.screen().alternate_screen() && client.shows(BOARD[2]));
}

#[test]
fn the_program_may_call_endwin_itself() {
    let client = run("open endwin toggle draw key endwin");
    client.wait_for(TOGGLED);
    client.send("x");
    assert_eq!(results(client), ["120"]);
}

#[test]
fn a_global_map_lives_from_before_main_until_after_it() {
    let mut command = Command::new(&*WITH_OUR_HEADERS);
    let client = Terminal::spawn(command.env("GLOBAL_MAP", "1").arg("key"), 24, 80);
    client.wait_for(BOARD[4]);
    client.send("x");
    client.wait_for("Exiting");
    client.send(" ");
    assert_eq!(results(client), ["120"]);
}

#[test]
fn a_handler_that_draws_during_exit_leaves_the_terminal_restored() {
    let client = waiting("usr1-draws usr1-at-exit open key");
    client.send("x");
    assert_eq!(results(client), ["120"]);
}

#[test]
fn a_handler_that_draws_during_exit_leaves_the_farewell_its_key() {
    let client = run("usr1-draws close-at-exit open");
    client.wait_for("Exiting");
    client.signal(Signal::SIGUSR1);
    client.wait_for(TOGGLED);
    client.send(" ");
    assert!(results(client).is_empty());
}
