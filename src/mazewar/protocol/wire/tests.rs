use proptest::{collection::vec, option, prelude::*, sample::select};

use super::*;
use crate::{
    grid::Pos,
    mazewar::{
        rules::{BadName, Coat, MatchLength, Maze, Tally, Team},
        view::ChatText,
    },
};

const SPECIFICATION: &str = concat!(
    include_str!("../../../../docs/mazewar-protocol.md"),
    include_str!("../../../../docs/mazewar-protocol-extensions.md")
);

/// The contents of the specification's code blocks of one kind.
fn blocks(kind: &str) -> impl Iterator<Item = &str> {
    SPECIFICATION.split("```").filter_map(move |block| block.strip_prefix(kind)?.strip_prefix('\n'))
}

/// Each example's bytes, and what it is said to mean.
fn examples() -> Vec<(Vec<u8>, &'static str)> {
    let byte = |word: &str| u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 2);
    let example = |block: &'static str| {
        let (hex, meaning) = block.trim_end().split_once("\n= ").unwrap();
        (hex.lines().flat_map(|line| line.split_whitespace().map_while(byte)).collect(), meaning)
    };
    blocks("datagram").map(example).collect()
}

#[test]
fn the_specifications_examples_mean_what_it_says() {
    assert_eq!(examples().len(), 6);
    for (bytes, meaning) in examples() {
        let state = State::decode_for(&Maze::built_in(), &bytes).unwrap();
        assert_eq!(state.to_string(), meaning);
        assert_eq!(state.encode(), bytes.strip_suffix(b"\x80\x03bye").unwrap_or(&bytes));
    }
}

#[test]
fn the_specification_has_the_built_in_maze() {
    let maze = Maze::built_in();
    assert_eq!(blocks("maze").collect::<Vec<_>>(), [maze.to_string()]);
    assert!(SPECIFICATION.contains(&format!("fingerprint {:#010x}", maze.fingerprint())));
}

#[test]
fn the_largest_state_fits() {
    let mut state = State::decode(&examples()[0].0).unwrap();
    state.name = "x".repeat(Name::MAX_BYTES).parse().unwrap();
    state.shots = vec![Shot { number: 1, origin: state.pose, age_ms: 0 }; MAX_SHOTS];
    state.claims = vec![Claim { shooter: Id(1), number: 1 }; MAX_CLAIMS];
    state.verdicts = vec![Verdict { victim: Id(1), number: 1, in_match: None }; MAX_VERDICTS];
    let size = state.encode().len();
    assert!(size <= MAX_DATAGRAM && SPECIFICATION.contains(&format!("takes {size} bytes")));

    state.claims.push(state.claims[0]);
    assert_eq!(State::decode(&state.encode()), Err(DecodeError::TooMany("CLAIM", MAX_CLAIMS)));
}

#[test]
fn records_that_do_not_fit_are_left_out_and_none_overtakes_another() {
    let mut state = State::decode(&examples()[5].0).unwrap();
    state.claims = vec![Claim { shooter: Id(1), number: 1 }; MAX_CLAIMS];
    let line = |(number, length)| Chat { number, text: "x".repeat(length).parse().unwrap() };
    state.extensions.chat = [(1, ChatText::MAX_BYTES), (2, 190), (3, 100), (4, 1)].map(line).into();

    let datagram = state.encode();
    assert!(datagram.len() <= MAX_STATE && SPECIFICATION.contains(&format!("at most {MAX_STATE}")));
    let sent = State::decode(&datagram).unwrap();
    assert_eq!(sent.extensions.chat, state.extensions.chat[..2]);
    assert_eq!(sent.extensions.match_report, state.extensions.match_report);
}

#[test]
fn an_invalid_extension_is_skipped_and_spoils_nothing_else() {
    let plain = &examples()[0].0;
    let endless_match = [&[record::MATCH, 30][..], &[0xff; 30]].concat();
    for invalid in [
        &[record::TALLY, 1, 0][..],
        &endless_match,
        b"\x08\x09\0\0\0\x01\x04\x1b[2J",
        b"\x08\x06\0\0\0\x01\x01\xff",
        b"\x08\x05\0\0\0\x01\x00",
        b"\x07\x12sixteen of bytes\x01\n",
        &[record::CONTACT, 5, 0, 0, 0, 1, 3],
    ] {
        assert_eq!(State::decode(&[plain, invalid].concat()), State::decode(plain));
    }
}

#[test]
fn each_error_names_its_cause() {
    let valid = &examples()[0].0;
    let with = |at: usize, bytes: &[u8]| {
        let mut datagram = valid.clone();
        datagram.splice(at..valid.len().min(at + bytes.len()), bytes.iter().copied());
        State::decode_for(&Maze::built_in(), &datagram).unwrap_err()
    };
    assert_eq!(with(0, b"GET"), DecodeError::NotMazewar);
    assert_eq!(with(3, &[2]), DecodeError::OtherVersion { id: Id(0xa0a), version: 2 });
    assert_eq!(with(4, &[0; 4]), DecodeError::NoId);
    assert!(matches!(with(12, &[0]), DecodeError::OtherMaze { .. }));
    assert_eq!(with(20, &[32]), DecodeError::OutsideMaze(Pos::new(32, 6)));
    assert_eq!(with(20, &[0]), DecodeError::InWall(Pos::new(0, 6)));
    assert_eq!(with(22, &[4]), DecodeError::Direction(4));
    assert_eq!(with(24, &[200]), DecodeError::Truncated("name"));
    assert_eq!(with(25, b"\x1b[H"), DecodeError::Name(BadName::Control('\x1b')));
    assert_eq!(with(29, &[7]), DecodeError::Truncated("JOIN record"));
    assert_eq!(with(38, &[9]), DecodeError::Truncated("last record"));
    assert_eq!(with(38, &valid[28..]), DecodeError::TooMany("JOIN", 1));
    assert_eq!(with(38, &[0; MAX_DATAGRAM]), DecodeError::Oversized);
}

