//! The figures for play by address in `docs/mazewar-evaluation.md`, each held to its target.

use std::time::Duration;

use rand::RngExt;

use super::Reach::{self, ConeNat, LanOnly, Open, SymmetricNat};
use crate::mazewar::{
    rules::Command,
    tests::{Lan, Life, Who, ms, network::Conditions},
};

/// One way, between any two sites.
const DELAY: Duration = Duration::from_millis(25);
const FOUNDER: Who = 0;

/// A founder, and players on LANs of their own who have joined it.
fn game(joiners: &[Reach], loss: f64, seed: u64) -> Lan {
    let mut lan = Lan::new(seed);
    (lan.net.unicast_delay, lan.net.conditions) = (DELAY, Conditions::losing(loss));
    lan.join_alone(Open, &[]);
    for &reach in joiners {
        lan.join_alone(reach, &[FOUNDER]);
        lan.run(ms(37));
    }
    lan.time_until(Lan::all_see_each_other);
    lan.run(ms(3000));
    lan
}

#[test]
fn time_to_join() {
    let join_time = |reach, seed| {
        let mut lan = game(&[Open, ConeNat, ConeNat, SymmetricNat, SymmetricNat], 0.0, seed);
        // One more is on the LAN of a joiner, and so is reached through a relay and a bridge.
        lan.join_on(lan.hosts[4].site.lan, LanOnly, &[]);
        let pause = lan.rng.random_range(1000..2000);
        lan.run(ms(pause));
        lan.join_alone(reach, &[FOUNDER]);
        lan.time_until(Lan::all_see_each_other)
    };
    let reaches = [Open, ConeNat, SymmetricNat].into_iter().cycle();
    let worst = reaches.zip(0..9).map(|(reach, seed)| join_time(reach, seed)).max().unwrap();
    println!("--join until all 8 see each other, with round trips of {:?}: {worst:?}", 2 * DELAY);
    assert!(worst <= 8 * DELAY + ms(50));
}

/// The longest that a turn takes to go between two joiners, while a crowd keeps the hosts busy.
fn worst_move_time(reach: Reach, players: usize) -> Duration {
    let mut lan = game(&vec![reach; players - 1], 0.0, 0);
    let (mover, viewer) = (1, 2);
    let one_busy_millisecond = |lan: &mut Lan| {
        for who in 3..players {
            if lan.rng.random_bool(0.04) {
                lan.command(who, Command::Left);
            }
        }
        lan.datagrams_sent_in(mover, ms(1))
    };
    let mut worst = Duration::ZERO;
    for _ in 0..20 {
        // A state that follows another within 10 ms waits, on any kind of link.
        while (0..11).any(|_| one_busy_millisecond(&mut lan) > 0) {}
        lan.command(mover, Command::Left);
        let started = lan.now;
        while !lan.sees(viewer, mover) {
            one_busy_millisecond(&mut lan);
        }
        worst = worst.max(lan.now - started);
    }
    worst
}

#[test]
fn time_for_a_move_to_arrive() {
    for players in [3, 8] {
        let [direct, relayed] = [Open, SymmetricNat].map(|reach| worst_move_time(reach, players));
        println!("a move among {players}, with {DELAY:?} one way: {direct:?}; relayed {relayed:?}");
        assert!(direct <= DELAY + ms(5) && relayed <= 2 * DELAY + ms(10));
    }
}

/// Bytes a second from the process that sends most, when idle and at five moves a second.
fn traffic(mut lan: Lan) -> [f64; 2] {
    const SECONDS: u32 = 20;
    let activities: [fn(&mut Lan); 2] =
        [|lan| lan.run(ms(1000) * SECONDS), |lan| lan.turn_about(SECONDS)];
    activities.map(|activity| {
        for process in &mut lan.hosts {
            process.bytes_sent = 0;
        }
        activity(&mut lan);
        lan.hosts.iter().map(|process| process.bytes_sent).max().unwrap() as f64
            / f64::from(SECONDS)
    })
}

#[test]
fn traffic_among_direct_peers() {
    let mut on_one_lan = Lan::new(0);
    for _ in 0..8 {
        on_one_lan.join_on(0, LanOnly, &[]);
    }
    on_one_lan.settle();
    let (multicast, unicast) = (traffic(on_one_lan), traffic(game(&[ConeNat; 7], 0.0, 0)));
    for (what, (multicast, unicast)) in ["idle", "moving"].iter().zip(multicast.iter().zip(unicast))
    {
        let ratio = unicast / (7.0 * multicast);
        println!("8 direct peers, {what}: {unicast} B/s, or {ratio:.2} times 7 x {multicast} B/s");
        assert!(ratio <= 1.3);
    }
}

