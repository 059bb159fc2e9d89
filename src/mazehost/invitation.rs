//! What the host is told to pass on to friends.

use std::{
    ffi::OsString,
    net::{IpAddr, SocketAddr},
};

use nix::{ifaddrs::getifaddrs, net::if_::InterfaceFlags};
use russh::keys::{HashAlg, PrivateKey};

use super::{launcher::Launcher, password::Password};

const MAX_ADDRESSES_SHOWN: usize = 4;

pub fn text(
    listening: SocketAddr,
    password: Option<&Password>,
    host_key: &PrivateKey,
    launcher: &Launcher,
) -> String {
    let mut rows = Vec::new();
    for address in reachable_at(listening.ip()).into_iter().take(MAX_ADDRESSES_SHOWN) {
        let ssh = format!("ssh -p {} NAME@{address}", listening.port());
        rows.push(if rows.is_empty() {
            ("Friends join with:", format!("{ssh}      (any name they like)"))
        } else {
            ("               or:", ssh)
        });
    }
    let command: Vec<_> = launcher.for_host().iter().map(shell_word).collect();
    rows.extend([
        ("Password:", password.map_or("none (--open)".into(), Password::to_string)),
        ("Host key:", host_key.fingerprint(HashAlg::Sha256).to_string()),
        ("To play here too:", command.join(" ")),
    ]);
    rows.iter().map(|(label, value)| format!("{label:<20}{value}\n")).collect()
}

/// The addresses that others can use, IPv4 first. With no network, that leaves only loopback.
fn reachable_at(listening: IpAddr) -> Vec<IpAddr> {
    if !listening.is_unspecified() {
        return vec![listening];
    }
    let mut addresses = Vec::new();
    for interface in getifaddrs().into_iter().flatten() {
        let is_connected = interface.flags.contains(InterfaceFlags::IFF_RUNNING)
            && !interface.flags.contains(InterfaceFlags::IFF_LOOPBACK);
        let Some(address) = interface.address.filter(|_| is_connected) else { continue };
        let ipv6 = address.as_sockaddr_in6().map(|it| it.ip());
        let ipv6 = ipv6.filter(|it| listening.is_ipv6() && !it.is_unicast_link_local());
        addresses.extend(address.as_sockaddr_in().map(|it| IpAddr::V4(it.ip())));
        addresses.extend(ipv6.map(IpAddr::V6));
    }
    addresses.sort_by_key(IpAddr::is_ipv6);
    if addresses.is_empty() { vec![[127, 0, 0, 1].into()] } else { addresses }
}

fn shell_word(word: &OsString) -> String {
    let word = word.to_string_lossy();
    let is_plain = word.chars().all(|it| it.is_alphanumeric() || "+,-./:=@_".contains(it));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
