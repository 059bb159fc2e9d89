//! Network addresses: as people type them, and as this machine has them.

use std::{
    io,
    net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs},
};

use nix::{ifaddrs::getifaddrs, net::if_::InterfaceFlags};

const MAX_HOST_BYTES: usize = 253;
/// How the names begin of the interfaces that lead only to this machine's containers and virtual
/// machines. No flag tells them from a real LAN's.
const INWARD_INTERFACES: [&str; 9] =
    ["br-", "cni", "docker", "lxcbr", "lxdbr", "podman", "vboxnet", "virbr", "vmnet"];

#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("it must be a host's name or address, such as ann.example or [2001:db8::1]:6000")]
    BadHost,
    #[error("the port must be a number from 1 to 65535")]
    BadPort,
    #[error("unknown host {0:?}: check the spelling, or give its IP address instead ({1})")]
    UnknownHost(String, io::Error),
}

/// What `--listen` takes: `PORT` for every address, or a host as in [`split`], where port 0 is any.
///
/// A name is looked up at once. Its IPv4 address is preferred, since more clients can reach that.
pub fn parse_listen(text: &str, default_port: u16) -> Result<SocketAddr, AddressError> {
    let port = text.trim().strip_prefix(':').unwrap_or(text.trim());
    if port.bytes().all(|byte| byte.is_ascii_digit()) {
        let port = port.parse().ok().filter(|&port| port != 0);
        return port.map(everywhere).ok_or(AddressError::BadPort);
    }
    let (host, port) = split(text, default_port)?;
    look_up(host, port)?.min_by_key(SocketAddr::is_ipv6).ok_or(AddressError::BadHost)
}

/// Reads `HOST`, `HOST:PORT`, an IPv6 address, or one in brackets with or without `:PORT`.
pub fn split(text: &str, default_port: u16) -> Result<(&str, u16), AddressError> {
    let text = text.trim();
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => {
            (host, port.parse().map_err(|_| AddressError::BadPort)?)
        }
        _ => (text, default_port),
    };
    let host = host.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(host);
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || ".-_:%".contains(letter);
    let is_host = (1..=MAX_HOST_BYTES).contains(&host.len()) && host.chars().all(is_allowed);
    if is_host { Ok((host, port)) } else { Err(AddressError::BadHost) }
}

/// The addresses of a host. For a name, that can take a while.
pub fn look_up(
    host: &str,
    port: u16,
) -> Result<impl Iterator<Item = SocketAddr> + use<>, AddressError> {
    let found = (host, port).to_socket_addrs();
    Ok(found.map_err(|cause| AddressError::UnknownHost(host.into(), cause))?.map(canonical))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listen_takes_a_port_or_a_host_or_both() {
        for (text, address) in [
            ("7", "[::]:7"),
            (" 7\n", "[::]:7"),
            (":7", "[::]:7"),
            ("192.0.2.1", "192.0.2.1:22"),
            ("\t192.0.2.1:0\u{a0}", "192.0.2.1:0"),
            ("::1", "[::1]:22"),
            ("[::]:7", "[::]:7"),
            ("localhost", "127.0.0.1:22"),
            ("localhost:7 ", "127.0.0.1:7"),
        ] {
            assert_eq!(parse_listen(text, 22).unwrap().to_string(), address, "{text:?}");
        }
        for text in ["", "0", "65536", "localhost:", "localhost:http"] {
            assert!(matches!(parse_listen(text, 22), Err(AddressError::BadPort)), "{text:?}");
        }
    }
}
