//! The way to one client: its output, whether it can take more, and whether it is still there.

use std::{
    io,
    mem::MaybeUninit,
    os::fd::{AsRawFd, OwnedFd},
    sync::Arc,
    time::{Duration, Instant},
};

use nix::sys::socket::{setsockopt, sockopt};
use russh::{
    ChannelWriteHalf,
    server::{Handle, Msg, Session},
};
use tokio::{sync::watch, task::yield_now, time::sleep};

use super::flow::SendWindow;

/// The kind of extended data that is standard error (RFC 4254, section 5.2).
pub const STDERR: u32 = 1;
const PROBE_INTERVAL: Duration = Duration::from_secs(3);
/// A silence this long means that a probe has gone unanswered.
const SILENCE: Duration = Duration::from_secs(5);
/// The link is lost after this many unanswered probes in a row, which takes 11 to 14 seconds.
const MAX_UNANSWERED: usize = 3;
/// The least time that a client has to answer, before a namesake may take its place.
const MIN_TIME_TO_ANSWER: Duration = Duration::from_millis(1500);
const MAX_TIME_TO_ANSWER: Duration = Duration::from_secs(11);
/// The kernel announces no sign of life, so it is asked at these intervals while one is awaited.
const ANSWER_POLL: Duration = Duration::from_millis(20);
const RECOVERY_POLL: Duration = Duration::from_millis(200);
/// TCP's own probes stand in on an idle link, and once a client has left too many of ours unanswered.
/// They are this many seconds apart, and give up only long after we would.
const KEEPALIVE_SECONDS: u32 = 4;
const KEEPALIVE_COUNT: u32 = 100;

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Link {
    channel: ChannelWriteHalf<Msg>,
    client: Handle,
    /// A second descriptor for the socket that russh owns.
    socket: Arc<OwnedFd>,
    /// OpenSSH answers every probe. Other clients may answer none, or none while their output is
    /// unread, so for them it is enough that TCP gets through.
    always_answers: bool,
    window: watch::Sender<SendWindow>,
}

impl Link {
    pub fn new(
        session: &Session,
        channel: ChannelWriteHalf<Msg>,
        socket: Arc<OwnedFd>,
    ) -> io::Result<Self> {
        setsockopt(&socket, sockopt::TcpKeepIdle, &KEEPALIVE_SECONDS)?;
        setsockopt(&socket, sockopt::TcpKeepInterval, &KEEPALIVE_SECONDS)?;
        setsockopt(&socket, sockopt::TcpKeepCount, &KEEPALIVE_COUNT)?;
        setsockopt(&socket, sockopt::KeepAlive, &true)?;
        let always_answers = session.remote_sshid().starts_with(b"SSH-2.0-OpenSSH");
        let window = watch::Sender::new(SendWindow::new(Instant::now()));
        Ok(Self { channel, client: session.handle(), socket, always_answers, window })
    }

    /// Waits for the SSH window. What cannot be sent is lost with the connection.
    pub async fn send(&self, stream: Stream, bytes: &[u8]) {
        let _ = match stream {
            Stream::Stdout => self.channel.data_bytes(bytes.to_vec()).await,
            Stream::Stderr => self.channel.extended_data_bytes(STDERR, bytes.to_vec()).await,
        };
        self.window.send_modify(|window| window.handle_sent(Instant::now(), bytes.len()));
        if self.window.borrow().needs_probe() {
            self.probe();
            // So that the probe goes before any more output.
            yield_now().await;
        }
    }

    pub async fn close(&self, status: u8) -> Result<(), russh::Error> {
        self.channel.exit_status(status.into()).await?;
        self.channel.eof().await?;
        self.channel.close().await
    }

    pub async fn until(&self, condition: impl FnMut(&SendWindow) -> bool) {
        // This fails only when the sender is gone, and `self` has it.
        let _ = self.window.subscribe().wait_for(condition).await;
    }

    /// Probes the client for as long as it shows signs of life. It counts probes and not seconds,
    /// since a client is silent for as long as the server itself is paused and asks nothing.
    ///
    /// While `may_idle` holds, it probes only after output, so that a quiet link wakes nobody.
    pub async fn until_lost(&self, may_idle: impl Fn() -> bool) {
        let mut unanswered = 0;
        while unanswered < MAX_UNANSWERED {
            if may_idle() {
                self.until(|window| !window.is_empty()).await;
            }
            self.probe();
            sleep(PROBE_INTERVAL).await;
            unanswered = if self.silence() >= SILENCE { unanswered + 1 } else { 0 };
        }
    }

    pub async fn until_recovered(&self) {
        while self.silence() >= SILENCE {
            sleep(RECOVERY_POLL).await;
        }
    }

    /// Asks the client now. One that has been slow to answer gets longer.
    pub async fn is_alive(&self) -> bool {
        let asked = Instant::now();
        let round_trip = self.window.borrow().round_trip();
        let patience = (2 * round_trip).clamp(MIN_TIME_TO_ANSWER, MAX_TIME_TO_ANSWER);
        self.probe();
        while asked.elapsed() < patience {
            sleep(ANSWER_POLL).await;
            if self.silence() <= asked.elapsed() {
                return true;
            }
        }
        false
    }

    /// Sends a request that every client should refuse (RFC 4254, sections 4 and 7.1). russh's own
    /// keep-alive hides its answers, and would also hang up on a password prompt.
    fn probe(&self) {
        let mut probe = None;
        self.window.send_modify(|window| probe = window.start_probe(Instant::now()));
        let Some(probe) = probe else { return };
        let (client, window) = (self.client.clone(), self.window.clone());
        tokio::spawn(async move {
            let _ = client.cancel_forward_tcpip(String::new(), 0).await;
            window.send_modify(|window| window.handle_answer(Instant::now(), probe));
        });
    }

    /// The time since the last sign of life.
    fn silence(&self) -> Duration {
        let tcp = tcp_info(&self.socket);
        // A closed window is probed ever more rarely, so there an old acknowledgement is no bad sign.
        let owes_an_ack = tcp.tcpi_unacked > 0 || tcp.tcpi_probes > 1;
        let milliseconds = match (self.always_answers, owes_an_ack) {
            (true, _) => tcp.tcpi_last_data_recv,
            (false, true) => tcp.tcpi_last_ack_recv.min(tcp.tcpi_last_data_recv),
            (false, false) => 0,
        };
        Duration::from_millis(milliseconds.into())
    }
}

#[allow(unsafe_code)]
fn tcp_info(socket: &OwnedFd) -> libc::tcp_info {
    let mut info = MaybeUninit::<libc::tcp_info>::zeroed();
    let (fd, mut length) = (socket.as_raw_fd(), size_of::<libc::tcp_info>() as libc::socklen_t);
    // SAFETY: the kernel writes at most `length` bytes. The structure is all integers, so it is
    // valid however many that is.
    unsafe {
        libc::getsockopt(fd, libc::SOL_TCP, libc::TCP_INFO, info.as_mut_ptr().cast(), &mut length);
        info.assume_init()
    }
}
