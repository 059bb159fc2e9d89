//! Moving, finding gold and winning: rules 1 to 5.

use super::{screen::Messages, starting::is_whole, *};

/// The left side comes twice, because a move that wraps round meets a wall in one map and floor in
/// the other.
const SIDES: [(Dir, Shape); 5] = [
    (Dir::Up, Shape::Room),
    (Dir::Down, Shape::Room),
    (Dir::Left, Shape::Room),
    (Dir::Left, Shape::OpenOnTheRight),
    (Dir::Right, Shape::OpenOnTheRight),
];
const WIN_MESSAGE: &str = "win message";

pub fn steps(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    Dir::ALL.into_iter().try_for_each(|dir| step_in_the_open(&mut session, 0, dir))
}

/// Steps onto an empty cell that is not on the edge, first going where that can be done.
pub fn step_in_the_open(session: &mut Session, who: usize, dir: Dir) -> Outcome {
    let (grid, taken) = (session.grid.clone(), session.find(!session.players[who].bit));
    let is_open = |pos| grid.size().way_off(pos).is_none() && !taken.contains(&pos);
    session.walk_to_empty(who, "open floor", |pos| {
        is_open(pos) && grid.step(pos, dir).is_some_and(is_open)
    })?;
    session.trial.step(format!("Typed {} in process {}.", key(dir), who + 1));
    session.step(who, dir).map(drop)
}

pub fn shows_steps(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    if !is_whole(&session) || screen::board(session.program(0)).is_none() {
        return not_judged("The screen does not show the map in libmap's frame.");
    }
    for dir in Dir::ALL {
        step_in_the_open(&mut session, 0, dir)?;
        let (pos, digit) = (session.position(0)?, mark(session.players[0].bit));
        let shown = || screen::board(session.program(0))?.get(pos.y)?.get(pos.x).copied();
        if !session.soon(|| shown() == Some(digit)) {
            let expected = format!("The screen has {digit} at {} of the board.", place(pos));
            let cause = "drawMap is not called after the move, or Map was given a copy of the map.";
            return Err(session.fail(0, expected, "Only the segment has it there.", cause));
        }
    }
    Ok(())
}

pub fn walls(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    Dir::ALL.into_iter().try_for_each(|dir| {
        walk_to_wall(&mut session, 0, dir)?;
        let cause = "The cell that the player would enter is not tested for G_WALL.";
        is_ignored(&mut session, dir, cause)
    })
}

/// Goes to where the wall in the middle of the room lies that way.
pub fn walk_to_wall(session: &mut Session, who: usize, dir: Dir) -> Outcome {
    let grid = session.grid.clone();
    let is_inner_wall = |pos| !grid.is_floor(pos) && grid.size().way_off(pos).is_none();
    session.walk_to_empty(who, "a wall", |pos| {
        grid.size().neighbour(pos, dir).is_some_and(is_inner_wall)
    })
}

pub fn edges(trial: &Trial) -> Outcome {
    on_each_side(trial, |session, side| {
        session.walk_to_exit(0, side)?;
        let cause = "The row and the column are not each tested against the map's size, so the move \
                     wraps round or leaves the map.";
        is_ignored(session, side, cause)
    })
}

fn on_each_side(trial: &Trial, run: impl FnOnce(&mut Session, Dir) -> Outcome) -> Outcome {
    each(trial, &SIDES, |(side, shape)| match Session::open(trial, 1, shape, 1) {
        Ok(mut session) if shape != Shape::OpenOnTheRight || is_whole(&session) => {
            run(&mut session, side)
        }
        Err(why) if shape != Shape::OpenOnTheRight => Err(why),
        _ => {
            trial.advise(
                "The right edge was not tried, since it cannot load a row that ends in a space.",
            );
            Ok(())
        }
    })
}

/// Types an illegal move. A step back then shows that the process still knows where it is.
fn is_ignored(session: &mut Session, dir: Dir, cause: &str) -> Outcome {
    let (before, pos) = (session.cells(), session.position(0)?);
    let back = session.grid.step(pos, dir.reversed());
    if back.is_none_or(|back| before[session.grid.size().index(back)] != 0) {
        return Err(Unmet::Again);
    }
    session.trial.step(format!("Typed {} at {}.", key(dir), place(pos)));
    let (messages, expected) = (session.press(0, key(dir))?, "Nothing happens.");
    session.require(!session.has_ended(0), 0, [expected, "It left the game.", cause])?;
    if let Some(notice) = messages.notices.first() {
        let cause = "The handout wants an illegal move to be ignored in silence.";
        return Err(session.fail(0, expected, format!("It posted \"{notice}\"."), cause));
    }
    session.expect_map(0, &before, |_| 0, expected, cause)?;
    session.trial.step(format!("Typed {}, to step back.", key(dir.reversed())));
    session.step(0, dir.reversed()).map(drop)
}

