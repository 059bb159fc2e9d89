//! Links, relays and bridges, one situation at a time.

use std::time::Duration;

use super::{
    Reach::{ConeNat, LanOnly, Open, SymmetricNat},
    Site,
};
use crate::mazewar::{
    rules::Command,
    tests::{Lan, Life, NORTH, SOUTH, Who, at, ms},
};

/// Delays that are shorter than, like and longer than the gaps between a newcomer's states.
const DELAYS: [Duration; 4] = [
    Duration::from_millis(1),
    Duration::from_millis(20),
    Duration::from_millis(45),
    Duration::from_millis(120),
];

impl Lan {
    /// Runs until everybody has joined, and the routes have settled.
    pub(super) fn settle(&mut self) {
        self.time_until(Self::all_see_each_other);
        self.run(ms(3000));
        self.assert_agreement();
    }

    /// Everybody turns five times a second, each at its own moment.
    pub(super) fn turn_about(&mut self, seconds: u32) {
        let players = self.all(Life::Running);
        for _ in 0..5 * seconds {
            for &who in &players {
                self.command(who, Command::Left);
                self.run(ms(200) / players.len() as u32);
            }
        }
    }

    /// The most bytes a second that any LAN carries for one player, during the activity.
    pub(super) fn busiest_lan_rate(&mut self, activity: impl FnOnce(&mut Self)) -> f64 {
        let started = self.now;
        self.topology.lan_bytes.clear();
        activity(self);
        let most = self.topology.lan_bytes.values().max().unwrap();
        *most as f64 / (self.now - started).as_secs_f64()
    }

    pub(super) fn datagrams_sent_in(&mut self, who: Who, time: Duration) -> usize {
        let before = self.hosts[who].datagrams_sent;
        self.run(time);
        self.hosts[who].datagrams_sent - before
    }
}

#[test]
fn players_who_can_reach_each_other_need_no_relay_and_outlive_the_one_they_joined() {
    let mut lan = Lan::new(0);
    let founder = lan.join_alone(Open, &[]);
    for reach in [Open, ConeNat, ConeNat] {
        lan.join_alone(reach, &[founder]);
    }
    lan.settle();
    // Each second: its own state, to its LAN and to three neighbours.
    assert_eq!(lan.datagrams_sent_in(founder, ms(10_000)), 10 * 4);

    lan.quit(founder);
    lan.turn_about(10);
    lan.assert_agreement();
    assert_eq!(lan.topology.complaints, 0);
}

#[test]
fn a_tag_scores_through_a_relay() {
    let mut lan = Lan::new(0);
    let relay = lan.join_at(Site { lan: 0, reach: Open }, &[], "relay", Some(at(30, NORTH)));
    let ann =
        lan.join_at(Site { lan: 1, reach: SymmetricNat }, &[relay], "ann", Some(at(1, NORTH)));
    let bob =
        lan.join_at(Site { lan: 2, reach: SymmetricNat }, &[relay], "bob", Some(at(4, SOUTH)));
    lan.settle();
    lan.command(ann, Command::Fire);
    lan.run(ms(1000));
    assert!(!lan.have_linked(ann, bob));
    assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
}

#[test]
fn a_relay_that_quits_hands_over_without_a_lost_state() {
    let mut lan = Lan::new(0);
    lan.net.unicast_delay = ms(20);
    let relay = lan.join_alone(Open, &[]);
    for reach in [SymmetricNat, SymmetricNat, Open] {
        lan.join_alone(reach, &[relay]);
        lan.settle();
    }
    lan.quit(relay);
    lan.turn_about(10);
    lan.assert_agreement();
    assert_eq!(lan.topology.complaints, 0);
}

