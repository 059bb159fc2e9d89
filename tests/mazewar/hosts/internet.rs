//! Play by address across routers that masquerade, and networks that drop multicast.

use std::{iter, time::Instant};

use nix::sys::signal::Signal;

use super::lab::{Host, Lab, Switch};
use crate::harness::{Player, wait_for_agreement};

/// Networks are numbered. Host or router `n` is 203.0.113.`n` on the Internet, and 2001:db8::`n`.
struct Internet(Switch);

/// A LAN behind a router.
struct Home {
    number: u8,
    switch: Switch,
    _router: Host,
}

/// As most home routers do: a socket keeps its port, so a hole can be punched.
const CONE: &str = "masquerade";
/// Each destination sees another port.
const SYMMETRIC: &str = "masquerade fully-random";

impl Internet {
    fn new() -> Self {
        let switch = Switch::new();
        let chain =
            "chain forward { type filter hook forward priority 0; ip daddr 224.0.0.0/4 drop; }";
        switch.host.run(&format!("nft 'table bridge no_multicast {{ {chain}; }}'"));
        Self(switch)
    }

    fn server(&self, number: u8) -> Host {
        let host = Host::offline();
        self.0.plug(&host, "eth0", &format!("203.0.113.{number}/24"));
        host.run(&format!("ip address add 2001:db8::{number}/64 dev eth0 nodad"));
        host
    }

    fn home(&self, number: u8, translation: &str) -> Home {
        let (router, switch) = (self.server(number), Switch::new());
        switch.plug(&router, "lan0", &format!("192.168.{number}.1/24"));
        let chain = format!(
            "chain out {{ type nat hook postrouting priority 100; oif eth0 {translation}; }}"
        );
        router.run(&format!(
            "echo 1 > /proc/sys/net/ipv4/ip_forward; nft 'table ip translation {{ {chain}; }}'"
        ));
        router.filter("input", "iif eth0 meta l4proto udp drop");
        Home { number, switch, _router: router }
    }
}

impl Home {
    fn host(&self, number: u8) -> Host {
        let (host, network) = (Host::offline(), format!("192.168.{}", self.number));
        self.switch.plug(&host, "eth0", &format!("{network}.{number}/24"));
        host.run(&format!("ip route add default via {network}.1"));
        host
    }
}

/// The shooter must face the victim across a short stretch of corridor.
#[track_caller]
fn tag(shooter: &mut Player, victim: &mut Player) {
    shooter.send("fire");
    shooter.wait_for_score(10);
    victim.wait_for_score(-5);
}

/// Counts the datagrams of play by address that the host sends from now on.
fn count_unicast(host: &Host) -> impl Fn() -> usize {
    host.filter("output", "udp sport 5245 counter");
    || {
        let listing = host.run("nft list table inet firewall");
        listing.split("packets ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
    }
}

#[test]
#[ignore = "needs root"]
fn players_link_directly_through_their_routers_and_outlive_the_listener() {
    let internet = Internet::new();
    let (server, homes) = (internet.server(1), [2, 3].map(|number| internet.home(number, CONE)));
    let hosts = homes.each_ref().map(|home| home.host(10));
    let mut ann = server.join("ann 3 1 n --listen");
    ann.process.wait_for_warning("friends can join with: mazewar --join 203.0.113.1\n");
    let mut bob = hosts[0].join("bob 12 6 n --join 203.0.113.1");
    let mut cat = hosts[1].join("cat 14 6 s --join 203.0.113.1:5245");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);

    ann.process.signal(Signal::SIGKILL);
    wait_for_agreement([&mut bob, &mut cat]);
    tag(&mut bob, &mut cat);
}

#[test]
#[ignore = "needs root"]
fn players_who_cannot_link_are_relayed_and_another_relay_takes_over() {
    let internet = Internet::new();
    let servers = [1, 2].map(|number| internet.server(number));
    let homes = [3, 4].map(|number| internet.home(number, SYMMETRIC));
    let hosts = homes.each_ref().map(|home| home.host(10));
    let mut ann = servers[0].join("ann 3 1 n --listen");
    let mut bob = hosts[0].join("bob 12 6 n --join 203.0.113.1");
    let mut cat = hosts[1].join("cat 14 6 s --join 203.0.113.1");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
    let mut dan = servers[1].join("dan 5 1 n --join 203.0.113.1");
    wait_for_agreement([&mut ann, &mut bob, &mut cat, &mut dan]);

    let killed = Instant::now();
    ann.process.signal(Signal::SIGKILL);
    bob.send("back");
    cat.wait_until("his step", |view| {
        assert!(view.names().contains(&"bob"), "he was dropped");
        view.others.iter().any(|rat| rat.name == "bob" && rat.x == 11)
    });
    println!("real hosts: another relay took over after {:.0?}", killed.elapsed());
    tag(&mut bob, &mut cat);
    wait_for_agreement([&mut bob, &mut cat, &mut dan]);
}

