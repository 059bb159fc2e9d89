//! The layer on its own, with datagrams carried by hand. Whole games are played in the simulator.

mod guards;
mod joining;
mod messages;
mod private;

use std::{
    iter,
    net::SocketAddr,
    sync::LazyLock,
    time::{Duration, Instant},
};

use rand::{SeedableRng, rngs::StdRng};

use super::{Config, GameKey, LanId, Links, Mismatch, Received, Route, Transmit, message::Message};
use crate::mazewar::rules::Maze;

const LAN: Route = Route::Lan(LanId(1));

static KEY: LazyLock<GameKey> = LazyLock::new(|| GameKey::derive(b"open sesame"));
static OTHER_KEY: LazyLock<GameKey> = LazyLock::new(|| GameKey::derive(b"open barley"));
/// Time passes only when a test says so.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

fn address(host: u16) -> SocketAddr {
    let [high, low] = host.to_be_bytes();
    ([10, 0, high, low], 5245).into()
}

/// The shortest valid state in the built-in maze.
fn state(id: u32, sequence: u32) -> Vec<u8> {
    let fields = [id, sequence, Maze::built_in().fingerprint(), 0].map(u32::to_be_bytes);
    [b"MZW\x01", fields.as_flattened(), &[1, 1, 0, 0], b"\x01x"].concat()
}

/// The links of one process, at one address.
struct Host {
    links: Links,
    address: SocketAddr,
    now: Instant,
}

impl Host {
    fn new(number: u16, config: Config, maze: &Maze) -> Self {
        let links = Links::new(config, maze, StdRng::seed_from_u64(number.into()), *EPOCH);
        Self { links, address: address(number), now: *EPOCH }
    }

    /// It listens, and joins the hosts with these numbers.
    fn unicast(number: u16, joins: &[u16], key: Option<&GameKey>) -> Self {
        let unicast = Some(joins.iter().copied().map(address).collect());
        Self::new(number, Config { key: key.cloned(), unicast, is_local: false }, &Maze::built_in())
    }

    /// A listener and a joiner that have shaken hands.
    fn linked(key: Option<&GameKey>) -> (Self, Self) {
        let (mut listener, mut joiner) = (Self::unicast(1, &[], key), Self::unicast(2, &[1], key));
        converse(&mut joiner, &mut listener);
        (listener, joiner)
    }

    /// Returns the state that its nodes would be given.
    fn receive(&mut self, from: Route, bytes: &[u8]) -> Option<Vec<u8>> {
        let sender = if let Route::Unicast(sender) = from { sender } else { address(0) };
        let datagram = Received { from, sender, arrived: self.now, bytes: bytes.to_vec() };
        self.links.handle_datagram(self.now, &datagram)
    }

    fn tell(&mut self, from: SocketAddr, message: &Message) {
        self.receive(Route::Unicast(from), &message.encode());
    }

    /// All that it sends now, and in the time given.
    fn run(&mut self, time: Duration) -> Vec<Transmit> {
        let (end, mut sent) = (self.now + time, Vec::new());
        loop {
            self.links.handle_timeout(self.now);
            sent.extend(iter::from_fn(|| self.links.poll_transmit()));
            if self.now == end {
                return sent;
            }
            let next = self.links.next_deadline().map_or(end, |deadline| deadline.min(end));
            assert!(next > self.now, "the real loop would spin");
            self.now = next;
        }
    }

    /// As [`Self::run`], but only what goes this way.
    fn sends_to(&mut self, to: Route, time: Duration) -> Vec<Vec<u8>> {
        let goes_there = |sent: &Transmit| match (sent.to, to) {
            (Route::Lan(chosen), Route::Lan(lan)) => chosen.includes(lan),
            _ => sent.to == to,
        };
        self.run(time).into_iter().filter(goes_there).map(|sent| sent.bytes).collect()
    }

    fn mismatched_hosts(&self) -> Vec<(SocketAddr, Mismatch)> {
        self.links.mismatched_hosts().map(|host| (host.address, host.mismatch)).collect()
    }

    fn route(&self) -> Route {
        Route::Unicast(self.address)
    }
}

/// Carries datagrams between two hosts until both are quiet, and returns those of the first.
fn converse(first: &mut Host, second: &mut Host) -> Vec<Vec<u8>> {
    let mut said = Vec::new();
    for _ in 0..20 {
        let there = first.sends_to(second.route(), Duration::ZERO);
        let back = second.sends_to(first.route(), Duration::ZERO);
        if there.is_empty() && back.is_empty() {
            return said;
        }
        for datagram in back {
            first.receive(second.route(), &datagram);
        }
        for datagram in there {
            second.receive(first.route(), &datagram);
            said.push(datagram);
        }
    }
    panic!("they never stop answering each other");
}

/// Whether a new state of the speaker's player reaches the listener's nodes by unicast.
fn is_heard(speaker: &mut Host, listener: &mut Host, state: &[u8]) -> bool {
    speaker.links.send(speaker.now, state);
    let datagrams = speaker.sends_to(listener.route(), Duration::ZERO);
    datagrams.iter().any(|bytes| listener.receive(speaker.route(), bytes).as_deref() == Some(state))
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}
