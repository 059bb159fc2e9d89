//! How a bot chooses its next move. It is pure, and knows only what a [`View`] shows.

use std::time::Duration;

use clap::ValueEnum;

use super::{chase, tour};
use crate::{
    game::{
        field::Field,
        rules::{Format, STEP, View},
    },
    grid::{Dir, Distances, Pos},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Strength {
    /// Slow, and goes for the nearest gold
    Easy,
    /// Goes for the nearest gold, and cuts a carrier off
    #[default]
    Medium,
    /// Runs at top speed, and plans its route through the gold
    Hard,
}

impl Strength {
    /// The time between its steps.
    pub fn pace(self) -> Duration {
        match self {
            Self::Easy => STEP * 5,
            Self::Medium => STEP * 2,
            Self::Hard => STEP,
        }
    }
}

/// The time between steps at this pace. Carrying slows a bot as much as it lowers the top speed.
pub fn step_time(view: View, pace: Duration) -> Duration {
    let top_speed = view.format().step(view.carrier() == view.me());
    pace.mul_f64(top_speed.div_duration_f64(STEP))
}

pub struct Strategy {
    strength: Strength,
    /// The cells on the way to some gold. The gold is first, and the bot's own cell is last.
    path: Vec<Pos>,
    /// Worked out when it is first needed, since the walls never change.
    to_exit: Option<Distances>,
}

impl Strategy {
    pub fn new(strength: Strength) -> Self {
        Self { strength, path: Vec::new(), to_exit: None }
    }

    /// `None` if there is nowhere to go, or if it is best to stand still.
    pub fn next_move(&mut self, view: View, field: &Field) -> Option<Dir> {
        let me = view.me()?;
        let (here, is_chase) = (view.position(me)?, view.format() == Format::Chase);
        let Some(carrier) = view.carrier().filter(|&carrier| is_chase || carrier == me) else {
            return view.size().direction(here, self.toward_gold(view, field, here)?);
        };
        self.path.clear();
        let to_exit = self.to_exit.get_or_insert_with(|| field.grid.distances(field.exits()));
        let is_cunning = is_chase && self.strength != Strength::Easy;
        let next = if carrier != me {
            chase::pursue(view, field, here, is_cunning.then_some(to_exit))
        } else if let Some(way_off) = view.size().way_off(here) {
            return Some(way_off);
        } else {
            let safely = is_cunning.then(|| chase::flee(view, field, here)).flatten();
            safely.or_else(|| to_exit.path(here).nth(1))
        };
        view.size().direction(here, next?)
    }

    /// The next cell on the way to a `G`. It keeps to one `G` for as long as that is there.
    fn toward_gold(&mut self, view: View, field: &Field, here: Pos) -> Option<Pos> {
        let is_good =
            matches!(self.path[..], [gold, .., at] if at == here && view.shows_gold(gold));
        if !is_good {
            self.path = self.plan(view, field, here)?;
        }
        self.path.pop();
        self.path.last().copied()
    }

    fn plan(&self, view: View, field: &Field, here: Pos) -> Option<Vec<Pos>> {
        let grid = &field.grid;
        let route = if view.shows_gold(here) {
            // Gold dropped underfoot is picked up by stepping off and on again.
            let aside = grid.route(here, |pos| pos != here)?[0];
            vec![aside, aside.reversed()]
        } else if self.strength == Strength::Hard {
            let gold = tour::first_stop(view, grid, here)?;
            grid.route(here, |pos| pos == gold)?
        } else {
            grid.route(here, |pos| view.shows_gold(pos))?
        };
        let mut path = vec![here];
        for dir in route {
            path.push(grid.step(*path.last()?, dir)?);
        }
        path.reverse();
        Some(path)
    }
}
