//! A seated player, and what their screen says.

use std::ops::{Deref, DerefMut};

use crate::{game::Cell, support::Terminal};

/// The walls of a game with rounds, with and without colour.
const SOLID_WALLS: [char; 2] = ['█', '▒'];

pub struct Player {
    terminal: Terminal,
    pub digit: char,
    pub has_rounds: bool,
}

impl Player {
    /// Waits for the screen to say which player this is.
    pub fn seated(terminal: Terminal) -> Self {
        terminal.wait_until("their number", |terminal| digit_of(terminal).is_some());
        let has_rounds = scoreboard_row(&terminal).is_some();
        Self { digit: digit_of(&terminal).unwrap(), has_rounds, terminal }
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
        if !self.has_rounds {
            self.dismiss("Exiting");
        }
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

/// Only a game with rounds has a scoreboard.
fn scoreboard_row(terminal: &Terminal) -> Option<usize> {
    terminal.lines().iter().position(|line| line.contains('★'))
}

/// From the status line of a plain game, or the filled entry on the scoreboard.
pub fn digit_of(terminal: &Terminal) -> Option<char> {
    let Some(row) = scoreboard_row(terminal) else {
        return terminal.lines().iter().find_map(|it| it.strip_prefix("Player ")?.chars().next());
    };
    let screen = terminal.screen();
    let filled =
        (0..).map_while(|column| screen.cell(row as u16, column)).filter(|it| it.inverse());
    filled.flat_map(|cell| cell.contents().chars()).find(char::is_ascii_digit)
}

/// Where a cell is on the screen, for a board that does not scroll and has a wall at its top left.
pub fn place_on_screen(terminal: &Terminal, (row, column): Cell) -> Option<Cell> {
    if scoreboard_row(terminal).is_none() {
        return Some((row + 1, column + 1));
    }
    let lines = terminal.lines();
    let top = lines.iter().position(|line| line.contains(SOLID_WALLS))?;
    Some((top + row, lines[top].chars().take_while(|&it| it == ' ').count() + column))
}

/// What a board that does not scroll shows in a cell.
pub fn mark_at(terminal: &Terminal, cell: Cell) -> Option<char> {
    let (row, column) = place_on_screen(terminal, cell)?;
    terminal.lines()[row].chars().nth(column)
}

/// The rows of the screen that show the board, without their margins.
pub fn board_rows(terminal: &Terminal) -> Vec<String> {
    let lines = terminal.lines().into_iter().map(|line| line.trim().to_owned());
    match scoreboard_row(terminal) {
        Some(_) => lines.filter(|line| line.contains(SOLID_WALLS)).collect(),
        None => lines.take_while(|line| !line.starts_with('└')).collect(),
    }
}

/// The digits on the board, in order.
pub fn players_on(terminal: &Terminal) -> String {
    let mut digits: Vec<_> =
        board_rows(terminal).concat().chars().filter(char::is_ascii_digit).collect();
    digits.sort_unstable();
    digits.into_iter().collect()
}
