//! Quitting, and what is left afterwards: rules 6, 10 and 11.

use nix::unistd::getpid;

use super::{
    memory::Object,
    moves::meet,
    placement::{joins_as, require_own_numbering},
    *,
};
use crate::confinement::descendants;

pub fn quits(trial: &Trial) -> Outcome {
    Session::open(trial, 1, Shape::Room, 1)?.quit(0)
}

pub fn quits_with_gold(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    session.fetch(0, G_GOLD)?;
    session.quit(0)
}

pub fn leaves_the_map(trial: &Trial) -> Outcome {
    each(trial, &[0, 1], |who| {
        let mut session = Session::open(trial, 2, Shape::Room, 2)?;
        disappears(&mut session, who, "The player's bit is not cleared from its cell.")
    })
}

pub fn leaves_a_shared_cell(trial: &Trial) -> Outcome {
    each(trial, &[0, 1], |who| {
        let mut session = Session::open(trial, 1, Shape::Room, 2)?;
        meet(&mut session, who)?;
        let cause = "The cell is set to 0, where only the player's own bit should be cleared.";
        disappears(&mut session, who, cause)
    })
}

fn disappears(session: &mut Session, who: usize, cause: &str) -> Outcome {
    let bit = session.players[who].bit;
    let without = Vec::from_iter(session.cells().iter().map(|cell| cell & !bit));
    session.quit(who)?;
    let expected = format!("Process {} exits, and only its own player leaves the map.", who + 1);
    let has_crashed = session.program(who).crash().is_some();
    session.require(!has_crashed, who, [&expected, "It did not exit cleanly.", cause])?;
    session.expect_map(who, &without, |_| 0, &expected, cause)
}

pub fn keeps_the_game(trial: &Trial) -> Outcome {
    each(trial, &[0, 1], |who| {
        let mut session = Session::open(trial, 1, Shape::Room, 2)?;
        session.quit(who)?;
        is_kept(&session, who)
    })
}

pub fn winner_leaves(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 2)?;
    session.fetch(0, G_GOLD)?;
    session.leave_as_winner(0)?;
    // In the course's later stages a win may end the game for everybody.
    if session.has_ended(1) {
        return Ok(());
    }
    let has_gone = session.soon(|| session.find(session.players[0].bit).is_empty());
    let cause = "A win does not clean up as Q does.";
    session.require(
        has_gone,
        0,
        ["The winner's bit is cleared.", "It is still on the map.", cause],
    )?;
    is_kept(&session, 0)
}

fn is_kept(session: &Session, who: usize) -> Outcome {
    let Some(gone) = game_objects(session).find(|it| !it.is_linked()) else { return Ok(()) };
    let expected = "The segment and the semaphore stay, since the other process still plays.";
    let cause = "It unlinks without testing in the segment that no player is left.";
    Err(session.fail(who, expected, format!("/dev/shm/{} is gone.", gone.name), cause))
}

/// The segment with the map, and then the semaphores. Any other object may be one player's own.
fn game_objects<'a>(session: &'a Session) -> impl Iterator<Item = &'a Object> {
    let locks = session.memory.locks.iter().map(|it| it.object);
    let indices = session.location.iter().map(|it| it.object).chain(locks);
    indices.map(|index| &session.memory.objects[index])
}

pub fn last_unlinks(trial: &Trial) -> Outcome {
    each(trial, &[0, 1], |last| {
        let mut session = Session::open(trial, 1, Shape::Room, 2)?;
        session.quit(1 - last)?;
        session.quit(last)?;
        is_cleaned_up(&mut session, last)
    })
}

pub fn winner_unlinks(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    session.fetch(0, G_GOLD)?;
    session.leave_as_winner(0)?;
    is_cleaned_up(&mut session, 0)
}

fn is_cleaned_up(session: &mut Session, last: usize) -> Outcome {
    let has_gone = session.soon(|| game_objects(session).take(1).all(|it| !it.is_linked()));
    // With the players gone, any process that is left, even a dead one, was a daemon.
    if !has_gone && !session.trial.is_isolated() && !descendants(getpid()).is_empty() {
        let why = "Its daemon may be the one that unlinks, and cannot listen on a shared network.";
        return not_judged(why);
    }
    let cause = "shm_unlink is not reached or has another name, or a player who has left is still \
                 marked as active.";
    session.require(
        has_gone,
        last,
        ["The segment is gone from /dev/shm.", "It is still there.", cause],
    )?;
    let is_semaphore_left = game_objects(session).any(Object::is_linked);
    let who = session.launch()?;
    if session.require_a_board(who).is_err() {
        let cause = "The semaphore or a message queue was not unlinked, so the new process takes the \
                     game to be running.";
        let failure = Failure::new("A new game starts.", "It showed no board.", cause);
        return Err(session.illustrate(who, failure));
    }
    if is_semaphore_left {
        session.trial.advise("The semaphore stays in /dev/shm. Call sem_unlink beside shm_unlink.");
    }
    Ok(())
}

pub fn lowest_free_number(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 4)?;
    require_own_numbering(&session)?;
    session.quit(2)?;
    session.quit(0)?;
    [1, 3].into_iter().try_for_each(|number| joins_as(&mut session, number))
}
