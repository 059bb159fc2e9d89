//! This machine's network interfaces, and the kernel's word that they have changed.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddrV4, UdpSocket},
    os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
};

use nix::{
    errno::Errno,
    ifaddrs::{InterfaceAddress, getifaddrs},
    net::if_::{InterfaceFlags, if_nametoindex},
    sys::socket::{self, AddressFamily, MsgFlags, NetlinkAddr, SockFlag, SockProtocol, SockType},
};

/// An interface that is up, with one of its IPv4 addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub name: String,
    pub index: u32,
    pub address: Ipv4Addr,
    pub netmask: Ipv4Addr,
    pub kind: Kind,
    /// Whether the routing table picks it for the group.
    pub is_routed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Loopback,
    /// Ethernet, Wi-Fi or a bridge.
    Lan,
    /// A tunnel such as a VPN's, or an interface on which multicast is turned off.
    Other,
}

impl Interface {
    /// Whether the two probably lead to one network. A tunnel never does, whatever its address.
    pub fn shares_subnet_with(&self, other: &Self) -> bool {
        let subnet = |it: &Self| (it.address & it.netmask, it.netmask);
        self.kind == Kind::Lan && other.kind == Kind::Lan && subnet(self) == subnet(other)
    }

    fn from_entry(entry: &InterfaceAddress, routed: Option<IpAddr>) -> Option<Self> {
        let has = |flags| entry.flags.intersects(flags);
        // `IFF_RUNNING` follows the carrier up to a second late.
        let has_carrier = has(InterfaceFlags::IFF_RUNNING | InterfaceFlags::IFF_LOWER_UP);
        let address = ipv4_address(entry).filter(|_| has(InterfaceFlags::IFF_UP) && has_carrier)?;
        let kind = if has(InterfaceFlags::IFF_LOOPBACK) {
            Kind::Loopback
        } else if has(InterfaceFlags::IFF_MULTICAST) && !has(InterfaceFlags::IFF_POINTOPOINT) {
            Kind::Lan
        } else {
            Kind::Other
        };
        let name = device_name(entry);
        let (index, netmask) = (if_nametoindex(name).ok()?, entry.netmask?.as_sockaddr_in()?.ip());
        let is_routed = routed == Some(address.into());
        Some(Self { name: name.into(), index, address, netmask, kind, is_routed })
    }
}

/// The interfaces that are up: loopback, the routed one, and then the rest.
/// One with several addresses is listed once for each.
pub fn list(group: SocketAddrV4) -> nix::Result<Vec<Interface>> {
    let routed = routed_source(group);
    let mut interfaces: Vec<_> =
        getifaddrs()?.filter_map(|entry| Interface::from_entry(&entry, routed)).collect();
    interfaces.sort_by_key(|interface| (interface.kind != Kind::Loopback, !interface.is_routed));
    Ok(interfaces)
}

/// The name of the interface, up or down, that has this name or this IPv4 address.
pub fn find(wanted: &str) -> nix::Result<Option<String>> {
    let address = wanted.parse::<Ipv4Addr>().ok();
    let found = getifaddrs()?.find(|entry| {
        entry.interface_name == wanted || (address.is_some() && ipv4_address(entry) == address)
    });
    Ok(found.map(|entry| device_name(&entry).into()))
}

/// The source address that the routing table gives a datagram to the group.
/// Connecting a UDP socket looks the route up, and sends nothing.
fn routed_source(group: SocketAddrV4) -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(group).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

fn ipv4_address(entry: &InterfaceAddress) -> Option<Ipv4Addr> {
    Some(entry.address?.as_sockaddr_in()?.ip())
}

/// A second address can have a label such as `eth0:1`, which is no interface of its own.
fn device_name(entry: &InterfaceAddress) -> &str {
    entry.interface_name.split(':').next().unwrap_or_default()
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
            | libc::RTMGRP_IPV4_ROUTE
            | libc::RTMGRP_IPV4_RULE;
        let flags = SockFlag::SOCK_NONBLOCK | SockFlag::SOCK_CLOEXEC;
        let protocol = SockProtocol::NetlinkRoute;
        let fd = socket::socket(AddressFamily::Netlink, SockType::Raw, flags, protocol)?;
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
