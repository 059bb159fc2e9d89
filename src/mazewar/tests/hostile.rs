//! Datagrams that no honest player sends. They may spoil a game, but never a process.

use std::time::Instant;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use super::{Lan, NORTH, SOUTH, at, ms, promises};
use crate::{
    grid::Dir,
    mazewar::{
        protocol::{
            node::{Newcomer, Node},
            wire::{
                Chat, Claim, Contact, Extensions, Hearing, MAX_CLAIMS, MAX_SHOTS, MAX_VERDICTS,
                MatchReport, Shot, StandingReport, State, Ticket, Verdict,
            },
        },
        rules::{Command, Id, MatchLength, Maze, Pose, Tally, Team},
    },
};

/// A state from a player that has none of the extensions.
pub(super) fn eve(id: u32, sequence: u32) -> State {
    State {
        id: Id(id),
        sequence,
        maze: Maze::built_in().fingerprint(),
        score: 0,
        pose: at(20, SOUTH),
        leaving: false,
        loss: false,
        repeating: false,
        name: "eve".parse().unwrap(),
        joining: None,
        shots: Vec::new(),
        claims: Vec::new(),
        verdicts: Vec::new(),
        extensions: Extensions::default(),
    }
}

#[test]
fn a_flood_of_players_fills_the_tables_and_pushes_nobody_out() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    let template = eve(0, 1);
    for (id, pos) in (1..=150).zip(lan.maze.clone().floor()) {
        let pose = Pose { pos, dir: NORTH };
        lan.inject(ann, &State { id: Id(id), pose, ..template.clone() }.encode());
        lan.inject(ann, &State { id: Id(id + 1000), maze: 0, ..template.clone() }.encode());
    }
    let view = lan.view(ann);
    assert_eq!((view.others.len(), view.strangers.len()), (127, 16));
    assert!(view.others.iter().any(|rat| rat.id == lan.rat(bob).id));

    lan.run(ms(5100));
    lan.assert_agreement();
    assert!(lan.view(ann).strangers.is_empty());
}

#[test]
fn a_rat_or_a_missile_in_a_wall_is_not_believed() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.inject(ann, &State { pose: at(0, NORTH), ..eve(7, 1) }.encode());
    let shots = vec![Shot { number: 1, origin: at(0, NORTH), age_ms: 0 }];
    lan.inject(ann, &State { shots, ..eve(7, 2) }.encode());
    assert_eq!((lan.view(ann).others, lan.pose(ann)), (vec![], at(1, NORTH)));
}

#[test]
fn claims_on_missiles_never_fired_and_verdicts_never_asked_for_score_nothing() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    let me = lan.rat(ann).id;
    let claims = [0, 1, u32::MAX].map(|number| Claim { shooter: me, number }).into();
    let verdicts = vec![Verdict { victim: me, number: 1, in_match: None }];
    lan.inject(ann, &State { claims, verdicts, ..eve(7, 1) }.encode());
    assert_eq!((lan.score(ann), lan.view(ann).others.len()), (0, 1));
}

#[test]
fn a_replayed_shot_hits_once() {
    let (mut lan, [ann]) = Lan::with([at(19, NORTH)]);
    let shots = vec![Shot { number: 1, origin: at(20, SOUTH), age_ms: 0 }];
    let datagram = State { shots, ..eve(7, 1) }.encode();
    for _ in 0..10 {
        lan.inject(ann, &datagram);
        lan.run(ms(1000));
        lan.walk(ann, at(19, NORTH).pos);
    }
    assert_eq!(lan.tag_news(ann), ["Tagged by eve"]);
}

#[test]
fn a_forged_sequence_number_hides_a_player_only_for_a_while() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.inject(ann, &eve(lan.rat(bob).id.0, 1 << 30).encode());
    lan.run(ms(36_000));
    lan.assert_agreement();
}

#[test]
fn sequence_numbers_wrap_around() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    for (sequence, score) in [(u32::MAX, 1), (0, 2), (u32::MAX, 3)] {
        lan.inject(ann, &State { score, ..eve(7, sequence) }.encode());
    }
    assert_eq!(lan.view(ann).others[0].score, 2);
}

#[test]
fn a_later_version_is_reported() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.inject(ann, b"MZW\x02\0\0\0\x07 and anything at all");
    assert_eq!(lan.view(ann).strangers, ["a player uses protocol version 2"]);
}

