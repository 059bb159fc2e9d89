//! Each method, against the course library's looks and results.

use std::process::Command;

use vt100::Color::Idx;

use crate::{
    client::{
        BOARD, TOGGLED, WITH_OUR_HEADERS, WITH_OWN_LAYOUT, compile, results, run, run_in,
        wait_for_box,
    },
    support::Terminal,
};

#[test]
fn every_method_works_with_our_headers_and_without() {
    let script = "open notice Hello player 0xe5 message key close open-char close fenced";
    for program in [&*WITH_OUR_HEADERS, &*WITH_OWN_LAYOUT] {
        let client = Terminal::spawn(Command::new(program).args(script.split(' ')), 24, 80);
        wait_for_box(&client, (0, 0), &BOARD);
        let notice = [
            "┌─────────────────────────┐",
            "│          Hello          │",
            "│Press spacebar to dismiss│",
            "└─────────────────────────┘",
        ];
        wait_for_box(&client, (10, 27), &notice);
        client.send("x\r ");
        wait_for_box(&client, (10, 36), &["┌Player?┐", "│   1   │", "│   3   │", "└───────┘"]);
        client.send("23oops\x15 hi!x\x7f");
        client.wait_until("the cursor after the text", |client| {
            let screen = client.screen();
            client.shows("│ hi! ") && screen.cursor_position() == (11, 5) && !screen.hide_cursor()
        });
        client.send("\rk");
        client.wait_for("Exiting");
        client.send("   ");
        assert_eq!(results(client), ["4", " hi!", "107", "1"]);
    }
}

#[test]
fn the_tour_shows_every_method() {
    let tour = compile("../../examples/map_tour.cpp", "tour", "-Ivendor/libmap");
    let mut client = Terminal::spawn(&mut Command::new(tour), 24, 80);
    for (shown, keys) in [
        ("A tour", " 2 hi\r"),
        ("You typed: hi", " \x1bOA"),
        ("That was Up", " "),
        ("Exiting", " "),
    ] {
        client.wait_for(shown);
        client.send(keys);
    }
    assert!(client.wait_for_exit().success());
}

#[test]
fn a_program_may_use_any_thread_and_rely_on_what_the_headers_include() {
    let program = compile("threads.cpp", "threads", "-Ivendor/libmap");
    let client = Terminal::spawn(&mut Command::new(program), 24, 80);
    client.wait_for("from a thread");
    client.send("   ");
    assert_eq!(results(client), ["done"]);
}

#[test]
fn cells_have_the_courses_colours() {
    let client = run("open key");
    wait_for_box(&client, (0, 0), &BOARD);
    let screen = client.screen();
    let style = |column| {
        let cell = screen.cell(2, column).unwrap();
        (cell.fgcolor(), cell.bgcolor(), cell.inverse())
    };
    let (plain, gold) = ((Idx(7), Idx(0), false), (Idx(0), Idx(3), false));
    let (player, crowd) = ((Idx(7), Idx(0), true), (Idx(0), Idx(2), false));
    assert_eq!([1, 2, 3, 4, 5].map(style), [plain, player, gold, gold, crowd]);
}

#[test]
fn keys_come_as_ncurses_codes_and_none_is_dropped() {
    let client = run("open key key key key key key");
    client.wait_for(BOARD[4]);
    client.send("a\r\x1bOA\x7f\x1bOD");
    client.wait_until("five keys", |client| client.stderr().lines().count() == 5);
    client.resize(30, 90);
    assert_eq!(results(client), ["97", "10", "259", "263", "260", "410"]);
}

#[test]
fn only_draw_map_reads_the_board() {
    let client = run("open toggle notice Stale draw key");
    client.wait_for("Stale");
    assert!(!client.shows(TOGGLED));
    client.send(" ");
    client.wait_for(TOGGLED);
}

#[test]
fn with_nobody_to_choose_it_says_so() {
    let client = run("open player 0xe0");
    client.wait_for("ERROR: no players to select from!");
    client.send(" ");
    assert_eq!(results(client), ["0"]);
}

#[test]
fn a_message_stops_at_the_width_of_its_box() {
    let client = run_in(24, 12, "open message");
    client.wait_for("┌──────────┐");
    client.send("0123456789abc\r");
    assert_eq!(results(client), ["0123456789"]);
}

#[test]
fn a_board_that_is_too_large_is_a_cpp_exception() {
    run_in(5, 8, "open key").wait_for(BOARD[4]);
    let clients = [run_in(4, 80, "open"), run("open-sized 2147483647 2147483647")];
    for client in &clients {
        client.wait_for("WINDOW NOT LARGE ENOUGH!");
    }
    for mut client in clients {
        assert_eq!(client.wait_for_exit().code(), Some(3));
        assert_eq!(client.stderr(), "window not large enough\n");
        client.wait_until("it restored", Terminal::is_restored);
    }
}

#[test]
fn draw_map_plots_only_what_changed_and_neither_it_nor_get_key_allocates() {
    let flags = "-Ivendor/libmap -Wl,--wrap=mvwaddch,--wrap=malloc";
    let program = compile("counting.cpp", "counting", flags);
    let client = Terminal::spawn(&mut Command::new(program), 24, 80);
    client.wait_for("┘");
    client.send("keys ");
    // A new wall may change the shapes of its four neighbours.
    let expected = [0, 1, 1, 5].map(|plots| format!("{plots} plots, 0 allocations"));
    assert_eq!(results(client), expected);
}
