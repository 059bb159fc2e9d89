//! Networks as people have them: with no gateway, with a VPN, and changing in the middle of a game.

use nix::sys::signal::Signal;

use super::lab::{Host, Lab, Switch};
use crate::harness::{Player, wait_for_agreement};

/// A tunnel that takes over all routes, as a VPN's does. It leads nowhere.
const VPN: &str = "ip tuntap add tun0 mode tun; ip address add 10.8.0.2/24 dev tun0
                   ip link set tun0 up
                   ip route add 0.0.0.0/1 dev tun0; ip route add 128.0.0.0/1 dev tun0";

/// Ann on the first host and Bob on the second, once they have met.
pub fn pair(lab: &Lab, anns_options: &str) -> [Player; 2] {
    let mut players = [lab.hosts[0].join(&format!("ann {anns_options}")), lab.hosts[1].join("bob")];
    wait_for_agreement(&mut players);
    players
}

/// Each player turns, and all see it. What was heard before this call cannot satisfy it.
#[track_caller]
pub fn assert_in_contact<'a>(players: impl IntoIterator<Item = &'a mut Player>) {
    let mut players: Vec<_> = players.into_iter().collect();
    for player in &mut players {
        let dir = player.catch_up().me.rat.dir;
        player.send("left");
        player.wait_until("its turn", |view| view.me.rat.dir != dir);
    }
    wait_for_agreement(players);
}

#[test]
#[ignore = "needs root"]
fn a_lan_needs_no_gateway() {
    let lab = Lab::new(2, 0);
    for host in &lab.hosts {
        host.run("ip route del default");
    }
    assert_in_contact(&mut pair(&lab, ""));
}

#[test]
#[ignore = "needs root"]
fn a_vpn_takes_nobody_off_the_lan_whenever_it_comes_up() {
    let lab = Lab::new(2, 0);
    lab.hosts[0].run(VPN);
    let mut players = pair(&lab, "");
    lab.hosts[1].run(VPN);
    assert_in_contact(&mut players);
}

#[test]
#[ignore = "needs root"]
fn a_vpn_whose_addresses_overlap_the_lans_does_not_stand_in_for_it() {
    let lab = Lab::new(2, 0);
    let far_ends = [Switch::new(), Switch::new()];
    for (host, far_end) in lab.hosts.iter().zip(&far_ends) {
        far_end.plug(host, "vpn0", "192.0.2.200/24");
        host.run("ip link set vpn0 multicast off; ip route add 224.0.0.0/4 dev vpn0");
    }
    assert_in_contact(&mut pair(&lab, ""));
}

#[test]
#[ignore = "needs root"]
fn an_interface_that_is_no_lan_is_used_only_while_the_group_is_routed_there() {
    let (switch, hosts) = (Switch::new(), [Host::offline(), Host::offline()]);
    switch.plug(&hosts[0], "vpn0", "192.0.2.1/24");
    switch.plug(&hosts[1], "eth0", "192.0.2.2/24");
    hosts[0].run("ip link set vpn0 multicast off");
    let mut players = [hosts[0].join("ann"), hosts[1].join("bob")];
    players[1].process.wait_for_warning("nobody heard yet");

    hosts[0].run("ip route add 224.0.0.0/4 dev vpn0");
    assert_in_contact(&mut players);
    hosts[0].run("ip route del 224.0.0.0/4");
    players[1].wait_for_names(&["bob"]);
}

#[test]
#[ignore = "needs root"]
fn the_routed_interface_needs_no_address_of_its_own() {
    let lab = Lab::new(2, 0);
    lab.hosts[0].run(
        "ip address flush dev eth0; ip address add 192.0.2.1/32 dev lo
         ip route add default dev eth0",
    );
    assert_in_contact(&mut pair(&lab, ""));
}

#[test]
#[ignore = "needs root"]
fn a_game_moves_from_the_cable_to_a_wifi_that_appears_later() {
    let lab = Lab::new(2, 0);
    let mut players = pair(&lab, "");
    lab.switch.plug(&lab.hosts[0], "wlan0", "192.0.2.101/24");
    lab.hosts[0].run("ip link del eth0");
    assert_in_contact(&mut players);
}

#[test]
#[ignore = "needs root"]
fn wifi_takes_over_from_a_cable_that_loses_its_carrier_or_just_goes_dead() {
    for fault in ["down", "nomaster"] {
        let lab = Lab::new(2, 0);
        lab.switch.plug(&lab.hosts[0], "wlan0", "192.0.2.101/24");
        lab.hosts[0].run("echo 0 | tee /proc/sys/net/ipv4/conf/*/rp_filter");
        let mut players = pair(&lab, "");
        lab.switch.host.run(&format!("ip link set port0 {fault}"));
        assert_in_contact(&mut players);
    }
}

