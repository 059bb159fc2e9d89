//! The multicast group on all of this machine's networks.

use std::{
    collections::BTreeSet,
    mem,
    net::{IpAddr, Ipv4Addr, SocketAddrV4},
    os::fd::{AsFd, BorrowedFd},
};

use clap::value_parser;
use nix::errno::Errno;

use super::{
    clock,
    copies::{CopyFilter, DatagramKind},
    interfaces::{self, Interface, Kind},
    membership::Membership,
    netlink::NetlinkWatcher,
    udp::errno,
};
use crate::mazewar::protocol::links::{LanId, Received};

/// Each takes a descriptor, and a process often has only 1024.
const MAX_INTERFACES: usize = 256;

/// Where on the LAN a game is played.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "On a LAN")]
pub struct MulticastArgs {
    /// Each UDP port is a separate game
    #[arg(long, default_value_t = 5244, value_parser = value_parser!(u16).range(1..))]
    port: u16,
    /// Use only this interface, by name or IPv4 address
    #[arg(long, value_name = "NAME")]
    interface: Option<String>,
    /// Time to live; 0 keeps to this machine
    #[arg(long, default_value_t = 1)]
    pub ttl: u8,
    /// The multicast group
    #[arg(long, value_name = "ADDRESS", default_value = "224.1.1.1")]
    #[arg(value_parser = multicast_group)]
    group: Ipv4Addr,
}

fn multicast_group(text: &str) -> Result<Ipv4Addr, &'static str> {
    let address = text.trim().parse().ok().filter(Ipv4Addr::is_multicast);
    address.ok_or("it must be a multicast address, from 224.0.0.0 to 239.255.255.255")
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot list the network interfaces: {}", .0.desc())]
    ListInterfaces(Errno),
    #[error("no network interface is called {0:?} or has that address")]
    NoSuchInterface(String),
    #[error("cannot join the multicast group {}: {}", .0, .1.desc())]
    Join(SocketAddrV4, Errno),
}

#[derive(Debug)]
pub struct Multicast {
    group: SocketAddrV4,
    ttl: u8,
    /// The interface that `--interface` chose. It is kept by name, since its address may change.
    chosen: Option<String>,
    /// Some sandboxes refuse it. The interfaces are then those that were up at the start.
    watcher: Option<NetlinkWatcher>,
    /// Loopback first, then the routed interface, then the rest.
    memberships: Vec<Membership>,
    /// The interfaces that have no membership, and why. They are tried again at the next change.
    refusals: Vec<(String, Errno)>,
    has_too_many: bool,
    own_addresses: BTreeSet<IpAddr>,
    copies: CopyFilter,
}

impl Multicast {
    /// Having no network is no error, since one may appear later.
    pub fn open(options: &MulticastArgs) -> Result<Self, OpenError> {
        let find = |wanted: &String| {
            let found = interfaces::find(wanted.trim()).map_err(OpenError::ListInterfaces)?;
            found.ok_or_else(|| OpenError::NoSuchInterface(wanted.clone()))
        };
        let mut multicast = Self {
            group: SocketAddrV4::new(options.group, options.port),
            ttl: options.ttl,
            chosen: options.interface.as_ref().map(find).transpose()?,
            // Opened before the interfaces are listed, so that no change falls between the two.
            watcher: NetlinkWatcher::new().ok(),
            memberships: Vec::new(),
            refusals: Vec::new(),
            has_too_many: false,
            own_addresses: BTreeSet::new(),
            copies: CopyFilter::default(),
        };
        multicast.update(interfaces::list(multicast.group).map_err(OpenError::ListInterfaces)?);
        match (multicast.memberships.as_slice(), multicast.refusals.as_slice()) {
            ([], [(_, cause), ..]) => Err(OpenError::Join(multicast.group, *cause)),
            _ => Ok(multicast),
        }
    }

