//! What a player can ask for, and what players and spectators are told.

use std::ops::Not;

use serde::{Deserialize, Serialize, Serializer};

use super::{PersonId, Seat};
use crate::{
    grid::{Dir, Pos},
    name::Name,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Move(Dir),
    /// Stands still for the time of one step.
    Wait,
    /// A message to one player, or with `None` to all.
    Say {
        to: Option<Recipient>,
        text: String,
    },
    /// The match may begin.
    Ready,
    /// Their link is lost, or with `false` is back.
    Away(bool),
}

/// One occupant of a seat. A message is not for whoever sits there by the time it is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipient {
    pub seat: Seat,
    pub id: PersonId,
}

/// The result of a [`Command`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Blocked,
    Moved(Pos),
    Found(Pos, Gold),
    Stole(Pos),
    Won,
    Waited,
    /// `missed` lists the recipients who have left or whose inbox is full.
    Sent {
        missed: Vec<Seat>,
    },
    /// For a command that has nothing to tell.
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gold {
    Real,
    Fools,
}

/// Something that happened. A plain step is not an event: positions are in the snapshot.
///
/// Its JSON is what the segment holds, what the inspector shows and, but for a few that
/// `Line::event` names, what programs are told and recordings keep. So a new one needs only a rule
/// that publishes it, and words in the screen's `News`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The answer to one of the reader's own commands. Nobody else gets it.
    #[serde(skip)]
    Reply(Reply),
    /// Somebody has come who has no seat.
    Arrived {
        name: Name,
        wants_seat: bool,
    },
    /// Somebody has taken a seat. Later events give only its number.
    Joined {
        #[serde(flatten)]
        who: Who,
        #[serde(flatten)]
        at: Pos,
        is_bot: bool,
    },
    /// Somebody has given up their seat.
    Left {
        #[serde(flatten)]
        who: Who,
        /// Where the real gold now lies, if they carried it.
        #[serde(serialize_with = "as_pair")]
        dropped: Option<Pos>,
        /// It was for somebody who waits.
        #[serde(default, skip_serializing_if = "Not::not")]
        makes_way: bool,
    },
    Away {
        number: Seat,
        away: bool,
    },
    /// A carrier who keeps their seat has lost the gold, by being away or by taking too long.
    Dropped {
        number: Seat,
        /// Where it lies. With `None`, all the gold has been hidden afresh.
        #[serde(serialize_with = "as_pair")]
        dropped: Option<Pos>,
    },
    Found {
        number: Seat,
        #[serde(flatten)]
        at: Pos,
        /// `None` in a plain game, where only the finder learns which kind it was.
        gold: Option<Gold>,
    },
    Stole {
        number: Seat,
        from: Seat,
    },
    /// They were near an exit when the real gold was found, and cannot steal it.
    Offside {
        number: Seat,
    },
    /// Only in a game with rounds. The handout tells nobody of a win.
    Won {
        number: Seat,
        round: u32,
        ends_match: bool,
    },
    /// Fresh gold is hidden, and the wait for the start has begun.
    NewRound {
        round: u32,
    },
    /// A message to all. The players of a plain game get it in their inboxes as well.
    Said {
        from: Speaker,
        text: String,
    },
    /// Some events were lost, because the reader fell behind or a writer died, or this one is from
    /// a later version. Trust the snapshot.
    #[serde(other)]
    Missed,
}

/// As `[x,y]`, from which a `Pos` can also be read.
fn as_pair<S: Serializer>(pos: &Option<Pos>, serializer: S) -> Result<S::Ok, S::Error> {
    pos.map(|Pos { x, y }| [x, y]).serialize(serializer)
}

impl Event {
    /// The cell that it names, which a reader of shared memory has to check.
    pub(super) fn place(&self) -> Option<Pos> {
        match *self {
            Self::Joined { at, .. } | Self::Found { at, .. } => Some(at),
            Self::Left { dropped, .. } | Self::Dropped { dropped, .. } => dropped,
            _ => None,
        }
    }
}

/// A player as they were named at the time. Their seat may have changed hands since.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Who {
    #[serde(rename = "number")]
    pub seat: Seat,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speaker {
    /// `None` for a watcher.
    pub seat: Option<Seat>,
    pub name: Name,
}

/// Text that waits in one player's inbox until they read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub from: Speaker,
    pub text: String,
    pub is_private: bool,
}
