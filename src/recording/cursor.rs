//! A place in a recording, which moves both ways and keeps a game's state in step.

use std::{error::Error, time::Duration};

use super::reader::{Block, Problem, Recording, ReplayError, Section};

/// A jump back goes to the start of this round, unless that is as near as this.
const START_OF_ROUND: Duration = Duration::from_secs(1);

/// Why a game cannot read a line or a snapshot.
pub type BadLine = Box<dyn Error>;

/// A game as a recording tells it. The text is anybody's: check every index and size in it.
pub trait State {
    /// The longest that a screen goes on showing what a line has said.
    const MEMORY: Duration;

    /// Whether the next line, whatever it is, would leave no trace of this one. A jump skips those.
    fn is_superseded(_line: &str) -> bool {
        false
    }

    /// Takes in a line, which is never the recording's first.
    fn apply(&mut self, time: Duration, line: &str) -> Result<(), BadLine>;

    /// After a jump: forgets all but what the first line said, and takes in a snapshot.
    fn restore(&mut self, time: Duration, snapshot: &str) -> Result<(), BadLine>;
}

pub struct Cursor<'a, Game> {
    recording: &'a Recording,
    pub game: &'a mut Game,
    section: Section,
    /// How many of the section's entries the game has been given, which is at least one.
    taken: usize,
    time: Duration,
}

impl<'a, Game: State> Cursor<'a, Game> {
    /// At the start. The game knows the first line.
    pub fn new(recording: &'a Recording, game: &'a mut Game) -> Result<Self, ReplayError> {
        let section = recording.load_first()?;
        let time = section.entries[0].time;
        let mut cursor = Self { recording, game, section, taken: 1, time };
        cursor.jump_to(time)?;
        Ok(cursor)
    }

    pub fn time(&self) -> Duration {
        self.time
    }

    /// Gives the game every line up to a later time.
    pub fn play_to(&mut self, time: Duration) -> Result<(), ReplayError> {
        loop {
            if let Some(entry) = self.section.entries.get(self.taken) {
                if entry.time > time {
                    break;
                }
                let is_next_due =
                    self.section.entries.get(self.taken + 1).is_some_and(|next| next.time <= time);
                if !(is_next_due && Game::is_superseded(&entry.json)) {
                    let outcome = self.game.apply(entry.time, &entry.json);
                    self.check(outcome)?;
                }
                self.taken += 1;
            } else if let Some(next) = self.section.next.filter(|next| next.start() <= time) {
                // Its snapshot says only what the game knows already.
                (self.section, self.taken) = (self.recording.load(next)?, 1);
            } else {
                break;
            }
        }
        self.time = self.time.max(time.min(self.recording.duration()));
        Ok(())
    }

    /// Goes to any time. It plays from a snapshot early enough for the feed to fill as in play.
    pub fn jump_to(&mut self, time: Duration) -> Result<(), ReplayError> {
        // The first section has no snapshot, and the second begins at the same time.
        let mut sections = self.recording.sections().skip(1);
        let Some(earliest) = sections.next() else { return self.play_to(time) };
        let time = time.max(earliest.start());
        let nearest =
            sections.take_while(|it| it.start() + Game::MEMORY <= time).last().unwrap_or(earliest);
        (self.section, self.taken) = (self.recording.load(nearest)?, 0);
        self.time = nearest.start();
        let outcome = match &self.section.entries[0] {
            entry if entry.is_snapshot => self.game.restore(entry.time, &entry.json),
            _ => Err("a snapshot is missing".into()),
        };
        self.check(outcome)?;
        self.taken = 1;
        self.play_to(time)
    }

    /// Goes to the next moment at which anything happened.
    pub fn step_forward(&mut self) -> Result<(), ReplayError> {
        self.next_moment().map_or(Ok(()), |time| self.play_to(time))
    }

    /// When something next happens.
    pub fn next_moment(&self) -> Option<Duration> {
        let next = self.section.entries.get(self.taken).map(|entry| entry.time);
        next.or(self.section.next.map(Block::start))
    }

    /// Goes to the moment before the latest one at which anything happened.
    pub fn step_back(&mut self) -> Result<(), ReplayError> {
        self.jump_to(self.latest_moment().saturating_sub(Duration::from_millis(1)))?;
        self.time = self.latest_moment();
        Ok(())
    }

    /// After the last round, that is the end.
    pub fn next_round(&mut self) -> Result<(), ReplayError> {
        let next = self.recording.round_starts().find(|&start| start > self.time);
        self.jump_to(next.unwrap_or(self.recording.duration()))
    }

    pub fn previous_round(&mut self) -> Result<(), ReplayError> {
        let earlier =
            self.recording.round_starts().take_while(|&it| it + START_OF_ROUND < self.time).last();
        self.jump_to(earlier.unwrap_or_default())
    }

    /// The latest time, up to now, at which anything happened.
    pub fn latest_moment(&self) -> Duration {
        self.section.entries[self.taken - 1].time
    }

    /// Blames the entry that is being taken.
    fn check(&self, outcome: Result<(), BadLine>) -> Result<(), ReplayError> {
        let time = self.section.entries[self.taken].time;
        outcome.map_err(|why| self.recording.error(Problem::BadLine(time, why.to_string())))
    }
}
