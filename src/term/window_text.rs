//! The two ways to put text in an ncurses window.

use std::ffi::c_int;

use ncurses::WINDOW;

use crate::grid::Pos;

/// It is a pointer so that libmap.a, which is linked with narrow ncurses, has no call to the wide
/// function.
pub type AddText = fn(WINDOW, Pos, &str);

pub fn add_bytes(window: WINDOW, at: Pos, text: &str) {
    // It fails only on a NUL, which `Charset::render` has replaced.
    let _ = ncurses::mvwaddstr(window, at.y as i32, at.x as i32, text);
}

/// Several times faster than [`add_bytes`] beyond ASCII, where ncurses decodes a byte at a time.
#[allow(unsafe_code)]
pub fn add_wide_characters(window: WINDOW, at: Pos, text: &str) {
    unsafe extern "C" {
        fn mvwaddwstr(window: WINDOW, y: c_int, x: c_int, text: *const libc::wchar_t) -> c_int;
    }
    let mut wide = Vec::with_capacity(text.len() + 1);
    wide.extend(text.chars().chain(['\0']).map(|character| character as libc::wchar_t));
    // SAFETY: the window is a panel's own, and the text ends with a NUL.
    unsafe { mvwaddwstr(window, at.y as c_int, at.x as c_int, wide.as_ptr()) };
}
