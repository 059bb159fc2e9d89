//! The handshake, and what becomes of a link afterwards.

use std::time::Duration;

use super::{Host, KEY, LAN, address, converse, is_heard, seconds, state};
use crate::{
    grid::{Grid, Pos},
    mazewar::{
        protocol::{
            links::{
                Config, Joining, LanId, Mismatch, Route,
                bridge::SPECTATOR,
                dials::SLOW_ATTEMPTS,
                message::Message,
                validation::{ATTEMPTS, RETRY},
            },
            wire::LinkFlag,
        },
        rules::Maze,
    },
};

/// Its floor reaches two of the edges.
fn other_maze() -> Maze {
    Maze::new(Grid::from_fn(Maze::SIZE, |Pos { x, y }| x != 31 && y != 0)).unwrap()
}

fn in_other_maze(number: u16, joins: &[u16]) -> Host {
    let unicast = Some(joins.iter().copied().map(address).collect());
    Host::new(number, Config { unicast, ..Config::default() }, &other_maze())
}

#[test]
fn with_no_options_states_go_to_the_lan_unchanged_and_nothing_else_is_sent() {
    let mut host = Host::new(1, Config::default(), &Maze::built_in());
    host.links.send(host.now, &state(1, 1));
    assert_eq!(host.receive(LAN, &state(2, 1)), Some(state(2, 1)));
    let sent: Vec<_> = host.run(seconds(60)).into_iter().map(|it| (it.to, it.bytes)).collect();
    assert_eq!(sent, [(Route::Lan(LanId::ALL), state(1, 1))]);
}

#[test]
fn a_spectator_speaks_only_to_have_a_linked_host_bridge_for_it() {
    let (mut listener, mut joiner) = Host::linked(None);
    let mut spectator = Host::new(3, Config::default(), &Maze::built_in());
    spectator.links.become_spectator();
    spectator.receive(LAN, &state(9, 1));
    assert_eq!(spectator.run(Duration::ZERO), []);

    assert!(is_heard(&mut joiner, &mut listener, &state(2, 1)));
    listener.links.send(listener.now, &state(1, 1));
    let multicast = listener.sends_to(LAN, seconds(1));
    assert_eq!(multicast.len(), 1, "it bridged for nobody");
    for _ in 0..3 {
        spectator.receive(LAN, &multicast[0]);
    }
    let [request] = spectator.sends_to(LAN, Duration::ZERO).try_into().unwrap();
    assert_eq!(listener.receive(LAN, &request), None);
    let mut bridged = state(2, 1);
    LinkFlag::Bridged.set(&mut bridged);
    assert_eq!(listener.sends_to(LAN, Duration::ZERO), [bridged]);
}

#[test]
fn a_state_is_bridged_only_to_the_lans_where_it_has_not_been() {
    let (mut listener, _joiner) = Host::linked(None);
    let lans = [1, 2, 3].map(|number| Route::Lan(LanId(number)));
    listener.receive(lans[2], SPECTATOR);
    for &lan in &lans[..2] {
        listener.receive(lan, &state(7, 1));
    }
    let routes = listener.run(seconds(1)).into_iter().map(|sent| sent.to);
    assert_eq!(routes.filter(|to| lans.contains(to)).collect::<Vec<_>>(), [lans[2]]);
}

#[test]
fn a_joiner_learns_the_maze() {
    let (mut listener, mut joiner) = (in_other_maze(1, &[]), Host::unicast(2, &[1], None));
    assert_eq!(joiner.links.joining(), Joining::Waiting);
    converse(&mut joiner, &mut listener);
    assert_eq!(joiner.links.joining(), Joining::Done);
    assert_eq!([listener.links.maze(), joiner.links.maze()], [Some(&other_maze()); 2]);
}

#[test]
fn two_hosts_that_join_each_other_agree_on_a_maze() {
    for number in 2..10 {
        let (mut one, mut other) = (in_other_maze(1, &[number]), Host::unicast(number, &[1], None));
        converse(&mut one, &mut other);
        assert_eq!([one.links.joining(), other.links.joining()], [Joining::Done; 2]);
        assert_eq!(one.links.maze(), other.links.maze());
    }
}

#[test]
fn a_second_game_in_another_maze_is_not_linked() {
    let (mut first, mut second) = (Host::unicast(1, &[], None), in_other_maze(2, &[]));
    let mut joiner = Host::unicast(3, &[1, 2], None);
    converse(&mut joiner, &mut first);
    joiner.run(Duration::from_millis(399));
    joiner.now += Duration::from_millis(1);
    assert!(!converse(&mut joiner, &mut second).is_empty());
    assert!(is_heard(&mut joiner, &mut first, &state(3, 1)));
    assert!(!is_heard(&mut joiner, &mut second, &state(3, 2)));
    assert_eq!(joiner.mismatched_hosts(), [(second.address, Mismatch::OtherMaze)]);
}

#[test]
fn a_second_listener_that_starts_late_is_found() {
    let (mut first, mut joiner) = (Host::unicast(1, &[], None), Host::unicast(3, &[1, 2], None));
    converse(&mut joiner, &mut first);
    joiner.run(seconds(60));
    let mut second = Host::unicast(2, &[], None);
    joiner.now += seconds(60);
    converse(&mut joiner, &mut second);
    assert!(is_heard(&mut joiner, &mut second, &state(3, 1)));
}

#[test]
fn a_second_listener_that_never_starts_is_given_up_in_the_end() {
    let (mut first, mut joiner) = (Host::unicast(1, &[], None), Host::unicast(3, &[1, 2], None));
    converse(&mut joiner, &mut first);
    let hellos = joiner.sends_to(Route::Unicast(address(2)), seconds(2 * 3600));
    // The first went while it spoke to the other.
    assert_eq!(1 + hellos.len() as u32, ATTEMPTS + SLOW_ATTEMPTS);
}

