//! The optional parts of a state: tallies, matches, teams, chat, contact checks, coats and absence.
//! A player that knows none of them skips them all, and still plays.

use std::fmt;

use super::Ticket;
use crate::mazewar::{
    rules::{Coat, Id, MatchLength, Name, Tally, Team},
    view::ChatText,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extensions {
    /// The counts behind the sender's score.
    pub tally: Option<Tally>,
    pub match_report: Option<MatchReport>,
    /// Other players' standings in that match.
    pub standings: Vec<StandingReport>,
    /// If that match has teams, the sides of the sender and of those players.
    pub teams: Vec<(Id, Team)>,
    /// Oldest first.
    pub chat: Vec<Chat>,
    /// The sender answers a [`Contact`], so if it does not, it has not heard it.
    pub answers_contact: bool,
    pub contacts: Vec<Contact>,
    /// `None` is the default for the sender's id.
    pub coat: Option<Coat>,
    /// The sender's rat is not in the maze for now.
    pub away: bool,
}

/// "I am in this match, and this is how I am doing."
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatchReport {
    /// Identifies the match.
    pub ticket: Ticket,
    pub length: MatchLength,
    /// The time since it was called.
    pub age_ms: u32,
    pub tally: Tally,
    /// Of all the standings that the sender knows.
    pub checksum: u32,
}

/// "This player, who no longer says so itself, has this standing in my match."
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StandingReport {
    pub id: Id,
    pub tally: Tally,
    pub name: Name,
}

/// "I said this."
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chat {
    pub number: u32,
    pub text: ChatText,
}

/// "This is whether I hear you."
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    pub peer: Id,
    pub hearing: Hearing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hearing {
    /// "I have stopped hearing you."
    Lost = 0,
    /// "I hear you."
    Heard = 1,
    /// "I hear you. Do you hear me?"
    Asking = 2,
}

impl Hearing {
    pub(super) const BY_CODE: [Self; 3] = [Self::Lost, Self::Heard, Self::Asking];
}

/// The end of the line that `--sniff` prints.
impl fmt::Display for Extensions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts =
            |Tally { shots, tags, tagged }| format!("shots {shots} tags {tags} tagged {tagged}");
        if let Some(coat) = self.coat {
            write!(out, " COAT({})", coat.number())?;
        }
        if self.away {
            write!(out, " AWAY")?;
        }
        if let Some(tally) = self.tally {
            write!(out, " TALLY({})", counts(tally))?;
        }
        if let Some(MatchReport { ticket, length, age_ms, tally, checksum }) = self.match_report {
            write!(out, " MATCH({} of {length}, called {age_ms} ms ago, ", ticket.0)?;
            write!(out, "{}, checksum {checksum:08x})", counts(tally))?;
        }
        for (id, team) in &self.teams {
            write!(out, " TEAM({id} {})", team.name())?;
        }
        for Chat { number, text } in &self.chat {
            write!(out, " CHAT({number} \"{text}\")")?;
        }
        for StandingReport { id, tally, name } in &self.standings {
            write!(out, " STANDING({id} \"{name}\" {})", counts(*tally))?;
        }
        for Contact { peer, hearing } in &self.contacts {
            let hearing = ["lost", "heard", "heard, asking"][*hearing as usize];
            write!(out, " CONTACT({peer} {hearing})")?;
        }
        Ok(())
    }
}
