//! Chat, which arrives once and in order with no acknowledgements.
//!
//! The sender numbers its lines and repeats each in many states. A receiver shows a line only if
//! its number is higher than the last that it showed from that sender.

use std::{
    cmp::Reverse,
    collections::VecDeque,
    rc::Rc,
    time::{Duration, Instant},
};

use crate::mazewar::{
    protocol::wire::Chat,
    rules::Id,
    view::{ChatLine, ChatText},
};

/// At 30% loss, a listener misses all of them about once in two million lines.
pub const COPIES: usize = 12;
/// A line stays in our states this long if none waits behind it, to outlast a short outage.
const LISTED_FOR: Duration = Duration::from_secs(5);
const MAX_LINES_IN_STATE: usize = 16;
const MAX_TEXT_IN_STATE: usize = 600;
const MAX_QUEUED: usize = 128;

const MAX_HISTORY: usize = 32;
const MAX_SPEAKERS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{MAX_QUEUED} lines of chat are already waiting to be sent")]
pub struct ChatBacklog;

/// Our own lines that are still being sent, oldest first.
#[derive(Debug, Default)]
pub struct Outbox {
    queue: VecDeque<Queued>,
    last_number: u32,
}

#[derive(Debug)]
struct Queued {
    chat: Chat,
    said: Instant,
    copies_sent: usize,
}

impl Outbox {
    /// Its lines are numbered from the next number up.
    pub fn after(last_number: u32) -> Self {
        Self { last_number, ..Self::default() }
    }

    /// Returns the line's number.
    pub fn push(&mut self, text: ChatText, now: Instant) -> Result<u32, ChatBacklog> {
        if self.queue.len() == MAX_QUEUED {
            return Err(ChatBacklog);
        }
        self.last_number = self.last_number.saturating_add(1);
        let chat = Chat { number: self.last_number, text };
        self.queue.push_back(Queued { chat, said: now, copies_sent: 0 });
        Ok(self.last_number)
    }

    pub fn needs_more_copies(&self) -> bool {
        self.queue.back().is_some_and(|newest| newest.copies_sent < COPIES)
    }

    /// The lines for our next state.
    pub fn poll(&mut self, now: Instant) -> Vec<Chat> {
        while let Some(oldest) = self.queue.front()
            && oldest.copies_sent >= COPIES
            && (oldest.said + LISTED_FOR <= now || self.window() < self.queue.len())
        {
            self.queue.pop_front();
        }
        let mut lines = Vec::new();
        for queued in self.queue.range_mut(..self.window()) {
            queued.copies_sent += 1;
            lines.push(queued.chat.clone());
        }
        lines
    }

    /// Gives up on the lines that fit in one state, if others wait behind them. True if it did.
    pub fn skip_window(&mut self) -> bool {
        let window = self.window();
        let others_wait = window < self.queue.len();
        if others_wait {
            self.queue.drain(..window);
        }
        others_wait
    }

    /// How many of the oldest lines fit in one state.
    fn window(&self) -> usize {
        let mut bytes = 0;
        let fits = |queued: &&Queued| {
            bytes += queued.chat.text.as_str().len();
            bytes <= MAX_TEXT_IN_STATE
        };
        self.queue.iter().take(MAX_LINES_IN_STATE).take_while(fits).count()
    }
}

/// What everybody has said.
#[derive(Debug, Default)]
pub struct History {
    /// Shared with each `View`, which is built far more often than anybody speaks.
    lines: Rc<[ChatLine]>,
    /// The number of each speaker's last line. The one who spoke last is at the back.
    last_numbers: VecDeque<(Id, u32)>,
}

impl History {
    pub fn lines(&self) -> Rc<[ChatLine]> {
        Rc::clone(&self.lines)
    }

    pub fn is_new(&self, speaker: Id, number: u32) -> bool {
        let last = self.last_numbers.iter().rfind(|&&(id, _)| id == speaker);
        last.is_none_or(|&(_, last)| last < number)
    }

    pub fn push(&mut self, line: ChatLine) {
        self.last_numbers.retain(|&(id, _)| id != line.from.id);
        if self.last_numbers.len() == MAX_SPEAKERS {
            self.last_numbers.pop_front();
        }
        self.last_numbers.push_back((line.from.id, line.number));

        let mut lines = [&self.lines[..], &[line]].concat();
        if lines.len() > MAX_HISTORY {
            lines.remove(line_to_drop(lines.iter().map(|line| Some(line.from.id))).unwrap_or(0));
        }
        self.lines = lines.into();
    }
}

/// The index of the oldest line of whoever has the most. `None` stands for an entry that is no chat.
pub fn line_to_drop(speakers: impl Iterator<Item = Option<Id>> + Clone) -> Option<usize> {
    let count = |speaker| speakers.clone().filter(|&other| other == speaker).count();
    let lines = speakers.clone().enumerate().filter(|(_, speaker)| speaker.is_some());
    lines.min_by_key(|&(_, speaker)| Reverse(count(speaker))).map(|(index, _)| index)
}
