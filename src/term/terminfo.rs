//! What the terminal's terminfo entry says. It is loaded when ncurses starts.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    // The crate's declaration has no room for parameters.
    fn tiparm(format: *const c_char, ...) -> *const c_char;
}

/// The bytes of a capability, which are none if the terminal lacks it.
pub fn string(name: &CStr) -> Vec<u8> {
    // SAFETY: `raw_string` gives null or a C string.
    unsafe { copy(raw_string(name)) }
}

pub fn number(name: &CStr) -> Option<u32> {
    // SAFETY: the name is a C string.
    unsafe { ncurses::ll::tigetnum(name.as_ptr()) }.try_into().ok()
}

pub fn flag(name: &CStr) -> bool {
    // SAFETY: the name is a C string.
    unsafe { ncurses::ll::tigetflag(name.as_ptr()) == 1 }
}

/// The bytes that move the cursor to the start of a row.
pub fn move_to_row(row: u16) -> Vec<u8> {
    // SAFETY: `cup` takes two numbers, and `tiparm` answers a null format with null.
    let moved = unsafe { tiparm(raw_string(c"cup"), c_int::from(row), 0 as c_int) };
    // SAFETY: `tiparm` gives null or a C string.
    unsafe { copy(moved) }
}

/// Whether it speaks ECMA-48, and so ignores a mode that it does not have.
pub fn is_ansi() -> bool {
    string(c"cup").starts_with(b"\x1b[")
}

/// Does the work with a string capability made empty, so that ncurses cannot send it.
pub fn without<T>(name: &CStr, work: fn() -> T) -> T {
    let value = raw_string(name).cast_mut();
    if value.is_null() {
        return work();
    }
    // SAFETY: it points into ncurses' own writable copy of the entry, at one byte or more.
    let first = unsafe { value.replace(0) };
    let result = work();
    // SAFETY: as above. An entry stays loaded for as long as its screen, which is never deleted.
    unsafe { value.write(first) };
    result
}

fn raw_string(name: &CStr) -> *const c_char {
    // SAFETY: the name is a C string. The crate's own wrapper would read through a null result.
    let value = unsafe { ncurses::ll::tigetstr(name.as_ptr()) };
    // -1 says that no string capability has this name.
    if value as isize == -1 { std::ptr::null() } else { value }
}

/// Leaves out delays such as `$<5>`, which are instructions for ncurses and not for the terminal.
///
/// # Safety
///
/// `value` is null or a C string.
unsafe fn copy(value: *const c_char) -> Vec<u8> {
    // SAFETY: the caller vouches for the pointer.
    let mut rest = if value.is_null() { c"" } else { unsafe { CStr::from_ptr(value) } }.to_bytes();
    let mut bytes = Vec::new();
    while let [first, tail @ ..] = rest {
        rest = match tail.iter().position(|&byte| byte == b'>') {
            Some(end) if rest.starts_with(b"$<") => &tail[end + 1..],
            _ => {
                bytes.push(*first);
                tail
            }
        };
    }
    bytes
}