#[test]
#[ignore = "needs root"]
fn a_player_who_starts_with_no_interface_at_all_joins_when_a_network_appears() {
    let (lab, laptop) = (Lab::new(1, 0), Host::offline());
    laptop.run("ip link set lo down");
    let mut players = [laptop.join("ann"), lab.hosts[0].join("bob")];
    players[0].process.wait_for_warning("no network: even loopback is down");
    lab.switch.plug(&laptop, "wlan0", "192.0.2.101/24");
    assert_in_contact(&mut players);
}

#[test]
#[ignore = "needs root"]
fn a_chosen_interface_survives_a_change_of_address_and_being_made_anew() {
    for choice in ["eth0", "192.0.2.1"] {
        let lab = Lab::new(2, 0);
        let mut players = pair(&lab, &format!("--interface {choice}"));
        lab.hosts[0].run("ip address flush dev eth0");
        players[0].process.wait_for_warning("no network: eth0 is down or has no IPv4 address");
        lab.hosts[0].run("ip address add 192.0.2.77/24 dev eth0");
        assert_in_contact(&mut players);

        lab.hosts[0].run("ip link del eth0");
        lab.switch.plug(&lab.hosts[0], "eth0", "192.0.2.78/24");
        assert_in_contact(&mut players);
    }
}

#[test]
#[ignore = "needs root"]
fn a_host_on_two_networks_plays_on_both_unless_one_is_chosen() {
    // Even two networks that use the same addresses are told apart.
    for subnet in ["198.51.100", "192.0.2"] {
        let (lab, other, remote) = (Lab::new(2, 0), Switch::new(), Host::offline());
        other.plug(&lab.hosts[0], "eth1", &format!("{subnet}.11/24"));
        other.plug(&remote, "eth0", &format!("{subnet}.12/24"));
        lab.hosts[0].run("echo 0 | tee /proc/sys/net/ipv4/conf/*/rp_filter");
        let [mut ann, mut bob] = pair(&lab, "");
        let (mut cat, mut dan) = (remote.join("cat"), lab.hosts[0].join("dan --interface eth1"));
        ann.wait_for_names(&["ann", "bob", "cat", "dan"]);
        cat.wait_for_names(&["ann", "cat", "dan"]);
        dan.wait_for_names(&["ann", "cat", "dan"]);
        assert_eq!(bob.catch_up().names(), ["ann", "bob"]);
    }
}

/// More than the 20 memberships that the kernel allows one socket.
#[test]
#[ignore = "needs root"]
fn the_last_of_many_interfaces_is_played_on() {
    let (lab, server) = (Lab::new(1, 0), Host::offline());
    server.run(
        "for n in $(seq 40); do
             echo link add dead$n up type veth peer name end$n
             echo link set end$n up
             echo address add 10.0.$n.1/24 dev dead$n
         done | ip -batch -",
    );
    lab.switch.plug(&server, "eth0", "192.0.2.101/24");
    let mut players = [server.join("ann"), lab.hosts[0].join("bob")];
    assert_in_contact(&mut players);
}

#[test]
#[ignore = "needs root"]
fn a_change_during_a_suspension_is_noticed_though_the_kernel_dropped_word_of_it() {
    let (lab, laptop) = (Lab::new(1, 0), Host::offline());
    let mut players = [laptop.join("ann"), lab.hosts[0].join("bob")];
    players[0].process.signal(Signal::SIGSTOP);
    laptop.run("for n in $(seq 2000); do echo route add blackhole 10.0.0.0/8 metric $n; done | ip -batch -");
    lab.switch.plug(&laptop, "wlan0", "192.0.2.101/24");
    players[0].process.signal(Signal::SIGCONT);
    assert_in_contact(&mut players);
}

#[test]
#[ignore = "needs root"]
fn a_ttl_of_0_is_this_machine_both_ways() {
    let lab = Lab::new(2, 0);
    let (ann, mut bob) = (lab.hosts[0].join("ann"), lab.hosts[1].join("bob --ttl 0"));
    ann.process.wait_for_warning("mazewar: nobody heard yet on eth0, port 5244\n");
    bob.process.wait_for_warning("mazewar: nobody heard yet on loopback, port 5244\n");

    // Cat is on this machine, but not on loopback.
    let mut cat = lab.hosts[1].join("cat --ttl 0 --interface eth0");
    assert_in_contact([&mut bob, &mut cat]);
}

#[test]
#[ignore = "needs root"]
fn list_and_sniff_say_where_they_heard_nobody_and_when_there_is_no_network() {
    let (lab, offline) = (Lab::new(1, 0), Host::offline());
    lab.hosts[0].spawn("--sniff").wait_for_warning("nobody heard yet on eth0, port 5244");
    lab.hosts[0].spawn("--list").wait_for_warning("nobody is playing on eth0, port 5244");
    for mode in ["--list", "--sniff"] {
        offline.spawn(mode).wait_for_warning("no network");
    }
}
