//! Types keys, reads the messages that they bring, and walks players about.

use super::{GOLD, Session, key, place};
use crate::{
    cell::{G_ANYP, G_GOLD},
    grid::{Dir, Grid, Pos},
    mazecheck::{
        check::{Outcome, Unmet, not_judged},
        goldchase::{
            maps,
            screen::{self, Messages},
        },
        trial::Program,
    },
};

const MAX_NOTICES: usize = 8;
const MISSTEP: &str =
    "The key leads the wrong way, or the bit is not cleared in one cell and set in the next.";
const COLLISION: &str =
    "A player blocks another, or a cell is assigned with = where |= and &= ~ are needed.";

impl Session<'_> {
    /// Types a key, and dismisses the notices that it brings.
    pub fn press(&mut self, who: usize, key: char) -> Outcome<Messages> {
        // Some solutions tell the others of a win.
        if screen::has_notice(self.program(who)) {
            self.read_messages(who)?;
        }
        self.players[who].earlier_screen = self.program(who).lines();
        self.type_keys(who, &key.to_string())?;
        self.read_messages(who)
    }

    pub(super) fn type_keys(&mut self, who: usize, keys: &str) -> Outcome {
        let hold = self.hold_if_watching();
        self.program(who).send(keys);
        let has_read = |it: &Program| !it.has_unread_keys() || it.status().is_some();
        self.release(who, hold, &format!("was sent {keys:?}"), has_read)?;
        self.program(who).settle();
        Ok(())
    }

    pub fn read_messages(&mut self, who: usize) -> Outcome<Messages> {
        let mut messages = Messages::default();
        while screen::has_notice(self.program(who)) && messages.notices.len() < MAX_NOTICES {
            messages.notices.push(self.new_phrases(who).join(" "));
            self.inspect_semaphore(who, true)?;
            self.type_keys(who, " ")?;
        }
        messages.other = self.new_phrases(who);
        // A solution that draws its own notices is likely to want the same key.
        if !messages.other.is_empty() && screen::has_started(self.program(who)) {
            self.type_keys(who, " ")?;
        }
        self.inspect_semaphore(who, false)?;
        Ok(messages)
    }

    /// Gives a message time to come, if the last key has brought none so far.
    pub fn await_message(&mut self, who: usize, so_far: Messages) -> Outcome<Messages> {
        if !so_far.notices.is_empty() || !so_far.other.is_empty() {
            return Ok(so_far);
        }
        self.soon(|| self.has_ended(who) || !self.new_phrases(who).is_empty());
        self.read_messages(who)
    }

    fn new_phrases(&self, who: usize) -> Vec<String> {
        let earlier = screen::phrases(&self.players[who].earlier_screen);
        let mut phrases = screen::phrases(&self.program(who).lines());
        phrases.retain(|it| !earlier.contains(it));
        phrases
    }

    pub fn quit(&mut self, who: usize) -> Outcome {
        self.trial.step(format!("Typed Q in process {}, and dismissed its notices.", who + 1));
        self.press(who, 'Q')?;
        let program = self.program(who);
        if self.soon(|| self.has_ended(who) || screen::has_notice(program)) {
            self.read_messages(who)?;
        }
        let cause =
            "The loop tests for another key, such as q, or something waits for ever after it.";
        let has_ended = self.soon(|| self.has_ended(who));
        self.require(has_ended, who, ["The process exits.", "It is still running.", cause])
    }

    /// Takes a step onto floor, and sees that it changes the map as it should.
    pub fn step(&mut self, who: usize, dir: Dir) -> Outcome<Messages> {
        let (size, bit, from) = (self.grid.size(), self.players[who].bit, self.position(who)?);
        let to = self.grid.step(from, dir).ok_or(Unmet::Again)?;
        let mut expected = self.cells();
        let is_shared = [from, to].iter().any(|&it| expected[size.index(it)] & G_ANYP & !bit != 0);
        let finds_gold = expected[size.index(to)] & GOLD != 0;
        expected[size.index(from)] &= !bit;
        expected[size.index(to)] |= bit;
        let messages = self.press(who, key(dir))?;
        // The handout does not say what becomes of the gold when a piece is found.
        let free = |pos| if pos == from || finds_gold { GOLD } else { 0 };
        let step = format!("process {} from {} to {}", who + 1, place(from), place(to));
        let expectation = format!("{} moves {step}, and changes nothing else.", key(dir));
        let cause = if is_shared { COLLISION } else { MISSTEP };
        self.expect_map(who, &expected, free, &expectation, cause)?;
        self.require(!self.has_ended(who), who, [&expectation, "It left the game.", cause])?;
        Ok(messages)
    }

    /// Walks to the nearest goal, keeping off the gold, the other players and the edge on the way.
    /// It returns the messages of the last step.
    pub fn walk(
        &mut self,
        who: usize,
        goal: &str,
        is_goal: impl Fn(Pos) -> bool,
    ) -> Outcome<Messages> {
        let (size, from, cells) = (self.grid.size(), self.position(who)?, self.cells());
        let is_avoided = |pos| cells[size.index(pos)] != 0 || size.way_off(pos).is_some();
        let is_closed =
            |pos| !self.grid.is_floor(pos) || (pos != from && !is_goal(pos) && is_avoided(pos));
        let route = Grid::from_fn(size, is_closed).route(from, &is_goal).ok_or(Unmet::Again)?;
        let keys = String::from_iter(route.iter().map(|&dir| key(dir)));
        if !keys.is_empty() {
            let (process, from) = (who + 1, place(from));
            self.trial.step(format!("Walked process {process} from {from} to {goal} with {keys}."));
        }
        route.into_iter().try_fold(Messages::default(), |_, dir| self.step(who, dir))
    }

    /// Walks to the nearest goal that has no gold and no other player.
    pub fn walk_to_empty(
        &mut self,
        who: usize,
        goal: &str,
        is_goal: impl Fn(Pos) -> bool,
    ) -> Outcome {
        let (size, bit, cells) = (self.grid.size(), self.players[who].bit, self.cells());
        self.walk(who, goal, |pos| cells[size.index(pos)] & !bit == 0 && is_goal(pos)).map(drop)
    }

    /// Walks onto gold of one kind that is not on the edge.
    pub fn fetch(&mut self, who: usize, kind: u8) -> Outcome<Messages> {
        let (size, pieces) = (self.grid.size(), self.find(kind));
        if pieces.is_empty() {
            return not_judged("The map has no such gold.");
        }
        let (name, start) =
            (if kind == G_GOLD { "the real gold" } else { "fool's gold" }, self.position(who)?);
        let is_goal = |pos| pieces.contains(&pos) && pos != start && size.way_off(pos).is_none();
        let messages = self.walk(who, name, is_goal)?;
        self.await_message(who, messages)
    }

    /// Walks to a gap in the outer wall, and types the key that leads off the map.
    pub fn move_off(&mut self, who: usize, side: Dir) -> Outcome<Messages> {
        self.walk_to_exit(who, side)?;
        self.trial.step(format!("Typed {}, which leads off the map.", key(side)));
        self.press(who, key(side))
    }

    pub fn walk_to_exit(&mut self, who: usize, side: Dir) -> Outcome {
        let exit = maps::exit(self.grid.size(), side);
        self.walk_to_empty(who, &format!("the edge at {}", place(exit)), |pos| pos == exit)
    }

    /// Takes the real gold off the map, and quits too if the solution lets a winner stay.
    pub fn leave_as_winner(&mut self, who: usize) -> Outcome {
        let messages = self.move_off(who, Dir::Up)?;
        self.await_message(who, messages)?;
        if self.has_ended(who) { Ok(()) } else { self.quit(who) }
    }
}
