//! The protocol's one message, and its bytes. `docs/mazewar-protocol.md` is the specification.

mod decode;
mod encode;
mod extensions;
mod link_flags;
mod reader;
#[cfg(test)]
mod tests;

use std::fmt;

pub use self::{
    decode::{DecodeError, Decoded},
    extensions::{Chat, Contact, Extensions, Hearing, MatchReport, StandingReport},
    link_flags::LinkFlag,
    reader::Reader,
};
use crate::{
    grid::Dir,
    mazewar::{
        rules::{Coat, Id, Name, Pose},
        view::Identity,
    },
};

pub const VERSION: u8 = 1;
pub const MAX_DATAGRAM: usize = 1200;
/// The longest state that we send. The rest is room for a link's header and for sealing.
pub const MAX_STATE: usize = MAX_DATAGRAM - 48;
pub const MAX_SHOTS: usize = 8;
pub const MAX_CLAIMS: usize = 64;
pub const MAX_VERDICTS: usize = 32;

const MAGIC: [u8; 3] = *b"MZW";

/// North, east, south and west, in the order of their codes.
const DIRECTIONS: [Dir; 4] = [Dir::Right, Dir::Down, Dir::Left, Dir::Up];

/// The node's flags. A [`LinkFlag`] is in the same byte.
mod flag {
    pub const LEAVING: u8 = 0x01;
    pub const LOSS: u8 = 0x02;
    pub const ANSWERS: u8 = 0x04;
    pub const REPEATING: u8 = 0x40;
}

mod record {
    pub const JOIN: u8 = 1;
    pub const SHOT: u8 = 2;
    pub const CLAIM: u8 = 3;
    pub const VERDICT: u8 = 4;
    pub const TALLY: u8 = 5;
    pub const MATCH: u8 = 6;
    pub const STANDING: u8 = 7;
    pub const CHAT: u8 = 8;
    pub const CONTACT: u8 = 9;
    pub const COAT: u8 = 10;
    pub const AWAY: u8 = 11;
    pub const TEAM: u8 = 12;
}

/// All that a player has to say. Each replaces the one before, so any one mends a loss.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub id: Id,
    pub sequence: u32,
    /// The maze's fingerprint.
    pub maze: u32,
    pub score: i32,
    pub pose: Pose,
    pub leaving: bool,
    /// The sender is missing datagrams, and asks everyone to repeat themselves.
    pub loss: bool,
    /// The sender is repeating itself, which may be what loses datagrams now.
    pub repeating: bool,
    pub name: Name,
    /// The sender has just started, and asks who is there.
    pub joining: Option<Ticket>,
    pub shots: Vec<Shot>,
    pub claims: Vec<Claim>,
    pub verdicts: Vec<Verdict>,
    pub extensions: Extensions,
}

impl State {
    pub fn identity(&self) -> Identity {
        Identity { id: self.id, name: self.name.clone(), coat: self.coat() }
    }

    pub fn coat(&self) -> Coat {
        self.extensions.coat.unwrap_or(Coat::default_for(self.id))
    }
}

/// When a player started or called a match, in microseconds since 1970 by its own clock. Tickets
/// are only compared, to settle who came first, so a wrong clock does no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub u64);

/// "I fired this missile."
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    pub number: u32,
    pub origin: Pose,
    pub age_ms: u16,
}

/// "Your missile hit me."
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub shooter: Id,
    pub number: u32,
}

/// "My missile tagged this player, and no other."
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub victim: Id,
    pub number: u32,
    /// The match in which the tag counts.
    pub in_match: Option<Ticket>,
}

/// One line, as `--sniff` prints it.
impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { id, sequence, maze, score, pose, name, .. } = self;
        write!(out, "{id} #{sequence} \"{name}\" maze {maze:08x} at {pose} score {score}")?;
        let flags = [(self.leaving, "LEAVING"), (self.loss, "LOSS"), (self.repeating, "REPEATING")];
        for (_, flag) in flags.iter().filter(|(is_set, _)| *is_set) {
            write!(out, " {flag}")?;
        }
        if let Some(Ticket(ticket)) = self.joining {
            write!(out, " JOIN(ticket {ticket})")?;
        }
        for Shot { number, origin, age_ms } in &self.shots {
            write!(out, " SHOT({number} from {origin}, {age_ms} ms ago)")?;
        }
        for Claim { shooter, number } in &self.claims {
            write!(out, " CLAIM({number} of {shooter})")?;
        }
        for Verdict { victim, number, in_match } in &self.verdicts {
            let during = in_match.map(|it| format!(" in match {}", it.0)).unwrap_or_default();
            write!(out, " VERDICT({number} tagged {victim}{during})")?;
        }
        write!(out, "{}", self.extensions)
    }
}
