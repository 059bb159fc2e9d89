//! Sections 1, 3 and 8: what the player sends, and how often.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

pub fn multicasts(harness: &mut Harness) -> Outcome {
    let cause = "It uses another group or port (is htons missing?), or waits for input first.";
    harness.step("Listened on 224.1.1.1, port 5244, for 10 s.", cause);
    let outcome = harness.wait(TIME_TO_START, |_| true);
    // Whether the datagram is valid is for the next check.
    if !harness.diagram.is_empty() {
        return Ok(());
    }
    match outcome {
        Err(Unmet::Failed(_)) if harness.program.stderr().contains("in use") => {
            let expected = "It shares the port with other players";
            Err(harness.failure(
                expected,
                "It could not bind",
                "SO_REUSEADDR is not set before bind.",
            ))
        }
        Err(Unmet::Failed(_)) => {
            let cause = "It crashes, or does not take NAME X Y DIR as its arguments.";
            Err(harness.failure("A datagram", "It ended without sending one", cause))
        }
        Err(not_judged) => Err(not_judged),
        Ok(_) => Err(harness.fail("A datagram", "None came")),
    }
}

pub fn valid_states(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    harness.step("Read its first states.", "It fails soon after sending, as on its own echo.");
    harness.pause(ms(100))
}

pub fn first_state(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    let cause = "The arguments are misread. The directions n, e, s and w have the codes 0 to 3.";
    harness.step("Read its first state.", cause);
    let first = &harness.player;
    let is_right = (first.name.as_str(), first.pose, first.score) == (NAME, START, 0);
    harness.require(is_right, format!("\"{NAME}\" at {START} with a score of 0"))
}

pub fn sequence(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    harness.step("Read its first states.", "The counter does not go up once for each state.");
    for _ in 0..12 {
        let last = harness.player.clone();
        // The same datagram may come again by another interface.
        if !harness.ask(ms(1500), |state| *state != last)? {
            break;
        }
        let (old, new) = (last.sequence, harness.player.sequence);
        if new != old.wrapping_add(1) && new.swap_bytes() == old.swap_bytes().wrapping_add(1) {
            harness.step("Compared them.", "The sequence number is little-endian. Use htonl.");
        }
        harness.require(new == old.wrapping_add(1), format!("The number after #{old}"))?;
        harness.require(harness.player.id == last.id, "The same id in every state")?;
    }
    Ok(())
}

pub fn fresh_id(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    let cause = "The id is fixed, or seeded by the time. Take it from getrandom or /dev/urandom.";
    harness.step("Compared the ids of three players.", cause);
    // Of three quick starts, two fall in the same second.
    let _others = [start(harness.trial, "second")?, start(harness.trial, "third")?];
    let mut ids = BTreeMap::from([(harness.player.name.clone(), harness.player.id)]);
    let are_three =
        |state: &State| ids.insert(state.name.clone(), state.id).is_none() && ids.len() == 3;
    if !harness.wait(TIME_TO_START, are_three)? {
        return not_judged("Three players with three names did not start.");
    }
    harness.require(BTreeSet::from_iter(ids.values()).len() == 3, "Three different ids")
}

pub fn heartbeat(harness: &mut Harness) -> Outcome {
    harness.begin_joined()?;
    harness.step("Left it alone.", "It sends only on a change, or its wait has no timeout.");
    for _ in 0..2 {
        let last = harness.player.sequence;
        let has_come = harness.wait(ms(1400), |state| state.sequence != last)?;
        harness.require_in_time(has_come, "Another state within a second")?;
    }
    Ok(())
}

pub fn rate(harness: &mut Harness) -> Outcome {
    harness.begin_joined()?;
    let cause = "It sends at every turn of its loop, or answers every state that it hears.";
    harness.step("Sent a distant peer's state 40 times a second, for 2 s.", cause);
    let (began, mut last, mut count) = (clock::now(), harness.player.sequence, 0);
    let mut ann = peer(ANN, Pose::new(1, 1, Dir::Right));
    while clock::now() < began + ms(2000) {
        harness.send(&mut ann)?;
        harness.wait(ms(25), |state| {
            count += u32::from(std::mem::replace(&mut last, state.sequence) != state.sequence);
            false
        })?;
    }
    let rate = f64::from(count) / (clock::now() - began).as_secs_f64();
    if rate > 25.0 {
        return Err(harness.fail("About one state a second", format!("It sent {rate:.0} a second")));
    } else if rate > 2.0 {
        harness.trial.advise(format!("It sends {rate:.0} states a second when one would do."));
    }
    Ok(())
}

pub fn changes(harness: &mut Harness) -> Outcome {
    harness.begin_joined()?;
    harness.step("Pushed it out of its cell, four times.", "A change waits for the heartbeat.");
    let mut ann = peer(ANN, START);
    for _ in 0..4 {
        ann.pose = harness.player.pose;
        harness.send(&mut ann)?;
        let has_come = harness.wait(ms(400), |state| state.pose != ann.pose)?;
        harness.require_in_time(has_come, "Its new position within 50 ms")?;
    }
    Ok(())
}
