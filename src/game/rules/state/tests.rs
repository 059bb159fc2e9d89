//! The rings of events, and what other tests need of a state's insides.

use std::{iter, mem::offset_of, sync::atomic::Ordering::Relaxed};

use super::{ring::EVENT_CAPACITY, *};
use crate::game::{
    drivers::simulated::MemoryGame,
    maps::level::Level,
    rules::{Gold, MAX_MESSAGE_CHARS, Speaker},
};

impl State {
    /// Takes over all but the rings from a game with the same setup.
    pub fn copy_board(&self, other: &Self) {
        let people = self.people().count().max(other.people().count());
        let bytes = offset_of!(Header, people) + people * size_of::<layout::PersonRecord>();
        for (ours, theirs) in
            (*self.memory.owner).as_ref().iter().zip((*other.memory.owner).as_ref()).take(bytes / 8)
        {
            ours.store(theirs.load(Relaxed), Relaxed);
        }
        for (ours, theirs) in self.cells().iter().zip(other.cells()) {
            ours.store(theirs.load(Relaxed), Relaxed);
        }
        self.gold.take();
    }
}

fn new_game() -> MemoryGame {
    MemoryGame::new(
        &Level::parse(&format!("1\n{}", "*     *\n".repeat(5))).unwrap(),
        Format::Rounds,
        None,
        1,
    )
}

#[test]
fn every_kind_of_event_reads_back_from_the_ring() {
    let (game, at) = (new_game(), Pos::new(6, 4));
    let who = |index, name: &str| Who {
        seat: Seat::from_index(index).unwrap(),
        name: name.parse().unwrap(),
    };
    let (ann, bob) = (who(4, &"é".repeat(16)), who(1, "bob"));
    let mut reader = game.event_reader();
    for event in [
        Event::Joined { who: ann.clone(), at: Pos::new(1, 1), is_bot: true },
        Event::Left { who: bob.clone(), dropped: Some(at), makes_way: true },
        Event::Left { who: bob.clone(), dropped: None, makes_way: false },
        Event::Found { number: ann.seat, at, gold: None },
        Event::Found { number: ann.seat, at, gold: Some(Gold::Fools) },
        Event::Stole { number: bob.seat, from: ann.seat },
        Event::Won { number: ann.seat, round: 7, ends_match: true },
        Event::NewRound { round: 8 },
        Event::Arrived { name: bob.name.clone(), wants_seat: true },
        Event::Away { number: bob.seat, away: true },
        Event::Dropped { number: bob.seat, dropped: Some(at) },
        Event::Said { from: Speaker { seat: None, name: bob.name.clone() }, text: "hi".into() },
        Event::Said {
            from: Speaker { seat: Some(bob.seat), name: bob.name },
            text: "100% 金".into(),
        },
        Event::Said {
            from: Speaker { seat: None, name: "\"".repeat(Name::MAX_BYTES).parse().unwrap() },
            text: "🪙".repeat(MAX_MESSAGE_CHARS),
        },
        Event::Missed,
    ] {
        game.header().events.push(&event);
        assert_eq!(
            [game.read_event(&mut reader), game.read_event(&mut reader)],
            [Some(event), None]
        );
    }
}

#[test]
fn a_reader_who_falls_a_whole_ring_behind_is_told_once_and_reads_on() {
    let (game, event) = (new_game(), Event::NewRound { round: 2 });
    let mut reader = game.event_reader();
    let mut read_after = |count| {
        for _ in 0..count {
            game.header().events.push(&event);
        }
        Vec::from_iter(iter::from_fn(|| game.read_event(&mut reader)))
    };
    assert_eq!(read_after(EVENT_CAPACITY - 1).len(), EVENT_CAPACITY - 1);
    assert_eq!(read_after(EVENT_CAPACITY), [Event::Missed]);
    assert!(matches!(read_after(1)[..], [Event::NewRound { .. }]));
}

#[test]
fn an_event_that_names_a_cell_off_the_map_counts_as_lost() {
    let game = new_game();
    let mut reader = game.event_reader();
    let who = Who { seat: Seat::from_number(1).unwrap(), name: "ann".parse().unwrap() };
    game.header().events.push(&Event::Found { number: who.seat, at: Pos::new(7, 0), gold: None });
    assert_eq!(game.read_event(&mut reader), Some(Event::Missed));
}
