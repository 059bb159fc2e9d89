//! Who sits where in each game, and with which seed.
//!
//! Games come in cycles of as many as there are entries. A cycle has one seed and one shuffled ring
//! of the entries, and each of its games seats a different stretch of that ring. So in a cycle every
//! entry plays that seed once from every seat.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

#[derive(Clone, Copy)]
pub struct Schedule {
    pub entries: usize,
    /// No more than there are entries.
    pub seats: usize,
    pub games: u32,
    pub seed: u64,
}

pub struct Heat {
    pub seed: u64,
    /// The index of the entry in each seat.
    pub entries: Vec<usize>,
}

impl Schedule {
    /// Games and cycles count from 0.
    pub fn cycle(&self, game: u32) -> usize {
        game as usize / self.entries
    }

    pub fn heat(&self, game: u32) -> Heat {
        let Self { entries, seats, .. } = *self;
        let (cycle, step) = (self.cycle(game), game as usize % entries);
        // The seed is scrambled first, or contests with neighbouring seeds would share their cycles.
        let contest: u64 = Xoshiro256PlusPlus::seed_from_u64(self.seed).random();
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(contest.wrapping_add(cycle as u64));
        let seed = dice.random();
        let mut ring = Vec::from_iter(0..entries);
        ring.shuffle(&mut dice);

        // Each stretch starts where the last one ended, which keeps even an unfinished cycle fair.
        // When that would repeat a stretch, it starts one further on.
        let period = (1..=entries).find(|count| count * seats % entries == 0).unwrap_or(entries);
        ring.rotate_left((step * seats + step / period) % entries);
        ring.truncate(seats);
        Heat { seed, entries: ring }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn schedules() -> impl Iterator<Item = Schedule> {
        let sizes = (2..=13).flat_map(|entries| (2..=entries.min(8)).map(move |it| (entries, it)));
        sizes.map(|(entries, seats)| Schedule {
            entries,
            seats,
            games: 3 * entries as u32,
            seed: 1,
        })
    }

    #[test]
    fn everybody_plays_every_seed_once_from_every_seat() {
        for schedule in schedules() {
            let (mut seeds, mut places) = (BTreeSet::new(), BTreeSet::new());
            for Heat { seed, entries } in (0..schedule.games).map(|game| schedule.heat(game)) {
                seeds.insert(seed);
                assert!(entries.into_iter().enumerate().all(|place| places.insert((seed, place))));
            }
            assert_eq!((seeds.len(), places.len()), (3, 3 * schedule.entries * schedule.seats));
        }
    }

    #[test]
    fn at_no_time_has_anybody_played_two_games_more_than_another() {
        for schedule in schedules() {
            let mut played = vec![0; schedule.entries];
            for game in 0..schedule.games {
                schedule.heat(game).entries.into_iter().for_each(|entry| played[entry] += 1);
                assert!(played.iter().max().unwrap() - played.iter().min().unwrap() <= 1);
            }
        }
    }
}