#[test]
#[ignore = "needs root"]
fn minimal_players_on_two_lans_play_through_two_links_with_no_storm_and_no_loss() {
    let internet = Internet::new();
    let (server, homes) = (internet.server(1), [2, 3].map(|number| internet.home(number, CONE)));
    let [west, east] = homes.each_ref().map(|home| [10, 11, 12].map(|number| home.host(number)));
    let mut players = [
        server.join("hub 1 1 n --listen"),
        west[0].join_in_python("ann 12 6 n"),
        east[0].join_in_python("bob 14 6 s"),
        west[1].join("cat 3 1 n --join 203.0.113.1"),
        west[2].join("dan 5 1 n --join 203.0.113.1"),
        east[1].join("eve 7 1 n --join 203.0.113.1"),
    ];
    wait_for_agreement(&mut players);
    let [_, ann, bob, ..] = &mut players;
    tag(ann, bob);
    wait_for_agreement(&mut players);

    // The sequence numbers of the minimal player in the east, as the western LAN carries them.
    let sniffer = west[0].spawn("--sniff");
    let mut numbers = Vec::new();
    while numbers.len() < 6 {
        let line = sniffer.next_line();
        assert!(!line.contains("LOSS") && !line.contains("invalid"), "{line}");
        if line.contains("\"bob\"") {
            numbers.push(line.split(['#', '"']).nth(1).unwrap().trim().parse::<u32>().unwrap());
        }
    }
    assert!(numbers.is_sorted_by(|&one, &next| next == one + 1), "{numbers:?}");
}

#[test]
#[ignore = "needs root"]
fn a_listener_relays_between_ipv4_and_ipv6_and_answers_from_the_address_that_was_called() {
    let internet = Internet::new();
    let (server, home, v6_only) = (internet.server(1), internet.home(2, CONE), internet.server(3));
    // The joiners call these, and drop any answer that comes from the server's first addresses.
    server.run(
        "ip address add 203.0.113.99/24 dev eth0
         ip address add 2001:db8::99/64 dev eth0 nodad preferred_lft 0",
    );
    v6_only.run("ip -4 address flush dev eth0");
    v6_only.filter("input", "ip6 saddr 2001:db8::1 meta l4proto udp drop");
    let v4_only = home.host(10);
    let mut ann = server.join("ann 3 1 n --listen=6000");
    let mut bob = v4_only.join("bob 12 6 n --join 203.0.113.99:6000");
    let mut cat = v6_only.join("cat 14 6 s --join [2001:db8::99]:6000");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
    tag(&mut bob, &mut cat);
}

#[test]
#[ignore = "needs root"]
fn a_listener_on_ipv4_alone_answers_from_the_address_that_was_called() {
    let internet = Internet::new();
    let [server, client] = [1, 2].map(|number| internet.server(number));
    server.run("ip address add 203.0.113.99/24 dev eth0");
    let mut ann = server.join("ann --listen=0.0.0.0:6000");
    wait_for_agreement([&mut ann, &mut client.join("bob --join 203.0.113.99:6000")]);
}

#[test]
#[ignore = "needs root"]
fn a_container_that_joins_its_host_meets_a_minimal_player_on_the_hosts_lan() {
    let (lab, docker, container) = (Lab::new(2, 0), Switch::new(), Host::offline());
    docker.plug(&lab.hosts[0], "docker0", "172.17.0.1/16");
    docker.plug(&container, "eth0", "172.17.0.2/16");
    let mut ann = lab.hosts[0].join("ann 3 1 n --listen");
    let mut bob = lab.hosts[1].join_in_python("bob 12 6 n");
    let mut cat = container.join("cat 14 6 s --join 172.17.0.1");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
    tag(&mut bob, &mut cat);
}

#[test]
#[ignore = "needs root"]
fn a_bridge_with_a_ttl_of_0_leaves_the_lan_to_another() {
    let internet = Internet::new();
    let (server, home) = (internet.server(1), internet.home(2, CONE));
    let [shared, other] = [10, 11].map(|number| home.host(number));
    let mut ann = server.join("ann --listen");
    let mut bob = shared.join("bob --ttl 0 --join 203.0.113.1");
    let mut cat = shared.join("cat");
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
    let (mut dan, mut eve) =
        (shared.join("dan --join 203.0.113.1"), other.join_in_python("eve 1 1 n"));
    wait_for_agreement([&mut ann, &mut bob, &mut cat, &mut dan, &mut eve]);
}

