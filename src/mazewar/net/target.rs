//! The hosts that `--join` takes, and the ones that a listener tells its friends to give.

use std::{
    fmt,
    net::{IpAddr, SocketAddr},
    str::FromStr,
};

use crate::address::{self, AddressError, is_unicast, reachable_ips};

pub const DEFAULT_PORT: u16 = 5245;
/// A name's further addresses are not tried.
const MAX_RESOLVED: usize = 8;
/// How many of our addresses an invitation lists.
const MAX_INVITED: usize = 3;

/// What `--join` was given: a name or an address, and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    host: String,
    pub port: u16,
}

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    #[error(transparent)]
    LookUp(#[from] AddressError),
    #[error("cannot join {0}: it is not the address of one machine")]
    NotUnicast(String),
}

impl Target {
    /// Looks the name up, which can take a while.
    pub fn resolve(&self) -> Result<Vec<SocketAddr>, ResolveError> {
        let found = address::look_up(&self.host, self.port)?;
        let usable: Vec<_> = found.filter(|&it| is_unicast(it)).take(MAX_RESOLVED).collect();
        if usable.is_empty() {
            Err(ResolveError::NotUnicast(self.host.clone()))
        } else {
            Ok(usable)
        }
    }
}

impl FromStr for Target {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        match address::split(text, DEFAULT_PORT)? {
            (_, 0) => Err(AddressError::BadPort),
            (host, port) => Ok(Self { host: host.into(), port }),
        }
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

/// What friends can give to `--join`, to reach a socket that is bound to this address.
pub fn of_listener(bound: SocketAddr) -> Vec<Target> {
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

/// It ends with a command that works as it stands, since a joiner needs only one target to answer.
pub fn invitation(targets: &[Target], is_private: bool) -> String {
    let who = if is_private { "friends who have the passphrase" } else { "friends" };
    let options = targets.iter().map(Target::to_string).map(|target| {
        // A shell would take the brackets of an IPv6 address for a pattern.
        let quote = if target.starts_with('[') { "'" } else { "" };
        format!(" --join {quote}{target}{quote}")
    });
    format!("{who} can join with: mazewar{}", String::from_iter(options))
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
            (" 192.0.2.1:7\r\n", "192.0.2.1", 7),
            ("2001:db8::7", "2001:db8::7", 5245),
            ("::1", "::1", 5245),
            ("[2001:db8::7]", "2001:db8::7", 5245),
            ("[fe80::1%eth0]:7", "fe80::1%eth0", 7),
        ] {
            let target = Target { host: host.into(), port };
            assert_eq!(text.parse::<Target>().unwrap(), target);
            assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
        }
        for text in ["", ":7", "ann:", "ann:0", "ann:65536", "[::1", "[]", "a b", "a\x1b[2J"] {
            assert!(text.parse::<Target>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn an_invitation_ends_with_a_command_and_mentions_a_passphrase() {
        let targets = ["192.0.2.1:7", "[2001:db8::1]:7"].map(|text| text.parse().unwrap());
        assert_eq!(
            invitation(&targets, true),
            "friends who have the passphrase can join with: \
             mazewar --join 192.0.2.1:7 --join '[2001:db8::1]:7'"
        );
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
