//! Puts the game's events into words, for the feed.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use super::{Theme, messages, scores::label};
use crate::{
    game::rules::{Event, Gold, Message, Reply, Seat, Snapshot, Speaker, Who},
    name::Name,
    ui::{
        Feed, Style,
        frame::{self, Row},
    },
};

/// How long each kind of line stays. In a small feed, the longer-lived keep their place.
const SMALL_NEWS_TIME: Duration = Duration::from_secs(5);
const WIN_TIME: Duration = Duration::from_secs(7);
const CHAT_TIME: Duration = Duration::from_secs(12);
/// How long a player takes to notice a line of chat and read it.
const READING_TIME: Duration = Duration::from_secs(7);

pub struct News {
    pub feed: Feed,
    /// When there will have been time to read the latest line that somebody wrote.
    chat_read_by: Option<Instant>,
    /// The latest win in words, and the round that it ended.
    last_win: Option<(String, u32)>,
    /// Who had each seat at the latest event. The snapshot is later, and may have others there.
    names: BTreeMap<Seat, Name>,
    theme: Theme,
}

impl News {
    pub fn new(theme: Theme) -> Self {
        Self {
            feed: Feed::default(),
            chat_read_by: None,
            last_win: None,
            names: BTreeMap::new(),
            theme,
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.theme);
    }

    pub fn has_unread_chat(&self) -> bool {
        self.chat_read_by.is_some()
    }

    pub fn expire(&mut self, now: Instant) {
        self.chat_read_by.take_if(|time| *time <= now);
        self.feed.expire(now);
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.feed.deadline().into_iter().chain(self.chat_read_by).min()
    }

    /// Who won the round before this one, if we saw it.
    pub fn win_before(&self, round: u32) -> Option<&str> {
        let (words, ended) = self.last_win.as_ref()?;
        (round.checked_sub(1) == Some(*ended)).then_some(words)
    }

    /// Adds a line from the program itself.
    pub fn note(&mut self, text: &str, now: Instant) {
        self.push_chat(frame::styled(text, Style::PLAIN), now);
    }

    pub fn message_received(&mut self, message: &Message, snapshot: &Snapshot, now: Instant) {
        let heading = if message.is_private { " to you: " } else { ": " };
        let text = frame::row([(heading, Style::PLAIN), (&message.text, Style::PLAIN.bold())]);
        let name = match message.from.clone() {
            Speaker { seat: Some(seat), name } => self.name(&Who { seat, name }, snapshot, "You"),
            Speaker { name, .. } => frame::styled(&format!("{name} (watching)"), Style::PLAIN),
        };
        self.push_chat([name, text].concat(), now);
    }

    pub fn message_sent(&mut self, to: &Who, text: &str, snapshot: &Snapshot, now: Instant) {
        let heading = frame::styled("To ", Style::PLAIN);
        let text = frame::row([(": ", Style::PLAIN), (text, Style::PLAIN.bold())]);
        self.push_chat([heading, self.name(to, snapshot, "you"), text].concat(), now);
    }

    /// Learns who has each seat. From then on the events tell.
    pub fn learn_names(&mut self, snapshot: &Snapshot) {
        self.names = snapshot.players.iter().map(|it| (it.who.seat, it.who.name.clone())).collect();
    }

    pub fn report(&mut self, event: &Event, snapshot: &Snapshot, now: Instant) {
        if let Event::Joined { who, .. } | Event::Left { who, .. } = event {
            self.names.insert(who.seat, who.name.clone());
        }
        let (plain, gold) = (Style::PLAIN, self.theme.gold());
        let name = |seat: Seat, you| {
            let name = self.names.get(&seat).cloned();
            let name = name.unwrap_or_else(|| Name::numbered("player", seat.number().into()));
            self.name(&Who { seat, name }, snapshot, you)
        };
        let line =
            |seat, deed: &str, style| [name(seat, "You"), frame::styled(deed, style)].concat();
        let line = match event.clone() {
            Event::Joined { who, .. } if Some(who.seat) == snapshot.me => {
                return self.note("It is your turn to play", now);
            }
            Event::Joined { who, .. } => line(who.seat, " joined", plain),
            Event::Left { who, dropped: Some(_), .. } => {
                line(who.seat, " left and dropped the gold", gold)
            }
            Event::Left { who, makes_way: true, .. } => line(who.seat, " made way", plain),
            Event::Left { who, .. } => line(who.seat, " left", plain),
            Event::Found { number, gold: Some(Gold::Real), .. } => {
                line(number, " found the real gold!", gold)
            }
            Event::Found { number, gold: None, .. } => line(number, " took a piece of gold", plain),
            Event::Found { number, .. } => line(number, " found fool's gold", plain),
            Event::Arrived { name, wants_seat } => {
                let deed = if wants_seat { " is waiting for a seat" } else { " is watching" };
                frame::row([(name.as_str(), plain.bold()), (deed, plain)])
            }
            Event::Away { number, .. } if Some(number) == snapshot.me => return,
            Event::Away { number, away } => {
                line(number, if away { " is away" } else { " is back" }, plain)
            }
            Event::Dropped { number, dropped: Some(_) } => line(number, " dropped the gold", gold),
            Event::Dropped { number, dropped: None } => {
                line(number, " took too long: the gold is hidden again", gold)
            }
            Event::Offside { number } => {
                line(number, " cannot steal: offside, too near an exit", plain)
            }
            Event::Stole { number, from } => {
                [line(number, " stole the gold from ", gold), name(from, "you")].concat()
            }
            Event::Won { number, round, ends_match } => {
                let and_match = if ends_match { " and the match" } else { "" };
                let line = line(number, &format!(" won round {round}{and_match}!"), gold);
                self.last_win = Some((frame::text(&line), round));
                self.feed.push(line, now, WIN_TIME);
                return;
            }
            Event::Said { from, text } => {
                let message = Message { from, text, is_private: false };
                return self.message_received(&message, snapshot, now);
            }
            Event::Reply(Reply::Sent { missed }) => {
                for seat in missed {
                    self.note(&messages::undelivered(seat), now);
                }
                return;
            }
            Event::Missed => return self.learn_names(snapshot),
            Event::Reply(_) | Event::NewRound { .. } => return,
        };
        self.feed.push(line, now, SMALL_NEWS_TIME);
    }

    fn push_chat(&mut self, line: Row, now: Instant) {
        self.feed.push(line, now, CHAT_TIME);
        self.chat_read_by = Some(now + READING_TIME);
    }

    /// In the player's colour. `you` stands for the player at this terminal.
    fn name(&self, who: &Who, snapshot: &Snapshot, you: &str) -> Row {
        let is_me = snapshot.my_piece().is_some_and(|me| me.who == *who);
        let name = if is_me { you.into() } else { label(who, snapshot) };
        frame::styled(&name, self.theme.player(who.seat))
    }
}
