//! Sections 4 and 10: which datagrams the player accepts.
//!
//! Its table of peers cannot be seen. So each datagram here demands a reaction in two ways: it puts
//! Ann in the player's cell, and claims one of the player's missiles.

use super::*;

/// A record type and a flag that no section assigns.
const UNKNOWN_TYPE: u8 = 200;
const UNKNOWN_FLAG: u8 = 0x80;

/// Ann's state, and a test of whether a state of the player's reacts to it.
fn demand(harness: &Harness, sequence: u32) -> (Vec<u8>, impl Fn(&State) -> bool + use<>) {
    let (pose, number) = (harness.player.pose, sequence % 101 + 1);
    let claims = vec![Claim { shooter: harness.player.id, number }];
    let reacts = move |state: &State| {
        state.pose != pose || state.verdicts.iter().any(|verdict| verdict.number == number)
    };
    (State { sequence, claims, ..peer(ANN, pose) }.encode(), reacts)
}

/// Makes sure that a valid state gets a reaction, or else the lack of one would prove nothing.
fn begin(harness: &mut Harness, sequence: u32) -> Outcome {
    harness.begin()?;
    // A late reaction to one datagram looks like a reaction to the next.
    harness.is_timed = true;
    let (datagram, reacts) = demand(harness, sequence);
    harness.send_bytes(&datagram)?;
    if !harness.ask(PATIENCE, reacts)? {
        return not_judged("This shows only once 6.1 or 7.9 passes.");
    }
    settle(harness)
}

/// Waits for the other half of a reaction, which may come in a later state.
fn settle(harness: &mut Harness) -> Outcome {
    harness.ask(ms(250), |_| false).map(drop)
}

pub fn hears(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    if harness.wait(ms(1200), |state| (state.pose, state.score) != (START, 0))? {
        let reason = "The rat acts by itself: it is a robot, or takes its own states for a peer's.";
        return not_judged(reason);
    } else if harness.player.id == ANN.0 {
        return not_judged("Its id is 1, which the checker needs for a peer.");
    }
    let cause = "It has not joined the group (IP_ADD_MEMBERSHIP), or discards valid states.";
    harness.step("Sent a peer in its cell, a CLAIM, a missile and JOINs.", cause);
    harness.network.rely_on_players_membership()?;
    let (datagram, reacts) = demand(harness, 1);
    harness.send_bytes(&datagram)?;
    shoot(harness, &mut peer(BOB, START), 1)?;
    // More states than heartbeats could explain are answers to the JOINs.
    let mut states = 0;
    harness.expect("A reaction to any of them", |state| {
        states += 1;
        reacts(state) || !state.claims.is_empty() || states > 8
    })
}

pub fn invalid(harness: &mut Harness) -> Outcome {
    begin(harness, 1)?;
    let (valid, reacts) = demand(harness, 2);
    let with = |offset: usize, bytes: &[u8]| {
        [&valid[..offset], bytes, &valid[offset + bytes.len()..]].concat()
    };
    let plus = |records: &[u8]| [&valid, records].concat();
    let long_record = [&[UNKNOWN_TYPE, 255][..], &[0; 255]].concat();
    let cases = [
        ("no bytes", Vec::new()),
        ("half a header", valid[..12].to_vec()),
        ("its last byte missing", valid[..valid.len() - 1].to_vec()),
        ("the wrong magic", with(0, b"X")),
        ("version 2", with(3, &[2])),
        ("player id 0", with(4, &[0; 4])),
        ("the player's own id", with(4, &harness.player.id.0.to_be_bytes())),
        ("another maze's fingerprint", with(12, &[0])),
        ("a rat in a wall", with(20, &[0])),
        ("a rat outside the maze", with(20, &[200, 200])),
        ("direction 4", with(22, &[4])),
        ("a name that runs past the end", with(24, &[32])),
        ("an escape character in the name", with(25, &[0x1b])),
        ("a name that is not UTF-8", with(25, &[0xff])),
        ("a record that runs past the end", plus(&[UNKNOWN_TYPE, 9, 0])),
        ("a CLAIM that is too short", plus(&[3, 1, 0])),
        ("two JOINs", plus(&[1, 8, 0, 0, 0, 0, 0, 0, 0, 1].repeat(2))),
        ("a SHOT from inside a wall", plus(&[2, 9, 0, 0, 0, 1, 0, 0, 0, 0, 0])),
        ("more than 1200 bytes", plus(&long_record.repeat(5))),
    ];
    let cause = "A test of section 4 is missing, or comes after the datagram is used.";
    harness.step("Sent a valid state, and then invalid ones, one at a time.", cause);
    for (flaw, datagram) in cases {
        harness.send_bytes(&datagram)?;
        let rule = format!("No reaction to a datagram with {flaw}");
        harness.hold(ms(180), &rule, |state| !reacts(state))?;
    }
    Ok(())
}

pub fn old(harness: &mut Harness) -> Outcome {
    begin(harness, 100)?;
    let cause = "The last sequence number is not kept, or the difference is not read as signed.";
    harness.step("Sent a peer's state #101, and then #101 again, #99 and #4294967295.", cause);
    harness.send(&mut State { sequence: 100, ..peer(ANN, Pose::new(1, 1, Dir::Right)) })?;
    for sequence in [101, 99, u32::MAX] {
        let (datagram, reacts) = demand(harness, sequence);
        harness.send_bytes(&datagram)?;
        harness.hold(ms(300), &format!("No reaction to #{sequence}"), |state| !reacts(state))?;
    }
    Ok(())
}

pub fn gaps(harness: &mut Harness) -> Outcome {
    begin(harness, 1)?;
    let cause = "Sequence numbers are compared directly, and not by their signed difference.";
    harness.step("Sent a peer's states with ever higher numbers, which then wrap round.", cause);
    for sequence in [5, 2_000_000_000, 4_000_000_000, 2] {
        let (datagram, reacts) = demand(harness, sequence);
        harness.send_bytes(&datagram)?;
        harness.expect(format!("A reaction to #{sequence}"), reacts)?;
        settle(harness)?;
    }
    Ok(())
}

pub fn extensions(harness: &mut Harness) -> Outcome {
    type Edit = fn(&mut Vec<u8>);
    // The flags are at offset 23, and Ann's CLAIM starts at 28.
    let cases: [(&str, Edit); 3] = [
        ("an unknown record", |bytes| drop(bytes.splice(28..28, [UNKNOWN_TYPE, 3, 1, 2, 3]))),
        ("an unknown flag", |bytes| bytes[23] |= UNKNOWN_FLAG),
        ("a longer CLAIM", |bytes| *bytes = [&bytes[..29], &[11], &bytes[30..], &[9; 3]].concat()),
    ];
    begin(harness, 1)?;
    let cause = "Records are not skipped by their length byte, or the flags are not masked.";
    for ((addition, edit), sequence) in cases.into_iter().zip(2..) {
        harness.step(format!("Sent a valid state with {addition}."), cause);
        let (mut datagram, reacts) = demand(harness, sequence);
        edit(&mut datagram);
        harness.send_bytes(&datagram)?;
        harness.expect("A reaction, as to any state", reacts)?;
        settle(harness)?;
    }
    Ok(())
}
