//! How large the terminal is.

use std::env;

use crate::grid::Size;

/// No more rows or columns than this are used, since each cell costs ncurses over 100 bytes.
const MAX_SIDE: u16 = 1024;

/// The kernel's size for the terminal. A serial line has none, so the environment may give it.
#[allow(unsafe_code)]
pub fn window_size(otherwise: Size) -> Size {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: TIOCGWINSZ writes one `winsize`, and is given one.
    unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::TIOCGWINSZ, &mut size) };
    let side = |measured, variable, otherwise| {
        let named = env::var(variable).ok().and_then(|value| value.parse().ok());
        let known = [Some(measured), named].into_iter().flatten().find(|&side: &u16| side > 0);
        known.map_or(otherwise, |side| side.min(MAX_SIDE).into())
    };
    let width = side(size.ws_col, "COLUMNS", otherwise.width);
    Size::new(width, side(size.ws_row, "LINES", otherwise.height))
}
