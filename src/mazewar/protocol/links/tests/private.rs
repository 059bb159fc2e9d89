//! Without the passphrase, nobody can join, read or disturb a game.

use std::time::Duration;

use super::{Host, KEY, LAN, OTHER_KEY, converse, is_heard, seconds, state};
use crate::mazewar::{
    protocol::links::{Config, GameKey, Joining, Mismatch, message::HelloRefusal, seal::OVERHEAD},
    rules::Maze,
};

fn on_the_lan(number: u16, key: Option<&GameKey>) -> Host {
    Host::new(number, Config { key: key.cloned(), ..Config::default() }, &Maze::built_in())
}

fn multicast(host: &mut Host, state: &[u8]) -> Vec<u8> {
    host.links.send(host.now, state);
    host.sends_to(LAN, Duration::ZERO).remove(0)
}

/// Ours, theirs, and what we are told.
fn mismatches() -> [(Option<&'static GameKey>, Option<&'static GameKey>, Mismatch); 3] {
    [
        (Some(&OTHER_KEY), Some(&KEY), Mismatch::OtherPassphrase),
        (None, Some(&KEY), Mismatch::NeedsPassphrase),
        (Some(&KEY), None, Mismatch::HasNoPassphrase),
    ]
}

#[test]
fn a_sealed_state_opens_only_with_the_same_key_and_never_looks_the_same() {
    let (mut ann, plain) = (on_the_lan(1, Some(&KEY)), state(1, 1));
    let (first, second) = (multicast(&mut ann, &plain), multicast(&mut ann, &plain));
    assert_eq!(first.len(), plain.len() + OVERHEAD);
    assert!(first != second && !first.windows(8).any(|bytes| bytes == &plain[..8]));

    assert_eq!(on_the_lan(2, Some(&KEY)).receive(LAN, &first), Some(plain));
    assert_eq!(on_the_lan(3, Some(&OTHER_KEY)).receive(LAN, &first), None);
}

#[test]
fn a_state_that_is_unsealed_altered_or_cut_short_is_ignored() {
    let (mut ann, mut bob) = (on_the_lan(1, Some(&KEY)), on_the_lan(2, Some(&KEY)));
    assert_eq!(bob.receive(LAN, &state(1, 1)), None);
    let sealed = multicast(&mut ann, &state(1, 1));
    for index in 0..sealed.len() {
        let mut altered = sealed.clone();
        altered[index] ^= 1;
        assert_eq!(bob.receive(LAN, &altered), None);
        assert_eq!(bob.receive(LAN, &sealed[..index]), None);
    }
}

#[test]
fn all_that_goes_by_unicast_is_sealed_too() {
    let [mut listener, mut joiner] =
        [(1, &[][..]), (2, &[1])].map(|(number, joins)| Host::unicast(number, joins, Some(&KEY)));
    let said = converse(&mut joiner, &mut listener);
    assert!(said.len() >= 2 && said.iter().all(|datagram| KEY.open(datagram).is_some()));
    assert!(is_heard(&mut joiner, &mut listener, &state(2, 1)));
}

#[test]
fn a_joiner_with_the_wrong_passphrase_soon_learns_why_it_failed() {
    for (ours, theirs, mismatch) in mismatches() {
        let [mut listener, mut joiner] =
            [Host::unicast(1, &[], theirs), Host::unicast(2, &[1], ours)];
        converse(&mut joiner, &mut listener);
        joiner.run(seconds(1));
        assert_eq!(joiner.links.joining(), Joining::Failed);
        assert_eq!(joiner.mismatched_hosts(), [(listener.address, mismatch)]);
        assert_eq!(listener.run(seconds(60)), []);
    }
}

#[test]
fn a_forged_refusal_neither_stops_a_join_nor_breaks_a_link() {
    let refusal = HelloRefusal { is_private: true }.encode();
    let [mut listener, mut joiner] =
        [(1, &[][..]), (2, &[1])].map(|(number, joins)| Host::unicast(number, joins, Some(&KEY)));
    joiner.receive(listener.route(), &refusal);
    converse(&mut joiner, &mut listener);
    joiner.receive(listener.route(), &refusal);
    assert_eq!((joiner.links.joining(), joiner.mismatched_hosts()), (Joining::Done, vec![]));
    assert!(is_heard(&mut joiner, &mut listener, &state(2, 1)));
}

#[test]
fn only_a_player_who_is_alone_is_told_of_another_game_on_the_lan() {
    for (ours, theirs, mismatch) in mismatches() {
        let (mut ann, mut bob) = (on_the_lan(1, ours), on_the_lan(2, ours));
        ann.receive(LAN, &multicast(&mut on_the_lan(3, theirs), &state(3, 1)));
        assert_eq!(ann.links.other_game(), None, "her own game has had no time to answer");
        ann.run(seconds(1));
        assert_eq!(ann.links.other_game(), Some(mismatch));
        ann.receive(LAN, &multicast(&mut bob, &state(2, 1)));
        assert_eq!(ann.links.other_game(), None);
    }
}