/// Feeds one node states that are plausible enough to get deep into it, half of them damaged.
#[test]
fn a_stream_of_forgeries_causes_no_panic() {
    const ROUNDS: u32 = 2000;
    let (maze, mut now, mut rng) = (Maze::built_in(), Instant::now(), Rng::seed_from_u64(0));
    let newcomer = Newcomer {
        name: "ann".parse().unwrap(),
        start: None,
        ticket: Ticket(0),
        id: None,
        seed: 0,
    };
    let mut node = Node::new(maze.clone(), newcomer, now);
    let (template, mut accepted, mut sent) = (eve(0, 0), 0, 0);
    for round in 0..ROUNDS {
        let mut datagram = forge(&template, &node, round, &mut rng).encode();
        if rng.random() {
            damage(&mut datagram, &mut rng);
        }
        let decoded = State::decode_for(node.maze(), &datagram);
        node.handle_state(now, now, &decoded);
        accepted += u32::from(decoded.is_ok());
        now += ms(rng.random_range(0..40));
        node.handle_command(
            now,
            *[Command::Forward, Command::Left, Command::Fire].choose(&mut rng).unwrap(),
        );
        node.handle_timeout(now);
        if let Some(datagram) = node.poll_datagram() {
            State::decode_for(&maze, &datagram).unwrap();
            sent += 1;
        }
        assert!(node.next_deadline() > now);
        promises::check_screen(&maze, &node.view());
    }
    let tally = node.view().my_tally();
    assert!(accepted > ROUNDS / 2 && accepted < ROUNDS, "{accepted} were valid");
    assert!(sent > 0 && tally.tags > 0 && tally.tagged > 0, "it never got far: {tally:?}");
}

type Rng = Xoshiro256PlusPlus;

fn forge(template: &State, target: &Node, sequence: u32, rng: &mut Rng) -> State {
    let view = target.view();
    let (me, shots) = (view.my_rat().id, view.my_tally().shots);
    let near = |rng: &mut Rng| {
        let pos =
            target.maze().reachable(view.my_rat().pose.pos).nth(rng.random_range(0..9)).unwrap();
        Pose { pos, dir: *Dir::ALL.choose(rng).unwrap() }
    };
    let number = |rng: &mut Rng| *[0, 1, 2, shots, shots + 1, u32::MAX].choose(rng).unwrap();
    let length = |rng: &mut Rng, cap| *[0, 0, 1, 2, cap].choose(rng).unwrap();
    let shot = |rng: &mut Rng| {
        let age_ms = *[0, 200, 900, u16::MAX].choose(rng).unwrap();
        Shot { number: number(rng), origin: near(rng), age_ms }
    };
    let crowd = *[4, 400].choose(rng).unwrap();
    State {
        id: Id(rng.random_range(1..crowd)),
        sequence,
        score: rng.random(),
        pose: near(rng),
        leaving: rng.random_bool(0.1),
        loss: rng.random(),
        repeating: rng.random(),
        joining: rng.random_bool(0.2).then(|| Ticket(rng.random())),
        shots: (0..length(rng, MAX_SHOTS)).map(|_| shot(rng)).collect(),
        claims: (0..length(rng, MAX_CLAIMS))
            .map(|_| Claim { shooter: me, number: number(rng) })
            .collect(),
        verdicts: (0..length(rng, MAX_VERDICTS))
            .map(|_| Verdict { victim: me, number: number(rng), in_match: None })
            .collect(),
        extensions: if rng.random_bool(0.3) {
            forge_extensions(me, rng)
        } else {
            Extensions::default()
        },
        ..template.clone()
    }
}

fn forge_extensions(target: Id, rng: &mut Rng) -> Extensions {
    let extreme = |rng: &mut Rng| *[0, 1, 3000, u32::MAX].choose(rng).unwrap();
    let tally =
        |rng: &mut Rng| Tally { shots: extreme(rng), tags: extreme(rng), tagged: extreme(rng) };
    let id = *[target, Id::NOBODY, Id(rng.random())].choose(rng).unwrap();
    Extensions {
        tally: Some(tally(rng)),
        match_report: Some(MatchReport {
            ticket: Ticket(*[0, rng.random_range(1..20), u64::MAX].choose(rng).unwrap()),
            length: MatchLength::from_seconds(rng.random_range(1..10)).unwrap(),
            age_ms: extreme(rng),
            tally: tally(rng),
            checksum: rng.random(),
        }),
        standings: vec![StandingReport { id, tally: tally(rng), name: "eve".parse().unwrap() }],
        teams: vec![(id, *Team::BOTH.choose(rng).unwrap())],
        chat: vec![Chat { number: extreme(rng), text: "boo".parse().unwrap() }],
        answers_contact: rng.random(),
        coat: None,
        away: rng.random(),
        contacts: vec![Contact {
            peer: id,
            hearing: *[Hearing::Lost, Hearing::Asking].choose(rng).unwrap(),
        }],
    }
}

fn damage(datagram: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..datagram.len());
        match rng.random_range(0..5) {
            0 => datagram[at] ^= 1 << rng.random_range(0..8),
            1 => datagram[at] = *[0, 0x1b, 0x7f, 0x80, 0xff].choose(rng).unwrap(),
            2 => datagram.insert(at, rng.random()),
            3 => datagram.truncate(at + 1),
            _ => datagram.extend_from_within(at..),
        }
    }
}
