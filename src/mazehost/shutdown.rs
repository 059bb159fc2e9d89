//! The signals that end the server, and telling every connection so.

use std::{
    ffi::c_int,
    future::poll_fn,
    io,
    task::{Context, Poll},
};

use tokio::{
    signal::unix::{Signal, signal},
    sync::watch,
};

use crate::io::signals::disposition;

pub struct StopSignals(Vec<(c_int, Signal)>);

impl StopSignals {
    /// Under `nohup`, SIGHUP stays ignored.
    pub fn catch() -> io::Result<Self> {
        let mut numbers = vec![libc::SIGINT, libc::SIGTERM];
        if disposition(libc::SIGHUP).sa_sigaction != libc::SIG_IGN {
            numbers.push(libc::SIGHUP);
        }
        let caught = numbers.into_iter().map(|number| Ok((number, signal(number.into())?)));
        caught.collect::<io::Result<_>>().map(Self)
    }

    /// The number of the next one to come.
    pub async fn next(&mut self) -> c_int {
        let poll = |context: &mut Context| {
            for (number, signal) in &mut self.0 {
                if signal.poll_recv(context).is_ready() {
                    return Poll::Ready(*number);
                }
            }
            Poll::Pending
        };
        poll_fn(poll).await
    }
}

/// An order to end, of the whole server or of one visit.
#[derive(Default)]
pub struct Shutdown(watch::Sender<bool>);

impl Shutdown {
    pub fn begin(&self) {
        self.0.send_replace(true);
    }

    pub fn has_begun(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn begun(&self) {
        // This fails only when the sender is gone, and the sender is `self`.
        let _ = self.0.subscribe().wait_for(|&has_begun| has_begun).await;
    }
}
