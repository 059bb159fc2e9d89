//! What a player has asked for that needs the semaphore. It piles up here while keys are being
//! read, or while a stopped process is in the way, and is then done in one turn.

use crate::{
    game::{
        player::Player,
        rules::{Gold, Step},
        shared::{Letter, Seat},
    },
    grid::Dir,
};

/// Beyond this, errands typed during a stall are dropped.
const MOST_WAITING: usize = 4096;

#[derive(Default)]
pub struct Errands {
    moves: Vec<Dir>,
    /// Each with the mask of its recipients.
    letters: Vec<(u8, String)>,
}

/// What came of the errands that the player should be told.
pub enum News {
    Found(Gold),
    Escaped,
    Undelivered(Player),
}

impl Errands {
    pub fn walk(&mut self, dir: Dir) {
        if self.moves.len() < MOST_WAITING {
            self.moves.push(dir);
        }
    }

    pub fn send(&mut self, recipients: u8, text: String) {
        if self.letters.len() < MOST_WAITING {
            self.letters.push((recipients, text));
        }
    }

    /// If the semaphore is not to be had, the errands stay for the next try.
    pub fn run(&mut self, seat: &mut Seat) -> Vec<News> {
        let (me, mut news) = (seat.player(), Vec::new());
        if self.moves.is_empty() && self.letters.is_empty() {
            return news;
        }
        seat.write(|writer| {
            for (recipients, text) in self.letters.drain(..) {
                let letter = Letter { sender: me, text };
                let missed = Player::in_mask(recipients).filter(|&to| !writer.post(to, &letter));
                news.extend(missed.map(News::Undelivered));
            }
            // A notice swallows the moves typed after the one that raised it.
            news.extend(self.moves.drain(..).find_map(|dir| match writer.walk(me, dir) {
                Step::Blocked | Step::Walked(_) => None,
                Step::Found(_, gold) => Some(News::Found(gold)),
                Step::Escaped => Some(News::Escaped),
            }));
        });
        news
    }
}
