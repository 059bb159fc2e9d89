//! The semaphore: rule 18. Each check plays a game while the session watches for one misuse.

use nix::sys::signal::Signal;

use super::{
    each,
    maps::Shape,
    moves::{meet, step_in_the_open, walk_to_wall},
    not_judged,
    placement::{seat_five, start_a_sixth},
    session::{Session, in_the_way, key},
    starting::{count_players, greet_all, uses_system_v},
    watching::Watch,
};
use crate::{
    cell::{G_FOOL, G_GOLD},
    grid::Dir,
    mazecheck::{
        check::{Outcome, Unmet},
        trial::Trial,
    },
};

/// Plays a game in which only a misuse of the semaphore fails. Any other fault is another rule's.
fn watching(trial: &Trial, watch: Watch, play: impl FnOnce(&mut Session) -> Outcome) -> Outcome {
    let mut session = Session::new(trial, 2, Shape::Room)?;
    session.watch = Some(watch);
    match play(&mut session) {
        Err(Unmet::Failed(failure)) if !session.has_seen_misuse => {
            Err(Unmet::NotJudged(format!("Another fault got in the way. {}", failure.happened)))
        }
        outcome => outcome,
    }
}

/// Seats players with nothing watched, for a check of what comes afterwards.
fn seat(session: &mut Session, players: usize) -> Outcome {
    let watch = session.watch.take();
    let outcome = (0..players).try_for_each(|_| session.join().map(drop));
    session.watch = watch;
    outcome
}

/// Makes every kind of move, since each may have code of its own. Illegal ones are not judged here.
fn tour(session: &mut Session, who: usize) -> Outcome {
    for dir in Dir::ALL {
        step_in_the_open(session, who, dir)?;
        walk_to_wall(session, who, dir)?;
        let before = session.position(who)?;
        session.trial.step(format!("Typed {}, into the wall.", key(dir)));
        session.press(who, key(dir))?;
        if session.position(who)? != before {
            session.press(who, key(dir.reversed()))?;
        }
    }
    session.trial.step("Typed z, which means nothing.");
    session.press(who, 'z')?;
    session.fetch(who, G_FOOL)?;
    session.fetch(who, G_GOLD)?;
    step_in_the_open(session, who, Dir::Down)
}

/// The parts of play that each check of it goes through.
#[derive(Clone, Copy)]
enum Part {
    FirstPlayer,
    SecondPlayer,
    Edge(Dir),
}

fn watching_play(trial: &Trial, watch: Watch) -> Outcome {
    use Part::*;
    each(trial, &[FirstPlayer, SecondPlayer, Edge(Dir::Up), Edge(Dir::Left)], |part| {
        let outcome = watching(trial, watch, |session| {
            let who = usize::from(matches!(part, SecondPlayer));
            match watch {
                Watch::Writes => seat(session, who + 1)?,
                _ => (0..=who).try_for_each(|_| session.join().map(drop))?,
            }
            match part {
                Edge(side) => session.move_off(0, side).map(drop),
                FirstPlayer => tour(session, 0),
                SecondPlayer => tour(session, 1).and_then(|()| meet(session, 1)),
            }
        });
        // What another fault keeps the later parts from showing does not undo the first.
        match (part, outcome) {
            (SecondPlayer | Edge(_), Err(Unmet::NotJudged(_))) => Ok(()),
            (_, outcome) => outcome,
        }
    })
}

#[derive(Clone, Copy)]
enum Exit {
    Quit(usize),
    Win,
    Interrupt,
}

