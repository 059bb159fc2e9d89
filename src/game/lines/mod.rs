//! The `--headless` protocol, without its pipes: lines in become choices, and events become lines.

mod json;
pub mod listing;
pub mod play;
pub mod transcript;
pub mod watch;

use std::{mem, vec};

pub use json::{Board, Line, PlayerEntry};

use super::{
    drivers::agent::Choice,
    rules::{Command, Event, MAX_MESSAGE_CHARS, Message, Phase, Reply, Seat, Snapshot, Time},
};
use crate::{
    grid::{Dir, Pos},
    io::split_command,
    plain_text::printable,
};

/// Room for `say` and the longest message, in four-byte characters.
pub const MAX_LINE_BYTES: usize = 512;

/// The game's side of its conversation with one program.
#[derive(Default)]
pub struct Protocol {
    me: Option<Seat>,
    /// Where the program has been told that each player is.
    positions: [Option<Pos>; Seat::COUNT],
    /// When it has been told that the round starts.
    start: Option<Time>,
    /// Whether a reply has told the program of a steal whose event is still to come.
    knows_of_steal: bool,
    lines: Vec<Line>,
}

impl Protocol {
    /// Begins with the `start` line.
    pub fn new(snapshot: &Snapshot) -> Self {
        let mut protocol = Self { me: snapshot.me, start: start_of(snapshot), ..Self::default() };
        protocol.tell(Line::start(snapshot));
        protocol
    }

    /// What is to be sent to the program. A line prints as JSON.
    pub fn take_lines(&mut self) -> vec::Drain<'_, Line> {
        self.lines.drain(..)
    }

    /// Unless the choice is to play, the line has been answered already.
    pub fn handle_line(&mut self, line: &str) -> Choice {
        match parse(line) {
            Ok(Choice::Leave) => {
                self.tell(Line::quit(self.here()));
                Choice::Leave
            }
            Ok(choice) => choice,
            Err(why) => {
                self.refuse(why);
                Choice::Pass
            }
        }
    }

    /// Answers a line with an error.
    pub fn refuse(&mut self, why: impl ToString) {
        self.tell(Line::error(why, self.here()));
    }

    pub fn handle_event(&mut self, event: &Event, snapshot: &Snapshot) {
        match event {
            Event::Reply(reply) => {
                if let Reply::Moved(to) | Reply::Found(to, _) | Reply::Stole(to) = *reply
                    && let Some(me) = self.me
                {
                    self.positions[me.index()] = Some(to);
                }
                self.knows_of_steal |= matches!(reply, Reply::Stole(_));
                return self.tell(Line::reply(reply, self.here()));
            }
            // The reply has told the program of these.
            Event::Found { number, .. } if Some(*number) == self.me => return,
            Event::Stole { number, .. } if Some(*number) == self.me => {
                if !mem::take(&mut self.knows_of_steal) {
                    // The carrier ran into it. The board is for a program that takes every `stole`
                    // to be a rival's.
                    self.lines.extend(Line::event(event, snapshot));
                    self.tell(Line::board(snapshot));
                }
                return;
            }
            Event::Said { from, .. } if self.me.is_some() && from.seat == self.me => return,
            // In a plain game, the same words come as a message.
            Event::Said { .. } if self.me.is_some() && !snapshot.format().has_rounds() => return,
            Event::NewRound { .. } | Event::Missed => self.start = start_of(snapshot),
            Event::Left { who, .. } => self.positions[who.seat.index()] = None,
            _ => {}
        }
        if let Some(line) = Line::event(event, snapshot) {
            self.tell(line);
        }
        if matches!(event, Event::Dropped { .. }) {
            self.tell(Line::board(snapshot));
        }
    }

    pub fn handle_message(&mut self, message: Message) {
        self.tell(Line::message(message));
    }

    /// Tells of what has no event: a start that has come nearer, and steps. Quick steps may come as
    /// one.
    pub fn handle_steps(&mut self, snapshot: &Snapshot) {
        if snapshot.phase != Phase::Playing && self.start != start_of(snapshot) {
            self.start = start_of(snapshot);
            self.tell(Line::board(snapshot));
        }
        for rival in snapshot.rivals() {
            let (seat, Pos { x, y }) = (rival.who.seat, rival.pos);
            if self.positions[seat.index()].is_some_and(|told| told != rival.pos) {
                self.tell(Line::Moved { number: seat.number(), x, y });
            }
        }
    }

    fn here(&self) -> Pos {
        self.me.and_then(|me| self.positions[me.index()]).unwrap_or_default()
    }

    fn tell(&mut self, line: Line) {
        for (number, pos) in line.positions() {
            self.positions[usize::from(number) - 1] = Some(pos);
        }
        self.lines.push(line);
    }
}

fn start_of(snapshot: &Snapshot) -> Option<Time> {
    snapshot.starts_in.map(|left| snapshot.now + left)
}

fn parse(line: &str) -> Result<Choice, String> {
    let (word, text) = split_command(line);
    Ok(Choice::Play(match (word.as_str(), text) {
        ("left", "") => Command::Move(Dir::Left),
        ("down", "") => Command::Move(Dir::Down),
        ("up", "") => Command::Move(Dir::Up),
        ("right", "") => Command::Move(Dir::Right),
        ("wait", "") => Command::Wait,
        ("say", text) if (1..=MAX_MESSAGE_CHARS).contains(&text.chars().count()) => {
            Command::Say { to: None, text: printable(text) }
        }
        ("say", _) => return Err(format!("say takes 1 to {MAX_MESSAGE_CHARS} characters")),
        ("quit", "") => return Ok(Choice::Leave),
        _ => return Err("the commands are left, down, up, right, wait, say TEXT and quit".into()),
    }))
}
