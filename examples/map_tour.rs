//! Shows every method of `Map`: `cargo run --example map_tour`.

use std::{
    sync::atomic::{AtomicU8, Ordering::Relaxed},
    time::Duration,
};

use goldchase::{
    Map, MapError, NoKey,
    cell::{G_ANYP, G_FOOL, G_GOLD, G_PLR0, G_PLR1, G_PLR2, G_WALL},
    key,
};

const PICTURE: [&str; 5] = [
    "********** *********",
    "*  1     * *    f  *",
    "*   ****     ****  *",
    "*  g  2  * *     3 *",
    "********************",
];
const MEETING_PLACE: usize = 2 * PICTURE[0].len() + 10;

fn bits(mark: char) -> u8 {
    match mark {
        '*' => G_WALL,
        'g' => G_GOLD,
        'f' => G_FOOL,
        '1' => G_PLR0,
        '2' => G_PLR1,
        '3' => G_PLR2,
        _ => 0,
    }
}

fn main() -> Result<(), MapError> {
    let board: Vec<_> = PICTURE.concat().chars().map(bits).map(AtomicU8::new).collect();
    let mut map = Map::new(&board, PICTURE.len(), PICTURE[0].len())?;
    map.post_notice("A tour of Map. Next, choose a player to move.");

    let present = board.iter().fold(0, |mask, cell| mask | cell.load(Relaxed) & G_ANYP);
    if let Some(player) = map.get_player(present) {
        for cell in &board {
            cell.fetch_and(!player, Relaxed);
        }
        board[MEETING_PLACE].fetch_or(player, Relaxed);
        map.draw_map();
    }

    map.post_notice("Now type a message, and Enter.");
    let message = map.get_message();
    map.post_notice(&format!("You typed: {message}\nNow press any key."));

    if let Some(key) = map.get_key() {
        map.post_notice(&format!("Its code is {key}."));
    }

    map.post_notice("You have three seconds to press Up.");
    let verdict = match map.wait_for_key(Some(Duration::from_secs(3))) {
        Ok(key::UP) => "That was Up.",
        Ok(_) => "That was another key.",
        Err(NoKey::TimedOut) => "Too late.",
        Err(NoKey::Interrupted | NoKey::EndOfInput) => return Ok(()),
    };
    map.post_notice(verdict);
    // Dropping the map says "Exiting" and restores the terminal.
    Ok(())
}
