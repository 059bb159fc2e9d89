//! Looks in the terminfo database for another terminal than our own.
#![allow(unsafe_code)]

use std::{
    ffi::{CString, c_char, c_int, c_void},
    ptr,
};

use super::owner::while_no_screen_is_open;

unsafe extern "C" {
    fn setupterm(term: *const c_char, fd: c_int, error: *mut c_int) -> c_int;
    fn set_curterm(entry: *mut c_void) -> *mut c_void;
    fn del_curterm(entry: *mut c_void) -> c_int;
}

/// Whether this machine has an entry for a kind of terminal. While a screen is open it cannot look,
/// and says no.
pub fn has_terminfo(term: &str) -> bool {
    let Ok(term) = CString::new(term) else { return false };
    // SAFETY: no other thread is in ncurses. The name is a C string, and given a place for its
    // error, `setupterm` does not exit. Only the entry that it loaded, or null, is freed.
    let outcome = while_no_screen_is_open(|| unsafe {
        let previous = set_curterm(ptr::null_mut());
        let outcome = setupterm(term.as_ptr(), -1, &mut 0);
        del_curterm(set_curterm(previous));
        outcome
    });
    outcome == Some(ncurses::OK)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn many_threads_may_ask_at_once() {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    assert!((0..50).all(|_| has_terminfo("vt100") && !has_terminfo("vt0")))
                });
            }
        });
    }
}