#[test]
fn a_joiner_learns_why_its_restarted_listener_makes_no_link() {
    for (restarted, mismatch) in [
        (in_other_maze(7, &[]), Mismatch::OtherMaze),
        (Host::unicast(7, &[], Some(&KEY)), Mismatch::NeedsPassphrase),
    ] {
        let (_, mut joiner) = Host::linked(None);
        joiner.now += seconds(5);
        converse(&mut joiner, &mut Host { address: address(1), ..restarted });
        assert_eq!(joiner.links.lost_contact(), Some(address(1)));
        assert_eq!(joiner.mismatched_hosts(), [(address(1), mismatch)]);

        joiner.now += seconds(1);
        converse(&mut joiner, &mut Host { address: address(1), ..Host::unicast(8, &[], None) });
        joiner.run(seconds(10));
        assert_eq!(joiner.mismatched_hosts(), []);
    }
}

#[test]
fn a_roster_names_every_address_that_a_host_has_validated() {
    let (mut listener, asker) = Host::linked(None);
    let mut dual = Host::unicast(3, &[1], None);
    let addresses = [dual.address, "[2001:db8::3]:5245".parse().unwrap()];
    for address in addresses {
        dual.address = address;
        converse(&mut dual, &mut listener);
        dual.now += seconds(2);
    }
    assert!(is_heard(&mut dual, &mut listener, &state(3, 1)));
    let mut named = Vec::new();
    for datagram in listener.sends_to(asker.route(), seconds(1)) {
        if let Some(Message::Roster(entries)) = Message::decode(&datagram) {
            named = entries.iter().filter_map(|entry| entry.address).collect();
        }
    }
    named.sort();
    assert_eq!(named, addresses);
}

#[test]
fn joining_fails_within_five_seconds_if_nobody_answers() {
    let mut joiner = Host::unicast(2, &[1], None);
    assert_eq!(joiner.run(seconds(5)).len(), ATTEMPTS as usize);
    assert_eq!(joiner.links.joining(), Joining::Failed);
    assert_eq!(joiner.run(seconds(3600)), []);
}

#[test]
fn a_host_does_not_join_itself() {
    let mut host = Host::unicast(1, &[1], None);
    for hello in host.sends_to(host.route(), Duration::ZERO) {
        host.receive(host.route(), &hello);
    }
    assert_eq!(host.run(Duration::ZERO), []);
    assert_eq!(host.links.joining(), Joining::Waiting);
}

#[test]
fn a_host_with_two_addresses_is_sent_each_state_once() {
    let (mut listener, mut joiner) = (Host::unicast(1, &[], None), Host::unicast(2, &[1, 3], None));
    converse(&mut joiner, &mut listener);
    listener.address = address(3);
    joiner.now += Duration::from_millis(400);
    assert!(!converse(&mut joiner, &mut listener).is_empty());

    joiner.links.send(joiner.now, &state(2, 1));
    let sent = joiner.run(Duration::ZERO);
    assert_eq!(sent.iter().filter(|sent| matches!(sent.to, Route::Unicast(_))).count(), 1);
}

#[test]
fn a_link_follows_a_joiner_to_its_new_address() {
    let (mut listener, mut joiner) = Host::linked(None);
    joiner.address = address(9);
    assert!(!is_heard(&mut joiner, &mut listener, &state(2, 1)));
    joiner.now += seconds(2);
    converse(&mut joiner, &mut listener);
    assert!(is_heard(&mut joiner, &mut listener, &state(2, 2)));
    assert!(is_heard(&mut listener, &mut joiner, &state(1, 1)));
}

#[test]
fn a_joiner_finds_its_listener_again_however_much_later_it_is_restarted() {
    let (mut listener, mut joiner) = Host::linked(None);
    listener.links.leave(listener.now);
    converse(&mut listener, &mut joiner);
    assert_eq!(joiner.links.lost_contact(), Some(address(1)));
    joiner.run(seconds(3600));

    let mut restarted = Host { address: address(1), ..Host::unicast(7, &[], None) };
    joiner.now += seconds(5);
    converse(&mut joiner, &mut restarted);
    assert!(is_heard(&mut joiner, &mut restarted, &state(2, 1)));
    assert_eq!(joiner.links.lost_contact(), None);
}

#[test]
fn a_listener_forgets_a_joiner_that_leaves_at_once_and_one_that_dies_in_the_end() {
    let (mut listener, mut joiner) = Host::linked(None);
    joiner.links.leave(joiner.now);
    converse(&mut joiner, &mut listener);
    assert_eq!(listener.run(seconds(60)), []);

    let (mut listener, _dead) = Host::linked(None);
    assert!(!listener.run(seconds(15 * 60)).is_empty());
    assert_eq!(listener.links.next_deadline(), None);
}

#[test]
fn one_hello_completes_a_handshake_whose_last_message_was_lost() {
    let (mut listener, mut joiner) = (Host::unicast(1, &[], None), Host::unicast(2, &[1], None));
    let [hello] = joiner.sends_to(listener.route(), Duration::ZERO).try_into().unwrap();
    listener.receive(joiner.route(), &hello);
    let [answer] = listener.sends_to(joiner.route(), Duration::ZERO).try_into().unwrap();
    joiner.receive(listener.route(), &answer);
    joiner.run(Duration::ZERO);

    let [retry] = joiner.sends_to(listener.route(), RETRY).try_into().unwrap();
    listener.receive(joiner.route(), &retry);
    assert!(is_heard(&mut joiner, &mut listener, &state(2, 1)));
}
