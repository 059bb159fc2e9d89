//! Processes that start together. The order of events is forced, so the verdict is always the same.

use std::{fs::File, os::fd::AsRawFd};

use nix::{
    errno::Errno,
    sys::signal::{Signal, killpg},
};

use super::{
    maps::Shape,
    not_judged, screen,
    session::{FIRST_COMMAND, GOLD, LATER_COMMAND, Session, in_the_way},
};
use crate::{
    cell::G_ANYP,
    mazecheck::{
        check::{Failure, Outcome, Unmet},
        trial::Trial,
        waiting,
    },
};

/// The first process is held as it opens the map, the second runs as far as it can, and then each
/// is let go in turn.
pub fn two_start_at_once(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 5, Shape::Room)?;
    let files =
        session.map_files.iter().map(|name| Lease::take(File::open(trial.scratch().join(name))?));
    let leases = files.collect::<Outcome<Vec<_>>>()?;
    let is_held = || leases.iter().any(Lease::is_awaited);
    session.spawn()?;
    session.answer_questions(0, is_held)?;
    if !is_held() || session.has_ended(0) {
        return not_judged("The first process could not be held as it opened the map.");
    }
    trial.step("Held process 1 as it opened the map file.");
    session.spawn()?;
    session.program(1).settle();
    trial.step("Let process 1 go on, and then process 2.");
    let_go_in_turn(&mut session, 1, |_| drop(leases))?;

    // Where only the creator is given a map, the other may say that there is no game yet.
    let may_decline = trial.recall(FIRST_COMMAND) != trial.recall(LATER_COMMAND);
    if may_decline && session.has_ended(1) && session.program(1).crash().is_none() {
        return Ok(());
    }
    session.scan()?;
    let tally = || (count_players(&session), session.find(GOLD).len());
    let lost = (0..2)
        .filter(|&who| !screen::has_started(session.program(who)))
        .max_by_key(|&who| session.has_ended(who));
    if lost.is_none() && session.soon(|| tally() == (2, 5)) {
        return Ok(());
    }
    let happened = match (lost, tally()) {
        (Some(who), _) => format!("Process {} showed no board.", who + 1),
        (None, (players, gold)) => {
            format!("The map has {players} of the players, and {gold} pieces of gold.")
        }
    };
    let failure = Failure::new("Both play in one game, with 5 pieces of gold.", happened).because(
        "The semaphore is not held from finding that there is no game until the map is loaded.",
    );
    confirm(trial, session.illustrate(lost.unwrap_or(1), failure).into())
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
    trial.step("Posted it once both were waiting, and let process 2 go before process 3.");
    let_go_in_turn(&mut session, 2, |session| session.memory.release(hold))?;
    if session.soon(|| count_players(&session) == 3) {
        return Ok(());
    }
    let happened = format!("It has {} different numbers.", count_players(&session));
    let cause = "The free number is chosen and claimed in different turns at the semaphore, or chosen before sem_wait.";
    confirm(trial, session.fail(2, "The map has players 1, 2 and 3.", happened, cause))
}

/// A forced race goes wrong every time. Whatever does not is some other fault.
fn confirm(trial: &Trial, failure: Unmet) -> Outcome {
    Err(if trial.attempt() < 2 { Unmet::Again(String::new()) } else { failure })
}

/// Keeps the `last` process stopped until the others have made what they can of the `opening`.
fn let_go_in_turn(session: &mut Session, last: usize, opening: impl FnOnce(&Session)) -> Outcome {
    let signal = |signal| {
        if !session.has_ended(last) {
            let _ = killpg(session.program(last).pid(), signal);
        }
        waiting::until(|| true);
    };
    signal(Signal::SIGSTOP);
    opening(session);
    waiting::until(|| true);
    signal(Signal::SIGCONT);
    // One may be waiting for another's greeting to be dismissed.
    (0..session.players.len()).try_for_each(|who| session.read_messages(who).map(drop))?;
    for who in 0..session.players.len() {
        session.answer_questions(who, || false)?;
        session.read_messages(who)?;
    }
    Ok(())
}

/// How many different numbers are on the map.
fn count_players(session: &Session) -> u32 {
    (session.cells().iter().fold(0, |all, cell| all | cell) & G_ANYP).count_ones()
}

/// While it lives, whoever opens the file waits. See "Leases" in fcntl(2).
struct Lease(File);

#[allow(unsafe_code)]
impl Lease {
    fn take(file: File) -> Outcome<Self> {
        // SAFETY: both requests take a number. The second spares us the SIGIO.
        unsafe {
            Errno::result(libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_WRLCK))?;
            Errno::result(libc::fcntl(file.as_raw_fd(), libc::F_SETOWN, 0))?;
        }
        Ok(Self(file))
    }

    fn is_awaited(&self) -> bool {
        // SAFETY: this request only returns a number.
        unsafe { libc::fcntl(self.0.as_raw_fd(), libc::F_GETLEASE) != libc::F_WRLCK }
    }
}
