//! What a player can ask for, and what players and spectators are told.

use super::{PlayerId, Seat};
use crate::{
    grid::{Dir, Pos},
    name::Name,
};

/// The most that the handout's message box takes.
pub const MAX_MESSAGE_CHARS: usize = 110;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Move(Dir),
    /// A message to one player, or with `None` to all.
    Say {
        to: Option<PlayerId>,
        text: String,
    },
}

/// The result of a [`Command`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Blocked,
    Moved(Pos),
    Found(Pos, Gold),
    Stole(Pos),
    Won,
    /// `missed` lists the recipients who have left or whose inbox is full.
    Sent {
        missed: Vec<Seat>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gold {
    Real,
    Fools,
}

/// Something that happened. A plain step is not an event: positions are in the snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The answer to one of the reader's own commands. Nobody else gets it.
    Reply(Reply),
    Joined {
        who: Who,
        at: Pos,
        is_bot: bool,
    },
    Left {
        who: Who,
        /// Where the real gold now lies, if they carried it.
        dropped: Option<Pos>,
        /// A bot has given its seat to a newcomer.
        is_evicted: bool,
    },
    Found {
        who: Who,
        at: Pos,
        /// `None` in a plain game, where only the finder learns which kind it was.
        gold: Option<Gold>,
    },
    Stole {
        who: Who,
        from: Who,
    },
    /// Only in a game with rounds. The handout tells nobody of a win.
    Won {
        who: Who,
        round: u32,
        ends_match: bool,
    },
    /// Fresh gold is hidden, and the countdown or the podium has begun.
    NewRound {
        round: u32,
    },
    /// A broadcast in a game with rounds.
    Said {
        who: Who,
        text: String,
    },
    /// Some events were lost, because the reader fell behind or a writer died. Trust the snapshot.
    Missed,
}

/// A player as they were named at the time. Their seat may have changed hands since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Who {
    pub seat: Seat,
    pub name: Name,
}

/// Text that waits in one player's inbox until they read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub from: Who,
    pub text: String,
    pub is_private: bool,
}