#[test]
fn traffic_on_bridged_lans() {
    let mut lan = Lan::new(0);
    lan.net.unicast_delay = DELAY;
    for (segment, reach) in
        [Open, ConeNat, LanOnly, LanOnly].iter().flat_map(|&it| [(0, it), (1, it)])
    {
        lan.join_on(segment, reach, if lan.hosts.is_empty() { &[] } else { &[FOUNDER] });
    }
    lan.settle();
    let idle = lan.busiest_lan_rate(|lan| lan.run(ms(20_000)));
    let moving = lan.busiest_lan_rate(|lan| lan.turn_about(20));
    println!(
        "two LANs with two bridges each, for one player: idle {idle} B/s, moving {moving} B/s"
    );
    assert!(idle <= 60.0 && moving <= 300.0);
}

/// From the founder's death until those for whom it relayed see each other's moves again, and
/// whether any of them dropped another meanwhile.
fn failover(loss: f64, seed: u64) -> (Duration, bool) {
    let mut lan = game(&[SymmetricNat; 4], loss, seed);
    lan.join_alone(Open, &[FOUNDER]);
    lan.time_until(Lan::all_see_each_other);
    let pause = lan.rng.random_range(6000..7000);
    lan.run(ms(pause));
    lan.crash(FOUNDER);
    let players = lan.all(Life::Running);
    for &who in &players {
        lan.command(who, Command::Left);
    }
    let pairs = || players.iter().flat_map(|&one| players.iter().map(move |&other| (one, other)));
    let ids: Vec<_> = players.iter().map(|&who| lan.rat(who).id).collect();
    let mut has_dropped = false;
    let time = lan.time_until(|lan| {
        let living = |who| lan.view(who).others.iter().filter(|it| ids.contains(&it.id)).count();
        has_dropped |= players.iter().any(|&who| living(who) + 1 < players.len());
        pairs().all(|(one, other)| one == other || lan.sees(one, other))
    });
    (time, has_dropped)
}

#[test]
fn time_for_another_relay_to_take_over() {
    for (time, has_dropped) in (0..3).map(|seed| failover(0.0, seed)) {
        assert!(time <= ms(3000) && !has_dropped, "{time:?}, {has_dropped}");
    }
}

#[test]
#[ignore = "a measurement"]
fn time_for_another_relay_to_take_over_many_times() {
    for loss in [0.0, 0.3] {
        let mut runs: Vec<_> = (0..200).map(|seed| failover(loss, seed)).collect();
        runs.sort();
        let [median, next_worst, worst] = [100, 198, 199].map(|place| runs[place].0);
        let drops = runs.iter().filter(|&&(_, has_dropped)| has_dropped).count();
        println!("a relay dies, loss {loss}: median {median:?}, worst {next_worst:?}, {worst:?}");
        println!("    in {drops} of 200 runs somebody was dropped meanwhile");
        // Every run has ended, or `failover` would have panicked. One may have needed a late dial.
        assert!(next_worst <= ms(5400));
        assert!(loss > 0.0 || (worst <= ms(3000) && drops == 0));
    }
}

#[test]
#[ignore = "a measurement"]
fn thirty_two_players_agree_under_loss() {
    for (what, reach) in [("direct", ConeNat), ("through one relay", SymmetricNat)] {
        let mut lan = game(&[reach; 31], 0.3, 0);
        for who in lan.all(Life::Running) {
            lan.automate(who, ms(200));
        }
        for _ in 0..600 {
            lan.run(ms(100));
            assert!(lan.all_see_each_other(), "somebody was dropped");
        }
        lan.stop_robots();
        lan.time_until(|lan| (0..32).all(|who| lan.has_landed(who)));
        let time = lan.time_until(|lan| lan.survivors_agree().is_ok());
        let (players, tags) = (lan.all(Life::Running).len(), lan.audit.tags());
        println!(
            "{players} players {what} at 30% loss: {tags} tags in a minute, agreed {time:?} later"
        );
        assert_eq!(players, 32);
    }
}