#[test]
fn unknown_flags_and_longer_records_are_tolerated() {
    let plain = &examples()[0].0;
    let mut extended = [plain, &b"new"[..]].concat();
    extended[23] |= 0xb0;
    extended[29] += 3;
    assert_eq!(State::decode(&extended).unwrap(), State::decode(plain).unwrap());
}

fn any_pose() -> impl Strategy<Value = Pose> {
    (0..32_usize, 0..16_usize, select(&DIRECTIONS)).prop_map(|(x, y, dir)| Pose::new(x, y, dir))
}

fn any_tally() -> impl Strategy<Value = Tally> {
    any::<[u32; 3]>().prop_map(|[shots, tags, tagged]| Tally { shots, tags, tagged })
}

prop_compose! {
    fn any_extensions()(
        tally in option::of(any_tally()),
        report in option::of((any::<(u64, u32, u32)>(), 1..=43_200_u16, any_tally())),
        standings in vec((any::<u32>(), any_tally(), "[ -~é鼠]{1,10}"), 0..3),
        chat in vec((any::<u32>(), "[ -~é鼠]{1,30}"), 0..3),
        (answers_contact, away) in any::<(bool, bool)>(),
        coat in 0..20_u8,
        contacts in vec((any::<u32>(), select(&Hearing::BY_CODE)), 0..3),
    ) -> Extensions {
        let match_report = report.map(|((ticket, age_ms, checksum), seconds, tally)| {
            let length = MatchLength::from_seconds(seconds).unwrap();
            MatchReport { ticket: Ticket(ticket), length, age_ms, tally, checksum }
        });
        let relayed = |(id, tally, name): (_, _, String)| {
            StandingReport { id: Id(id), tally, name: Name::from_bytes(name.as_bytes()).unwrap() }
        };
        let line = |(number, text): (_, String)| Chat { number, text: text.parse().unwrap() };
        let contact = |(id, hearing)| Contact { peer: Id(id), hearing };
        Extensions {
            tally, match_report, answers_contact, away,
            coat: Coat::new(coat),
            teams: standings.iter().zip(Team::BOTH).map(|(row, team)| (Id(row.0), team)).collect(),
            standings: standings.into_iter().map(relayed).collect(),
            chat: chat.into_iter().map(line).collect(),
            contacts: contacts.into_iter().map(contact).collect(),
        }
    }
}

prop_compose! {
    /// Short enough that every record fits.
    fn any_state()(
        id in 1_u32..,
        (sequence, maze, score, leaving) in any::<(u32, u32, i32, bool)>(),
        (loss, repeating) in any::<(bool, bool)>(),
        pose in any_pose(),
        name in "[ -~é鼠]{1,10}",
        ticket in option::of(any::<u64>()),
        shots in vec((any::<u32>(), any_pose(), any::<u16>()), 0..=MAX_SHOTS),
        claims in vec(any::<(u32, u32)>(), 0..=32),
        verdicts in vec(any::<(u32, u32, Option<u64>)>(), 0..=12),
        extensions in any_extensions(),
    ) -> State {
        let shot = |(number, origin, age_ms)| Shot { number, origin, age_ms };
        let claim = |(id, number)| Claim { shooter: Id(id), number };
        let verdict = |(id, number, ticket): (_, _, Option<u64>)| {
            Verdict { victim: Id(id), number, in_match: ticket.map(Ticket) }
        };
        State {
            id: Id(id), sequence, maze, score, pose, leaving, loss, repeating,
            name: Name::from_bytes(name.as_bytes()).unwrap(),
            joining: ticket.map(Ticket),
            shots: shots.into_iter().map(shot).collect(),
            claims: claims.into_iter().map(claim).collect(),
            verdicts: verdicts.into_iter().map(verdict).collect(),
            extensions,
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_state_survives_the_wire(state in any_state()) {
        prop_assert_eq!(State::decode(&state.encode()), Ok(state));
    }

    #[test]
    fn any_bytes_decode_or_are_refused_and_print_harmlessly(
        state in any_state(),
        kept in prop_oneof![0..80_usize, 0..800_usize],
        junk in vec(prop_oneof![0..12_u8, any::<u8>()], 0..60),
    ) {
        let datagram: Vec<_> = state.encode().into_iter().take(kept).chain(junk).collect();
        let text = match State::decode(&datagram) {
            Ok(state) => {
                prop_assert_eq!(&State::decode(&state.encode())?, &state);
                state.to_string()
            }
            Err(error) => error.to_string(),
        };
        prop_assert!(!text.contains(char::is_control));
    }
}
