//! Section 7, with the player as the victim.

use super::*;

/// Five cells behind the player, whose cell a missile from here enters after 800 ms.
const BEHIND: Pose = Pose::new(18, 6, Dir::Left);

/// Whether the state claims this missile of Ann's.
pub fn has_claim(state: &State, number: u32) -> bool {
    state.claims.contains(&Claim { shooter: ANN.0, number })
}

pub fn verdict(victim: Id, number: u32) -> Verdict {
    Verdict { victim, number, in_match: None }
}

/// Puts the shooter next to the player, and fires at it.
pub fn shoot(harness: &mut Harness, shooter: &mut State, number: u32) -> Outcome {
    let beside = |way: Dir| {
        Some(Pose { pos: harness.maze.step(harness.player.pose.pos, way)?, dir: way.reversed() })
    };
    shooter.pose = Dir::ALL.into_iter().find_map(beside).expect("no cell is walled in");
    shooter.shots = vec![Shot { number, origin: shooter.pose, age_ms: 0 }];
    harness.send(shooter)
}

/// Begins a script with Ann's first missile claimed, and returns her state.
pub fn hit(harness: &mut Harness) -> Outcome<State> {
    harness.begin()?;
    let cause = "SHOT records are ignored, or a missile does not start in the cell ahead.";
    harness.step("Fired at it from the next cell.", cause);
    let mut ann = peer(ANN, START);
    shoot(harness, &mut ann, 1)?;
    harness.expect("CLAIM(1 of 00000001)", |state| has_claim(state, 1)).map(|()| ann)
}

/// Sends the state of a peer that has fired its first missile, and returns it.
fn fire(harness: &mut Harness, who: (Id, &str), origin: Pose, age_ms: u16) -> Outcome<State> {
    let mut shooter =
        State { shots: vec![Shot { number: 1, origin, age_ms }], ..peer(who, origin) };
    harness.send(&mut shooter).map(|()| shooter)
}

pub fn claims(harness: &mut Harness) -> Outcome {
    hit(harness).map(drop)
}

pub fn reappears(harness: &mut Harness) -> Outcome {
    let mut ann = hit(harness)?;
    let cause = "A hit does not move the rat to another cell and turn it away from the walls.";
    harness.step("Looked where it reappeared, and hit it up to 15 times more.", cause);
    let mut hit_at = START.pos;
    for number in 2..=16 {
        let Pose { pos, dir } = harness.player.pose;
        harness.require(pos != hit_at, "It reappears in another cell")?;
        harness.require(harness.maze.step(pos, dir).is_some(), "It does not face a wall")?;
        (hit_at, ann.verdicts) = (pos, vec![verdict(harness.player.id, number - 1)]);
        shoot(harness, &mut ann, number)?;
        harness.expect(format!("CLAIM({number} of 00000001)"), |state| has_claim(state, number))?;
    }
    Ok(())
}

pub fn flight(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    let cause = "A missile goes the wrong way, or through a wall.";
    harness.step("Fired one missile away from it, and one from behind a wall.", cause);
    fire(harness, BOB, Pose::new(14, 6, Dir::Right), 0)?;
    fire(harness, CAT, Pose::new(13, 2, Dir::Down), 0)?;
    harness.hold(ms(1000), "No hit", |state| state.claims.is_empty())?;

    let cause = "Missiles move at the wrong speed, or only when a state arrives.";
    harness.step("Fired at it from five cells away, and sent nothing more.", cause);
    harness.pause(ms(100))?;
    let fired = clock::now();
    fire(harness, ANN, BEHIND, 0)?;
    let is_hit = harness.wait(ms(1300), |state| has_claim(state, 1))?;
    harness.require_in_time(is_hit, "A CLAIM after 800 ms")?;
    harness.require(harness.arrived > fired + ms(700), "No hit until 800 ms have passed")
}

pub fn late_news(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    harness.pause(ms(1200))?;
    let cause = "It tests only the missile's present cell, and not its whole flight so far.";
    harness.step("Announced a missile that passed through its cell 200 ms ago.", cause);
    fire(harness, ANN, Pose::new(14, 6, Dir::Left), 400)?;
    harness.expect("A CLAIM", |state| has_claim(state, 1))?;

    harness.step("Announced one that met the wall long ago.", "The age of a SHOT is ignored.");
    let Pose { pos, dir } = harness.player.pose;
    let ahead = harness.maze.step(pos, dir).unwrap_or(pos);
    fire(harness, BOB, Pose { pos: ahead, dir: dir.reversed() }, 11_000)?;
    harness.hold(ms(400), "No hit", |state| state.claims.iter().all(|it| it.shooter != BOB.0))
}

pub fn claimed(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    let cause = "It ignores CLAIMs on other players' missiles, or forgets them at the next state.";
    harness
        .step("Fired at it from five cells away, and let a rat in between claim the hit.", cause);
    // A player that is held up between the two datagrams is rightly hit.
    harness.is_timed = true;
    let mut ann = fire(harness, ANN, BEHIND, 0)?;
    let claims = vec![Claim { shooter: ANN.0, number: 1 }];
    harness.send(&mut State { claims, ..peer(BOB, Pose::new(1, 1, Dir::Right)) })?;
    harness.send(&mut ann)?;
    harness.hold(ms(1300), "No hit", |state| state.claims.is_empty())
}

pub fn repeats(harness: &mut Harness) -> Outcome {
    let mut ann = hit(harness)?;
    harness.step("Sent no VERDICT, as if it were lost.", "The CLAIM is not kept in every state.");
    ann.shots.clear();
    harness.send(&mut ann)?;
    harness.hold(ms(300), "The CLAIM in every state", |state| has_claim(state, 1))?;
    harness.expect("The CLAIM again", |state| has_claim(state, 1))?;

    harness.step("Sent the VERDICT.", "A VERDICT does not close the claim.");
    ann.verdicts = vec![verdict(harness.player.id, 1)];
    harness.send(&mut ann)?;
    harness.expect("No more CLAIM", |state| !has_claim(state, 1))
}

pub fn pays(harness: &mut Harness) -> Outcome {
    let mut ann = hit(harness)?;
    harness.step("Sent no VERDICT yet.", "It pays at the hit, but must wait for the VERDICT.");
    harness.require(harness.player.score == 0, "A score of 0 until the VERDICT")?;
    harness.step("Sent a VERDICT that names it.", "A VERDICT does not take 5 from the score.");
    (ann.shots, ann.verdicts) = (Vec::new(), vec![verdict(harness.player.id, 1)]);
    harness.send(&mut ann)?;
    harness.expect("A score of -5", |state| state.score == -5)?;

    let cause = "It pays for a VERDICT without looking for an open claim.";
    harness.step("Sent that VERDICT again, and one on a missile that never hit it.", cause);
    ann.verdicts.push(verdict(harness.player.id, 2));
    harness.send(&mut ann)?;
    harness.hold(ms(300), "The score stays -5", |state| state.score == -5)?;

    let cause = "It does not look at the victim's id, or closes only a claim that it won.";
    harness.step("Hit it again, and gave that missile to another victim.", cause);
    ann.verdicts.clear();
    shoot(harness, &mut ann, 3)?;
    harness.expect("CLAIM(3 of 00000001)", |state| has_claim(state, 3))?;
    (ann.shots, ann.verdicts) = (Vec::new(), vec![verdict(BOB.0, 3)]);
    harness.send(&mut ann)?;
    harness.expect("No more CLAIM", |state| !has_claim(state, 3))?;
    harness.require(harness.player.score == -5, "The score stays -5")
}
