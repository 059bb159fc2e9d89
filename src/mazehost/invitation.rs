//! What the host is told to pass on to friends.

use std::{
    ffi::OsString,
    net::{Ipv4Addr, SocketAddr},
};

use russh::keys::{HashAlg, PrivateKey};

use super::{launcher::Launcher, password::Password};
use crate::address::reachable_ips;

const MAX_ADDRESSES_SHOWN: usize = 4;

pub fn text(
    listening: SocketAddr,
    password: Option<&Password>,
    host_key: &PrivateKey,
    launcher: &Launcher,
) -> String {
    let mut addresses = reachable_ips(listening.ip());
    if addresses.is_empty() {
        addresses.push(Ipv4Addr::LOCALHOST.into());
    }
    let mut rows = Vec::new();
    for address in addresses.iter().take(MAX_ADDRESSES_SHOWN) {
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

fn shell_word(word: &OsString) -> String {
    let word = word.to_string_lossy();
    let is_plain = word.chars().all(|it| it.is_alphanumeric() || "+,-./:=@_".contains(it));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
