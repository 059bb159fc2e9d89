//! Asking the kernel about routes, and hearing from it when the network changes. See rtnetlink(7).

use std::{
    net::Ipv4Addr,
    os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
};

use nix::{
    errno::Errno,
    sys::socket::{self, AddressFamily, MsgFlags, NetlinkAddr, SockFlag, SockProtocol, SockType},
};

/// A `struct nlmsghdr` and a `struct rtmsg`. The attributes follow them.
const HEADERS: usize = 16 + 12;

fn open() -> nix::Result<OwnedFd> {
    let flags = SockFlag::SOCK_NONBLOCK | SockFlag::SOCK_CLOEXEC;
    socket::socket(AddressFamily::Netlink, SockType::Raw, flags, SockProtocol::NetlinkRoute)
}

/// The index of the interface by which a datagram would leave, as `ip route get` finds it.
pub fn routed_interface(destination: Ipv4Addr) -> Option<u32> {
    let request = [
        // The message's length, type and flags, then its sequence number and sender.
        &(HEADERS as u32 + 8).to_ne_bytes()[..],
        &libc::RTM_GETROUTE.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8],
        // The route's family and prefix length, then fields that a question leaves empty.
        &[libc::AF_INET as u8, 32],
        &[0; 10],
        // One attribute: its length, its type and its value.
        &8_u16.to_ne_bytes(),
        &libc::RTA_DST.to_ne_bytes(),
        &destination.octets(),
    ];
    let (fd, mut reply) = (open().ok()?, [0; 1024]);
    socket::send(fd.as_raw_fd(), &request.concat(), MsgFlags::empty()).ok()?;
    // The kernel has answered by the time that `send` returns. With no route, it is an error.
    let length = socket::recv(fd.as_raw_fd(), &mut reply, MsgFlags::empty()).ok()?;
    let is_route = reply[4..6] == libc::RTM_NEWROUTE.to_ne_bytes();

    let mut attributes = reply.get(HEADERS..length).filter(|_| is_route)?;
    loop {
        let (&length, rest) = attributes.split_first_chunk()?;
        let (&kind, value) = rest.split_first_chunk()?;
        if u16::from_ne_bytes(kind) == libc::RTA_OIF {
            return Some(u32::from_ne_bytes(*value.first_chunk()?));
        }
        let padded = usize::from(u16::from_ne_bytes(length)).max(4).next_multiple_of(4);
        attributes = attributes.get(padded..)?;
    }
}

/// A netlink socket that becomes readable when a link, an address or a route changes.
#[derive(Debug)]
pub struct NetlinkWatcher(OwnedFd);

impl NetlinkWatcher {
    /// The most messages discarded in one go.
    const BATCH: usize = 256;

    pub fn new() -> nix::Result<Self> {
        let groups = libc::RTMGRP_LINK
            | libc::RTMGRP_IPV4_IFADDR
            | libc::RTMGRP_IPV6_IFADDR
            | libc::RTMGRP_IPV4_ROUTE
            | libc::RTMGRP_IPV4_RULE;
        let fd = open()?;
        socket::bind(fd.as_raw_fd(), &NetlinkAddr::new(0, groups as u32))?;
        Ok(Self(fd))
    }

    /// Says whether anything changed since the last call.
    ///
    /// The messages are not parsed. Listing the interfaces afresh is simpler, and is also right
    /// when messages were lost, which the kernel reports as `ENOBUFS`.
    pub fn drain(&self) -> bool {
        let read = || socket::recv(self.0.as_raw_fd(), &mut [0], MsgFlags::empty());
        let is_change = |_: &usize| matches!(read(), Ok(_) | Err(Errno::ENOBUFS));
        (0..Self::BATCH).take_while(is_change).count() > 0
    }
}

impl AsFd for NetlinkWatcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
