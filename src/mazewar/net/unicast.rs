//! The one socket on which a process plays by address. It exists only with `--listen` or `--join`.

use std::{
    collections::BTreeMap,
    io::{self, IoSlice},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    os::fd::{AsFd, AsRawFd, BorrowedFd},
    path::PathBuf,
    time::Duration,
};

use nix::{
    errno::Errno,
    sys::socket::{ControlMessage, MsgFlags, SockaddrStorage, sendmsg, setsockopt, sockopt},
};
use socket2::{Domain, Socket, Type};

use super::{
    clock,
    target::{self, DEFAULT_PORT, ResolveError, Target},
    udp::{Datagram, StampedSocket, errno, send_failure},
};
use crate::{
    address,
    io::warn,
    mazewar::{
        PROGRAM,
        protocol::links::{Links, Mismatch, MismatchedHost, Received, Route},
    },
};

pub const MAX_TARGETS: usize = 16;
const MAX_LOCAL_ADDRESSES: usize = 1024;
const MAX_FAILURES: usize = 1024;
/// How long a joiner says that one of the hosts that it named plays another game.
const LEFT_OUT_FOR: Duration = Duration::from_secs(10);

/// How to reach players beyond the LAN, and how to keep others out.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "With friends elsewhere")]
pub struct UnicastArgs {
    /// Let others join by address [default port: 5245]
    #[arg(long, value_name = "[HOST:]PORT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "5245")]
    #[arg(value_parser = |text: &str| address::parse_listen(text, DEFAULT_PORT))]
    listen: Option<SocketAddr>,
    /// Join a player who listens; may be repeated
    #[arg(long, value_name = "HOST[:PORT]")]
    pub join: Vec<Target>,
    /// Play in private; or set MAZEWAR_PASSPHRASE
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum UnicastError {
    #[error("--join may be given at most {MAX_TARGETS} times")]
    TooManyTargets,
    #[error(transparent)]
    Resolve(#[from] ResolveError),
    #[error("cannot listen on UDP port {0}: another program has it; choose one with --listen=PORT")]
    PortTaken(u16),
    #[error("cannot listen on {0}: this machine does not have that address")]
    NotOurs(IpAddr),
    #[error("cannot listen on UDP port {}: {}", .0, .1.desc())]
    Bind(u16, Errno),
}

/// Why `--join` failed. Each names the host that refused, or else all that were tried.
#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error("the game at {0} {1}")]
    Refused(String, Mismatch),
    #[error("no answer from {}: cannot send there: {}", .0, .1.desc())]
    CannotSend(String, Errno),
    #[error(
        "no answer from {0}: is `mazewar --listen` running there, and is UDP port {1} open in its \
         firewall and forwarded by its router?"
    )]
    NoAnswer(String, u16),
}

#[derive(Debug)]
pub struct Unicast {
    socket: StampedSocket,
    bound: SocketAddr,
    is_listening: bool,
    targets: Vec<Target>,
    /// What the targets resolved to, each with its target's index.
    named: BTreeMap<SocketAddr, usize>,
    /// The addresses to which the latest send failed, and why.
    failures: BTreeMap<SocketAddr, Errno>,
    /// Which of our addresses each sender used. The answer must come from that same one, or the
    /// sender's NAT or firewall drops it, and left to itself the kernel might pick another.
    local_addresses: BTreeMap<SocketAddr, IpAddr>,
}

impl Unicast {
    /// `None` if the options ask for no socket. Nothing is sent but DNS queries.
    pub fn open(options: &UnicastArgs) -> Result<Option<Self>, UnicastError> {
        if options.listen.is_none() && options.join.is_empty() {
            return Ok(None);
        }
        let (targets, named) = resolve(&options.join)?;
        let wanted = options.listen.unwrap_or(address::everywhere(0));
        let (socket, bound) = bind(wanted).map_err(|error| match errno(&error) {
            Errno::EADDRINUSE => UnicastError::PortTaken(wanted.port()),
            Errno::EADDRNOTAVAIL => UnicastError::NotOurs(wanted.ip()),
            cause => UnicastError::Bind(wanted.port(), cause),
        })?;
        Ok(Some(Self {
            socket,
            bound,
            is_listening: options.listen.is_some(),
            targets,
            named,
            failures: BTreeMap::new(),
            local_addresses: BTreeMap::new(),
        }))
    }

    /// The addresses to join.
    pub fn named(&self) -> Vec<SocketAddr> {
        self.named.keys().copied().collect()
    }

    /// What to tell friends. There is nothing without `--listen`.
    pub fn invitation(&self, is_private: bool) -> Option<String> {
        self.is_listening.then(|| target::invitation(&target::of_listener(self.bound), is_private))
    }

    /// What is wrong with the links, causes before their effects.
    pub fn notices(&self, links: &Links) -> Vec<String> {
        let cannot_send =
            |to| Some(format!("cannot send to {to}: {}", send_failure(*self.failures.get(&to)?)));
        let mut notices = Vec::from_iter(links.addresses_in_use().find_map(cannot_send));
        let lost = links.lost_contact();
        notices.extend(lost.map(
            |host| match links.mismatched_hosts().find(|it| it.address == host) {
                Some(it) => format!("lost contact with {host}; the game there now {}", it.mismatch),
                None => format!("lost contact with {host}; still trying"),
            },
        ));
        for MismatchedHost { address, mismatch, since } in links.mismatched_hosts() {
            if Some(address) != lost && clock::now() < since + LEFT_OUT_FOR {
                notices.push(format!("not joined: the game at {address} {mismatch}"));
            }
        }
        notices
    }

