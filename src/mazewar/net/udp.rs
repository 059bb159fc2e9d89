//! Reading UDP datagrams together with the time at which each arrived.

use std::{
    io::{self, IoSliceMut},
    iter,
    net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket},
    os::fd::AsRawFd,
    time::{Duration, Instant, SystemTime},
};

use nix::{
    cmsg_space,
    errno::Errno,
    sys::{
        socket::{ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, setsockopt, sockopt},
        time::{TimeVal, TimeValLike},
    },
};

use crate::{
    address::canonical,
    mazewar::{
        net::clock,
        protocol::{links::MAX_OVERHEAD, wire::MAX_DATAGRAM},
    },
};

/// The most datagrams taken from a socket in one go, so that a flood cannot starve the keyboard.
const BATCH: usize = 256;
/// One byte over, so that an oversized datagram is seen to be one.
const BUFFER: usize = MAX_DATAGRAM + MAX_OVERHEAD + 1;

/// A socket that never blocks, and whose datagrams the kernel stamps on arrival.
#[derive(Debug)]
pub struct StampedSocket {
    pub udp: UdpSocket,
    /// Whatever is queued now arrived after this.
    last_empty: Instant,
}

impl StampedSocket {
    pub fn new(udp: UdpSocket) -> io::Result<Self> {
        udp.set_nonblocking(true)?;
        // Where this is refused, a datagram counts as arriving when it is read.
        let _ = setsockopt(&udp, sockopt::ReceiveTimestamp, &true);
        Ok(Self { udp, last_empty: clock::now() })
    }

    /// Takes what has arrived, oldest first.
    pub fn receive(&mut self) -> Vec<Datagram> {
        let started = clock::now();
        let datagrams: Vec<_> = iter::from_fn(|| self.read()).take(BATCH).collect();
        if datagrams.len() < BATCH {
            self.last_empty = started;
        }
        datagrams
    }

    fn read(&self) -> Option<Datagram> {
        let mut buffer = [0; BUFFER];
        let mut control = cmsg_space!(TimeVal, libc::in6_pktinfo, libc::c_int);
        let mut parts = [IoSliceMut::new(&mut buffer)];
        let (fd, flags) = (self.udp.as_raw_fd(), MsgFlags::empty());
        let message = recvmsg::<SockaddrStorage>(fd, &mut parts, Some(&mut control), flags).ok()?;
        let (mut local, mut ttl, mut micros) = (None, None, None);
        for control in message.cmsgs().into_iter().flatten() {
            match control {
                ControlMessageOwned::ScmTimestamp(time) => {
                    micros = time.num_microseconds().try_into().ok();
                }
                ControlMessageOwned::Ipv4PacketInfo(info) => {
                    local = Some(Ipv4Addr::from(info.ipi_spec_dst.s_addr.to_ne_bytes()).into());
                }
                ControlMessageOwned::Ipv6PacketInfo(info) => {
                    local = Some(info.ipi6_addr.s6_addr.into());
                }
                ControlMessageOwned::Ipv4Ttl(hops) => ttl = Some(hops),
                _ => {}
            }
        }
        let stamp = micros.map(|micros| SystemTime::UNIX_EPOCH + Duration::from_micros(micros));
        let (age, now) = (stamp.and_then(|stamp| stamp.elapsed().ok()), clock::now());
        let arrived = now - plausible(age, now - self.last_empty);
        let (length, sender) = (message.bytes, canonical(socket_address(&message.address?)?));
        Some(Datagram { bytes: buffer[..length].to_vec(), sender, arrived, local, ttl })
    }
}

/// What one `recvmsg` returns.
pub struct Datagram {
    pub bytes: Vec<u8>,
    pub sender: SocketAddr,
    pub arrived: Instant,
    /// Which of our addresses the sender used, if the socket has `IP_PKTINFO` or its IPv6 twin.
    pub local: Option<IpAddr>,
    /// Known if the socket has `IP_RECVTTL`.
    pub ttl: Option<i32>,
}

/// A datagram's age by the wall clock, or zero if that clock must have been set meanwhile: nothing
/// can have waited for longer than the queue has gone unread.
fn plausible(age: Option<Duration>, unread_for: Duration) -> Duration {
    // The kernel stamps a datagram a little before it queues it.
    const SLACK: Duration = Duration::from_millis(100);
    age.filter(|&age| age <= unread_for + SLACK).unwrap_or_default()
}

/// The error number of a failed system call.
pub fn errno(error: &io::Error) -> Errno {
    error.raw_os_error().map_or(Errno::UnknownErrno, Errno::from_raw)
}

/// Why a datagram could not be sent, for a notice.
pub fn send_failure(cause: Errno) -> String {
    let hint = if cause == Errno::EPERM { " (a firewall?)" } else { "" };
    format!("{}{hint}", cause.desc())
}

fn socket_address(address: &SockaddrStorage) -> Option<SocketAddr> {
    let v4 = address.as_sockaddr_in().map(|&v4| v4.into());
    v4.or_else(|| address.as_sockaddr_in6().map(|&v6| v6.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_of_the_wall_clock_does_not_age_a_datagram() {
        let seconds = Duration::from_secs;
        assert_eq!(plausible(Some(seconds(8)), seconds(9)), seconds(8));
        assert_eq!(plausible(Some(seconds(3600)), seconds(9)), Duration::ZERO);
        assert_eq!(plausible(None, seconds(9)), Duration::ZERO);
    }
}
