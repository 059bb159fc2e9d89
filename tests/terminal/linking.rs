//! What the games ask of the ncurses library.

use std::process::Command;

/// A reentrant build of ncurses, such as openSUSE's, has none of these.
const VARIABLES: [&str; 10] = [
    "stdscr",
    "curscr",
    "newscr",
    "LINES",
    "COLS",
    "COLORS",
    "COLOR_PAIRS",
    "ESCDELAY",
    "acs_map",
    "cur_term",
];

#[test]
fn only_its_functions_are_used() {
    for program in [env!("CARGO_BIN_EXE_goldchase"), env!("CARGO_BIN_EXE_mazewar")] {
        let listing = Command::new("nm").args(["--dynamic", program]).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let symbols: Vec<_> = listing.split([' ', '@', '\n']).collect();
        assert!(symbols.contains(&"doupdate"));
        let used: Vec<_> = VARIABLES.iter().filter(|it| symbols.contains(it)).collect();
        assert!(used.is_empty(), "{program} uses {used:?}");
    }
}
