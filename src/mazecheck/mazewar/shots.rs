//! Section 7, with the player as the shooter.

use super::*;

/// The state of a peer that claims the player's first missile.
fn claimant(harness: &Harness, who: (Id, &str), x: usize) -> State {
    let claims = vec![Claim { shooter: harness.player.id, number: 1 }];
    State { claims, ..peer(who, Pose::new(x, 1, Dir::Right)) }
}

fn expect_verdict(harness: &mut Harness, victim: Id, score: i32) -> Outcome {
    let is_answer = |state: &State| state.verdicts.iter().any(|it| it.number == 1);
    harness.expect("A VERDICT on missile 1", is_answer)?;
    let is_right = harness.player.verdicts.contains(&verdict(victim, 1));
    harness.require(is_right, format!("VERDICT(1 tagged {victim})"))?;
    let rule = format!("A score of {score}");
    harness.require(harness.player.score == score, &rule)?;
    harness.hold(ms(200), &rule, |state| state.score == score)
}

pub fn fires(harness: &mut Harness) -> Outcome {
    let controls = Controls::find(harness)?;
    harness.step("Fired down a corridor of 12 cells.", "The shot is not charged, or not listed.");
    let fire = controls.fire(harness)?;
    let (first, fired) = (harness.player.clone(), harness.arrived);
    harness.require(first.score == -1, "A score of -1")?;
    let is_listed =
        matches!(first.shots[..], [Shot { number: 1, origin, .. }] if origin == first.pose);
    harness.require(is_listed, format!("SHOT(1 from {})", first.pose))?;

    let cause = "It fires with a missile in flight, or lists a SHOT only once.";
    harness.step("Fired again at once.", cause);
    harness.is_timed = true;
    controls.give(harness, fire);
    let is_unchanged = |state: &State| state.score == -1 && state.shots.len() == 1;
    harness.hold(ms(500), "The first SHOT in every state, and no second shot", is_unchanged)?;

    harness
        .step("Read the SHOT's age.", "The age is not in big-endian milliseconds since the shot.");
    let age = |state: &State| ms(state.shots[0].age_ms.into());
    let expected = age(&first) + (harness.arrived - fired);
    let is_right = age(&harness.player).abs_diff(expected) < ms(150);
    harness.require(is_right, format!("An age of about {} ms", expected.as_millis()))
}

pub fn never_fired(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    let cause = "CLAIMs are not answered, or their numbers are not looked up.";
    harness.step("Claimed missile 1, before any shot.", cause);
    harness.send(&mut claimant(harness, ANN, 1))?;
    expect_verdict(harness, Id::NOBODY, 0)
}

pub fn awards(harness: &mut Harness) -> Outcome {
    Controls::find(harness)?.fire(harness)?;
    harness.step("Fired, and claimed the missile.", "The award is not made, or not in full.");
    let mut ann = claimant(harness, ANN, 1);
    harness.send(&mut ann)?;
    expect_verdict(harness, ANN.0, 10)?;
    harness.require(harness.player.shots.is_empty(), "No SHOT for a missile that is awarded")?;

    let cause = "It does not remember each missile's victim, and answer every CLAIM with it.";
    harness.step("Claimed it again, as if the VERDICT were lost.", cause);
    harness.send(&mut ann)?;
    expect_verdict(harness, ANN.0, 10)?;
    harness.step("Let a second rat claim it.", cause);
    harness.send(&mut claimant(harness, BOB, 2))?;
    expect_verdict(harness, ANN.0, 10)
}
