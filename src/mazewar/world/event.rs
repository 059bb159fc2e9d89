//! What a player or a spectator is told as it happens.

use serde::{Deserialize, Serialize};

use super::{ChatLine, Identity};
use crate::mazewar::rules::{MatchLength, Pose};

/// A spectator's lines and recordings hold these under their names here, which must not change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Our missile tagged this player.
    #[serde(skip)]
    Tagged(Identity),
    #[serde(skip)]
    TaggedBy(Hit),
    /// A tag between two other players.
    Tag {
        shooter: Identity,
        victim: Identity,
    },
    /// A player has just started, and later than we did.
    Joined(Identity),
    /// We hear a player who was playing already, for the first time or after losing contact.
    Found(Identity),
    Left(Identity),
    LostContact(Identity),
    Away(Identity),
    Back(Identity),
    /// Anybody's line, our own included.
    Chat(ChatLine),
    /// The countdown has begun.
    MatchCalled {
        #[serde(rename = "seconds")]
        length: MatchLength,
    },
    /// Play has begun, or we have come late to it.
    MatchStarted,
    MatchOver,
}

/// A missile's hit on our rat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub shooter: Identity,
    /// Where the missile was fired from, and the way that it flew.
    pub origin: Pose,
    /// Where our rat stood and faced.
    pub victim: Pose,
}

/// For the simulator's tests. The screen has words of its own, with names in colour.
#[cfg(test)]
impl std::fmt::Display for Event {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Tagged(victim) => write!(out, "You tagged {}", victim.name),
            Self::TaggedBy(hit) => write!(out, "Tagged by {}", hit.shooter.name),
            Self::Tag { shooter, victim } => write!(out, "{} tagged {}", shooter.name, victim.name),
            Self::Joined(player) => write!(out, "{} joined", player.name),
            Self::Found(player) => write!(out, "{} is here", player.name),
            Self::Left(player) => write!(out, "{} left", player.name),
            Self::LostContact(player) => write!(out, "Lost contact with {}", player.name),
            Self::Away(player) => write!(out, "{} is away", player.name),
            Self::Back(player) => write!(out, "{} is back", player.name),
            Self::Chat(line) => write!(out, "{}: {}", line.from.name, line.text),
            Self::MatchCalled { length } => write!(out, "A match of {length} is called"),
            Self::MatchStarted => write!(out, "The match is on"),
            Self::MatchOver => write!(out, "The match is over"),
        }
    }
}