fn watching_exits(trial: &Trial, watch: Watch, exits: &[Exit]) -> Outcome {
    each(trial, exits, |exit| {
        let outcome = watching(trial, watch, |session| {
            seat(session, 2)?;
            match exit {
                Exit::Quit(who) => session.quit(who),
                Exit::Win => {
                    // The way there is for the checks of play to judge.
                    session.watch = None;
                    session.fetch(1, G_GOLD)?;
                    session.walk_to_exit(1, Dir::Up)?;
                    session.watch = Some(watch);
                    session.leave_as_winner(1)
                }
                Exit::Interrupt => {
                    trial.step("Sent process 2 the SIGINT of a Ctrl-C.");
                    session.program(1).signal(Signal::SIGINT);
                    session.program(1).settle();
                    session.read_messages(1).map(drop)
                }
            }
        });
        match (exit, outcome) {
            (Exit::Win, Err(Unmet::NotJudged(_))) => Ok(()),
            (_, outcome) => outcome,
        }
    })
}

pub fn exists(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 1, Shape::Room)?;
    session.launch()?;
    let is_foreign = session.memory.segments().any(|it| it.length == size_of::<libc::sem_t>());
    if !cfg!(all(target_env = "gnu", target_pointer_width = "64", target_endian = "little")) {
        return not_judged("The checker knows only the semaphores of 64-bit glibc.");
    } else if !session.memory.locks.is_empty() {
        return Ok(());
    } else if is_foreign || uses_system_v(trial, "sem") {
        return not_judged("The checker knows only the POSIX semaphores of 64-bit glibc.");
    }
    let expected = "A named semaphore appears in /dev/shm, or a shared one inside the segment.";
    let cause = "sem_open is not called with O_CREAT, or sem_init is used on private memory or with pshared 0.";
    Err(session.fail(0, expected, "There is none.", cause))
}

pub fn is_free_between_moves(trial: &Trial) -> Outcome {
    watching_play(trial, Watch::Taken)
}

pub fn admits_one(trial: &Trial) -> Outcome {
    watching_play(trial, Watch::AboveOne)
}

pub fn is_free_during_notices(trial: &Trial) -> Outcome {
    each(trial, &[0, 1], |who| {
        let outcome = watching(trial, Watch::TakenInNotices, |session| {
            (0..=who).try_for_each(|_| session.join().map(drop))?;
            session.fetch(who, G_FOOL)?;
            session.fetch(who, G_GOLD)?;
            if who == 1 {
                session.leave_as_winner(1)?;
            }
            session.quit(0)
        });
        match outcome {
            Err(Unmet::NotJudged(_)) if who == 1 => Ok(()),
            outcome => outcome,
        }
    })
}

pub fn guards_moves(trial: &Trial) -> Outcome {
    watching_play(trial, Watch::Writes)
}

pub fn guards_joining(trial: &Trial) -> Outcome {
    watching(trial, Watch::Writes, |session| {
        seat(session, 1).and_then(|()| session.join().map(drop))
    })
}

pub fn guards_leaving(trial: &Trial) -> Outcome {
    watching_exits(trial, Watch::Writes, &[Exit::Quit(0), Exit::Quit(1), Exit::Win])
}

pub fn is_one_after_leaving(trial: &Trial) -> Outcome {
    watching_exits(
        trial,
        Watch::NotOne,
        &[Exit::Quit(0), Exit::Quit(1), Exit::Win, Exit::Interrupt],
    )
}

pub fn is_one_after_a_refusal(trial: &Trial) -> Outcome {
    watching(trial, Watch::NotOne, |session| {
        seat_five(session).and_then(|()| start_a_sixth(session).map(drop))
    })
}

/// Both have looked at the segment as far as they dare before either may change it.
pub fn two_join_at_once(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    let hold = session.memory.hold().ok_or_else(in_the_way)?;
    trial.step("Took the semaphore.");
    for _ in 0..2 {
        let who = session.spawn()?;
        session.program(who).settle();
    }
    session.memory.release(hold);
    trial.step("Posted it, once both were waiting.");
    greet_all(&mut session)?;
    if session.soon(|| count_players(&session) == 3) {
        return Ok(());
    }
    let happened = format!("It has {} different numbers.", count_players(&session));
    let cause = "The free number is chosen and claimed in different turns at the semaphore, or chosen before sem_wait.";
    Err(session.fail(2, "The map has players 1, 2 and 3.", happened, cause))
}