#[test]
fn a_relay_stands_in_for_a_direct_link_only_while_that_is_cut() {
    let mut lan = Lan::new(0);
    let relay = lan.join_alone(Open, &[]);
    let [ann, bob] = [Open, Open].map(|reach| lan.join_alone(reach, &[relay]));
    lan.settle();
    lan.net.cut(&[ann], &[bob]);
    for _ in 0..200 {
        lan.run(ms(100));
        assert!(lan.sees(bob, ann) && lan.sees(ann, bob));
    }
    lan.assert_agreement();

    lan.net.heal();
    lan.run(ms(12_000));
    assert_eq!(lan.datagrams_sent_in(relay, ms(10_000)), 10 * 3);
}

#[test]
fn a_failed_dial_is_tried_again_after_earlier_outages_and_through_a_long_one() {
    let mut lan = Lan::new(0);
    let relay = lan.join_alone(Open, &[]);
    let [ann, bob] = [Open, SymmetricNat].map(|reach| lan.join_alone(reach, &[relay]));
    lan.net.split(&[ann], &[bob]);
    for _ in 0..2 {
        lan.run(ms(8000));
        lan.net.split(&[relay], &[ann, bob]);
        lan.run(ms(2000));
        lan.net.heal();
        lan.net.split(&[ann], &[bob]);
    }
    lan.settle();

    lan.crash(relay);
    lan.run(ms(20_000));
    lan.net.heal();
    lan.run(ms(40_000));
    assert!(lan.sees(ann, bob) && lan.sees(bob, ann));
}

#[test]
fn players_whose_dials_failed_try_again_when_their_relay_goes() {
    for end in [Lan::quit, Lan::crash] {
        let mut lan = Lan::new(0);
        let relay = lan.join_alone(Open, &[]);
        let [ann, bob] = [ConeNat; 2].map(|reach| lan.join_alone(reach, &[relay]));
        lan.net.split(&[ann], &[bob]);
        lan.run(ms(8000));
        lan.net.heal();
        lan.run(ms(60_000));
        assert!(!lan.have_linked(ann, bob));

        end(&mut lan, relay);
        for _ in 0..100 {
            lan.run(ms(100));
            assert!(lan.sees(ann, bob) && lan.sees(bob, ann));
        }
    }
}

#[test]
fn states_cross_a_chain_of_relays() {
    let mut lan = Lan::new(0);
    let mut chain = vec![lan.join_alone(Open, &[])];
    for next in 1..6 {
        lan.net.split(&[next], &chain[..next - 1]);
        chain.push(lan.join_alone(Open, &[next - 1]));
        lan.time_until(Lan::all_see_each_other);
    }
    lan.settle();
    lan.turn_about(5);
    lan.assert_agreement();
    assert_eq!(lan.topology.complaints, 0);
}

#[test]
fn joining_and_changing_routes_do_not_show_up_as_loss() {
    for (delay, seed) in DELAYS.into_iter().zip(0..) {
        let mut lan = Lan::new(seed);
        lan.net.unicast_delay = delay;
        let founder = lan.join_on(0, Open, &[]);
        let others = [
            (0, LanOnly),
            (1, ConeNat),
            (1, LanOnly),
            (2, SymmetricNat),
            (3, Open),
            (1, Open),
            (0, ConeNat),
        ];
        for (segment, reach) in others {
            lan.join_on(segment, reach, &[founder]);
            lan.turn_about(1);
        }
        lan.turn_about(6);
        lan.settle();
        assert_eq!(lan.topology.complaints, 0, "with a delay of {delay:?}");
    }
}

#[test]
fn links_that_form_loops_put_each_state_on_each_lan_once() {
    for seed in 0..4 {
        let mut lan = Lan::new(seed);
        lan.net.unicast_delay = ms(10);
        let founder = lan.join_on(0, Open, &[]);
        for (segment, reach) in
            [(0, Open), (0, LanOnly), (1, Open), (1, Open), (1, LanOnly), (2, Open)]
        {
            lan.join_on(segment, reach, &[founder]);
        }
        lan.settle();
        // One heartbeat a second, which may carry a coat.
        assert!([33.0, 36.0].contains(&lan.busiest_lan_rate(|lan| lan.run(ms(10_000)))));
    }
}

