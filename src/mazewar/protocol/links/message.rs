//! The messages that hosts send each other by unicast, and their bytes.

use std::{
    array,
    net::{IpAddr, SocketAddr},
};

use crate::{
    grid::{Grid, Pos},
    mazewar::{
        protocol::wire::Reader,
        rules::{Id, Maze},
    },
};

pub const HELLO_BYTES: usize = 89;
/// The kind and the digest, which come before a state.
pub const STATE_HEADER_BYTES: usize = 4;
/// So many of the longest entries still fit in 1200 bytes when they are sealed.
pub const MAX_ROSTER_ENTRIES: usize = 48;

const HELLO_HEADER: &[u8] = b"MZL\x01";
const REFUSAL_HEADER: &[u8] = b"MZR\x01";

mod kind {
    pub const OWN: u8 = 1;
    pub const RELAYED: u8 = 2;
    pub const PING: u8 = 3;
    pub const ROSTER: u8 = 4;
    pub const WANT: u8 = 5;
    pub const ASK: u8 = 6;
    pub const BYE: u8 = 7;
}

mod flag {
    pub const VALIDATED: u8 = 0x01;
    pub const JOINING: u8 = 0x02;
}

/// Names one process, whatever addresses and however many players it has. Drawn at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostId(pub u32);

/// An unguessable number sent to an address. Whoever returns it receives at that address.
pub type Cookie = [u8; 8];

/// Sums up a set of players, so that two hosts notice cheaply when they hear different ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest([u8; 3]);

impl FromIterator<Id> for Digest {
    fn from_iter<Ids: IntoIterator<Item = Id>>(ids: Ids) -> Self {
        let [_, low @ ..] = ids.into_iter().map(|id| id.0).fold(0, u32::wrapping_add).to_be_bytes();
        Self(low)
    }
}

/// A maze as a bitmap: a word for each row, with the leftmost cell in the highest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walls([u32; Maze::SIZE.height]);

impl Walls {
    pub fn of(maze: &Maze) -> Self {
        let is_wall = |x, y| u32::from(!maze.is_floor(Pos::new(x, y)));
        Self(array::from_fn(|y| (0..Maze::SIZE.width).fold(0, |row, x| row << 1 | is_wall(x, y))))
    }

    /// `None` if these walls leave no room to play.
    pub fn maze(&self) -> Option<Maze> {
        Maze::new(Grid::from_fn(Maze::SIZE, |Pos { x, y }| self.0[y] << x >> 31 == 1)).ok()
    }
}

/// The one message of the handshake. All are the same size, so an answer amplifies nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hello {
    pub host: HostId,
    /// The sender has had its cookie back, and needs no answer.
    pub validated: bool,
    /// The sender is not yet in a game, and will take the receiver's maze.
    pub joining: bool,
    pub cookie: Cookie,
    /// The cookie of the HELLO that this one answers, or zeros.
    pub echo: Cookie,
    pub walls: Walls,
}

