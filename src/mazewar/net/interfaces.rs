//! This machine's network interfaces.

use std::net::{Ipv4Addr, SocketAddrV4};

use nix::{
    ifaddrs::{InterfaceAddress, getifaddrs},
    net::if_::{InterfaceFlags, if_nametoindex},
};

use super::netlink;

/// An interface that is up, with one of its IPv4 addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub name: String,
    pub index: u32,
    /// Unspecified for a routed interface that has none, and borrows another interface's.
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

    fn from_entry(entry: &InterfaceAddress, routed: Option<u32>) -> Option<Self> {
        let has = |flags| entry.flags.intersects(flags);
        // `IFF_RUNNING` follows the carrier up to a second late.
        let has_carrier = has(InterfaceFlags::IFF_RUNNING | InterfaceFlags::IFF_LOWER_UP);
        if !(has(InterfaceFlags::IFF_UP) && has_carrier) {
            return None;
        }
        let kind = if has(InterfaceFlags::IFF_LOOPBACK) {
            Kind::Loopback
        } else if has(InterfaceFlags::IFF_MULTICAST) && !has(InterfaceFlags::IFF_POINTOPOINT) {
            Kind::Lan
        } else {
            Kind::Other
        };
        let name = device_name(entry);
        let index = if_nametoindex(name).ok()?;
        let is_routed = routed == Some(index);
        let (address, netmask) = match ipv4_address(entry) {
            Some(address) => (address, entry.netmask?.as_sockaddr_in()?.ip()),
            None if is_routed => (Ipv4Addr::UNSPECIFIED, Ipv4Addr::UNSPECIFIED),
            None => return None,
        };
        Some(Self { name: name.into(), index, address, netmask, kind, is_routed })
    }
}

/// The interfaces that are up: loopback, the routed one, and then the rest.
/// One with several addresses is listed once for each.
pub fn list(group: SocketAddrV4) -> nix::Result<Vec<Interface>> {
    let routed = netlink::routed_interface(*group.ip());
    let mut interfaces: Vec<_> =
        getifaddrs()?.filter_map(|entry| Interface::from_entry(&entry, routed)).collect();
    if interfaces.iter().any(|it| it.is_routed && !it.address.is_unspecified()) {
        interfaces.retain(|it| !it.address.is_unspecified());
    }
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

fn ipv4_address(entry: &InterfaceAddress) -> Option<Ipv4Addr> {
    Some(entry.address?.as_sockaddr_in()?.ip())
}

/// A second address can have a label such as `eth0:1`, which is no interface of its own.
fn device_name(entry: &InterfaceAddress) -> &str {
    entry.interface_name.split(':').next().unwrap_or_default()
}
