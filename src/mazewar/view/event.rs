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
