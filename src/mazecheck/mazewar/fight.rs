//! The promises of section 1, in a fight against the node of `mazewar` on a lossy network.

use std::{collections::BTreeSet, time::Duration};

use super::*;
use crate::mazewar::{Command, node::*};

const LOSS: f64 = 0.3;
const ENOUGH_TAGS: usize = 6;
const USUAL_TURNS: usize = 16;
/// A first shot that misses can fly for longer than the usual turns, and no other can follow it
/// meanwhile. So a fight with no tag goes on.
const MAX_TURNS: usize = 64;
const TURN: Duration = ms(150);

struct Fight {
    node: Node,
    /// The node's latest state.
    ours: State,
    // The missiles' numbers, as all datagrams tell them, lost or not.
    its_shots: BTreeSet<u32>,
    its_tags: BTreeSet<u32>,
    our_tags: BTreeSet<u32>,
}

pub fn as_victim(harness: &mut Harness) -> Outcome {
    harness.begin()?;
    fight(harness, None)
}

pub fn both_ways(harness: &mut Harness) -> Outcome {
    let controls = Controls::find(harness)?;
    let fire = controls.fire(harness)?;
    fight(harness, Some(&|harness| controls.give(harness, fire)))
}

/// `fire` makes the player shoot, which it has then done once already.
fn fight(harness: &mut Harness, fire: Option<&dyn Fn(&mut Harness)>) -> Outcome {
    let cause = "A tag is scored twice or never, when its CLAIM or VERDICT is lost or repeated.";
    harness.step("Fought it with 30% of datagrams lost each way, and then ended the loss.", cause);
    let ours = peer(ANN, Pose::new(12, 6, Dir::Right));
    let start = Some(ours.pose);
    let newcomer =
        Newcomer { name: ours.name.clone(), start, ticket: Ticket(1), id: None, seed: 1 };
    let mut fight = Fight {
        node: Node::new(harness.maze.clone(), newcomer, clock::now()),
        ours,
        its_shots: harness.player.shots.iter().map(|shot| shot.number).collect(),
        its_tags: BTreeSet::new(),
        our_tags: BTreeSet::new(),
    };
    let mut orders_to_fire = fight.its_shots.len();
    harness.loss = LOSS;
    for turn in 0..MAX_TURNS {
        fight.run(harness)?;
        let tags = fight.its_tags.len() + fight.our_tags.len();
        if tags >= ENOUGH_TAGS || tags > 0 && turn >= USUAL_TURNS {
            break;
        }
        let target = harness.player.pose;
        match (fire, harness.maze.step(target.pos, target.dir)) {
            (Some(fire), Some(ahead)) if turn % 2 == 1 => {
                fight.walk(harness, ahead);
                fire(harness);
                orders_to_fire += 1;
            }
            _ => {
                // The player blocks the last step, which leaves the node facing it.
                fight.walk(harness, target.pos);
                fight.node.handle_command(clock::now(), Command::Fire);
            }
        }
    }

    let deadline = clock::now() + PATIENCE;
    harness.loss = 0.0;
    loop {
        fight.run(harness)?;
        let (won, lost) = (fight.its_tags.len() as i64, fight.our_tags.len() as i64);
        let score = 11 * won - 5 * lost - fight.its_shots.len() as i64;
        // A shot at a wall costs a point, and is never listed.
        let unlisted = orders_to_fire.saturating_sub(fight.its_shots.len()) as i64;
        let agrees = (score - unlisted..=score).contains(&harness.player.score.into())
            && harness.player.claims.is_empty()
            && fight.ours.claims.is_empty();
        if agrees && won + lost == 0 {
            return not_judged("No missile hit.");
        } else if agrees || clock::now() > deadline {
            let expected = format!("Tags won {won}, lost {lost}: a score of {score}, and no CLAIM");
            return harness.require_in_time(agrees, expected);
        }
    }
}

impl Fight {
    /// Carries datagrams both ways for one turn.
    fn run(&mut self, harness: &mut Harness) -> Outcome {
        let deadline = clock::now() + TURN;
        while clock::now() < deadline {
            self.node.handle_timeout(clock::now());
            while let Some(datagram) = self.node.poll_datagram() {
                self.ours = State::decode(&datagram).expect("our own states are valid");
                self.our_tags.extend(tags(&self.ours, &harness.player));
                harness.send_bytes(&datagram)?;
            }
            if harness.wait(ms(10), |_| true)? {
                self.its_tags.extend(tags(&harness.player, &self.ours));
                self.its_shots.extend(harness.player.shots.iter().map(|shot| shot.number));
                if !harness.is_lost {
                    let now = clock::now();
                    self.node.handle_state(now, now, &Ok(harness.player.clone()));
                }
            }
        }
        Ok(())
    }

    /// Takes the node's rat there at once. Receivers do not check the speed.
    fn walk(&mut self, harness: &Harness, goal: Pos) {
        let mut facing = self.ours.pose.dir;
        for way in harness.maze.route(self.ours.pose.pos, |pos| pos == goal).unwrap_or_default() {
            while facing != way {
                facing = facing.turned_right();
                self.node.handle_command(clock::now(), Command::Right);
            }
            self.node.handle_command(clock::now(), Command::Forward);
        }
    }
}

/// The missiles that the shooter's state awards to the victim.
fn tags(shooter: &State, victim: &State) -> impl Iterator<Item = u32> {
    shooter.verdicts.iter().filter(|it| it.victim == victim.id).map(|it| it.number)
}
