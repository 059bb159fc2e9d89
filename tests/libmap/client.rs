//! Building and running the C++ programs.

use std::{path::PathBuf, process::Command, sync::LazyLock};

use crate::support::{Terminal, solutions::link_with_libmap};

pub static WITH_OUR_HEADERS: LazyLock<PathBuf> =
    LazyLock::new(|| compile("client.cpp", "with-our-headers", "-Ivendor/libmap"));
pub static WITH_OWN_LAYOUT: LazyLock<PathBuf> =
    LazyLock::new(|| compile("client.cpp", "with-own-layout", "-DOWN_LAYOUT"));

/// The board of client.cpp.
pub const BOARD: [&str; 5] = ["┌──────┐", "│┼┴┴┴┴┴│", "│┤1GG2 │", "│┼┬┬┬┬┬│", "└──────┘"];
/// Its middle row, once its spare cell has been toggled and drawn.
pub const TOGGLED: &str = "│┤1GG25│";

pub fn compile(source: &str, name: &str, flags: &str) -> PathBuf {
    link_with_libmap(&format!("tests/libmap/{source}"), name, flags)
}

/// The client, on 80x24, following a script of words.
pub fn run(script: &str) -> Terminal {
    run_in(24, 80, script)
}

pub fn run_in(rows: u16, columns: u16, script: &str) -> Terminal {
    Terminal::spawn(Command::new(&*WITH_OUR_HEADERS).args(script.split(' ')), rows, columns)
}

/// Waits for a clean exit, and returns the results that the script printed.
#[track_caller]
pub fn results(mut client: Terminal) -> Vec<String> {
    assert!(client.wait_for_exit().success(), "{}", client.stderr());
    client.wait_until("it restored", Terminal::is_restored);
    client.stderr().lines().map(String::from).collect()
}

/// Waits until the screen has exactly this, from this row and column on.
#[track_caller]
pub fn wait_for_box(client: &Terminal, (top, left): (usize, usize), rows: &[&str]) {
    client.wait_until(&rows.join("\n"), |client| {
        let shown = client.lines().into_iter().skip(top).take(rows.len());
        shown.map(|line| line.chars().skip(left).collect::<String>()).eq(rows.iter().copied())
    });
}
