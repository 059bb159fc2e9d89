//! Our membership of the multicast group on one interface.
//!
//! Each has a socket of its own. The kernel allows one socket only 20 memberships, and with a
//! shared one an interface that is slow to send would fill the buffer for all.

use std::{
    collections::BTreeMap,
    io,
    net::{IpAddr, SocketAddrV4},
    os::fd::{AsFd, BorrowedFd},
    time::{Duration, Instant},
};

use nix::{
    errno::Errno,
    sys::socket::{setsockopt, sockopt},
};
use socket2::{Domain, InterfaceIndexOrAddress, Socket, Type};

use super::{
    clock,
    interfaces::Interface,
    udp::{Datagram, StampedSocket, errno, send_failure},
};
use crate::mazewar::protocol::{
    DROPPED_AFTER,
    links::{LanId, Received, Route},
};

/// A failure to send is shown for this long, so that one which comes and goes does not flicker.
const FAILURE_SHOWN_FOR: Duration = Duration::from_secs(2);
/// An interface that is this far behind another has missed a heartbeat that the other heard.
const BEHIND: Duration = Duration::from_millis(900);
const MAX_SENDERS: usize = 128;
/// Linux gives loopback the index 1 in every network namespace.
const LOOPBACK: LanId = LanId(1);

#[derive(Debug)]
pub struct Membership {
    pub interface: Interface,
    /// Interfaces in one subnet have the same.
    pub lan: LanId,
    group: SocketAddrV4,
    socket: StampedSocket,
    /// The machines heard here, and when each was last.
    senders: BTreeMap<IpAddr, Instant>,
    /// Why and when a send last failed.
    failure: Option<(Errno, Instant)>,
}

impl Membership {
    pub fn join(group: SocketAddrV4, ttl: u8, interface: &Interface) -> io::Result<Self> {
        let socket = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
        socket.set_reuse_address(true)?;
        socket.set_multicast_ttl_v4(ttl.into())?;
        socket.set_multicast_if_v4(&interface.address)?;
        // Each of these keeps out what arrives on other interfaces, and the second also tells apart
        // two interfaces with one address. Emulators refuse the first, and kernels before 5.7 the
        // second. With neither, the game still works.
        let _ = socket.set_multicast_all_v4(false);
        let _ = socket.bind_device(Some(interface.name.as_bytes()));
        let _ = setsockopt(&socket, sockopt::Ipv4RecvTtl, &true);
        // Bound to 0.0.0.0, it would also hear unicast, and other groups that use this port.
        socket.bind(&group.into())?;
        socket.join_multicast_v4_n(group.ip(), &InterfaceIndexOrAddress::Index(interface.index))?;

        let (interface, socket) = (interface.clone(), StampedSocket::new(socket.into())?);
        let lan = LanId(interface.index);
        Ok(Self { interface, lan, group, socket, senders: BTreeMap::new(), failure: None })
    }

    /// Says whether the kernel took the datagram.
    pub fn send(&mut self, now: Instant, bytes: &[u8]) -> bool {
        let outcome = self.socket.udp.send_to(bytes, self.group);
        if let Err(error) = &outcome {
            self.failure = Some((errno(error), now));
        }
        outcome.is_ok()
    }

    pub fn receive(&mut self) -> Vec<Received> {
        let received = |Datagram { bytes, sender, arrived, ttl, .. }| {
            // With a TTL of 0 it never left this machine, so a bridge must not think that the
            // interface's LAN has heard it.
            let lan = if ttl == Some(0) { LOOPBACK } else { self.lan };
            Received { from: Route::Lan(lan), sender, arrived, bytes }
        };
        self.socket.receive().into_iter().map(received).collect()
    }

    pub fn note_sender(&mut self, sender: IpAddr, arrived: Instant) {
        if self.senders.len() == MAX_SENDERS {
            self.senders.retain(|_, &mut heard| arrived < heard + DROPPED_AFTER);
        }
        if self.senders.len() < MAX_SENDERS || self.senders.contains_key(&sender) {
            self.senders.insert(sender, arrived);
        }
    }

    /// Whether a datagram that went out on `used` need not go out here as well.
    ///
    /// A laptop's cable and its Wi-Fi often lead to one network, where each datagram would then
    /// arrive twice. So of the interfaces in one subnet only the first sends, unless a later one
    /// hears somebody whom the first does not.
    pub fn is_covered_by(&self, used: &[&Self], now: Instant) -> bool {
        let in_subnet =
            || used.iter().filter(|it| it.interface.shares_subnet_with(&self.interface));
        let mut recent = self.senders.iter().filter(|&(_, &heard)| now < heard + DROPPED_AFTER);
        in_subnet().next().is_some()
            && recent.all(|(sender, &heard)| in_subnet().any(|it| it.has_heard(sender, heard)))
    }

    fn has_heard(&self, sender: &IpAddr, at_about: Instant) -> bool {
        self.senders.get(sender).is_some_and(|&heard| at_about < heard + BEHIND)
    }

    pub fn notice(&self) -> Option<String> {
        let (cause, _) = self.failure.filter(|&(_, at)| clock::now() < at + FAILURE_SHOWN_FOR)?;
        Some(format!("cannot send on {}: {}", self.interface.name, send_failure(cause)))
    }
}

impl AsFd for Membership {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.udp.as_fd()
    }
}
