//! Several interfaces add nothing to the traffic on a link, and their copies go unnoticed.

use std::{
    collections::BTreeSet,
    net::{Ipv4Addr, UdpSocket},
};

use super::{interfaces::pair, lab::Lab};
use crate::{
    harness::{GROUP, Player},
    support::PATIENCE,
};

const TURNS: usize = 20;

/// Turns, and waits each time until the witness has seen it, so that each turn is a datagram.
fn turn_and_quit(player: &mut Player, witness: &mut Player) {
    for _ in 0..TURNS {
        let dir = witness.view.others[0].dir;
        player.send("left");
        witness.wait_until("the turn", |view| view.others[0].dir != dir);
    }
    player.send("quit");
}

#[test]
#[ignore = "needs root"]
fn a_host_with_a_cable_and_wifi_to_one_network_sends_each_datagram_there_once() {
    let lab = Lab::new(3, 0);
    lab.switch.plug(&lab.hosts[0], "wlan0", "192.0.2.101/24");
    let [mut ann, mut bob] = pair(&lab, "");
    let wire = lab.hosts[2].enter(|| UdpSocket::bind((GROUP, 5244)).unwrap());
    wire.join_multicast_v4(&GROUP, &Ipv4Addr::UNSPECIFIED).unwrap();
    wire.set_read_timeout(Some(PATIENCE)).unwrap();
    turn_and_quit(&mut ann, &mut bob);

    let (mut seen, mut buffer) = (BTreeSet::new(), [0; 1200]);
    let is_farewell = |datagram: &[u8]| datagram[23] & 1 == 1;
    while !is_farewell(&buffer) {
        let length = wire.recv(&mut buffer).unwrap();
        assert!(seen.insert(buffer[..length].to_vec()), "a datagram was sent twice");
    }
    assert!(seen.len() > TURNS);
}

#[test]
#[ignore = "needs root"]
fn a_datagram_heard_on_several_interfaces_counts_once_and_is_no_loss() {
    let lab = Lab::new(2, 0);
    lab.switch.plug(&lab.hosts[0], "wlan0", "192.0.2.101/24");
    lab.hosts[0].run("echo 0 | tee /proc/sys/net/ipv4/conf/*/rp_filter");
    let sniffer = lab.hosts[0].spawn("--sniff");
    sniffer.wait_for_warning("listening");
    let [mut ann, mut bob] = pair(&lab, "");
    turn_and_quit(&mut ann, &mut bob);
    bob.send("quit");

    let (mut seen, mut farewells) = (BTreeSet::new(), 0);
    while farewells < 6 {
        let line = sniffer.next_line();
        let (_, state) = line.split_once(" B  ").unwrap();
        assert!(!state.contains("LOSS"), "{line}");
        if state.contains("LEAVING") {
            farewells += 1;
        } else {
            assert!(seen.insert(state.to_owned()), "shown twice: {line}");
        }
    }
    assert!(seen.len() > TURNS);
}
