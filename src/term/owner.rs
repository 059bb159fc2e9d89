//! ncurses is one set of globals with no lock, so all open screens must belong to one [`Caller`].

use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::unistd::{Pid, gettid};

use super::restore;

/// Somebody who makes one call to ncurses at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Caller {
    /// `None` for all threads, behind one lock.
    thread: Option<Pid>,
}

impl Caller {
    /// A screen is not `Send`, so it stays with the thread that opened it.
    pub fn this_thread() -> Self {
        Self { thread: Some(gettid()) }
    }

    /// For libmap.a, whose `Map`s a C++ program may use from any thread.
    ///
    /// # Safety
    ///
    /// One lock is held during every use of every screen that is opened for this caller.
    #[allow(unsafe_code)]
    pub unsafe fn any_thread() -> Self {
        Self { thread: None }
    }
}

/// The right to call ncurses. Dropping the last one gives the terminal back.
pub struct NcursesOwner(Caller);

impl NcursesOwner {
    /// `None` while another caller has one.
    pub fn acquire(caller: Caller) -> Option<Self> {
        let mut owners = owners();
        // A forked child's only thread has a new id, but inherits the screens.
        let is_free =
            !restore::is_this_process_owner() || owners.last().is_none_or(|&it| it == caller);
        is_free.then(|| {
            restore::claim_for_this_process();
            owners.push(caller);
            Self(caller)
        })
    }

    /// One more, for the same caller.
    pub fn share(&self) -> Self {
        owners().push(self.0);
        Self(self.0)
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

/// The caller of each `NcursesOwner`.
fn owners() -> MutexGuard<'static, Vec<Caller>> {
    static OWNERS: Mutex<Vec<Caller>> = Mutex::new(Vec::new());
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal handler or a destructor may draw after the exit hook, which takes the terminal again
/// with no hook left to restore it. This gives it back, unless a call further out still uses it.
///
/// `lock` takes the lock of [`Caller::any_thread`].
pub fn releasing_if_exiting<Guard, T>(lock: fn() -> Guard, work: impl FnOnce() -> T) -> T {
    let was_given_back = restore::is_exiting() && {
        let _locked = lock();
        !has_terminal()
    };
    let result = work();
    if was_given_back {
        let _locked = lock();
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
