//! Names for the codes that [`Map::get_key`](super::Map::get_key) gives to keys beyond ASCII.

/// The up arrow.
pub const UP: i32 = ncurses::KEY_UP;
/// The down arrow.
pub const DOWN: i32 = ncurses::KEY_DOWN;
/// The left arrow.
pub const LEFT: i32 = ncurses::KEY_LEFT;
/// The right arrow.
pub const RIGHT: i32 = ncurses::KEY_RIGHT;
/// Backspace.
pub const BACKSPACE: i32 = ncurses::KEY_BACKSPACE;
/// No key: the terminal has a new size, for which the `Map` has been drawn again.
pub const RESIZE: i32 = ncurses::KEY_RESIZE;
