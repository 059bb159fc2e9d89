//! Sections 2, 5 and 6: who is in the game, and in which cell.
//!
//! A player sends its CLAIM only while the shooter is a peer, which shows when it drops one.

use super::*;

pub fn joins(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    harness.step("Read its first states.", "JOIN is not tied to the time since the start.");
    // A busy machine can delay the first state for much of the 500 ms.
    harness.is_timed = true;
    let ticket = harness.player.joining;
    harness.require(ticket.is_some(), "A JOIN in its first state")?;
    harness.hold(ms(200), "A JOIN with the same ticket for 500 ms", |it| it.joining == ticket)?;
    harness.pause(ms(600))?;
    harness.hold(ms(1100), "No JOIN after the first 500 ms", |state| state.joining.is_none())
}

pub fn answers(harness: &mut Harness) -> Outcome {
    harness.begin_joined()?;
    harness.step("Sent four JOINs.", "Accepting a JOIN does not bring its next state forward.");
    for _ in 0..4 {
        harness.pause(ms(60))?;
        harness.send_join()?;
        let has_come = harness.wait(ms(400), |_| true)?;
        harness.require_in_time(has_come, "Its state within 50 ms of each JOIN")?;
    }
    Ok(())
}

pub fn leaves(harness: &mut Harness) -> Outcome {
    let controls = Controls::find(harness)?;
    harness.step("Told it to quit.", "It exits without a last state, or sets another flag than 1.");
    harness.may_exit = true;
    controls.give(harness, QUIT);
    let is_leaving = harness.wait(PATIENCE, |state| state.leaving)?;
    if !is_leaving && harness.program.status().is_none() {
        return not_judged("Neither `quit` nor q ends it.");
    }
    harness.require(is_leaving, "A last state with LEAVING")?;
    if !(harness.wait(ms(1000), |it| it.leaving)? && harness.wait(ms(1000), |it| it.leaving)?) {
        harness.trial.advise("Its last state should go out three times, in case of loss.");
    }
    Ok(())
}

pub fn peer_leaves(harness: &mut Harness) -> Outcome {
    let ann = hit(harness)?;
    let duplicate = ann.encode();
    harness.step("Let the shooter leave.", "LEAVING is ignored, or CLAIMs go to departed players.");
    harness.send(&mut State { leaving: true, ..ann })?;
    harness.expect("No CLAIM on a player who has departed", |state| !has_claim(state, 1))?;

    let cause = "A departed player's sequence number is forgotten.";
    harness.step("Sent a late duplicate of the shooter's earlier state.", cause);
    harness.send_bytes(&duplicate)?;
    harness.hold(ms(400), "The shooter stays departed", |state| state.claims.is_empty())
}

pub fn silence(harness: &mut Harness) -> Outcome {
    let mut ann = hit(harness)?;
    let cause = "The timeout for a silent peer is not 5 s, or CLAIMs go to departed players.";
    harness.step("Let the shooter fall silent, without a VERDICT.", cause);
    ann.shots.clear();
    let silent_from = clock::now();
    harness.send(&mut ann)?;
    let has_dropped = harness.ask(ms(6500), |state| !has_claim(state, 1))?;
    harness.require_in_time(has_dropped, "Its CLAIM stops when the shooter departs, after 5 s")?;
    let silence = (harness.arrived - silent_from).as_secs_f64();
    if silence < 4.5 {
        return Err(harness.fail("Its CLAIM for 5 s", format!("It stopped after {silence:.1} s")));
    }

    let cause = "A departed player is not taken back, or its open claim was thrown away.";
    harness.step("Let the shooter return.", cause);
    harness.send(&mut ann)?;
    harness.expect("Its CLAIM again", |state| has_claim(state, 1))
}

pub fn blocked(harness: &mut Harness) -> Outcome {
    let controls = Controls::find(harness)?;
    // A player that is held up may take a key before it hears of Bob.
    harness.is_timed = true;
    let mut bob = peer(BOB, Pose::new(12, 6, Dir::Right));
    harness.send(&mut bob)?;
    for turn in [RIGHT, LEFT] {
        let facing = harness.player.pose.dir;
        controls.has_effect(harness, turn, |state| state.pose.dir != facing)?;
        let obstacle = if turn == RIGHT { "a wall" } else { "another rat" };
        harness.step(format!("Stepped towards {obstacle}."), "The cell ahead is not tested.");
        controls.give(harness, FORWARD);
        harness.hold(ms(400), "The rat stays at 13 6", |state| state.pose.pos == START.pos)?;
    }
    bob.pose.pos.x -= 1;
    harness.send(&mut bob)?;
    harness.ask(ms(200), |_| false)?;
    let can_step = controls.has_effect(harness, FORWARD, |state| state.pose.pos != START.pos)?;
    if can_step { Ok(()) } else { not_judged("Neither `forward` nor d makes a step.") }
}

pub fn yields(harness: &mut Harness) -> Outcome {
    harness.begin_joined()?;
    let cause = "It misses the shared cell, ranks ids the wrong way, or does not seek a free cell.";
    harness.step("Put a peer on each side of it, and one with id 1 in its cell.", cause);
    for (who, x) in [(BOB, 12), (CAT, 14), (ANN, 13)] {
        harness.send(&mut peer(who, Pose::new(x, 6, Dir::Right)))?;
    }
    harness.expect("It moves to a free cell", |state| state.pose != START)?;
    let Pose { pos, dir } = harness.player.pose;
    harness.require(!matches!(pos, Pos { x: 12..=14, y: 6 }), "A cell in which no rat stands")?;
    harness.require(dir == START.dir, "It keeps its direction")?;
    if !matches!(pos, Pos { x: 11 | 15, y: 6 } | Pos { x: 12, y: 5 }) {
        harness.trial.advise("It should move to the nearest free cell.");
    }
    Ok(())
}

pub fn stays(harness: &mut Harness) -> Outcome {
    harness.begin_joined()?;
    let newcomer = State { joining: Some(Ticket(1)), ..peer(ANN, START) };
    for (who, mut junior) in [("a higher id", peer(BOB, START)), ("a JOIN", newcomer)] {
        let cause = "It yields to anybody, compares ids as signed, or leaves JOIN out of the rank.";
        harness.step(format!("Put a peer with {who} in its cell."), cause);
        harness.send(&mut junior)?;
        harness.hold(ms(400), "It stays at 13 6", |state| state.pose == START)?;
    }
    Ok(())
}
