//! What `nix` cannot say about signals.

use std::{ffi::c_int, mem, ptr};

/// What the process does on a signal just now.
#[allow(unsafe_code)]
pub fn disposition(signal: c_int) -> libc::sigaction {
    // SAFETY: all zeroes is a valid `sigaction`: the default action, with no flags.
    let mut action = unsafe { mem::zeroed() };
    // SAFETY: with no new action given, this only fills in `action`.
    unsafe { libc::sigaction(signal, ptr::null(), &mut action) };
    action
}
