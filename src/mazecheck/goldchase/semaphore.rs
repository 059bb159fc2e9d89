//! The semaphore: rule 18. Each check plays a game while the session watches for one misuse.

use nix::sys::signal::Signal;

use super::{
    moves::{meet, step_in_the_open, walk_to_wall},
    placement::{seat_five, start_a_sixth},
    starting::uses_system_v,
    *,
};

/// Plays a game in which only a misuse of the semaphore fails. Any other fault is another rule's.
fn watching(trial: &Trial, watch: Watch, play: impl FnOnce(&mut Session) -> Outcome) -> Outcome {
    let mut session = Session::new(trial, 2, Shape::Room)?;
    session.watch = Some(watch);
    match play(&mut session) {
        Err(Unmet::Failed(failure)) if !session.has_seen_misuse => {
            not_judged(format!("Another fault got in the way. {}", failure.happened))
        }
        outcome => outcome.and_then(|()| session.require_full_watch()),
    }
}

/// Adds a player. Their writes are for the check of joining to judge.
fn seat(session: &mut Session) -> Outcome<usize> {
    let watch = session.watch;
    session.watch = watch.filter(|&it| it != Watch::Writes);
    let who = session.join();
    session.watch = watch;
    who
}

/// Goes on as far as other faults allow. What they hide does not undo what has been seen.
fn if_possible(session: &mut Session, play: impl FnOnce(&mut Session) -> Outcome) -> Outcome {
    match play(session) {
        Err(Unmet::Failed(_) | Unmet::NotJudged(_)) if !session.has_seen_misuse => Ok(()),
        outcome => outcome,
    }
}

/// Makes every kind of move, since each may have code of its own. Illegal ones are not judged here.
fn tour(session: &mut Session, who: usize) -> Outcome {
    Dir::ALL.into_iter().try_for_each(|dir| step_in_the_open(session, who, dir))?;
    let outcome = if_possible(session, |session| {
        session.trial.step("Typed z, which means nothing.");
        session.press(who, 'z')?;
        session.fetch(who, G_FOOL)?;
        session.fetch(who, G_GOLD)?;
        step_in_the_open(session, who, Dir::Down)?;
        for dir in Dir::ALL {
            walk_to_wall(session, who, dir)?;
            session.trial.step(format!("Typed {}, into the wall.", key(dir)));
            session.press(who, key(dir))?;
        }
        if who == 1 { meet(session, who) } else { Ok(()) }
    });
    // Another fault has made it leave, and leaving has checks of its own.
    if session.has_ended(who) { Ok(()) } else { outcome }
}

pub fn of_first_player(trial: &Trial, watch: Watch) -> Outcome {
    each(trial, &[false, true], |is_at_the_edge| {
        watching(trial, watch, |session| {
            seat(session)?;
            if !is_at_the_edge {
                return tour(session, 0);
            }
            let mut sides = [Dir::Left, Dir::Down, Dir::Up].into_iter();
            if_possible(session, |it| sides.try_for_each(|side| it.move_off(0, side).map(drop)))
        })
    })
}

/// Many solutions have one copy of the code for the first player, and another for the rest.
pub fn of_second_player(trial: &Trial, watch: Watch) -> Outcome {
    watching(trial, watch, |session| {
        seat(session).and_then(|_| seat(session)).and_then(|who| tour(session, who))
    })
}

#[derive(Clone, Copy)]
enum Exit {
    Quit(usize),
    Win(usize),
    Interrupt,
}

const EXITS: [Exit; 5] =
    [Exit::Quit(0), Exit::Quit(1), Exit::Win(0), Exit::Win(1), Exit::Interrupt];

fn watching_exits(trial: &Trial, watch: Watch, exits: &[Exit]) -> Outcome {
    each(trial, exits, |exit| {
        watching(trial, watch, |session| {
            // What comes before the exit is for the other checks to judge.
            session.watch = None;
            session.join_several(2)?;
            let leave = |session: &mut Session| {
                if let Exit::Win(who) = exit {
                    session.fetch(who, G_GOLD)?;
                    session.walk_to_exit(who, Dir::Up)?;
                }
                session.watch = Some(watch);
                match exit {
                    Exit::Quit(who) => session.quit(who),
                    Exit::Win(who) => session.leave_as_winner(who),
                    Exit::Interrupt => {
                        trial.step("Sent process 2 the SIGINT of a Ctrl-C.");
                        session.program(1).signal(Signal::SIGINT);
                        session.program(1).settle();
                        session.read_messages(1).map(drop)
                    }
                }
            };
            if matches!(exit, Exit::Win(_)) { if_possible(session, leave) } else { leave(session) }
        })
    })
}

pub fn exists(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 1, Shape::Room)?;
    session.launch()?;
    let is_foreign = session.memory.segments().any(|it| it.length == size_of::<libc::sem_t>());
    if !cfg!(all(target_env = "gnu", target_pointer_width = "64", target_endian = "little")) {
        return not_judged("The checker knows only the semaphores of 64-bit glibc.");
    } else if !session.memory.locks.is_empty() {
        trial.remember(NAMES, session.location.and_then(|at| session.memory.names(at)));
        return Ok(());
    } else if is_foreign || uses_system_v(trial, "sem") {
        return not_judged("The checker knows only the POSIX semaphores of 64-bit glibc.");
    }
    let expected = "A named semaphore appears in /dev/shm, or a shared one inside the segment.";
    let cause = "sem_open is not called with O_CREAT, or sem_init is used on private memory or with pshared 0.";
    Err(session.fail(0, expected, "There is none that could be taken.", cause))
}

pub fn is_free_during_notices(trial: &Trial) -> Outcome {
    // A winner and a quitter, each as the first player and as the second.
    each(trial, &[0, 1], |winner| {
        watching(trial, Watch::TakenInNotices, |session| {
            session.join_several(2)?;
            if_possible(session, |session| {
                session.fetch(winner, G_FOOL)?;
                session.fetch(winner, G_GOLD)?;
                session.leave_as_winner(winner)?;
                session.quit(1 - winner)
            })
        })
    })
}

pub fn guards_joining(trial: &Trial) -> Outcome {
    watching(trial, Watch::Writes, |session| seat(session).and_then(|_| session.join().map(drop)))
}

pub fn guards_leaving(trial: &Trial) -> Outcome {
    // The handout says nothing of what a signal does.
    watching_exits(trial, Watch::Writes, &EXITS[..EXITS.len() - 1])
}

pub fn is_one_after_leaving(trial: &Trial) -> Outcome {
    watching_exits(trial, Watch::NotOne, &EXITS)
}

pub fn is_one_after_a_refusal(trial: &Trial) -> Outcome {
    watching(trial, Watch::NotOne, |session| {
        let watch = session.watch.take();
        seat_five(session)?;
        session.watch = watch;
        start_a_sixth(session).map(drop)
    })
}
