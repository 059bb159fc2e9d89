//! Moves a player to a loopback port of its own, on a system that gives no private network.
//!
//! Each address that the player names is edited in its memory, before the kernel reads it. It then
//! listens to the group on our port, and sends to that port on 127.0.0.1. So nothing leaves the
//! machine, and a game on the usual port hears nothing.

use std::{
    fs::File,
    io,
    net::{Ipv4Addr, SocketAddrV4},
    os::unix::fs::FileExt,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use libc::*;
use nix::errno::Errno;

use super::network::GROUP;
use crate::confinement::intercept::{Call, SKIP, intercept, note_obstacle};

static HAS_ASKED_TO_JOIN: AtomicBool = AtomicBool::new(false);

/// Whether the player has made a call that would have joined a multicast group.
pub fn has_asked_to_join() -> bool {
    HAS_ASKED_TO_JOIN.load(Relaxed)
}

/// Redirects every process that this thread starts from now on.
pub fn apply(port: u16) -> io::Result<()> {
    let calls =
        [SYS_socket, SYS_bind, SYS_connect, SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_setsockopt];
    intercept(&calls, move |call| redirect(call, port))
}

fn redirect(call: &Call, port: u16) -> nix::Result<()> {
    let memory = call.memory().map_err(note_obstacle)?;
    let pointer = match (call.number, call.arguments.map(|it| it as i32)) {
        // Without IPv6, runtimes such as Java's fall back on the addresses that we can edit.
        (libc::SYS_socket, [libc::AF_INET6, ..]) => return Err(Errno::EAFNOSUPPORT),
        // Joining a group or choosing an interface would reach the LAN. Our membership serves both.
        (libc::SYS_setsockopt, [_, libc::IPPROTO_IP, option, ..]) => {
            HAS_ASKED_TO_JOIN
                .fetch_or([IP_ADD_MEMBERSHIP, MCAST_JOIN_GROUP].contains(&option), Relaxed);
            return Err(SKIP);
        }
        (libc::SYS_setsockopt, [_, libc::SOL_SOCKET, libc::SO_BINDTODEVICE, ..]) => {
            return Err(SKIP);
        }
        (libc::SYS_socket | libc::SYS_setsockopt, _) => return Ok(()),
        (libc::SYS_sendmmsg, _) => return Err(Errno::ENOSYS),
        (libc::SYS_sendto, _) => call.arguments[4],
        // A `msghdr` starts with the pointer to its address.
        (libc::SYS_sendmsg, _) => usize::from_ne_bytes(read(&memory, call.arguments[1])?) as u64,
        _ => call.arguments[1],
    };
    if pointer == 0 || i32::from(u16::from_ne_bytes(read(&memory, pointer)?)) == libc::AF_NETLINK {
        return Ok(());
    }
    // In a `sockaddr_in`, the port and the address follow the family.
    let [high, low, ip @ ..] = read::<6>(&memory, pointer + 2)?;
    let named = SocketAddrV4::new(ip.into(), u16::from_be_bytes([high, low]));
    // Our own port comes back when the player uses a structure that we have edited before.
    let ip = match call.number == SYS_bind {
        true if [GROUP.port(), port].contains(&named.port()) => *GROUP.ip(),
        true => return Ok(()),
        false if named == GROUP || named.port() == port => Ipv4Addr::LOCALHOST,
        false => return Err(Errno::ENETUNREACH),
    };
    let edited = [&port.to_be_bytes()[..], &ip.octets()].concat();
    memory.write_all_at(&edited, pointer + 2).map_err(note_obstacle)
}

fn read<const N: usize>(memory: &File, address: u64) -> nix::Result<[u8; N]> {
    let mut bytes = [0; N];
    memory.read_exact_at(&mut bytes, address).map(|()| bytes).map_err(|_| Errno::EFAULT)
}
