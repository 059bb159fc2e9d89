//! An event or a message, as it is kept in a ring.

use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Release},
};

use super::encoding::{NameText, Text, decode_place, encode_place};
use crate::{
    game::rules::{Event, Gold, MAX_MESSAGE_CHARS, Message, Seat, Speaker, Who},
    grid::Size,
    name::Name,
};

type MessageText = Text<{ (MAX_MESSAGE_CHARS * 4).div_ceil(8) }>;

// The values of `Record::tag`.
const MISSED: u32 = 0;
const JOINED: u32 = 1;
const LEFT: u32 = 2;
const FOUND: u32 = 3;
const STOLE: u32 = 4;
const WON: u32 = 5;
const NEW_ROUND: u32 = 6;
const SAID: u32 = 7;
const ARRIVED: u32 = 8;
const AWAY: u32 = 9;
const DROPPED: u32 = 10;

/// The values of `Record::detail` for a find.
const GOLD_KINDS: [Option<Gold>; 3] = [None, Some(Gold::Real), Some(Gold::Fools)];

#[repr(C)]
pub struct Record {
    /// How many records all the rings of events had before this one.
    pub sequence: AtomicU32,
    tag: AtomicU32,
    /// The seat's number, or 0 for none.
    seat: AtomicU32,
    /// A place, a round or a second seat.
    number: AtomicU32,
    /// A flag, or the kind of gold.
    detail: AtomicU32,
    name: NameText,
    /// What was said, or a second name.
    text: MessageText,
}

impl Record {
    fn store(&self, tag: u32, who: Option<&Who>, number: u32, detail: u32, text: &str) {
        self.tag.store(tag, Release);
        self.number.store(number, Release);
        self.detail.store(detail, Release);
        self.text.store(text);
        if let Some(Who { seat, name }) = who {
            self.store_speaker(Some(*seat), name);
        }
    }

    fn store_speaker(&self, seat: Option<Seat>, name: &Name) {
        self.seat.store(seat.map_or(0, Seat::number).into(), Release);
        self.name.store(name.as_str());
    }

    pub fn store_message(&self, Message { from, text, is_private }: &Message) {
        self.store(SAID, None, 0, (*is_private).into(), text);
        self.store_speaker(from.seat, &from.name);
    }

    /// `None` if the record is corrupt.
    pub fn load_message(&self) -> Option<Message> {
        let is_private = self.detail.load(Acquire) != 0;
        Some(Message { from: self.speaker()?, text: self.text.load(), is_private })
    }

    pub fn store_event(&self, event: &Event, size: Size) {
        match event {
            Event::Joined { who, at, is_bot } => {
                self.store(JOINED, Some(who), encode_place(Some(*at), size), (*is_bot).into(), "");
            }
            Event::Left { who, dropped, makes_way } => {
                self.store(LEFT, Some(who), encode_place(*dropped, size), (*makes_way).into(), "");
            }
            Event::Found { who, at, gold } => {
                let kind = GOLD_KINDS.iter().position(|it| it == gold).unwrap_or(0);
                self.store(FOUND, Some(who), encode_place(Some(*at), size), kind as u32, "");
            }
            Event::Stole { who, from } => {
                self.store(STOLE, Some(who), from.seat.index() as u32, 0, from.name.as_str());
            }
            Event::Won { who, round, ends_match } => {
                self.store(WON, Some(who), *round, (*ends_match).into(), "");
            }
            Event::NewRound { round } => self.store(NEW_ROUND, None, *round, 0, ""),
            Event::Said { from, text } => {
                self.store(SAID, None, 0, 0, text);
                self.store_speaker(from.seat, &from.name);
            }
            Event::Arrived { name, wants_seat } => {
                self.store(ARRIVED, None, 0, (*wants_seat).into(), "");
                self.store_speaker(None, name);
            }
            Event::Away { who, is_away } => self.store(AWAY, Some(who), 0, (*is_away).into(), ""),
            Event::Dropped { who, at } => {
                self.store(DROPPED, Some(who), encode_place(*at, size), 0, "");
            }
            // The rules never publish a reply.
            Event::Missed | Event::Reply(_) => self.store(MISSED, None, 0, 0, ""),
        }
    }

    /// `None` if the record is corrupt.
    pub fn load_event(&self, size: Size) -> Option<Event> {
        let (number, detail) = (self.number.load(Acquire), self.detail.load(Acquire));
        let (place, flag) = (decode_place(number, size), detail != 0);
        Some(match self.tag.load(Acquire) {
            JOINED => Event::Joined { who: self.who()?, at: place?, is_bot: flag },
            LEFT => Event::Left { who: self.who()?, dropped: place, makes_way: flag },
            FOUND => {
                let gold = *GOLD_KINDS.get(detail as usize)?;
                Event::Found { who: self.who()?, at: place?, gold }
            }
            STOLE => {
                let (seat, name) = (Seat::from_index(number)?, self.text.load().parse().ok()?);
                Event::Stole { who: self.who()?, from: Who { seat, name } }
            }
            WON => Event::Won { who: self.who()?, round: number, ends_match: flag },
            NEW_ROUND => Event::NewRound { round: number },
            SAID => Event::Said { from: self.speaker()?, text: self.text.load() },
            ARRIVED => Event::Arrived { name: self.speaker()?.name, wants_seat: flag },
            AWAY => Event::Away { who: self.who()?, is_away: flag },
            DROPPED => Event::Dropped { who: self.who()?, at: place },
            _ => Event::Missed,
        })
    }

    fn speaker(&self) -> Option<Speaker> {
        let seat = Seat::from_index(self.seat.load(Acquire).wrapping_sub(1));
        Some(Speaker { seat, name: self.name.load().parse().ok()? })
    }

    fn who(&self) -> Option<Who> {
        let Speaker { seat, name } = self.speaker()?;
        Some(Who { seat: seat?, name })
    }
}