    pub fn join_error(&self, host: Option<MismatchedHost>) -> JoinError {
        if let Some(MismatchedHost { address, mismatch, .. }) = host
            && let Some(&index) = self.named.get(&address)
        {
            return JoinError::Refused(self.targets[index].to_string(), mismatch);
        }
        let hosts = self.targets.iter().map(Target::to_string).collect::<Vec<_>>().join(" or ");
        let all_failures: Option<Vec<_>> =
            self.named.keys().map(|to| self.failures.get(to)).collect();
        match all_failures.as_deref() {
            Some(&[&cause, ..]) => JoinError::CannotSend(hosts, cause),
            _ => JoinError::NoAnswer(hosts, self.targets[0].port),
        }
    }

    /// Takes what has arrived, without waiting.
    pub fn receive(&mut self) -> Vec<Received> {
        let mut datagrams = Vec::new();
        for Datagram { bytes, sender, arrived, local, .. } in self.socket.receive() {
            // Clearing is harmless, since a sender's next datagram restores its entry.
            if self.local_addresses.len() == MAX_LOCAL_ADDRESSES {
                self.local_addresses.clear();
            }
            self.local_addresses.extend(local.map(|local| (sender, local)));
            datagrams.push(Received { from: Route::Unicast(sender), sender, arrived, bytes });
        }
        datagrams
    }

    pub fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let (v4, v6);
        let control = match self.local_addresses.get(&to) {
            Some(IpAddr::V4(local)) => {
                let source = libc::in_addr { s_addr: u32::from_ne_bytes(local.octets()) };
                v4 = libc::in_pktinfo { ipi_ifindex: 0, ipi_spec_dst: source, ipi_addr: source };
                Some(ControlMessage::Ipv4PacketInfo(&v4))
            }
            Some(IpAddr::V6(local)) => {
                let source = libc::in6_addr { s6_addr: local.octets() };
                v6 = libc::in6_pktinfo { ipi6_addr: source, ipi6_ifindex: 0 };
                Some(ControlMessage::Ipv6PacketInfo(&v6))
            }
            None => None,
        };
        let destination = SockaddrStorage::from(match to {
            SocketAddr::V4(to) if self.bound.is_ipv6() => {
                (to.ip().to_ipv6_mapped(), to.port()).into()
            }
            _ => to,
        });
        let (fd, parts) = (self.socket.udp.as_raw_fd(), [IoSlice::new(datagram)]);
        let outcome =
            sendmsg(fd, &parts, control.as_slice(), MsgFlags::empty(), Some(&destination));
        let Err(cause) = outcome else {
            self.failures.remove(&to);
            return;
        };
        // We may no longer have that address, so the kernel chooses next time.
        self.local_addresses.remove(&to);
        // Clearing is harmless, since the next failed send restores an entry.
        if self.failures.len() == MAX_FAILURES {
            self.failures.clear();
        }
        self.failures.insert(to, cause);
    }
}

impl AsFd for Unicast {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.udp.as_fd()
    }
}

/// The targets that are known, and their addresses. One is enough, so the rest get only a warning.
fn resolve(targets: &[Target]) -> Result<(Vec<Target>, BTreeMap<SocketAddr, usize>), UnicastError> {
    if targets.len() > MAX_TARGETS {
        return Err(UnicastError::TooManyTargets);
    }
    let (mut known, mut addresses) = (Vec::new(), BTreeMap::new());
    for (index, target) in targets.iter().enumerate() {
        match target.resolve() {
            Ok(found) => {
                addresses.extend(found.into_iter().map(|address| (address, known.len())));
                known.push(target.clone());
            }
            Err(error) if known.is_empty() && index + 1 == targets.len() => {
                return Err(error.into());
            }
            Err(error) => warn(PROGRAM, error),
        }
    }
    Ok((known, addresses))
}

/// Returns the socket and the address that it got. An IPv6 socket serves IPv4 too.
fn bind(address: SocketAddr) -> io::Result<(StampedSocket, SocketAddr)> {
    let socket = match Socket::new(Domain::for_address(address), Type::DGRAM, None) {
        Err(error)
            if errno(&error) == Errno::EAFNOSUPPORT && address.ip() == Ipv6Addr::UNSPECIFIED =>
        {
            return bind((Ipv4Addr::UNSPECIFIED, address.port()).into());
        }
        socket => socket?,
    };
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
        setsockopt(&socket, sockopt::Ipv6RecvPacketInfo, &true)?;
    } else {
        setsockopt(&socket, sockopt::Ipv4PacketInfo, &true)?;
    }
    socket.bind(&address.into())?;
    let socket = StampedSocket::new(socket.into())?;
    let bound = socket.udp.local_addr()?;
    Ok((socket, bound))
}
