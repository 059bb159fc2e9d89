//! The course library's defects, none of which ours has.

use std::{
    ffi::OsStr,
    os::unix::{ffi::OsStrExt, process::ExitStatusExt},
    process::Command,
};

use nix::sys::signal::Signal;

use crate::{
    client::{
        BOARD, TOGGLED, WITH_OUR_HEADERS, WITH_OWN_LAYOUT, results, run, run_in, wait_for_box,
    },
    support::Terminal,
};

fn notice(rows: u16, columns: u16, text: impl AsRef<[u8]>) -> Terminal {
    let mut command = Command::new(&*WITH_OUR_HEADERS);
    command.args(["open-sized", "1", "1", "notice"]).arg(OsStr::from_bytes(text.as_ref()));
    Terminal::spawn(&mut command, rows, columns)
}

#[test]
fn a_notice_is_not_a_format_string() {
    notice(24, 80, "100% sure %s%s%s%s%n").wait_for("100% sure %s%s%s%s%n");
}

#[test]
fn a_long_notice_wraps_and_shows_in_any_terminal() {
    let client = notice(24, 29, "a notice of exactly 28 chars");
    client.wait_for("│ a notice of exactly 28  │");
    client.wait_for("│          chars          │");
    notice(3, 80, "low ceiling").wait_for("low ceiling");
    notice(24, 80, "word ".repeat(9999)).wait_for("...");
}

#[test]
fn newlines_controls_and_bad_bytes_keep_the_box_whole() {
    let client = notice(24, 80, b"one\n\x1b[2J\xff\xc3\xa9");
    let rows = ["│           one           │", "│         ?[2J??          │"];
    wait_for_box(&client, (11, 27), &rows);
    run("open notice-null").wait_for("│                         │");
}

#[test]
fn backspace_and_ctrl_h_choose_no_player() {
    let client = run("open player 0x1f player 0x1f");
    client.wait_for("Player?");
    client.send("\x7f\x08");
    assert_eq!(results(client), ["0", "0"]);
}

#[test]
fn nothing_spins_after_a_hangup() {
    let mut client = run("ignore-hangup open notice Hello player 3 message key close");
    client.wait_for("Hello");
    client.hang_up();
    assert!(client.wait_for_exit().success());
    assert_eq!(client.stderr(), "0\n\n-1\n");
}

#[test]
fn a_dialog_and_the_frame_follow_a_resize() {
    let client = run("open notice Hello");
    client.wait_for("Hello");
    client.resize(4, 6);
    client.wait_until("the notice squeezed in", |it| it.shows("Hell") && !it.shows("Hello"));
    client.resize(40, 100);
    wait_for_box(&client, (19, 37), &["│          Hello          │"]);
    wait_for_box(&client, (0, 0), &BOARD);
}

#[test]
fn neither_a_handler_nor_a_resize_sends_a_half_typed_message() {
    let client = run("usr1-draws open message");
    client.wait_for(BOARD[4]);
    client.send("half");
    client.wait_for("half");
    client.signal(Signal::SIGUSR1);
    client.wait_for(TOGGLED);
    client.resize(30, 60);
    client.wait_until("the box moved", |client| client.lines()[14].contains("half"));
    client.send(" and half\r");
    assert_eq!(results(client), ["half and half"]);
}

#[test]
fn arrows_and_control_keys_stay_out_of_a_message() {
    let client = run("open message");
    client.wait_for(BOARD[4]);
    client.send("a\x1bOA\x1bODx\x08\x04\x17\x1b[4~\x01\x1b[3~\x1b[1;9D\x1bqb\r");
    assert_eq!(results(client), ["ab"]);
}

#[test]
fn a_short_terminal_is_still_asked() {
    let client = run_in(3, 40, "open-sized 1 1 message player 0x1f");
    client.wait_for("┘");
    client.send("hi\r");
    client.wait_for("1 2 3 4 5");
    client.send("4");
    assert_eq!(results(client), ["hi", "8"]);
}

#[test]
fn exiting_or_crashing_with_an_open_map_restores_the_terminal() {
    for (script, signal) in [("open key", None), ("open key crash", Some(libc::SIGSEGV))] {
        let mut client = run(script);
        client.wait_for(BOARD[4]);
        client.send("x");
        assert_eq!(client.wait_for_exit().signal(), signal);
        client.wait_until("it restored", Terminal::is_restored);
    }
}

#[test]
fn a_copy_works_but_only_the_original_says_exiting() {
    let script = ["open", "copy", "notice", "Original", "close"];
    let client = Terminal::spawn(Command::new(&*WITH_OWN_LAYOUT).args(script), 24, 80);
    for text in ["From a copy", "Original", "Exiting"] {
        client.wait_for(text);
        client.send(" ");
    }
    assert!(results(client).is_empty());
}

#[test]
fn an_empty_negative_or_missing_board_is_refused() {
    for script in ["open-sized 0 0", "open-sized -3 -6", "open-null"] {
        let mut client = run(script);
        assert_eq!(client.wait_for_exit().code(), Some(3));
        assert!(client.stderr().starts_with("the board must have"));
    }
}
