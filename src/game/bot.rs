//! A player with no terminal, who knows only what a human would see.

use std::{
    process::ExitCode,
    rc::Rc,
    time::{Duration, Instant},
};

use super::{
    Cli, Outcome, PROGRAM,
    entry::{Entry, typed_name},
    opponents, print,
    rules::Step,
    shared::{self, Bell, Board, Kind, Seat, Victory},
    warn_of_map,
};
use crate::{
    grid::{Dir, Pos},
    io::{Interest, Poller, warn},
};

/// Steps that an opponent sits out where a human has a notice to read.
const READING_STEPS: u32 = 6;

pub fn run(cli: &Cli) -> Outcome {
    let is_opponent = opponents::is_this_process();
    let entry = (!is_opponent).then(|| Entry::new(cli)).transpose()?;
    let mut poller = Poller::new()?;
    let seat = match entry {
        Some(entry) => {
            let admission = entry.join(Kind::Bot)?;
            admission.warnings.iter().for_each(|warning| warn_of_map(warning));
            admission.notes.iter().for_each(|note| warn(PROGRAM, note));
            admission.seat
        }
        None => shared::join(&typed_name(cli), Kind::Bot, None)?.0,
    };
    let game = Rc::clone(seat.game());
    let mut bell = Bell::listen(&game);
    let mut bot = Bot::new(seat, cli.pace(), is_opponent);
    let ending = loop {
        if let Some(ending) = bot.play(game.board()) {
            break ending;
        }
        let deadline = bot.deadline().into_iter().chain(bell.deadline()).min();
        let ready = poller.wait(bell.fd().map(Interest::Read), deadline)?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        bot.seat.heed(bell.silence(bell.fd().is_some_and(|fd| ready.has(fd))))?;
    };

    let (me, moves) = (bot.seat.player(), bot.moves);
    drop(bot);
    match ending {
        Ending::Won => print(&format!("Player {me} won in {moves} moves\n")),
        Ending::Lost(why) => {
            print(&format!("Player {me} lost: {why}\n")).map(|_| ExitCode::FAILURE)
        }
        Ending::Deserted => Ok(ExitCode::SUCCESS),
    }
}

enum Ending {
    Won,
    Lost(String),
    /// The last human has left an opponent behind.
    Deserted,
}

struct Bot {
    seat: Seat,
    pace: Duration,
    /// An opponent plays round after round, for as long as a human is there.
    is_opponent: bool,
    /// `None` while there is nothing to go for.
    next_step: Option<Instant>,
    plan: Option<Plan>,
    last_victory: Option<Victory>,
    moves: usize,
    has_complained: bool,
}

struct Plan {
    /// `None` for the way out.
    gold: Option<Pos>,
    /// The next step is last.
    steps: Vec<Dir>,
}

impl Bot {
    fn new(seat: Seat, pace: Duration, is_opponent: bool) -> Self {
        let last_victory = seat.game().board().last_victory();
        let mut bot = Self {
            seat,
            pace,
            is_opponent,
            next_step: None,
            plan: None,
            last_victory,
            moves: 0,
            has_complained: false,
        };
        bot.rest(true);
        bot
    }

    fn deadline(&self) -> Option<Instant> {
        self.seat.retry_at().or(self.next_step)
    }

    /// Takes in what has happened, and makes a move if one is due.
    fn play(&mut self, board: Board) -> Option<Ending> {
        self.complain_of_stall();
        let is_human = |player| board.kind(player) == Kind::Human;
        if self.is_opponent && !self.seat.game().others().any(is_human) {
            return Some(Ending::Deserted);
        }
        if let Some(victory) = board.victory_since(self.last_victory) {
            if !self.is_opponent {
                return Some(Ending::Lost(format!("player {} won the round", victory.winner)));
            }
            (self.last_victory, self.plan) = (Some(victory), None);
            self.rest(true);
        }
        if self.next_step.is_some_and(|due| Instant::now() < due) {
            return None;
        }
        match self.next_move(board) {
            Some(dir) => self.step(dir),
            None => self.give_up(board),
        }
    }

    fn step(&mut self, dir: Dir) -> Option<Ending> {
        let (me, round) = (self.seat.player(), self.last_victory);
        // A move planned for one round must not be made in the next.
        let step = self
            .seat
            .write(|it| (it.board.last_victory() == round).then(|| it.walk(me, dir)))??;
        self.moves += 1;
        self.rest(matches!(step, Step::Found(..)));
        match (step, &mut self.plan) {
            (Step::Walked(_), Some(plan)) => _ = plan.steps.pop(),
            _ => self.plan = None,
        }
        let plays_on = self.is_opponent && self.seat.game().board().has_rounds();
        (step == Step::Escaped && !plays_on).then_some(Ending::Won)
    }

    /// With rounds it waits to be told who won. Without them it never will be.
    fn give_up(&mut self, board: Board) -> Option<Ending> {
        self.next_step = None;
        if !self.is_opponent && !self.seat.field().has_exit {
            return Some(Ending::Lost("the map has no exit".into()));
        }
        (!board.has_rounds()).then(|| Ending::Lost("another player took the real gold".into()))
    }

    fn rest(&mut self, has_notice: bool) {
        let steps = if has_notice && self.is_opponent { READING_STEPS } else { 1 };
        self.next_step = Some(Instant::now() + self.pace * steps);
    }

    fn next_move(&mut self, board: Board) -> Option<Dir> {
        let holds =
            |plan: &Plan| !plan.steps.is_empty() && plan.gold.is_none_or(|it| board.glitters(it));
        self.plan = self.plan.take().filter(holds).or_else(|| self.make_plan(board));
        self.plan.as_ref()?.steps.last().copied()
    }

    /// To the nearest `G`, or with the real gold to the nearest way out.
    fn make_plan(&self, board: Board) -> Option<Plan> {
        let (me, field, size) = (self.seat.player(), &self.seat.field().grid, board.size());
        let here = board.position(me)?;
        let is_leaving = board.has_real_gold(me);
        let mut steps = if is_leaving {
            field.route(here, |pos| size.way_off(pos).is_some())?
        } else if board.glitters(here) {
            // Gold dropped underfoot is picked up by stepping off and on again.
            let aside = field.route(here, |pos| pos != here)?[0];
            vec![aside, aside.reversed()]
        } else {
            field.route(here, |pos| board.glitters(pos))?
        };
        let goal = steps.iter().try_fold(here, |pos, &dir| field.step(pos, dir))?;
        steps.extend(size.way_off(goal).filter(|_| is_leaving));
        steps.reverse();
        Some(Plan { gold: (!is_leaving).then_some(goal), steps })
    }

    fn complain_of_stall(&mut self) {
        let holder = self.seat.waiting_for();
        if let Some(holder) = holder.filter(|_| !self.has_complained) {
            warn(PROGRAM, format_args!("waiting for {holder}, who seems to be stopped"));
        }
        self.has_complained = holder.is_some();
    }
}
