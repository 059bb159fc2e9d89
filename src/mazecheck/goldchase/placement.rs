//! Where gold and players land, and which numbers the players get: rules 8, 11 and 12.

use std::{
    thread,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use nix::sys::signal::Signal;

use super::*;

/// Most cells of the room, so that whatever is dropped without looking hits a piece.
const CROWDED: usize = 40;
/// A sound solution looks unchanged in so many games about once in a million times.
const GAMES_TO_COMPARE: usize = 6;

pub fn counts_the_gold(trial: &Trial) -> Outcome {
    let crowded = [CROWDED, CROWDED + 3].map(|count| (count, Shape::FixedRoom));
    each(
        trial,
        &[[(1, Shape::Room), (12, Shape::MostlyWall)], crowded].concat(),
        |(count, shape)| {
            let session = Session::with_board(trial, count, shape)?;
            let on_floor =
                |kind| session.find(kind).into_iter().filter(|&it| session.grid.is_floor(it));
            let [real, fools, cells] = [G_GOLD, G_FOOL, GOLD].map(|kind| on_floor(kind).count());
            let wanted = format!("1 real gold and {} fool's gold", count - 1);
            let expected = format!("The floor has {wanted}, each in a cell of its own.");
            let happened =
                format!("It has {real} real gold and {fools} fool's gold, in {cells} cells.");
            let cause = "The count is misread or off by one, or something is dropped on a cell that is \
                     not empty.";
            session.require(
                (real, fools, cells) == (1, count - 1, count),
                0,
                [&expected, &happened, cause],
            )
        },
    )
}

pub fn first_lands(trial: &Trial) -> Outcome {
    each(trial, &[(); 3], |()| lands_on_floor(&Session::open(trial, 1, Shape::MostlyWall, 1)?, 0))
}

pub fn others_land(trial: &Trial) -> Outcome {
    // Those who start in the same second may all choose the same cell, so it takes several games.
    each(trial, &[1, 1, 3], |count| {
        let mut session = Session::open(trial, 1, Shape::MostlyWall, 1)?;
        (0..count).try_for_each(|_| session.join().and_then(|who| lands_on_floor(&session, who)))
    })
}

pub fn others_erase_nothing(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, CROWDED, Shape::FixedRoom)?;
    for _ in 0..5 {
        let before = session.cells();
        // So crowded a map is our own idea, and some ways of choosing a cell find none in it.
        let Ok(who) = session.join() else { break };
        let bit = session.players[who].bit;
        let cause = "The random cell is assigned without testing that it is empty.";
        if who > 0 {
            session.expect_map(who, &before, |_| bit, "All that was on the map stays.", cause)?;
        }
    }
    Ok(())
}

fn lands_on_floor(session: &Session, who: usize) -> Outcome {
    let cells = session.find(session.players[who].bit);
    let Some(&pos) = cells.iter().find(|&&it| !session.grid.is_floor(it)) else { return Ok(()) };
    let happened = format!("It is in the wall at {}.", place(pos));
    let cause = "The random cell is used without testing that it is empty.";
    Err(session.fail(who, "The player lands on the floor.", happened, cause))
}

pub fn gold_is_random(trial: &Trial) -> Outcome {
    varies(trial, 2, 1, |_| vec![G_GOLD, G_FOOL])
}

pub fn players_are_random(trial: &Trial) -> Outcome {
    varies(trial, 1, 2, |session| session.players.iter().map(|it| it.bit).collect())
}

