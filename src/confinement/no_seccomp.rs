//! Stands in for the seccomp half on an architecture that seccompiler does not know, such as i686
//! and 32-bit ARM. [`super::shortfall`] tells the user what is then not restricted.

use std::io;

use super::Policy;

pub const CHMOD: &[libc::c_long] = &[];

pub fn has_seccomp() -> bool {
    false
}

pub struct Filter;

impl Filter {
    pub fn new(_: &Policy) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn apply(&self) -> nix::Result<()> {
        Ok(())
    }
}