pub fn passing(trial: &Trial) -> Outcome {
    each(trial, &[0, 1], |mover| {
        let mut session = Session::open(trial, 1, Shape::Room, 2)?;
        meet(&mut session, mover)?;
        session.walk_to_exit(mover, Dir::Up)
    })
}

/// Walks one of two players onto the other.
pub fn meet(session: &mut Session, mover: usize) -> Outcome {
    let other = session.position(1 - mover)?;
    if session.grid.size().way_off(other).is_some() {
        return Err(Unmet::Again);
    }
    session.walk(mover, "the other player", |pos| pos == other).map(drop)
}

pub fn announces(trial: &Trial, kind: u8) -> Outcome {
    let mut session = Session::open(trial, 2, Shape::Room, 1)?;
    let Messages { notices, other } = session.fetch(0, kind)?;
    let message = [notices, other].into_iter().map(|it| it.join(" ")).find(|it| !it.is_empty());
    trial.remember(&contents(kind), &message);
    let cause = "The cell is tested after it was overwritten, or with == where & is needed. A \
                 plain char is negative when it holds G_FOOL.";
    session.require(message.is_some(), 0, ["A message appears.", "None did.", cause])
}

/// The wording is free, so only two messages that are the same, or plainly swapped, fail.
pub fn messages_differ(trial: &Trial) -> Outcome {
    let [fools, real]: [String; 2] = [G_FOOL, G_GOLD].map(|it| trial.recall(&contents(it)));
    let says =
        |message: &str, words: &[&str]| words.iter().any(|it| message.to_lowercase().contains(it));
    let is_swapped =
        says(&real, &["fool"]) && !says(&real, &["real", "no", "n't"]) && !says(&fools, &["fool"]);
    if fools != real && !is_swapped {
        return Ok(());
    }
    trial.step("Walked onto each kind of gold, as in checks 2.1 and 2.2.");
    let happened = format!("Fool's gold gave \"{fools}\", and the real gold gave \"{real}\".");
    let cause = "G_GOLD and G_FOOL are swapped, or not told apart.";
    Err(Failure::new("Each message names its own kind of gold.", happened, cause).into())
}

pub fn reaching_the_edge(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    session.fetch(0, G_GOLD)?;
    let mut outcome = session.walk_to_exit(0, Dir::Up).and_then(|()| {
        trial.step("Typed j, to step back from the edge.");
        session.step(0, Dir::Down).map(drop)
    });
    if let (Err(Unmet::Failed(failure)), None) = (&mut outcome, session.program(0).crash()) {
        failure.cause =
            "The win is declared for being on the edge, and not for moving off it.".into();
    }
    outcome
}

pub fn wins(trial: &Trial) -> Outcome {
    on_each_side(trial, |session, side| {
        session.fetch(0, G_GOLD)?;
        let messages = session.move_off(0, side)?;
        let messages = session.await_message(0, messages)?;
        let message = win_message(session, 0, messages);
        trial.remember(WIN_MESSAGE, &message);
        let cause = "This side has no test for a win, or the test for a wall comes first, or no \
                     notice is posted.";
        session.require(message.is_some(), 0, ["A message declares the win.", "None did.", cause])
    })
}

/// Any notice but libmap's own farewell will do. Other text must speak of winning.
fn win_message(session: &Session, who: usize, messages: Messages) -> Option<String> {
    let is_about_winning =
        |it: &String| ["won", "win"].iter().any(|word| it.to_lowercase().contains(word));
    let errors = Vec::from_iter(session.program(who).stderr().lines().map(String::from));
    let notice = messages.notices.into_iter().find(|it| !it.is_empty() && it != "Exiting");
    notice.or(messages.other.into_iter().chain(errors).find(is_about_winning))
}

pub fn only_real_gold_wins(trial: &Trial) -> Outcome {
    each(trial, &[false, true], |has_fools_gold| {
        let mut session = Session::open(trial, 2, Shape::Room, 1)?;
        if has_fools_gold {
            session.fetch(0, G_FOOL)?;
        }
        does_not_win(&mut session, "The win does not depend on having found G_GOLD.")
    })
}

pub fn only_the_finder_wins(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 2)?;
    session.fetch(1, G_GOLD)?;
    does_not_win(&mut session, "Having the gold is kept in the segment, once for all players.")
}

fn does_not_win(session: &mut Session, cause: &str) -> Outcome {
    let messages = session.move_off(0, Dir::Up)?;
    let Some(message) = win_message(session, 0, messages) else { return Ok(()) };
    let has_won = message == session.trial.recall::<String>(WIN_MESSAGE);
    session.require(
        !has_won,
        0,
        ["Process 1 does not win.", &format!("It said \"{message}\"."), cause],
    )
}