/// Plays the same map until each of these bits has been seen in two places.
fn varies(trial: &Trial, gold: usize, players: usize, bits: fn(&Session) -> Vec<u8>) -> Outcome {
    // `srand(time(NULL))` needs another second, and `srand(getpid())` other ids than the last sandbox gave.
    if trial.attempt > 1 {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        thread::sleep(Duration::from_millis((1020 - now.subsec_millis()).into()));
    }
    for _ in 0..trial.attempt * 3 {
        let _ = thread::Builder::new().spawn(|| ())?.join();
    }
    let mut session = Session::new(trial, gold, Shape::FixedRoom)?;
    for _ in 0..players {
        // Gold is judged even if no player appears.
        if players == 1 { session.launch() } else { session.join() }?;
    }
    let fact = format!("games of {players}");
    let mut games: Vec<Vec<u8>> = trial.recall(&fact);
    games.push(session.cells());
    trial.remember(&fact, &games);

    // Dice that repeat themselves also give another cell, if their first choice is taken.
    let is_absent = |bit: u8, game: &[u8], other: &[u8]| {
        game.iter().zip(other).all(|(here, there)| here & bit == 0 || *there == 0)
    };
    let has_moved = |bit| {
        games.iter().any(|one| {
            games.iter().any(|other| is_absent(bit, one, other) && is_absent(bit, other, one))
        })
    };
    let Some(bit) = bits(&session).into_iter().find(|&bit| !has_moved(bit)) else { return Ok(()) };
    if games.len() < GAMES_TO_COMPARE {
        return Err(Unmet::Again);
    }
    trial.step(format!("Did that {GAMES_TO_COMPARE} times, over several seconds."));
    let happened = format!("{} went to the same cell whenever that was free.", contents(bit));
    let cause = "The place is fixed, or this process calls rand without srand, or with a constant.";
    Err(session.fail(players - 1, "The places differ from game to game.", happened, cause))
}

pub fn first_two_numbers(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 1, Shape::Room)?;
    (1..=2).try_for_each(|number| joins_as(&mut session, number))
}

pub fn five_numbers(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 1, Shape::Room)?;
    (1..=5).try_for_each(|number| joins_as(&mut session, number))?;
    for who in 0..5 {
        let (from, taken) = (session.position(who)?, session.find(u8::MAX));
        let is_open =
            |&dir: &Dir| session.grid.step(from, dir).is_some_and(|to| !taken.contains(&to));
        let dir = Dir::ALL.into_iter().find(is_open).ok_or(Unmet::Again)?;
        trial.step(format!("Typed {} in process {}.", key(dir), who + 1));
        session.step(who, dir)?;
    }
    Ok(())
}

pub fn joins_as(session: &mut Session, number: u8) -> Outcome {
    let who = session.join()?;
    let got = mark(session.players[who].bit);
    let happened = format!("It became player {got}.");
    let cause = "It does not look for the lowest bit that is free, or the bits in use are not kept \
                 up to date in the segment.";
    let expected = format!("Process {} becomes player {number}.", who + 1);
    session.require(got == char::from(b'0' + number), who, [&expected, &happened, cause])
}

/// Some solutions follow an earlier handout, in which the players chose their numbers.
pub fn require_own_numbering(session: &Session) -> Outcome {
    let was_told = session.players.iter().skip(1).any(|it| it.was_told_its_number);
    let why = "It is told its number as it starts. The handout has it find one in shared memory.";
    if was_told { not_judged(why) } else { Ok(()) }
}

/// Fills the game.
pub fn seat_five(session: &mut Session) -> Outcome {
    for _ in 0..5 {
        let who = session.join();
        require_own_numbering(session)?;
        if let Err(Unmet::Failed(failure)) = who {
            return not_judged(format!("Five players could not join. {}", failure.happened));
        }
        who?;
    }
    Ok(())
}

/// Starts a process too many. It may exit, say why, or wait for a seat.
pub fn start_a_sixth(session: &mut Session) -> Outcome<usize> {
    let who = session.launch()?;
    if !session.has_ended(who) {
        session.press(who, 'h')?;
    }
    Ok(who)
}

pub fn no_sixth(trial: &Trial) -> Outcome {
    let mut session = Session::new(trial, 1, Shape::Room)?;
    seat_five(&mut session)?;
    let before = session.cells();
    let who = start_a_sixth(&mut session)?;
    let expected = "Process 6 does not play, and the game goes on as it was.";
    let cause =
        "It does not stop when all five bits are in use, or it cleans up as if it had played.";
    session.expect_map(who, &before, |_| 0, expected, cause)?;
    // An exception that nobody catches is a refusal too.
    let is_clean = session.program(who).crash().is_none_or(|it| it == Signal::SIGABRT);
    session.require(is_clean, who, [expected, "It was not refused cleanly.", cause])?;
    let is_kept = session.memory.objects.iter().all(|it| it.is_linked());
    session.require(is_kept, who, [expected, "It unlinked the game.", cause])
}