/// A player whom the sender hears, and so could relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RosterEntry {
    pub id: Id,
    /// Where that player's host is, if the sender hears it straight from there.
    pub address: Option<SocketAddr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message<'bytes> {
    Hello(Hello),
    /// A state of one of the sender's own players.
    Own(Digest, &'bytes [u8]),
    /// A state of another host's player.
    Relayed(Digest, &'bytes [u8]),
    Ping(Digest),
    Roster(Vec<RosterEntry>),
    /// "Relay these players to me, and no others."
    Want(Vec<Id>),
    /// "Send me your roster."
    Ask,
    Bye(HostId),
}

impl<'bytes> Message<'bytes> {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Hello(hello) => hello.encode(),
            Self::Own(digest, state) => [&[kind::OWN][..], &digest.0, state].concat(),
            Self::Relayed(digest, state) => [&[kind::RELAYED][..], &digest.0, state].concat(),
            Self::Ping(digest) => [&[kind::PING][..], &digest.0].concat(),
            Self::Roster(entries) => [kind::ROSTER]
                .into_iter()
                .chain(entries.iter().flat_map(RosterEntry::encode))
                .collect(),
            Self::Want(ids) => {
                let ids = ids.iter().flat_map(|id| id.0.to_be_bytes());
                [kind::WANT].into_iter().chain(ids).collect()
            }
            Self::Ask => vec![kind::ASK],
            Self::Bye(host) => [&[kind::BYE][..], &host.0.to_be_bytes()].concat(),
        }
    }

    /// `None` if the bytes are malformed, or of a kind that this version does not know.
    pub fn decode(datagram: &'bytes [u8]) -> Option<Self> {
        if let Some(fields) = datagram.strip_prefix(HELLO_HEADER) {
            return Hello::decode(Reader(fields)).map(Self::Hello);
        }
        let mut rest = Reader(datagram);
        Some(match rest.u8()? {
            kind::OWN => Self::Own(Digest(rest.array()?), rest.0),
            kind::RELAYED => Self::Relayed(Digest(rest.array()?), rest.0),
            kind::PING => Self::Ping(Digest(rest.array()?)),
            kind::ROSTER => Self::Roster(rest.list(RosterEntry::decode)?),
            kind::WANT => Self::Want(rest.list(|rest| rest.u32().map(Id))?),
            kind::ASK => Self::Ask,
            kind::BYE => Self::Bye(HostId(rest.u32()?)),
            _ => return None,
        })
    }

    /// The state that it carries, if any.
    pub fn state(&self) -> Option<&'bytes [u8]> {
        match self {
            Self::Own(_, state) | Self::Relayed(_, state) => Some(state),
            _ => None,
        }
    }
}

impl Hello {
    fn encode(&self) -> Vec<u8> {
        let bit = |is_set, flag| if is_set { flag } else { 0 };
        [
            HELLO_HEADER,
            &self.host.0.to_be_bytes(),
            &[bit(self.validated, flag::VALIDATED) | bit(self.joining, flag::JOINING)],
            &self.cookie,
            &self.echo,
            self.walls.0.map(u32::to_be_bytes).as_flattened(),
        ]
        .concat()
    }

    fn decode(mut rest: Reader) -> Option<Self> {
        let (host, flags) = (HostId(rest.u32()?), rest.u8()?);
        let (cookie, echo) = (rest.array()?, rest.array()?);
        let mut walls = Walls([0; Maze::SIZE.height]);
        for row in &mut walls.0 {
            *row = rest.u32()?;
        }
        let (validated, joining) = (flags & flag::VALIDATED != 0, flags & flag::JOINING != 0);
        Some(Self { host, validated, joining, cookie, echo, walls })
    }
}

impl RosterEntry {
    fn encode(&self) -> Vec<u8> {
        let id = self.id.0.to_be_bytes();
        let Some(address) = self.address else { return [&id[..], &[0]].concat() };
        let port = address.port().to_be_bytes();
        match address.ip() {
            IpAddr::V4(ip) => [&id[..], &[4], &ip.octets(), &port].concat(),
            IpAddr::V6(ip) => [&id[..], &[6], &ip.octets(), &port].concat(),
        }
    }

    fn decode(rest: &mut Reader) -> Option<Self> {
        let id = Id(rest.u32()?);
        let ip = match rest.u8()? {
            0 => return Some(Self { id, address: None }),
            4 => IpAddr::from(rest.array::<4>()?),
            6 => IpAddr::from(rest.array::<16>()?).to_canonical(),
            _ => return None,
        };
        Some(Self { id, address: Some(SocketAddr::new(ip, rest.u16()?)) })
    }
}

/// The answer to a HELLO that has the wrong passphrase. It is never sealed, so it is only a hint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HelloRefusal {
    /// Whether the refusing host has a passphrase.
    pub is_private: bool,
}

impl HelloRefusal {
    pub fn encode(self) -> Vec<u8> {
        [REFUSAL_HEADER, &[self.is_private.into()]].concat()
    }

    pub fn decode(datagram: &[u8]) -> Option<Self> {
        datagram.strip_prefix(REFUSAL_HEADER)?.first().map(|&byte| Self { is_private: byte != 0 })
    }
}