#[test]
fn a_second_bridge_takes_over_without_a_lost_state() {
    for first_to_go in [1, 2] {
        let mut lan = Lan::new(0);
        let remote = lan.join_alone(Open, &[]);
        let [.., plain] = [ConeNat, ConeNat, LanOnly].map(|reach| lan.join_on(0, reach, &[remote]));
        lan.settle();
        lan.quit(first_to_go);
        lan.turn_about(5);
        assert!(lan.sees(plain, remote) && lan.sees(remote, plain));
        assert_eq!(lan.topology.complaints, 0);
    }
}

#[test]
fn a_linked_host_on_two_lans_puts_each_state_on_each_once() {
    for seed in 0..4 {
        // A machine with containers: one joins it, and another only multicasts.
        let mut lan = Lan::new(seed);
        let host = lan.join_on(0, Open, &[]);
        lan.hosts[host].second_lan = Some(1);
        for (segment, reach) in [(0, LanOnly), (1, Open), (1, LanOnly)] {
            lan.join_on(segment, reach, &[host]);
        }
        lan.settle();
        // One heartbeat a second, which may carry a coat.
        assert!([33.0, 36.0].contains(&lan.busiest_lan_rate(|lan| lan.run(ms(10_000)))));
        lan.turn_about(3);
        assert_eq!(lan.topology.complaints, 0);
    }
}

#[test]
fn a_bridge_that_reaches_only_one_of_two_lans_leaves_the_other_to_a_second() {
    let mut lan = Lan::new(0);
    let remote = lan.join_alone(Open, &[]);
    for reach in [ConeNat, LanOnly] {
        lan.join_on(0, reach, &[remote]);
    }
    lan.settle();
    let second = lan.join_on(0, ConeNat, &[remote]);
    lan.hosts[second].second_lan = Some(1);
    lan.join_on(1, LanOnly, &[]);
    lan.settle();
}

#[test]
fn a_listener_with_no_link_keeps_its_lans_apart() {
    let mut lan = Lan::new(0);
    let host = lan.join_on(0, Open, &[]);
    lan.hosts[host].second_lan = Some(1);
    let [ann, bob] = [0, 1].map(|segment| lan.join_on(segment, LanOnly, &[]));
    lan.run(ms(3000));
    assert!(lan.sees(ann, host) && !lan.sees(ann, bob) && !lan.sees(bob, ann));
}

#[test]
fn nothing_is_bridged_onto_a_lan_with_no_other_player() {
    let mut lan = Lan::new(0);
    let ann = lan.join_on(0, Open, &[]);
    lan.join_on(1, ConeNat, &[ann]);
    lan.settle();
    assert_eq!(lan.topology.lan_bytes.len(), 2);
}

#[test]
fn a_farewell_is_relayed_and_bridged() {
    let mut lan = Lan::new(0);
    let founder = lan.join_on(0, Open, &[]);
    lan.join_on(0, LanOnly, &[]);
    let [leaver, _] = [SymmetricNat; 2].map(|reach| lan.join_alone(reach, &[founder]));
    lan.settle();
    lan.quit(leaver);
    lan.run(ms(5));
    lan.assert_agreement();
}

#[test]
fn a_relay_that_wakes_from_suspension_does_not_revive_a_dead_player() {
    let mut lan = Lan::new(0);
    let relay = lan.join_alone(Open, &[]);
    let [ann, bob] = [SymmetricNat; 2].map(|reach| lan.join_alone(reach, &[relay]));
    lan.settle();
    lan.suspend(relay);
    lan.run(ms(3000));
    lan.crash(bob);
    lan.run(ms(10_000));
    lan.resume(relay);
    lan.run(ms(2000));
    assert!(lan.sees(ann, relay) && !lan.sees(ann, bob));
}
