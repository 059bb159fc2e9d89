//! Nobody can aim the game at a third party, or make a table grow without end.

use std::{net::SocketAddr, time::Duration};

use proptest::prelude::*;

use super::{Host, KEY, LAN, address, converse, is_heard, seconds, state};
use crate::mazewar::{
    protocol::links::{
        Received, Route,
        dials::{
            FIRST_ATTEMPTS, MAX_DIALS, MAX_DIALS_PER_INTRODUCER, MAX_DIALS_PER_NETWORK,
            RATION_PERIOD, SPARE_ATTEMPTS,
        },
        message::{HELLO_BYTES, Message, RosterEntry},
        neighbours::MAX_NEIGHBOURS,
        origins::MAX_ORIGINS,
        validation::{ATTEMPTS, MAX_ANSWERED},
    },
    rules::Id,
};

const BYSTANDER: u16 = 999;

fn introduce(host: &mut Host, introducer: SocketAddr, address: SocketAddr) {
    host.tell(
        introducer,
        &Message::Roster(vec![RosterEntry { id: Id(77), address: Some(address) }]),
    );
}

#[test]
fn a_conversation_replayed_from_another_address_gets_a_few_answers_and_no_more_bytes() {
    for key in [None, Some(&*KEY)] {
        let (mut listener, mut joiner) = (Host::unicast(1, &[], key), Host::unicast(2, &[1], key));
        joiner.links.send(joiner.now, &state(2, 1));
        let recording = converse(&mut joiner, &mut listener);
        let (bystander, mut answers) = (Route::Unicast(address(BYSTANDER)), 0);
        for (datagram, sequence) in recording.iter().cycle().zip(1..500) {
            listener.links.send(listener.now, &state(1, sequence));
            assert_eq!(listener.receive(bystander, datagram), None);
            let answer = listener.sends_to(bystander, Duration::from_millis(100));
            assert!(answer.concat().len() <= datagram.len());
            answers += answer.len();
        }
        assert_eq!(answers, ATTEMPTS as usize);
    }
}

#[test]
fn an_address_that_is_introduced_again_and_again_gets_a_few_hellos() {
    let (mut listener, joiner) = Host::linked(None);
    let mut sent = Vec::new();
    for sequence in 0..300 {
        introduce(&mut listener, joiner.address, address(BYSTANDER));
        listener.links.send(listener.now, &state(1, sequence));
        sent.extend(listener.sends_to(Route::Unicast(address(BYSTANDER)), seconds(1)));
    }
    assert_eq!(
        sent.iter().map(Vec::len).collect::<Vec<_>>(),
        [HELLO_BYTES; FIRST_ATTEMPTS as usize]
    );
}

#[test]
fn a_stranger_cannot_introduce_anybody() {
    let mut listener = Host::unicast(1, &[], None);
    introduce(&mut listener, address(2), address(BYSTANDER));
    assert_eq!(listener.run(seconds(10)), []);
}

#[test]
fn no_introduction_leads_to_a_group_or_to_our_own_loopback() {
    let (mut listener, joiner) = Host::linked(None);
    let addresses = "224.1.1.1:9 255.255.255.255:9 0.0.0.0:9 127.0.0.1:9 [::1]:9 [::ffff:127.0.0.1]:9 10.9.9.9:0";
    for address in addresses.split(' ') {
        introduce(&mut listener, joiner.address, address.parse().unwrap());
    }
    assert!(listener.run(seconds(1)).iter().all(|sent| sent.to == joiner.route()));
}

/// How many of the addresses are dialled, when each of so many joiners introduces them all.
fn dialled(introducers: u16, addresses: &[SocketAddr]) -> usize {
    let mut listener = Host::unicast(1, &[], None);
    let mut joiners: Vec<_> =
        (0..introducers).map(|it| Host::unicast(2 + it, &[1], None)).collect();
    for joiner in &mut joiners {
        converse(joiner, &mut listener);
    }
    for joiner in &joiners {
        for &address in addresses {
            introduce(&mut listener, joiner.address, address);
        }
    }
    let routes: Vec<_> = listener.run(Duration::ZERO).into_iter().map(|sent| sent.to).collect();
    addresses.iter().filter(|&&address| routes.contains(&Route::Unicast(address))).count()
}

#[test]
fn only_so_many_introductions_are_followed_for_each_introducer_and_in_all() {
    let addresses: Vec<_> = (100..100 + 2 * MAX_DIALS as u16).map(address).collect();
    assert_eq!(dialled(1, &addresses), MAX_DIALS_PER_INTRODUCER);
    assert_eq!(dialled(6, &addresses), MAX_DIALS);
}

#[test]
fn only_a_few_ports_of_one_address_or_addresses_of_one_ipv6_network_are_dialled() {
    for pattern in ["192.0.2.1:N", "[2001:db8::N]:5245"] {
        let numbered = |number: u16| pattern.replace('N', &number.to_string()).parse().unwrap();
        assert_eq!(dialled(3, &Vec::from_iter((1..100).map(numbered))), MAX_DIALS_PER_NETWORK);
    }
}

#[test]
fn players_who_share_an_address_and_answer_are_all_linked() {
    let (mut listener, joiner) = Host::linked(None);
    for number in 100..132 {
        let address = ([192, 0, 2, 1], number).into();
        let mut player = Host { address, ..Host::unicast(number, &[], None) };
        introduce(&mut listener, joiner.address, address);
        converse(&mut listener, &mut player);
        assert!(is_heard(&mut player, &mut listener, &state(number.into(), 1)));
    }
}