#[test]
#[ignore = "needs root"]
fn a_joiner_plays_on_after_moving_to_another_network() {
    let internet = Internet::new();
    let (server, homes) = (internet.server(1), [2, 3].map(|number| internet.home(number, CONE)));
    let laptop = homes[0].host(10);
    let mut ann = server.join("ann 12 6 n --listen");
    let mut bob = laptop.join("bob 14 6 s --join 203.0.113.1");
    wait_for_agreement([&mut ann, &mut bob]);

    laptop.run("ip link delete eth0");
    homes[1].switch.plug(&laptop, "wlan0", "192.168.3.10/24");
    laptop.run("ip route add default via 192.168.3.1");
    bob.send("about");
    ann.wait_until("his turn", |view| view.others.iter().any(|rat| rat.dir == 'n'));
    tag(&mut ann, &mut bob);
}

#[test]
#[ignore = "needs root"]
fn eight_direct_peers_send_each_other_nothing_but_their_states() {
    const HEARTBEATS: usize = 10;
    let internet = Internet::new();
    let hosts: Vec<_> = (1..=8).map(|number| internet.server(number)).collect();
    let mut players = vec![hosts[0].join("ann --listen")];
    players.extend(hosts[1..].iter().map(|host| host.join("bob --join 203.0.113.1")));
    wait_for_agreement(&mut players);

    // The listener's own heartbeats are the clock. With a TTL of 0 the sniffer asks for no others.
    let sniffer = hosts[0].spawn("--sniff --ttl 0");
    let states = iter::repeat_with(|| sniffer.next_line());
    let mut heartbeats = states.filter(|it| !it.contains("JOIN") && !it.contains("CONTACT"));
    heartbeats.nth(1);
    let count = count_unicast(&hosts[0]);
    heartbeats.nth(HEARTBEATS - 1);
    let sent = count();
    println!("real hosts: the listener sent 7 idle peers {sent} datagrams for {HEARTBEATS} states");
    assert!((7 * (HEARTBEATS - 1)..=7 * HEARTBEATS * 13 / 10).contains(&sent));
}

#[test]
#[ignore = "needs root"]
fn the_invitation_follows_the_addresses_and_puts_a_vpn_before_the_containers() {
    let (switch, host) = (Switch::new(), Host::offline());
    switch.plug(&host, "vpn0", "100.64.0.7/32");
    host.run("ip link set vpn0 multicast off");
    let ann = host.join("ann --listen");
    let invites = |targets| ann.process.wait_for_warning(&format!("with: mazewar {targets}\n"));
    invites("--join 100.64.0.7");
    assert!(!ann.process.stderr().contains("no network"));

    host.run("ip address add 2001:db8::7/64 dev vpn0 nodad; ip -4 address flush dev vpn0");
    invites("--join 2001:db8::7");
    host.run(
        "ip address add 2001:db8::8/64 dev vpn0 nodad; ip address del 2001:db8::7/64 dev vpn0",
    );
    invites("--join 2001:db8::8");
    switch.plug(&host, "docker0", "172.17.0.1/16");
    switch.plug(&host, "vpn1", "100.64.0.8/32");
    invites("--join 100.64.0.8 --join 172.17.0.1");
}

#[test]
#[ignore = "needs root"]
fn a_send_that_fails_after_joining_is_explained() {
    let internet = Internet::new();
    let hosts = [1, 2].map(|number| internet.server(number));
    let mut ann = hosts[0].join("ann --listen");
    let mut bob = hosts[1].join("bob --join 203.0.113.1");
    wait_for_agreement([&mut ann, &mut bob]);
    hosts[1].filter("output", "udp dport 5245 drop");
    let cause = "cannot send to 203.0.113.1:5245: Operation not permitted (a firewall?)";
    bob.process.wait_for_warning(cause);
}

#[test]
#[ignore = "needs root"]
fn an_unknown_host_and_a_missing_route_are_named() {
    let host = Host::offline();
    for (target, cause) in [
        ("nobody.invalid", "unknown host \"nobody.invalid\""),
        ("203.0.113.1", "no answer from 203.0.113.1: cannot send there: Network is unreachable"),
    ] {
        let mut process = host.spawn(&format!("ann --headless --join {target}"));
        assert_eq!(process.finish().0, 1);
        assert!(process.stderr().contains(cause), "{}", process.stderr());
    }
}

#[test]
#[ignore = "needs root"]
fn with_neither_option_no_unicast_socket_is_opened() {
    let host = Internet::new().server(1);
    let _ann = host.join("ann");
    let sockets = host.run("ss --no-header --all --numeric --udp --tcp");
    assert!(
        !sockets.is_empty() && sockets.lines().all(|line| line.contains("224.1.1.1")),
        "{sockets}"
    );
}
