//! ncurses is one set of globals with no lock, so all open screens must belong to one thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::unistd::{Pid, gettid};

use super::restore;

/// The right to call ncurses. Dropping the last one gives the terminal back.
pub struct NcursesOwner(());

impl NcursesOwner {
    /// `None` while another thread has one.
    pub fn acquire() -> Option<Self> {
        let mut owners = owners();
        // A forked child's only thread has a new id, but inherits the screens.
        let is_free = !restore::is_this_process_owner() || owners.last().is_none_or(is_this_thread);
        is_free.then(|| {
            restore::claim_for_this_process();
            owners.push(gettid());
            Self(())
        })
    }

    /// One more, for a thread that has one.
    pub fn share(&self) -> Self {
        owners().push(gettid());
        Self(())
    }
}

impl Drop for NcursesOwner {
    fn drop(&mut self) {
        let mut owners = owners();
        owners.pop();
        if owners.is_empty() {
            end_ncurses();
        }
    }
}

/// Does the work while keeping every thread from opening a screen. `None` if one is open.
#[cfg(feature = "mazehost")]
pub fn while_no_screen_is_open<T>(work: impl FnOnce() -> T) -> Option<T> {
    let owners = owners();
    owners.is_empty().then(work)
}

/// The thread of each `NcursesOwner`.
fn owners() -> MutexGuard<'static, Vec<Pid>> {
    static OWNERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_this_thread(thread: &Pid) -> bool {
    *thread == gettid()
}

/// A signal handler or a destructor may draw after the exit hook, which takes the terminal again
/// with no hook left to restore it. This gives it back, unless a call further out still uses it.
pub fn releasing_if_exiting<T>(work: impl FnOnce() -> T) -> T {
    let was_given_back = restore::is_exiting() && !has_terminal();
    let result = work();
    if was_given_back {
        end_ncurses();
    }
    result
}

fn has_terminal() -> bool {
    restore::is_taken() && !ncurses::isendwin()
}

fn end_ncurses() {
    if restore::is_this_process_owner() && has_terminal() {
        restore::ignoring_job_control(|| _ = ncurses::endwin());
        restore::set_taken(false);
    }
}