#[test]
fn a_player_that_is_lost_again_and_again_earns_its_address_only_a_ration_of_hellos() {
    let (mut listener, joiner) = Host::linked(None);
    let mut times = Vec::new();
    for sequence in 1..1000 {
        introduce(&mut listener, joiner.address, address(BYSTANDER));
        listener.receive(LAN, &state(77, sequence));
        let hellos = listener.sends_to(Route::Unicast(address(BYSTANDER)), seconds(3));
        times.extend(hellos.iter().map(|_| listener.now));
    }
    let ration = (FIRST_ATTEMPTS + SPARE_ATTEMPTS) as usize;
    assert!(times.len() > 4 * ration, "it gave up after {}", times.len());
    // The times are rounded up to the next 3 s.
    let least = RATION_PERIOD - seconds(3);
    assert!(times.windows(ration + 1).all(|run| run[ration] - run[0] >= least));
}

#[test]
fn a_player_that_is_lost_for_good_earns_its_address_one_ration() {
    let (mut listener, joiner) = Host::linked(None);
    introduce(&mut listener, joiner.address, address(BYSTANDER));
    listener.receive(LAN, &state(77, 1));
    let hellos = listener.sends_to(Route::Unicast(address(BYSTANDER)), seconds(7200));
    assert_eq!(hellos.len() as u32, FIRST_ATTEMPTS + SPARE_ATTEMPTS);
}

#[test]
fn hellos_from_countless_addresses_keep_nobody_out() {
    let (mut listener, mut joiner) = (Host::unicast(1, &[], None), Host::unicast(2, &[1], None));
    let hello = Host::unicast(3, &[1], None).run(Duration::ZERO).remove(0).bytes;
    for number in 100..100 + 2 * MAX_ANSWERED as u16 {
        listener.receive(Route::Unicast(address(number)), &hello);
    }
    assert_eq!(listener.run(seconds(10)).len(), 2 * MAX_ANSWERED);
    converse(&mut joiner, &mut listener);
    assert!(is_heard(&mut joiner, &mut listener, &state(2, 1)));
}

#[test]
fn a_full_table_of_neighbours_makes_room_only_by_forgetting_a_silent_one() {
    let mut listener = Host::unicast(1, &[], None);
    let is_admitted = |listener: &mut Host, number| {
        let mut joiner = Host::unicast(number, &[1], None);
        converse(&mut joiner, listener);
        is_heard(&mut joiner, listener, &state(2, number.into()))
    };
    let admitted = (2..MAX_NEIGHBOURS as u16 + 10).filter(|&it| is_admitted(&mut listener, it));
    assert_eq!(admitted.count(), MAX_NEIGHBOURS);
    listener.run(seconds(5));
    assert!(is_admitted(&mut listener, 500));
}

#[test]
fn invented_players_fill_a_roster_only_so_far_and_do_not_silence_our_own() {
    let (mut listener, mut joiner) = Host::linked(None);
    for id in 100..100 + 2 * MAX_ORIGINS as u32 {
        listener.receive(LAN, &state(id, 1));
    }
    let mut offered = 0;
    for datagram in listener.sends_to(joiner.route(), seconds(1)) {
        if let Some(Message::Roster(entries)) = Message::decode(&datagram) {
            offered += entries.len();
        }
    }
    assert_eq!(offered, MAX_ORIGINS);
    assert!(is_heard(&mut listener, &mut joiner, &state(1, 1)));
}

#[test]
fn only_new_and_valid_states_are_relayed() {
    let (mut listener, joiner) = Host::linked(None);
    listener.tell(joiner.address, &Message::Want(vec![Id(7)]));
    let cut_short = state(7, 9)[..20].to_vec();
    for datagram in [state(7, 5), state(7, 5), state(7, 4), cut_short, state(8, 1), state(7, 6)] {
        listener.receive(LAN, &datagram);
    }
    // This one waited in the socket while the process was suspended.
    let (arrived, bytes) = (listener.now - seconds(2), state(7, 7));
    let old = Received { from: LAN, sender: address(0), arrived, bytes };
    assert_eq!(listener.links.handle_datagram(listener.now, &old), Some(state(7, 7)));

    let sent = listener.sends_to(joiner.route(), Duration::ZERO);
    let relayed: Vec<_> = sent.iter().filter_map(|bytes| Message::decode(bytes)?.state()).collect();
    assert_eq!(relayed, [state(7, 5), state(7, 6)]);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_bytes_are_survived_and_a_stranger_never_gets_more_back(
        start in prop::sample::select(vec![
            &b"\x01"[..], b"\x02", b"\x03", b"\x04", b"\x05", b"\x06", b"\x07",
            b"MZL\x01", b"MZR\x01", b"MZS\x01", b"",
        ]),
        rest in prop::collection::vec(prop_oneof![0..8_u8, any::<u8>()], 0..140),
    ) {
        let (mut listener, joiner) = Host::linked(None);
        let (datagram, stranger) = ([start, &rest].concat(), Route::Unicast(address(BYSTANDER)));
        listener.receive(stranger, &datagram);
        listener.receive(joiner.route(), &datagram);
        listener.receive(LAN, &datagram);
        prop_assert!(listener.sends_to(stranger, seconds(10)).concat().len() <= datagram.len());
    }
}
