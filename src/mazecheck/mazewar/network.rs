//! The checker's sockets on loopback.

use std::{
    io,
    net::{Ipv4Addr, SocketAddrV4, UdpSocket},
    os::fd::AsFd,
    time::Duration,
};

use nix::poll::{PollFd, PollFlags, ppoll};
use socket2::{Domain, SockRef, Socket, Type};

use super::redirect;
use crate::mazewar::udp::{Datagram, StampedSocket};

/// The protocol's default, which is all that a player is known to use.
pub const GROUP: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::new(224, 1, 1, 1), 5244);

pub struct Network {
    sender: UdpSocket,
    group: SocketAddrV4,
    /// It is bound before the player is, which therefore needs `SO_REUSEADDR`.
    member: UdpSocket,
    receiver: StampedSocket,
    is_private: bool,
    /// Whether what we send is meant to reach the player.
    is_delivering: bool,
}

impl Network {
    /// On a network that is not private, it redirects every process that this thread starts later.
    pub fn open(is_private: bool) -> io::Result<Self> {
        let sender = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        SockRef::from(&sender).set_multicast_if_v4(&Ipv4Addr::LOCALHOST)?;
        sender.set_multicast_ttl_v4(0)?;
        let port = if is_private { GROUP.port() } else { sender.local_addr()?.port() };
        let group = SocketAddrV4::new(*GROUP.ip(), port);

        let member = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
        member.set_reuse_address(true)?;
        member.bind(&group.into())?;
        member.join_multicast_v4(group.ip(), &Ipv4Addr::LOCALHOST)?;
        let member = UdpSocket::from(member);

        let receiver = StampedSocket::new(if is_private { &member } else { &sender }.try_clone()?)?;
        if !is_private {
            redirect::apply(port)?;
        }
        Ok(Self { sender, group, member, receiver, is_private, is_delivering: true })
    }

    /// Linux gives a group's datagrams to all sockets on the port once any has joined, so our own
    /// membership hides a player that forgot to. A redirected player depends on ours, so it is sent
    /// nothing more unless it has asked to join.
    pub fn rely_on_players_membership(&mut self) -> io::Result<()> {
        self.is_delivering = self.is_private || redirect::has_asked_to_join();
        let leave = || self.member.leave_multicast_v4(self.group.ip(), &Ipv4Addr::LOCALHOST);
        if self.is_private { leave() } else { Ok(()) }
    }

    pub fn send(&self, datagram: &[u8]) -> io::Result<()> {
        if self.is_delivering {
            self.sender.send_to(datagram, self.group).map(drop)
        } else {
            Ok(())
        }
    }

    /// Waits for the player's datagrams, and returns those that have come.
    pub fn receive(&mut self, timeout: Duration) -> io::Result<Vec<Datagram>> {
        let socket = PollFd::new(self.receiver.udp.as_fd(), PollFlags::POLLIN);
        // An interruption only ends the wait early.
        let _ = ppoll(&mut [socket], Some(timeout.into()), None);
        let ours = self.sender.local_addr()?;
        let mut datagrams = self.receiver.receive();
        datagrams.retain(|datagram| !self.is_private || datagram.sender != ours);
        Ok(datagrams)
    }
}
