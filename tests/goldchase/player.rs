//! A seated player, and what their screen says.

use std::ops::{Deref, DerefMut};

use crate::{support::Terminal, table::Cell};

pub struct Player {
    terminal: Terminal,
    pub digit: char,
}

impl Player {
    /// Waits for the status line to name the player.
    pub fn seated(terminal: Terminal) -> Self {
        terminal.wait_until("a status line", |terminal| digit_of(terminal).is_some());
        Self { digit: digit_of(&terminal).unwrap(), terminal }
    }

    pub fn bit(&self) -> u8 {
        1 << (self.digit as u8 - b'1')
    }

    #[track_caller]
    pub fn wait_to_see(&self, mark: char, cell: Cell) {
        self.wait_until(&format!("{mark:?} at {cell:?}"), |it| mark_at(it, cell) == Some(mark));
    }

    #[track_caller]
    pub fn wait_for_players(&self, digits: &str) {
        self.wait_until(&format!("just players {digits}"), |it| players_on(it) == digits);
    }

    #[track_caller]
    pub fn dismiss(&self, notice: &str) {
        self.wait_for(notice);
        self.send(" ");
        self.wait_for_no(notice);
    }

    #[track_caller]
    pub fn quit(mut self) {
        self.send("Q");
        self.dismiss("Exiting");
        assert!(self.wait_for_exit().success(), "{}", self.stderr());
    }
}

impl Deref for Player {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.terminal
    }
}

impl DerefMut for Player {
    fn deref_mut(&mut self) -> &mut Terminal {
        &mut self.terminal
    }
}

pub fn digit_of(terminal: &Terminal) -> Option<char> {
    terminal.lines().iter().find_map(|line| line.strip_prefix("Player ")?.chars().next())
}

/// What a board that does not scroll shows in a cell.
pub fn mark_at(terminal: &Terminal, (row, column): Cell) -> Option<char> {
    terminal.lines()[row + 1].chars().nth(column + 1)
}

/// The digits inside the frame, in order.
pub fn players_on(terminal: &Terminal) -> String {
    let rows = terminal.lines().into_iter().take_while(|line| !line.starts_with('└'));
    let mut digits: Vec<_> =
        rows.collect::<String>().chars().filter(char::is_ascii_digit).collect();
    digits.sort_unstable();
    digits.into_iter().collect()
}
