//! How things stand with the network, for the front ends to tell the user.

use std::{fmt, io, net::SocketAddr};

use nix::errno::Errno;

use crate::{
    io::warn,
    mazewar::{PROGRAM, protocol::links::Mismatch, view::Stranger},
    name::Name,
};

/// A condition that lasts a while. `docs/mazewar-network.md` says what to do about each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// `--loss` drops this share, such as "30%".
    Dropping(String),
    /// No interface is up but loopback.
    OnlyLoopback,
    /// No interface is up at all.
    NoInterface,
    /// The interface that `--interface` chose cannot be used for now.
    InterfaceDown(String),
    /// More interfaces are up than this limit.
    TooManyInterfaces(usize),
    CannotJoin {
        interface: String,
        cause: Errno,
    },
    CannotSend {
        interface: String,
        cause: Errno,
    },
    /// To a host that we play with by address.
    CannotSendTo(SocketAddr, Errno),
    NobodyHeard(Place),
    /// We hear this player, but it does not hear us.
    NotHeardBy(Name),
    Listening(Invitation),
    /// With the host that `--join` named, and the cause if it is known. No other link is up.
    LostContact(SocketAddr, Option<Mismatch>),
    /// Another host that `--join` named plays another game.
    LeftOut(SocketAddr, Mismatch),
    /// We are alone, but a game with another passphrase is on the LAN.
    OtherGame(Mismatch),
    /// With the message that says why.
    RecordingEnded(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Dropping(share) => write!(out, "--loss: dropping {share} of what arrives"),
            Self::OnlyLoopback => write!(out, "no network: playing on loopback"),
            Self::NoInterface => write!(out, "no network: even loopback is down"),
            Self::InterfaceDown(name) => {
                write!(out, "no network: {name} is down or has no IPv4 address")
            }
            Self::TooManyInterfaces(limit) => write!(out, "using only {limit} of the interfaces"),
            Self::CannotJoin { interface, cause } => {
                write!(out, "cannot join the multicast group on {interface}: {}", cause.desc())
            }
            Self::CannotSend { interface, cause } => {
                write!(out, "cannot send on {interface}: {}", send_failure(*cause))
            }
            Self::CannotSendTo(host, cause) => {
                write!(out, "cannot send to {host}: {}", send_failure(*cause))
            }
            Self::NobodyHeard(place) => write!(out, "nobody heard yet on {place}"),
            Self::NotHeardBy(name) => write!(out, "{name} cannot hear you"),
            Self::Listening(invitation) => invitation.fmt(out),
            Self::LostContact(host, None) => write!(out, "lost contact with {host}; still trying"),
            Self::LostContact(host, Some(mismatch)) => {
                write!(out, "lost contact with {host}; the game there now {mismatch}")
            }
            Self::LeftOut(host, mismatch) => {
                write!(out, "not joined: the game at {host} {mismatch}")
            }
            Self::RecordingEnded(message) => out.write_str(message),
            Self::OtherGame(mismatch) => write!(out, "the game on this network {mismatch}"),
        }
    }
}

fn send_failure(cause: Errno) -> String {
    let hint = if cause == Errno::EPERM { " (a firewall?)" } else { "" };
    format!("{}{hint}", cause.desc())
}

/// What a listener tells its friends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invitation {
    /// Our addresses, as `--join` takes them.
    pub targets: Vec<String>,
    pub is_private: bool,
}

/// It ends with a command that works as it stands, since a joiner needs only one target to answer.
impl fmt::Display for Invitation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let who = if self.is_private { "friends who have the passphrase" } else { "friends" };
        write!(out, "{who} can join with: mazewar")?;
        for target in &self.targets {
            // A shell would take the brackets of an IPv6 address for a pattern.
            let quote = if target.starts_with('[') { "'" } else { "" };
            write!(out, " --join {quote}{target}{quote}")?;
        }
        Ok(())
    }
}

/// The error number of a failed system call, which unlike the error itself can be compared.
pub fn errno(error: &io::Error) -> Errno {
    error.raw_os_error().map_or(Errno::UnknownErrno, Errno::from_raw)
}

/// Where we listen for other players.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Those that lead to other machines.
    pub interfaces: Vec<String>,
    pub port: u16,
}

/// Such as "eth0, port 5244".
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.interfaces.as_slice() {
            [] => write!(out, "loopback"),
            [only] => write!(out, "{only}"),
            [first, second] => write!(out, "{first} or {second}"),
            [first, second, third] => write!(out, "{first}, {second} or {third}"),
            [first, second, rest @ ..] => write!(out, "{first}, {second} or {} more", rest.len()),
        }?;
        write!(out, ", port {}", self.port)
    }
}

/// Writes notices to standard error, for the front ends that have no screen.
#[derive(Debug, Default)]
pub struct Reporter {
    standing: Vec<Notice>,
    strangers: Vec<Stranger>,
}

impl Reporter {
    /// A person who reads standard error needs no more than these to know what is wrong.
    const MAX_STRANGERS: usize = 16;

    /// Takes all the notices that stand now, and writes those that did not stand last time. Each
    /// stranger is written once.
    pub fn report(&mut self, notices: Vec<Notice>, strangers: &[Stranger]) {
        for notice in notices.iter().filter(|notice| !self.standing.contains(notice)) {
            warn(PROGRAM, notice);
        }
        self.standing = notices;
        for stranger in strangers {
            if self.strangers.len() < Self::MAX_STRANGERS && !self.strangers.contains(stranger) {
                warn(PROGRAM, stranger);
                self.strangers.push(stranger.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_ends_with_a_command_and_mentions_a_passphrase() {
        let targets = vec!["192.0.2.1:7".into(), "[2001:db8::1]:7".into()];
        assert_eq!(
            Invitation { targets, is_private: true }.to_string(),
            "friends who have the passphrase can join with: \
             mazewar --join 192.0.2.1:7 --join '[2001:db8::1]:7'"
        );
    }

    #[test]
    fn a_place_stays_short_however_many_interfaces_there_are() {
        let place = |count| {
            let interfaces = (0..count).map(|number| format!("eth{number}")).collect();
            Place { interfaces, port: 5244 }.to_string()
        };
        assert_eq!(place(0), "loopback, port 5244");
        assert_eq!(place(1), "eth0, port 5244");
        assert_eq!(place(3), "eth0, eth1 or eth2, port 5244");
        assert_eq!(place(40), "eth0, eth1 or 38 more, port 5244");
    }
}
