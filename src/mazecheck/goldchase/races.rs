//! What happens as processes start. The order of events is forced, so the verdict never varies.

use std::{
    fs::File,
    os::fd::{AsFd, AsRawFd},
};

use libc::{
    F_GETLEASE, F_SETFL, F_SETLEASE, F_SETOWN, F_WRLCK, O_ASYNC, O_NONBLOCK, SIGSTOP, c_int,
};
use nix::{
    errno::Errno,
    sys::{
        inotify::{AddWatchFlags, InitFlags, Inotify},
        signal::Signal,
    },
};

use super::{
    memory::{Memory, contents_of},
    *,
};
use crate::mazecheck::terminal::is_readable;

/// The `libc` crate lacks it.
const F_SETSIG: c_int = 10;
/// A solution may create a few files in /dev/shm before its semaphore.
const MAX_CREATIONS: usize = 16;

pub fn two_start_at_once(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 5, Shape::Room)?;
    let files = session.map_files.iter().map(|name| lease(File::open(trial.scratch.join(name))?));
    let leases = files.collect::<Outcome<Vec<_>>>()?;
    let is_held = || leases.iter().any(|file| fcntl(file, F_GETLEASE, 0) != Ok(F_WRLCK));
    session.spawn(&[])?;
    session.answer_questions(0, is_held)?;
    if !is_held() || session.has_ended(0) {
        return not_judged("The first process could not be held as it opened the map.");
    }
    trial.step("Held process 1 as it opened the map file.");
    overtake(&mut session, |_| drop(leases))
}

/// With the first process held, the second runs as far as it can. Then each is let go in turn.
fn overtake(session: &mut Session, let_first_go: impl FnOnce(&Session)) -> Outcome {
    let trial = session.trial;
    session.spawn(&[])?;
    session.program(1).settle();
    trial.step("Let process 1 go on, and then process 2.");
    let_go_in_turn(session, 1, let_first_go)?;

    // Where only the creator is given a map, the other may say that there is no game yet.
    let [first, later]: [Vec<String>; 2] =
        [FIRST_COMMAND, LATER_COMMAND].map(|it| trial.recall(it));
    if first != later && session.has_ended(1) && session.program(1).crash().is_none() {
        return Ok(());
    }
    session.scan()?;
    let tally = || (count_players(session), session.find(GOLD).len());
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
    let cause =
        "The semaphore is not held from finding that there is no game until the map is loaded.";
    let failure = Failure::new("Both play in one game, with 5 pieces of gold.", happened, cause);
    confirm(trial, session.illustrate(lost.unwrap_or(1), failure))
}

/// Both have looked at the segment as far as they dare before either may change it.
pub fn two_join_at_once(trial: &Trial) -> Outcome {
    let mut session = Session::open(trial, 1, Shape::Room, 1)?;
    let hold = session.memory.hold().ok_or(Unmet::Again)?;
    trial.step("Took the semaphore.");
    for _ in 0..2 {
        let who = session.spawn(&[])?;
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

/// The first process is stopped as it creates the semaphore. If it has written to the segment by
/// then, a second overtakes it. If not, the checker holds the semaphore from then on.
pub fn guards_loading(trial: &Trial) -> Outcome {
    let Some(names) = trial.recall::<Option<[String; 2]>>(NAMES) else {
        return not_judged("The checker can follow the creation only of one named semaphore.");
    };
    let [semaphore, segment] = names.map(|name| trial.shm_folder().join(name));
    let mut session = Session::new(trial, 5, Shape::Room)?;
    // The shell stops itself, so that nothing happens before we are ready.
    session.spawn(&["sh", "-c", "kill -STOP $$; exec \"$@\"", "sh"])?;
    waiting::settle();
    // The kernel sends the signal of our choice before the call that creates a file returns.
    // `sem_open` creates a temporary one first, and then links it to the semaphore's name.
    let creations = Inotify::init(InitFlags::IN_CLOEXEC)?;
    creations.add_watch(trial.shm_folder(), AddWatchFlags::IN_CREATE)?;
    fcntl(&creations, F_SETOWN, -session.program(0).pid().as_raw())?;
    fcntl(&creations, F_SETSIG, SIGSTOP)?;
    fcntl(&creations, F_SETFL, O_ASYNC | O_NONBLOCK)?;
    let resume = |session: &Session| session.program(0).signal_group(Signal::SIGCONT);
    for _ in 0..MAX_CREATIONS {
        resume(&session);
        session.answer_questions(0, || is_readable(&creations))?;
        if !is_readable(&creations) {
            session.read_messages(0)?;
        }
        if creations.read_events().is_err() {
            break;
        } else if semaphore.exists() {
            fcntl(&creations, F_SETFL, 0)?;
            session.memory = Memory::before_loading(&semaphore, segment)?;
            return session.watch_loading();
        } else if contents_of(&segment).iter().any(|&byte| byte != 0) {
            fcntl(&creations, F_SETFL, 0)?;
            trial.step("Held process 1 when it had written to the segment, but had no semaphore.");
            return overtake(&mut session, resume);
        }
    }
    not_judged("The first process could not be stopped as it created the semaphore.")
}

/// A forced race goes wrong every time. Whatever does not is some other fault.
fn confirm(trial: &Trial, failure: Unmet) -> Outcome {
    Err(if trial.attempt < 2 { Unmet::Again } else { failure })
}

/// Keeps the `last` process stopped until the others have made what they can of the `opening`.
fn let_go_in_turn(session: &mut Session, last: usize, opening: impl FnOnce(&Session)) -> Outcome {
    session.program(last).signal_group(Signal::SIGSTOP);
    waiting::settle();
    opening(session);
    waiting::settle();
    session.program(last).signal_group(Signal::SIGCONT);
    waiting::settle();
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

/// While the file stays open, whoever else opens it waits. See "Leases" in fcntl(2).
fn lease(file: File) -> Outcome<File> {
    fcntl(&file, F_SETLEASE, F_WRLCK)?;
    // This spares us the SIGIO.
    fcntl(&file, F_SETOWN, 0)?;
    Ok(file)
}

/// For the requests that `nix` lacks.
#[allow(unsafe_code)]
fn fcntl(file: impl AsFd, request: c_int, number: c_int) -> nix::Result<c_int> {
    // SAFETY: every request in this file takes a number, not a pointer.
    Errno::result(unsafe { libc::fcntl(file.as_fd().as_raw_fd(), request, number) })
}
