//! Bots as a student might write them in an hour, to measure the built-in ones and the rules by.

use crate::{
    game::{
        drivers::agent::{Agent, Choice},
        rules::{Command, Event, Snapshot},
    },
    grid::Pos,
};

/// Each runs at top speed, and takes the real gold to the nearest exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simple {
    /// Goes for the nearest gold, and then straight for the carrier.
    Seeker,
    /// The same, but it makes for the carrier's exit.
    Blocker,
    /// Waits so many steps from the nearest exit, and then goes for the carrier.
    Camper(u32),
}

impl Simple {
    fn goal(self, snapshot: &Snapshot, here: Pos) -> Option<Pos> {
        let (mut nearest, to_exit) =
            (snapshot.field.grid.reachable(here), snapshot.field.to_exit());
        match (self, snapshot.carrier.and_then(|seat| snapshot.position(seat))) {
            _ if snapshot.am_i_carrying() => to_exit.path(here).nth(1),
            (Self::Blocker, Some(carrier))
                if here.x.abs_diff(carrier.x) + here.y.abs_diff(carrier.y) > 3 =>
            {
                to_exit.path(carrier).last()
            }
            (_, Some(carrier)) => Some(carrier),
            (Self::Camper(steps), None) => nearest.find(|&pos| to_exit.get(pos) == Some(steps)),
            (_, None) => nearest.find(|&pos| snapshot.shows_gold(pos)),
        }
    }
}

impl Agent for Simple {
    fn start(&mut self, _: &Snapshot) {}

    fn handle_event(&mut self, _: &Event, _: &Snapshot) {}

    fn choose(&mut self, snapshot: &Snapshot) -> Choice {
        let (here, grid) = (snapshot.here().unwrap(), &snapshot.field.grid);
        let way_off = grid.size().way_off(here).filter(|_| snapshot.am_i_carrying());
        let onward = || {
            let goal = self.goal(snapshot, here)?;
            grid.route(here, |pos| pos == goal)?.first().copied()
        };
        Choice::Play(way_off.or_else(onward).map_or(Command::Wait, Command::Move))
    }
}
