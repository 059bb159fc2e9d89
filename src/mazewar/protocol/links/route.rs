//! Datagrams, and the ways by which they come and go.

use std::{net::SocketAddr, time::Instant};

/// One of the networks on which this process multicasts. Loopback is one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LanId(pub u32);

impl LanId {
    /// As a destination, every one of them.
    pub const ALL: Self = Self(u32::MAX);

    pub fn includes(self, lan: Self) -> bool {
        self == Self::ALL || self == lan
    }
}

/// A way to or from other players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The multicast group.
    Lan(LanId),
    Unicast(SocketAddr),
}

/// A datagram to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transmit {
    pub to: Route,
    pub bytes: Vec<u8>,
}

/// A datagram from another process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Received {
    pub from: Route,
    pub sender: SocketAddr,
    /// When it reached this machine, which is long ago if the process was suspended.
    pub arrived: Instant,
    pub bytes: Vec<u8>,
}
