//! The bytes of each message, against the examples in the specification.

use super::KEY;
use crate::mazewar::{
    protocol::{
        links::{
            message::{
                HELLO_BYTES, Hello, HostId, MAX_ROSTER_ENTRIES, Message, RosterEntry, Walls,
            },
            origins::MAX_ORIGINS,
            seal::OVERHEAD,
        },
        wire::MAX_DATAGRAM,
    },
    rules::{Id, Maze},
};

const SPECIFICATION: &str = include_str!("../../../../../docs/mazewar-protocol-extensions.md");

/// The bytes in the specification's code blocks of one kind.
fn examples(kind: &str) -> Vec<Vec<u8>> {
    let byte = |word: &str| u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 2);
    let blocks =
        SPECIFICATION.split("```").filter_map(|it| it.strip_prefix(kind)?.strip_prefix('\n'));
    let bytes = |block: &str| {
        block.lines().flat_map(|line| line.split_whitespace().map_while(byte)).collect()
    };
    blocks.map(bytes).collect()
}

#[test]
fn the_specifications_examples_mean_what_it_says() {
    let hello = Hello {
        host: HostId(7),
        validated: true,
        joining: false,
        cookie: [1, 2, 3, 4, 5, 6, 7, 8],
        echo: [0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18],
        walls: Walls::of(&Maze::built_in()),
    };
    let [ann, bob, cat] = [0xa0a, 0xb0b, 0xc0c].map(Id);
    let messages = [
        Message::Hello(hello),
        Message::Ping([ann, bob].into_iter().collect()),
        Message::Roster(vec![
            RosterEntry { id: ann, address: "192.0.2.1:5245".parse().ok() },
            RosterEntry { id: bob, address: None },
        ]),
        Message::Want(vec![cat]),
    ];
    let examples = examples("link");
    assert_eq!(examples, messages.each_ref().map(Message::encode));
    assert_eq!(
        Vec::from_iter(examples.iter().filter_map(|bytes| Message::decode(bytes))),
        messages
    );
    assert_eq!(examples[0].len(), HELLO_BYTES);
}

/// The example was made with libsodium.
#[test]
fn the_specifications_sealed_example_opens() {
    assert_eq!(KEY.open(&examples("sealed")[0]), Some(examples("link").remove(1)));
}

#[test]
fn the_longest_messages_survive_the_trip_and_fit_when_sealed() {
    let entry = RosterEntry { id: Id(1), address: "[2001:db8::1]:5245".parse().ok() };
    for message in
        [Message::Roster(vec![entry; MAX_ROSTER_ENTRIES]), Message::Want(vec![Id(1); MAX_ORIGINS])]
    {
        let bytes = message.encode();
        assert!(bytes.len() + OVERHEAD <= MAX_DATAGRAM);
        assert_eq!(Message::decode(&bytes[..bytes.len() - 1]), None);
        assert_eq!(Message::decode(&bytes), Some(message));
    }
}
