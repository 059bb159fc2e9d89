//! A program's seat in a game: what its lines ask for, when each takes effect, and what it is told.
//! It reads no clock and does no I/O, so it serves both a live game and the arena.

use std::time::{Duration, Instant};

use super::json::Line;
use crate::{
    io::split_command,
    mazewar::{
        protocol::node::ChatBacklog,
        rules::{self, Command, MatchTerms, Maze, Pose, Side},
        view::{ChatTextError, Request, View},
    },
};

/// How long `wait` lasts.
pub const WAIT_TIME: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub struct ProgramSeat {
    /// What the host has set for every match.
    fixed_terms: Option<MatchTerms>,
    /// The order that has been accepted but not yet obeyed, and when it is due.
    pending: Option<(Order, Instant)>,
    last_obeyed: Option<Order>,
    /// How many orders have been obeyed.
    commands: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Order {
    Request(Request),
    /// It lasts until the next order, or until the rat is no longer in this pose.
    Peek(Side, Pose),
    Wait,
    Quit,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadOrder {
    #[error(
        "unknown command {0:?}: use forward, back, left, right, about, peek left, peek right, \
         fire, wait, match, say TEXT or quit"
    )]
    Unknown(String),
    #[error(transparent)]
    Chat(#[from] ChatTextError),
}

impl ProgramSeat {
    pub fn new(fixed_terms: Option<MatchTerms>) -> Self {
        Self { fixed_terms, ..Self::default() }
    }

    /// Takes a line that the program wrote, unless it is blank. Call it when nothing is due.
    pub fn accept(&mut self, now: Instant, line: &str, view: &View) -> Result<bool, BadOrder> {
        let (word, rest) = split_command(line);
        let command = |command| Order::Request(Request::Command(command));
        let peek = |side| Order::Peek(side, view.my_rat().pose);
        let call = |terms| Order::Request(Request::CallMatch(terms));
        let order = match (word.as_str(), rest.to_ascii_lowercase().as_str()) {
            ("", _) => return Ok(false),
            ("forward", "") => command(Command::Forward),
            ("back", "") => command(Command::Back),
            ("left", "") => command(Command::Left),
            ("right", "") => command(Command::Right),
            ("about", "") => command(Command::About),
            ("fire", "") => command(Command::Fire),
            ("peek", "left") => peek(Side::Left),
            ("peek", "right") => peek(Side::Right),
            ("wait", "") => Order::Wait,
            ("match", "") => call(view.next_match_terms(self.fixed_terms)),
            ("say", _) => Order::Request(Request::Say(rest.parse()?)),
            ("quit", "") => Order::Quit,
            _ => return Err(BadOrder::Unknown(format!("{word} {rest}").trim_end().into())),
        };
        let delay = match order {
            Order::Wait => WAIT_TIME,
            Order::Request(Request::Command(command)) if command.is_step() => view.step_delay,
            _ => Duration::ZERO,
        };
        self.pending = Some((order, now + delay));
        Ok(true)
    }

    /// When to call [`Self::obey`]. With `None`, the seat is ready for another line.
    pub fn due(&self) -> Option<Instant> {
        self.pending.as_ref().map(|&(_, due)| due)
    }

    /// Carries out the accepted order. One that the driver refuses is not counted.
    pub fn obey(
        &mut self,
        driver: impl FnOnce(Request) -> Result<(), ChatBacklog>,
    ) -> Result<(), ChatBacklog> {
        let Some((order, _)) = self.pending.take() else { return Ok(()) };
        if let Order::Request(request) = &order {
            driver(request.clone())?;
        }
        self.commands += u64::from(order != Order::Quit);
        self.last_obeyed = Some(order);
        Ok(())
    }

    pub fn has_quit(&self) -> bool {
        self.last_obeyed == Some(Order::Quit)
    }

    /// What the program is told in a live game, where every player knows where all rats are.
    pub fn line(&self, maze: &Maze, view: &View) -> Line {
        Line::for_player(view, self.peek(maze, view).map(|(side, _)| side), self.commands)
    }

    /// What it is told in the arena: only the rats and missiles that its rat can see.
    pub fn line_in_sight(&self, maze: &Maze, view: View) -> Line {
        let eye = self.peek(maze, &view).map_or(view.my_rat().pose, |(_, eye)| eye);
        self.line(maze, &view.in_sight(maze, eye))
    }

    /// The side of the peek that is under way, and its viewpoint.
    fn peek(&self, maze: &Maze, view: &View) -> Option<(Side, Pose)> {
        match self.last_obeyed {
            Some(Order::Peek(side, pose)) if pose == view.my_rat().pose => {
                Some((side, rules::peek(maze, pose, side)?))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{
        grid::Dir,
        mazewar::{
            rules::{Coat, Id},
            view::Rat,
        },
    };

    #[test]
    fn in_the_arena_a_peek_shows_what_is_round_the_corner_until_the_rat_is_moved() {
        let maze = Maze::parse(&format!("{}\n", " ".repeat(32)).repeat(16)).unwrap().0;
        let rat = |name: &str, x, y| Rat {
            id: Id(name.len() as u32),
            name: name.parse().unwrap(),
            coat: Coat::default_for(Id(1)),
            pose: Pose::new(x, y, Dir::Right),
            score: 0,
            tally: None,
            lagging: false,
            away: false,
            team: None,
        };
        let others = vec![rat("ahead", 9, 5), rat("left", 6, 1), rat("to the right", 6, 9)];
        let mut view = View { me: Some(rat("me", 5, 5)), others, ..View::default() };
        let seen = |seat: &ProgramSeat, view: &View| {
            let line = json!(seat.line_in_sight(&maze, view.clone()));
            Value::from_iter(line["others"].as_array().unwrap().iter().map(|it| it["name"].clone()))
        };
        let mut seat = ProgramSeat::default();
        for (line, name) in
            [("peek left", "left"), ("wait", "ahead"), ("peek right", "to the right")]
        {
            assert_eq!(seat.accept(Instant::now(), line, &view), Ok(true));
            seat.obey(|request| panic!("{line} asked for {request:?}")).unwrap();
            assert_eq!(seen(&seat, &view), json!([name]));
        }
        view.me = Some(rat("me", 4, 5));
        assert_eq!(seen(&seat, &view), json!(["ahead"]));
    }
}
