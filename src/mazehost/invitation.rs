//! What the host is told, and what to pass on to friends.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use russh::keys::HashAlg;

use super::{ServerState, capacity::Capacity, console::COMMANDS};
use crate::{address::reachable_ips, confinement};

const MAX_ADDRESSES_SHOWN: usize = 4;
const OR: &str = "               or:";

pub fn text(listening: SocketAddr, state: &ServerState) -> String {
    let ServerState { ssh, passwords, launcher, capacity, .. } = state;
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
    rows.push(("Password:", passwords.current().unwrap_or("none (--open)".into())));
    if let Some(secret) = launcher.secret_for_joiners() {
        rows.push(("For mazewar --join:", format!("MAZEWAR_PASSPHRASE={secret}")));
    }
    for (label, key) in ["Host key:", OR].into_iter().zip(&ssh.keys) {
        rows.push((label, key.fingerprint(HashAlg::Sha256).to_string()));
    }
    let warnings = [
        confinement::shortfall().map(|gap| format!("not fully confined: {gap}")),
        launcher
            .joins_open_game()
            .then(|| "the game that you --join has no passphrase, so anybody can be in it".into()),
        (capacity.guests < Capacity::FULL.guests)
            .then(|| format!("ulimit -Hn leaves room for only {} guests", capacity.guests)),
    ];
    rows.extend(warnings.into_iter().flatten().map(|warning| ("Warning:", warning)));
    rows.extend(launcher.recordings.as_ref().map(|it| ("Recordings:", it.0.display().to_string())));
    rows.push(("You can type:", COMMANDS.into()));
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
    let passwords = &state.passwords;
    let ticket = passwords.current().map_or(String::new(), |_| format!("+{}", passwords.ticket));
    format!("ssh -p {} -o {trust} host{ticket}@{ip}", listening.port())
}
