//! Reads a board and messages off a solution's screen.

use crate::{
    grid::{Grid, Pos},
    mazecheck::{trial::Program, waiting},
};

/// The last line of every libmap's notice.
const DISMISS: &str = "to dismiss";
/// Enough for any of our maps, and a notice in the middle of the screen.
const SHOWN_ROWS: usize = 24;

/// What a key made appear.
#[derive(Default)]
pub struct Messages {
    pub notices: Vec<String>,
    /// New words outside any notice.
    pub other: Vec<String>,
}

pub fn has_started(program: &Program) -> bool {
    let is_blank = program.lines().iter().all(String::is_empty);
    let is_refusing = program.shows("NOT LARGE ENOUGH");
    !(program.status().is_some() || program.is_in_line_mode() || is_blank || is_refusing)
}

/// Whether it waits for the answer to a question, such as which map to load.
pub fn is_asking(program: &Program) -> bool {
    program.is_in_line_mode() && !program.has_unread_keys() && waiting::is_reading(program.pid())
}

/// Whether it has gone as far as it can without a key.
pub fn is_past_starting(program: &Program) -> bool {
    program.status().is_some() || !program.is_in_line_mode() || is_asking(program)
}

pub fn has_notice(program: &Program) -> bool {
    program.status().is_none() && program.shows(DISMISS)
}

/// The pieces of text on the screen, without their digits, since a counter is no message.
pub fn phrases(lines: &[String]) -> Vec<String> {
    let pieces = lines.iter().flat_map(|line| line.split(|it| ('─'..='╿').contains(&it)));
    let has_letters =
        |it: &&str| it.contains(|letter: char| letter.is_alphabetic() && letter != 'G');
    let phrases = pieces.filter(has_letters).filter(|it| !it.contains(DISMISS));
    phrases.map(|it| it.replace(|it: char| it.is_ascii_digit(), "").trim().to_owned()).collect()
}

/// What lies inside libmap's frame, if the screen has one.
pub fn board(program: &Program) -> Option<Vec<Vec<char>>> {
    let lines = program.lines();
    let width = lines.first()?.strip_prefix('┌')?.chars().position(|it| it == '┐')?;
    let rows = lines[1..].iter().take_while(|line| line.starts_with('│'));
    Some(rows.map(|line| line.chars().skip(1).take(width).collect()).collect())
}

/// Whether a board has the grid's size and walls. Gold or a player may hide either kind of cell.
fn is_picture_of(board: &[Vec<char>], grid: &Grid) -> bool {
    let size = grid.size();
    let matches = |pos: Pos| {
        let mark = board[pos.y][pos.x];
        mark.is_alphanumeric() || (mark == ' ') == grid.is_floor(pos)
    };
    let has_the_size =
        board.len() == size.height && board.iter().all(|row| row.len() == size.width);
    has_the_size && size.positions().all(matches)
}

/// `None` if the screen has no frame of libmap's.
pub fn shows_map(program: &Program, grid: &Grid) -> Option<bool> {
    board(program).map(|board| is_picture_of(&board, grid))
}

/// The screen for a report, with each run of blank rows cut to one.
pub fn picture(mut lines: Vec<String>) -> String {
    lines.dedup_by(|one, other| one.is_empty() && other.is_empty());
    lines.truncate(SHOWN_ROWS);
    lines.join("\n").trim_matches('\n').to_owned()
}
