//! The addresses that `--join` and `--listen` take, and the one to tell friends.

use std::{
    fmt, io,
    net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    str::FromStr,
};

use nix::{ifaddrs::getifaddrs, net::if_::InterfaceFlags};

pub const DEFAULT_PORT: u16 = 5245;
/// A name's further addresses are not tried.
const MAX_RESOLVED: usize = 8;
const MAX_HOST_BYTES: usize = 253;
/// How many of our addresses an invitation lists.
const MAX_INVITED: usize = 3;
/// How the names begin of the interfaces that lead only to this machine's containers and virtual
/// machines. No flag tells them from a real LAN's.
const INWARD_INTERFACES: [&str; 9] =
    ["br-", "cni", "docker", "lxcbr", "lxdbr", "podman", "vboxnet", "virbr", "vmnet"];

/// What `--join` was given: a name or an address, and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    host: String,
    pub port: u16,
}

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    #[error("unknown host {0:?}: check the spelling, or give its address instead ({1})")]
    UnknownHost(String, io::Error),
    #[error("cannot join {0}: it is not the address of one machine")]
    NotUnicast(String),
}

impl Target {
    /// Looks the name up, which can take a while.
    pub fn resolve(&self) -> Result<Vec<SocketAddr>, ResolveError> {
        let found = (self.host.as_str(), self.port).to_socket_addrs();
        let found = found.map_err(|cause| ResolveError::UnknownHost(self.host.clone(), cause))?;
        let usable: Vec<_> =
            found.map(canonical).filter(|&it| is_unicast(it)).take(MAX_RESOLVED).collect();
        if usable.is_empty() {
            Err(ResolveError::NotUnicast(self.host.clone()))
        } else {
            Ok(usable)
        }
    }
}

/// `HOST`, `HOST:PORT`, an IPv6 address, or one in brackets with or without `:PORT`.
impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if host.ends_with(']') || !host.contains(':') => {
                (host, parse_port(port)?)
            }
            _ => (text, DEFAULT_PORT),
        };
        let host = host.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(host);
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || ".-_:%".contains(letter);
        if !(1..=MAX_HOST_BYTES).contains(&host.len()) || !host.chars().all(is_allowed) {
            return Err(
                "it must be a host's name or address, such as ann.example or [2001:db8::1]:5245",
            );
        }
        Ok(Self { host: host.into(), port })
    }
}

/// As `--join` takes it.
impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { host, port: DEFAULT_PORT } => write!(out, "{host}"),
            Self { host, port } if host.contains(':') => write!(out, "[{host}]:{port}"),
            Self { host, port } => write!(out, "{host}:{port}"),
        }
    }
}

/// What `--listen` takes: `PORT` for every address, or `ADDRESS:PORT`, where port 0 is any.
pub fn parse_listen(text: &str) -> Result<SocketAddr, &'static str> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return parse_port(text).map(everywhere);
    }
    text.parse().map_err(|_| "give a port, or an IP address and a port, such as 192.0.2.1:5245")
}

/// Whether the address can be that of one socket.
pub fn is_unicast(address: SocketAddr) -> bool {
    let ip = address.ip();
    let is_broadcast = matches!(ip, IpAddr::V4(ip) if ip.is_broadcast());
    address.port() != 0 && !ip.is_unspecified() && !ip.is_multicast() && !is_broadcast
}

/// Every address of this machine, IPv4 and IPv6.
pub fn everywhere(port: u16) -> SocketAddr {
    (Ipv6Addr::UNSPECIFIED, port).into()
}

/// An IPv6 socket shows an IPv4 address as `::ffff:192.0.2.1`. This turns it back.
pub fn canonical(address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        IpAddr::V4(ip) => (ip, address.port()).into(),
        IpAddr::V6(_) => address,
    }
}

/// What friends can give to `--join`, to reach a socket that is bound to this address.
pub fn invitations(bound: SocketAddr) -> Vec<Target> {
    let mut ips = reachable_ips(bound.ip());
    // IPv4 is shorter to type, and more friends have it.
    if ips.iter().any(IpAddr::is_ipv4) {
        ips.retain(IpAddr::is_ipv4);
    }
    let mut hosts: Vec<_> = ips.iter().take(MAX_INVITED).map(IpAddr::to_string).collect();
    if hosts.is_empty() {
        hosts.push("localhost".into());
    }
    hosts.into_iter().map(|host| Target { host, port: bound.port() }).collect()
}

/// The addresses at which other machines can reach a socket that is bound to this one, the most
/// useful first. There are none if it is unspecified and only loopback is up.
pub fn reachable_ips(bound: IpAddr) -> Vec<IpAddr> {
    if !bound.is_unspecified() {
        return vec![bound];
    }
    let mut found = Vec::new();
    for entry in getifaddrs().into_iter().flatten() {
        let is_running = entry.flags.contains(InterfaceFlags::IFF_RUNNING);
        let Some(address) = entry.address.filter(|_| is_running) else { continue };
        let v4 = address.as_sockaddr_in().map(|v4| IpAddr::V4(v4.ip()));
        let v6 = address.as_sockaddr_in6().map(|v6| v6.ip());
        let v6 = v6.filter(|ip| bound.is_ipv6() && !ip.is_unicast_link_local()).map(IpAddr::V6);
        let is_inward = INWARD_INTERFACES.iter().any(|it| entry.interface_name.starts_with(it));
        found.extend(v4.or(v6).filter(|ip| !ip.is_loopback()).map(|ip| (is_inward, ip)));
    }
    found.sort_by_key(|&(is_inward, ip)| (ip.is_ipv6(), is_inward));
    found.into_iter().map(|(_, ip)| ip).collect()
}

fn parse_port(text: &str) -> Result<u16, &'static str> {
    text.parse().ok().filter(|&port| port != 0).ok_or("the port must be a number from 1 to 65535")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_a_name_or_an_address_with_or_without_a_port() {
        for (text, host, port) in [
            ("ann.example", "ann.example", 5245),
            ("ann.example:7", "ann.example", 7),
            ("192.0.2.1:7", "192.0.2.1", 7),
            ("2001:db8::7", "2001:db8::7", 5245),
            ("::1", "::1", 5245),
            ("[2001:db8::7]", "2001:db8::7", 5245),
            ("[fe80::1%eth0]:7", "fe80::1%eth0", 7),
        ] {
            let target = Target { host: host.into(), port };
            assert_eq!(text.parse().as_ref(), Ok(&target));
            assert_eq!(target.to_string().parse(), Ok(target));
        }
        for text in ["", ":7", "ann:", "ann:0", "ann:65536", "[::1", "[]", "a b", "a\x1b[2J"] {
            assert!(text.parse::<Target>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn only_the_address_of_one_machine_can_be_joined() {
        let resolve = |text: &str| text.parse::<Target>().unwrap().resolve();
        assert_eq!(resolve("::ffff:192.0.2.1").unwrap(), ["192.0.2.1:5245".parse().unwrap()]);
        for text in ["224.1.1.1", "255.255.255.255", "0.0.0.0", "::", "ff02::1"] {
            assert!(matches!(resolve(text), Err(ResolveError::NotUnicast(_))), "{text}");
        }
    }
}
