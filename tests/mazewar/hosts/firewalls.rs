//! Firewalls, and what a player behind one is told.

use super::{
    interfaces::{assert_in_contact, pair},
    lab::{Host, Lab},
};

#[test]
#[ignore = "needs root"]
fn players_on_one_machine_meet_behind_a_firewall_that_admits_only_loopback() {
    let lab = Lab::new(1, 0);
    let host = &lab.hosts[0];
    host.run("ip link set lo multicast off");
    host.filter("input", "policy drop; iif lo accept");
    host.filter("output", "policy drop; oif lo accept");
    assert_in_contact(&mut ["ann", "bob"].map(|name| host.join(name)));
}

#[test]
#[ignore = "needs root"]
fn bots_need_no_network_at_all() {
    let host = Host::offline();
    host.filter("output", "policy drop");
    let mut ann = host.join("ann --bots 2 --time-interval 20");
    ann.wait_for_names(&["ann", "bot1", "bot2"]);
    ann.wait_until("a bot score", |view| view.others.iter().any(|bot| bot.score > 0));
}

#[test]
#[ignore = "needs root"]
fn a_send_that_fails_is_reported_once_with_its_cause() {
    let lab = Lab::new(2, 0);
    let [mut ann, mut bob] = pair(&lab, "");
    lab.hosts[0].filter("output", "oif eth0 drop");
    bob.wait_for_names(&["bob"]);
    let warning = "mazewar: cannot send on eth0: Operation not permitted (a firewall?)\n";
    assert_eq!(ann.process.stderr().matches(warning).count(), 1, "{}", ann.process.stderr());

    lab.hosts[0].drop_filters();
    assert_in_contact([&mut ann, &mut bob]);
}

#[test]
#[ignore = "needs root"]
fn each_side_of_a_one_way_firewall_is_told_what_it_can_know() {
    let lab = Lab::new(2, 0);
    lab.hosts[1].filter("input", "policy drop; iif lo accept");
    let (ann, bob) = (lab.hosts[0].join("ann"), lab.hosts[1].join("bob"));
    bob.process.wait_for_warning("mazewar: nobody heard yet on eth0, port 5244\n");
    ann.process.wait_for_warning("mazewar: bob cannot hear you\n");
}
