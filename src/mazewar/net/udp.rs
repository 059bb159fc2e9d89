//! Reading UDP datagrams together with the time at which each arrived.

use std::{
    io::{self, IoSliceMut},
    net::{Ipv6Addr, SocketAddr, UdpSocket},
    os::fd::AsRawFd,
    time::{Duration, Instant, SystemTime},
};

use nix::{
    cmsg_space,
    sys::{
        socket::{ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, setsockopt, sockopt},
        time::{TimeVal, TimeValLike},
    },
};

use super::address::canonical;
use crate::mazewar::{
    links::{MAX_OVERHEAD, Received, Route},
    wire::MAX_DATAGRAM,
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
        Ok(Self { udp, last_empty: Instant::now() })
    }

    /// Takes what has arrived, oldest first. `route` says which way each sender is reached. It is
    /// also told which of our addresses the sender used, if the socket has `IPV6_RECVPKTINFO`.
    pub fn receive(
        &mut self,
        mut route: impl FnMut(SocketAddr, Option<Ipv6Addr>) -> Route,
    ) -> Vec<Received> {
        let started = Instant::now();
        let mut datagrams = Vec::new();
        while datagrams.len() < BATCH {
            let Some(Datagram { bytes, sender, local, stamp }) = self.read() else {
                self.last_empty = started;
                break;
            };
            let now = Instant::now();
            let age = stamp.and_then(|stamp| stamp.elapsed().ok());
            let arrived = now - plausible(age, now - self.last_empty);
            datagrams.push(Received { from: route(sender, local), sender, arrived, bytes });
        }
        datagrams
    }

    fn read(&self) -> Option<Datagram> {
        let (mut buffer, mut control) = ([0; BUFFER], cmsg_space!(TimeVal, libc::in6_pktinfo));
        let mut parts = [IoSliceMut::new(&mut buffer)];
        let (fd, flags) = (self.udp.as_raw_fd(), MsgFlags::empty());
        let message = recvmsg::<SockaddrStorage>(fd, &mut parts, Some(&mut control), flags).ok()?;
        let (mut local, mut micros) = (None, None);
        for control in message.cmsgs().into_iter().flatten() {
            match control {
                ControlMessageOwned::ScmTimestamp(time) => {
                    micros = time.num_microseconds().try_into().ok();
                }
                ControlMessageOwned::Ipv6PacketInfo(info) => {
                    local = Some(info.ipi6_addr.s6_addr.into());
                }
                _ => {}
            }
        }
        let stamp = micros.map(|micros| SystemTime::UNIX_EPOCH + Duration::from_micros(micros));
        let (length, sender) = (message.bytes, canonical(socket_address(&message.address?)?));
        Some(Datagram { bytes: buffer[..length].to_vec(), sender, local, stamp })
    }
}

/// What one `recvmsg` returns.
struct Datagram {
    bytes: Vec<u8>,
    sender: SocketAddr,
    local: Option<Ipv6Addr>,
    stamp: Option<SystemTime>,
}

/// A datagram's age by the wall clock, or zero if that clock must have been set meanwhile: nothing
/// can have waited for longer than the queue has gone unread.
fn plausible(age: Option<Duration>, unread_for: Duration) -> Duration {
    // The kernel stamps a datagram a little before it queues it.
    const SLACK: Duration = Duration::from_millis(100);
    age.filter(|&age| age <= unread_for + SLACK).unwrap_or_default()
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
