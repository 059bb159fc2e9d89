//! The order in which an expert tries the gold.
//!
//! Any piece may be the real one, so the best order is the one that gets the most pieces before a
//! rival does. The expert tries every order, in a race against rivals who go to the nearest piece.

use crate::{
    game::rules::{Seat, Snapshot},
    grid::Pos,
};

/// How many of the nearest pieces are planned for.
const HORIZON: usize = 7;
/// What a piece is worth, in steps. Each step that it takes to get there counts against that.
const WORTH: u32 = 100_000;

/// Where a player is going, and after how many steps they get there.
#[derive(Clone, Copy)]
struct Runner {
    place: usize,
    arrival: u32,
}

/// The expert is first.
type Runners = [Option<Runner>; Seat::COUNT];

struct Race {
    /// The steps from each piece to each place: the pieces, and then where the runners start.
    steps: Vec<Vec<u32>>,
}

/// The gold to go for first. `gold` has the nearest first.
pub fn first_stop(snapshot: &Snapshot, here: Pos, gold: impl Iterator<Item = Pos>) -> Option<Pos> {
    let mut places: Vec<_> = gold.take(HORIZON).collect();
    let (pieces, mut runners) = (places.len(), Runners::default());
    let rivals = snapshot.threats().map(|rival| rival.pos);
    for (runner, start) in runners.iter_mut().zip([here].into_iter().chain(rivals)) {
        *runner = Some(Runner { place: places.len(), arrival: 0 });
        places.push(start);
    }
    let steps_from = |&piece| {
        let mut search = snapshot.field.grid.search([piece]);
        Vec::from_iter(places.iter().map(|&place| search.steps_to(place).unwrap_or(WORTH)))
    };
    let race = Race { steps: places[..pieces].iter().map(steps_from).collect() };
    let worth = |&piece: &usize| race.worth(race.send(runners, 0, piece), (1 << pieces) - 1);
    // Of equals this gives the last, so the nearest has to come last.
    (0..pieces).rev().max_by_key(worth).map(|piece| places[piece])
}

impl Race {
    fn send(&self, mut runners: Runners, index: usize, piece: usize) -> Runners {
        if let Some(Runner { place, arrival }) = &mut runners[index] {
            (*place, *arrival) = (piece, *arrival + self.steps[piece][*place]);
        }
        runners
    }

    /// The most that the expert can still get of the pieces in the mask `left`.
    fn worth(&self, runners: Runners, left: u32) -> u32 {
        let running = (0..).zip(runners).filter_map(|(index, runner)| Some((index, runner?)));
        let next = running.min_by_key(|(_, runner)| runner.arrival).filter(|_| left != 0);
        let Some((index, Runner { place, arrival })) = next else { return 0 };
        let (has_found, left) = (left & 1 << place != 0, left & !(1 << place));
        let pieces = (0..self.steps.len()).filter(|piece| left & 1 << piece != 0);
        let onward = |piece| self.worth(self.send(runners, index, piece), left);
        if index == 0 {
            let found = if has_found { WORTH.saturating_sub(arrival) } else { 0 };
            found + pieces.map(onward).max().unwrap_or(0)
        } else {
            pieces.min_by_key(|&piece| self.steps[piece][place]).map_or(0, onward)
        }
    }
}
