//! What can happen to a datagram on its way to one listener.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::SocketAddr,
    rc::Rc,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{Who, bottleneck::Bottleneck, ms};
use crate::mazewar::protocol::{links::Route, wire::State};

/// From whom, to whom.
pub type Link = (Who, Who);

/// The least time that any datagram takes.
pub const LATENCY: Duration = Duration::from_micros(500);
const LONGEST_BURST: Duration = Duration::from_millis(800);

/// The odds that each datagram faces, separately for each listener.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    pub loss: f64,
    /// That the link goes dead for a moment.
    pub burst: f64,
    pub duplication: f64,
    /// Each copy draws its own delay, so they overtake each other.
    pub max_delay: Duration,
}

impl Conditions {
    pub fn losing(loss: f64) -> Self {
        Self { loss, ..Self::default() }
    }
}

/// What a test decides for one datagram.
pub enum Delivery {
    Normal,
    Lost,
    Delayed(Duration),
    /// Delivered, and again this much later.
    Duplicated(Duration),
}

/// A datagram, and the way by which it comes.
type Arrival = (Route, Rc<[u8]>);

type Interceptor = Box<dyn FnMut(Link, &State) -> Delivery>;

pub struct Network {
    pub conditions: Conditions,
    /// The least time that a unicast datagram takes.
    pub unicast_delay: Duration,
    pub bottleneck: Option<Bottleneck>,
    rng: Xoshiro256PlusPlus,
    cuts: BTreeSet<Link>,
    dead_until: BTreeMap<Link, Instant>,
    interceptor: Option<Interceptor>,
    /// By time of arrival, listener, and a count that keeps equal keys apart and in order.
    in_flight: BTreeMap<(Instant, Who, u64), Arrival>,
    copies: u64,
}

impl Network {
    pub fn new(seed: u64) -> Self {
        Self {
            conditions: Conditions::default(),
            unicast_delay: LATENCY,
            bottleneck: None,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            cuts: BTreeSet::new(),
            dead_until: BTreeMap::new(),
            interceptor: None,
            in_flight: BTreeMap::new(),
            copies: 0,
        }
    }

    /// One way: the listeners no longer hear the speakers.
    pub fn cut(&mut self, speakers: &[Who], listeners: &[Who]) {
        for &from in speakers {
            self.cuts.extend(listeners.iter().map(|&to| (from, to)));
        }
    }

    pub fn split(&mut self, one: &[Who], other: &[Who]) {
        self.cut(one, other);
        self.cut(other, one);
    }

    pub fn intercept(&mut self, interceptor: impl FnMut(Link, &State) -> Delivery + 'static) {
        self.interceptor = Some(Box::new(interceptor));
    }

    /// Ends partitions and interception, and leaves the conditions and the bottleneck as they are.
    pub fn heal(&mut self) {
        self.cuts.clear();
        self.dead_until.clear();
        self.interceptor = None;
    }

    /// When a datagram gets onto the network, unless its sender's line has no room for it.
    pub fn departure(&mut self, now: Instant, from: Who, datagram: &[u8]) -> Option<Instant> {
        self.bottleneck.as_mut().map_or(Some(now), |line| line.admit(now, from, datagram.len()))
    }

    /// Carries a multicast state.
    pub fn carry(&mut self, now: Instant, link: Link, state: &State, arrival: Arrival) {
        let delivery = self
            .interceptor
            .as_mut()
            .map_or(Delivery::Normal, |interceptor| interceptor(link, state));
        self.dispatch(now, LATENCY, link, delivery, arrival);
    }

    pub fn carry_unicast(&mut self, now: Instant, link: Link, source: SocketAddr, datagram: &[u8]) {
        let arrival = (Route::Unicast(source), datagram.into());
        self.dispatch(now, self.unicast_delay, link, Delivery::Normal, arrival);
    }

    fn dispatch(
        &mut self,
        now: Instant,
        latency: Duration,
        link: Link,
        delivery: Delivery,
        arrival: Arrival,
    ) {
        let (first, second) = match delivery {
            Delivery::Normal => {
                (ms(0), self.rng.random_bool(self.conditions.duplication).then_some(ms(0)))
            }
            Delivery::Lost => return,
            Delivery::Delayed(delay) => (delay, None),
            Delivery::Duplicated(delay) => (ms(0), Some(delay)),
        };
        for delay in [first].into_iter().chain(second) {
            if !self.loses(now, link) {
                let jitter = self.rng.random_range(Duration::ZERO..=self.conditions.max_delay);
                self.copies += 1;
                let key = (now + latency + delay + jitter, link.1, self.copies);
                self.in_flight.insert(key, arrival.clone());
            }
        }
    }

    pub fn next_arrival(&self) -> Option<(Instant, Who)> {
        self.in_flight.first_key_value().map(|(&(at, to, _), _)| (at, to))
    }

    /// The next datagram, if it arrives at this time and place.
    pub fn take(&mut self, at: Instant, to: Who) -> Option<Arrival> {
        let is_due = self.next_arrival() == Some((at, to));
        self.in_flight.first_entry().filter(|_| is_due).map(|entry| entry.remove())
    }

    fn loses(&mut self, now: Instant, link: Link) -> bool {
        if self.rng.random_bool(self.conditions.burst) {
            self.dead_until.insert(link, now + self.rng.random_range(ms(0)..LONGEST_BURST));
        }
        self.cuts.contains(&link)
            || self.dead_until.get(&link).is_some_and(|&until| now < until)
            || self.rng.random_bool(self.conditions.loss)
    }
}
