//! What the host is told, and what to pass on to friends.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use russh::keys::HashAlg;

use super::{capacity::Capacity, state::ServerState};
use crate::{address::reachable_ips, confinement};

const MAX_ADDRESSES_SHOWN: usize = 4;
const OR: &str = "               or:";

pub fn text(listening: SocketAddr, state: &ServerState, capacity: Capacity) -> String {
    let ServerState { ssh, password, launcher, .. } = state;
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
            (OR, ssh)
        });
    }
    rows.push(("Password:", password.as_ref().map_or("none (--open)".into(), ToString::to_string)));
    if let Some(secret) = launcher.secret_for_joiners() {
        rows.push(("For mazewar --join:", format!("MAZEWAR_PASSPHRASE={secret}")));
    }
    for (label, key) in ["Host key:", OR].into_iter().zip(&ssh.keys) {
        rows.push((label, key.fingerprint(HashAlg::Sha256).to_string()));
    }
    let warnings = [
        confinement::shortfall().map(|gap| format!("not fully confined: {gap}")),
        (password.is_some() && launcher.has_open_mazewar())
            .then(|| "the game that you --join has no passphrase, so anybody can be in it".into()),
        (capacity.guests < Capacity::FULL.guests)
            .then(|| format!("ulimit -Hn leaves room for only {} guests", capacity.guests)),
    ];
    rows.extend(warnings.into_iter().flatten().map(|warning| ("Warning:", warning)));
    rows.push(("To play here too:", hosts_command(listening, state)));
    rows.iter().map(|(label, value)| format!("{label:<20}{value}\n")).collect()
}

/// The host comes in as a guest does, which works whichever user the server runs as.
fn hosts_command(listening: SocketAddr, state: &ServerState) -> String {
    let ip = listening.ip();
    let ip: IpAddr = if ip.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { ip };
    let trust = if ip.is_loopback() {
        "NoHostAuthenticationForLocalhost=yes"
    } else {
        "StrictHostKeyChecking=accept-new"
    };
    let ticket = state.password.as_ref().map(|it| format!("+{}", it.ticket())).unwrap_or_default();
    format!("ssh -p {} -o {trust} host{ticket}@{ip}", listening.port())
}
