//! The multicast socket on which every player both speaks and listens.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket},
    os::fd::{AsFd, AsRawFd, BorrowedFd},
};

use nix::{
    errno::Errno,
    ifaddrs::getifaddrs,
    sys::socket::{self, AddressFamily, SockFlag, SockType, SockaddrIn, sockopt},
};

use super::wire::MAX_DATAGRAM;

/// The most datagrams taken in one go, so that a flood cannot starve the keyboard.
const BATCH: usize = 256;

/// Where a game is played.
#[derive(Clone, Debug)]
pub struct Channel {
    pub group: SocketAddrV4,
    pub ttl: u8,
    /// A name or an address. `None` leaves the choice to the routing table.
    pub interface: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("no network interface with an IPv4 address is called {0:?}")]
    NoSuchInterface(String),
    #[error("cannot join the multicast group {0}: {1}")]
    Join(SocketAddrV4, io::Error),
}

#[derive(Debug)]
pub struct Socket {
    udp: UdpSocket,
    group: SocketAddrV4,
    fell_back: bool,
}

impl Socket {
    pub fn open(channel: &Channel) -> Result<Self, OpenError> {
        let chosen = channel.interface.as_deref().map(address_of).transpose()?;
        let socket = match Self::join(channel, chosen.unwrap_or(Ipv4Addr::UNSPECIFIED)) {
            Err(error) if chosen.is_none() && error.raw_os_error() == Some(libc::ENODEV) => {
                let socket = Self::join(channel, Ipv4Addr::LOCALHOST);
                socket.map(|socket| Self { fell_back: true, ..socket })
            }
            socket => socket,
        };
        socket.map_err(|error| OpenError::Join(channel.group, error))
    }

    fn join(&Channel { group, ttl, .. }: &Channel, interface: Ipv4Addr) -> io::Result<Self> {
        let flags = SockFlag::SOCK_NONBLOCK | SockFlag::SOCK_CLOEXEC;
        let fd = socket::socket(AddressFamily::Inet, SockType::Datagram, flags, None)?;
        socket::setsockopt(&fd, sockopt::ReuseAddr, &true)?;
        // Bound to 0.0.0.0, it would also hear unicast, and other groups that use this port.
        socket::bind(fd.as_raw_fd(), &SockaddrIn::from(group))?;

        let udp = UdpSocket::from(fd);
        udp.join_multicast_v4(group.ip(), &interface)?;
        udp.set_multicast_ttl_v4(ttl.into())?;
        set_ip_option(&udp, libc::IP_MULTICAST_IF, interface.octets())?;
        // Otherwise it hears the group on any interface on which another program joined it.
        set_ip_option(&udp, libc::IP_MULTICAST_ALL, 0_i32.to_ne_bytes())?;
        Ok(Self { udp, group, fell_back: false })
    }

    /// What the player should know about the network, if anything.
    pub fn note(&self) -> Option<&'static str> {
        self.fell_back.then_some("no network: playing on loopback")
    }

    /// A failure, such as an unplugged cable, is one more lost datagram, which the protocol mends.
    pub fn send(&self, datagram: &[u8]) {
        let _ = self.udp.send_to(datagram, self.group);
    }

    /// Hands over what has arrived, without waiting.
    pub fn receive(&self, mut handle: impl FnMut(&[u8], SocketAddr)) {
        // One byte over, so that an oversized datagram is seen to be one.
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for _ in 0..BATCH {
            let Ok((length, sender)) = self.udp.recv_from(&mut buffer) else { break };
            handle(&buffer[..length], sender);
        }
    }
}

impl AsFd for Socket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.udp.as_fd()
    }
}

fn address_of(interface: &str) -> Result<Ipv4Addr, OpenError> {
    let mut interfaces = getifaddrs().into_iter().flatten();
    let found = interfaces.find_map(|entry| {
        let address = entry.address?.as_sockaddr_in()?.ip();
        (entry.interface_name == interface || interface.parse() == Ok(address)).then_some(address)
    });
    found.ok_or_else(|| OpenError::NoSuchInterface(interface.into()))
}

/// For the two options that neither `std` nor `nix` offers.
#[allow(unsafe_code)]
fn set_ip_option(udp: &UdpSocket, option: libc::c_int, value: [u8; 4]) -> nix::Result<()> {
    let fd = udp.as_raw_fd();
    // SAFETY: the kernel only reads the four bytes of `value`, which outlives the call.
    let status =
        unsafe { libc::setsockopt(fd, libc::IPPROTO_IP, option, value.as_ptr().cast(), 4) };
    Errno::result(status).map(drop)
}