    pub fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.memberships.iter().map(AsFd::as_fd).chain(self.watcher.iter().map(AsFd::as_fd))
    }

    /// Whether any interface, address or route has changed since the last call.
    pub fn take_change(&mut self) -> bool {
        self.watcher.as_ref().is_some_and(NetlinkWatcher::drain)
    }

    /// Joins and leaves as interfaces have come and gone. Says whether we are now somewhere else.
    pub fn follow_interfaces(&mut self) -> bool {
        let before = self.outward_names();
        if let Ok(interfaces) = interfaces::list(self.group) {
            self.update(interfaces);
        }
        self.outward_names() != before
    }

    fn update(&mut self, mut interfaces: Vec<Interface>) {
        self.own_addresses = interfaces.iter().map(|interface| interface.address.into()).collect();
        let mut indices = BTreeSet::new();
        interfaces.retain(|interface| self.wants(interface) && indices.insert(interface.index));

        self.refusals.clear();
        self.has_too_many = interfaces.len() > MAX_INTERFACES;
        interfaces.truncate(MAX_INTERFACES);
        let mut old = mem::take(&mut self.memberships);
        for interface in interfaces {
            let is_same = |old: &Membership| {
                (old.interface.index, old.interface.address) == (interface.index, interface.address)
            };
            let membership = match old.iter().position(is_same) {
                Some(position) => Ok(old.swap_remove(position)),
                None => Membership::join(self.group, self.ttl, &interface),
            };
            match membership {
                Ok(mut membership) => {
                    let mut earlier = self.memberships.iter();
                    let twin = earlier.find(|it| it.interface.shares_subnet_with(&interface));
                    membership.lan = twin.map_or(LanId(interface.index), |twin| twin.lan);
                    membership.interface = interface;
                    self.memberships.push(membership);
                }
                Err(error) => self.refusals.push((interface.name, errno(&error))),
            }
        }
    }

    fn wants(&self, interface: &Interface) -> bool {
        match &self.chosen {
            Some(name) => *name == interface.name,
            None => interface.is_routed || interface.kind != Kind::Other,
        }
    }

    /// Sends once on this network, or on each.
    pub fn send(&mut self, to: LanId, bytes: &[u8]) {
        let now = clock::now();
        self.copies.note_sent(now, to, bytes);
        let mut used = Vec::new();
        for membership in self.memberships.iter_mut().filter(|it| to.includes(it.lan)) {
            if !membership.is_covered_by(&used, now) && membership.send(now, bytes) {
                used.push(&*membership);
            }
        }
    }

    /// Takes what other processes have sent, in order of arrival. What comes in on several
    /// interfaces is returned once, or with `keeps_copies` once for each.
    pub fn receive(&mut self, keeps_copies: bool) -> Vec<Received> {
        let mut arrivals = Vec::new();
        for (position, membership) in self.memberships.iter_mut().enumerate() {
            arrivals.extend(membership.receive().into_iter().map(|datagram| (position, datagram)));
        }
        arrivals.sort_by_key(|(_, datagram)| datagram.arrived);

        let mut datagrams = Vec::new();
        for (position, datagram) in arrivals {
            let (membership, sender) = (&mut self.memberships[position], datagram.sender.ip());
            let is_local = sender.is_loopback() || self.own_addresses.contains(&sender);
            // A TTL of 0 stops only what we send, so we must drop what other machines send.
            if self.ttl == 0 && !is_local {
                continue;
            }
            let place = (membership.lan, membership.interface.index);
            let kind = self.copies.classify(datagram.arrived, place, &datagram.bytes);
            // A copy from this machine is ours, or from a player who is already reached elsewhere.
            if kind == DatagramKind::New || !is_local {
                membership.note_sender(sender, datagram.arrived);
            }
            if kind == DatagramKind::New || (kind == DatagramKind::Copy && keeps_copies) {
                datagrams.push(datagram);
            }
        }
        datagrams
    }

    /// Notices about the interfaces on which sending or joining fails.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        let sends = self.memberships.iter().filter_map(Membership::notice);
        let limit = || format!("using only {MAX_INTERFACES} of the interfaces");
        let joins = self.refusals.iter().map(|(name, cause)| {
            format!("cannot join the multicast group on {name}: {}", cause.desc())
        });
        sends.chain(self.has_too_many.then(limit)).chain(joins)
    }

    /// Why no other machine can be reached, unless the user asked for just that. With only a VPN
    /// or IPv6, multicast is on loopback alone, and yet we `can_play_by_address`.
    pub fn outage(&self, can_play_by_address: bool) -> Option<String> {
        let is_cut_off = self.ttl > 0 && !can_play_by_address;
        let is_bare_loopback = |it: &Interface| it.kind == Kind::Loopback && !it.is_routed;
        let cause = match (&self.chosen, self.memberships.as_slice()) {
            (Some(name), []) => &format!("{name} is down or has no IPv4 address"),
            (None, []) => "even loopback is down",
            (None, [only]) if is_cut_off && is_bare_loopback(&only.interface) => {
                "playing on loopback"
            }
            _ => return None,
        };
        Some(format!("no network: {cause}"))
    }

    pub fn place(&self) -> String {
        format!("{}, port {}", alternatives(&self.outward_names()), self.group.port())
    }

    /// The interfaces that lead to other machines.
    fn outward_names(&self) -> Vec<String> {
        let interfaces = self.memberships.iter().map(|membership| &membership.interface);
        let outward = interfaces.filter(|it| it.kind != Kind::Loopback && self.ttl > 0);
        outward.map(|it| it.name.clone()).collect()
    }
}

fn alternatives(interfaces: &[String]) -> String {
    match interfaces {
        [] => "loopback".into(),
        [only] => only.clone(),
        [first, second, rest @ ..] if rest.len() > 1 => {
            format!("{first}, {second} or {} more", rest.len())
        }
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_stays_short_however_many_interfaces_there_are() {
        let place = |count| alternatives(&Vec::from_iter((0..count).map(|it| format!("eth{it}"))));
        assert_eq!(
            [0, 1, 2, 3, 40].map(place),
            ["loopback", "eth0", "eth0 or eth1", "eth0, eth1 or eth2", "eth0, eth1 or 38 more"]
        );
    }
}
