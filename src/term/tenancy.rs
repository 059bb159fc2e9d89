//! ncurses is one set of globals with no lock, so all open screens must belong to one thread.

use std::sync::{Mutex, PoisonError};

use nix::sys::pthread::{Pthread, pthread_self};

use super::rescue;

/// The thread of each open screen.
static TENANTS: Mutex<Vec<Pthread>> = Mutex::new(Vec::new());

/// The right to call ncurses. Dropping the last one gives the terminal back.
pub struct Tenancy(());

impl Tenancy {
    /// `None` while another thread has one.
    pub fn begin() -> Option<Self> {
        let mut tenants = TENANTS.lock().unwrap_or_else(PoisonError::into_inner);
        tenants.iter().all(|&tenant| tenant == pthread_self()).then(|| {
            tenants.push(pthread_self());
            Self(())
        })
    }
}

impl Drop for Tenancy {
    fn drop(&mut self) {
        let mut tenants = TENANTS.lock().unwrap_or_else(PoisonError::into_inner);
        tenants.pop();
        if tenants.is_empty() {
            rescue::restore_terminal();
        }
    }
}
