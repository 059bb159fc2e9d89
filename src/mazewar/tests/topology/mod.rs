//! Where each process is, and so which datagrams get through to it: LANs, NATs and firewalls.

mod congestion;
mod figures;
mod stories;
mod storm;

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
    net::{Ipv4Addr, SocketAddr},
    rc::Rc,
};

use rand::{RngExt, SeedableRng, rngs::StdRng};

pub use self::storm::Layout;
use super::{Lan, Life, Who, network::Link};
use crate::mazewar::{
    drivers::local_players::{Lineup, LocalPlayers},
    protocol::{
        links::{Config, Joining, LanId, Links, Route, Transmit},
        wire::State,
    },
    rules::{Id, Pose},
};

const PORT: u16 = 5245;

/// Which unicast datagrams reach a process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// None. It uses multicast alone, as a player with no options does.
    #[default]
    LanOnly,
    /// All.
    Open,
    /// Those from an address that it has sent to, as behind a firewall or most home routers.
    ConeNat,
    /// The same, but each destination sees another port, so no introduction leads to it.
    SymmetricNat,
}

/// Where a process is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    /// Multicast reaches those with the same number.
    pub lan: usize,
    pub reach: Reach,
}

/// The NATs' tables, and what the tests want to know about the traffic.
#[derive(Default)]
pub struct Topology {
    pub layout: Layout,
    /// Who has sent to whom, by the addresses that the datagram bore between the NATs.
    flows: BTreeSet<(SocketAddr, SocketAddr)>,
    /// Who has sent more than HELLOs to whom, and so has validated its address.
    validated: BTreeSet<Link>,
    /// How many bytes of each player's states each LAN has carried.
    lan_bytes: BTreeMap<(usize, Id), usize>,
    /// How many states have said that their player misses datagrams.
    complaints: usize,
}

/// A process that has yet to learn the maze, and so to start its real host.
pub struct Joiner {
    links: Links,
    pub lineup: Lineup,
}

fn address_of(who: Who) -> SocketAddr {
    (Ipv4Addr::from_bits(0x0a00_0000 + who as u32), PORT).into()
}

fn owner_of(address: SocketAddr) -> Who {
    let SocketAddr::V4(address) = address else { panic!("nobody is at {address}") };
    (address.ip().to_bits() - 0x0a00_0000) as Who
}

impl Lan {
    /// Starts a process with `--listen`, and `--join` for each of these, unless it has no unicast.
    pub(super) fn join_at(
        &mut self,
        site: Site,
        joins: &[Who],
        name: &str,
        start: Option<Pose>,
    ) -> Who {
        let unicast = joins.iter().copied().map(address_of).collect();
        let unicast = (site.reach != Reach::LanOnly).then_some(unicast);
        let rng = StdRng::seed_from_u64(self.rng.random());
        let links = Links::new(Config { unicast, ..Config::default() }, &self.maze, rng, self.now);
        let lineup = super::lineup(name, start, 0);
        let who = self.add_process(lineup.clone());
        let process = &mut self.hosts[who];
        (process.site, process.life) = (site, Life::Joining);
        process.joiner = Some(Joiner { links, lineup });
        self.wake_joiner(who);
        who
    }

    /// As [`Self::join_at`], on a LAN of its own.
    fn join_alone(&mut self, reach: Reach, joins: &[Who]) -> Who {
        self.join_on(self.hosts.len() + 100, reach, joins)
    }

    /// As [`Self::join_at`], with a name of 8 bytes like those in the benchmark.
    fn join_on(&mut self, lan: usize, reach: Reach, joins: &[Who]) -> Who {
        self.join_at(Site { lan, reach }, joins, &format!("player{:02}", self.hosts.len()), None)
    }

    /// What `lines::wait_until_joined` does, and then `Session::join`.
    pub(super) fn wake_joiner(&mut self, who: Who) {
        let (now, process) = (self.now, &mut self.hosts[who]);
        let Joiner { mut links, lineup } = process.joiner.take().expect("it is joining");
        for datagram in process.inbox.drain(..) {
            links.handle_datagram(now, &datagram);
        }
        links.handle_timeout(now);
        for transmit in iter::from_fn(|| links.poll_transmit()) {
            self.transmit(who, transmit);
        }
        match links.joining() {
            Joining::Waiting => {
                self.hosts[who].deadline = links.next_deadline().expect("it would wait for ever");
                self.hosts[who].joiner = Some(Joiner { links, lineup });
            }
            Joining::Failed => self.crash(who),
            Joining::Done => {
                let chance = (self.ticket(who), self.rng.random());
                self.hosts[who].host = LocalPlayers::new(&self.maze, lineup, links, chance, now);
                self.resume(who);
            }
        }
    }

    pub(super) fn transmit(&mut self, from: Who, Transmit { to, bytes }: Transmit) {
        self.hosts[from].bytes_sent += bytes.len();
        self.hosts[from].datagrams_sent += 1;
        match to {
            Route::Lan(chosen) => {
                for lan in self.hosts[from].lans().filter(|&it| chosen.includes(LanId(it as u32))) {
                    self.multicast(from, lan, &bytes);
                }
            }
            Route::Unicast(destination) => self.unicast(from, destination, bytes),
        }
    }

    /// It does not come back to the sender, since the real sockets drop their own datagrams.
    fn multicast(&mut self, from: Who, lan: usize, datagram: &[u8]) {
        let maze = self.hosts[from].host.player().unwrap().maze();
        let state = State::decode_for(maze, datagram).expect("it sent nonsense");
        self.trace(format_args!("{from}: {state}"));
        self.audit.record(&state);
        *self.topology.lan_bytes.entry((lan, state.id)).or_default() += datagram.len();
        self.topology.complaints += usize::from(state.loss);

        let Some(departure) = self.net.departure(self.now, from, datagram) else { return };
        let arrival = (Route::Lan(LanId(lan as u32)), Rc::from(datagram));
        for (to, process) in self.hosts.iter().enumerate() {
            if to != from && process.lans().any(|it| it == lan) && process.life != Life::Gone {
                self.net.carry(departure, (from, to), &state, arrival.clone());
            }
        }
    }

    fn unicast(&mut self, from: Who, destination: SocketAddr, datagram: Vec<u8>) {
        let (to, mut source) = (owner_of(destination), address_of(from));
        if self.hosts[from].site.reach == Reach::SymmetricNat {
            source.set_port(10_000 + to as u16);
        }
        self.trace(format_args!("{from} to {to}: {:02x?}", &datagram[..datagram.len().min(16)]));
        self.topology.flows.insert((source, destination));
        if !datagram.starts_with(b"MZL") {
            self.topology.validated.insert((from, to));
        }
        let is_let_in = match self.hosts[to].site.reach {
            Reach::LanOnly => false,
            Reach::Open => true,
            Reach::ConeNat | Reach::SymmetricNat => {
                self.topology.flows.contains(&(destination, source))
            }
        };
        if let Some(departure) = self.net.departure(self.now, from, &datagram)
            && is_let_in
        {
            self.net.carry_unicast(departure, (from, to), source, &datagram);
        }
    }

    /// Whether these two have ever validated each other's addresses.
    fn have_linked(&self, one: Who, other: Who) -> bool {
        [(one, other), (other, one)].iter().all(|link| self.topology.validated.contains(link))
    }

    /// Whether every process has joined, and sees all the others and nobody else.
    fn all_see_each_other(&self) -> bool {
        let players = self.all(Life::Running);
        self.all(Life::Joining).is_empty()
            && players.iter().all(|&who| self.view(who).others.len() == players.len() - 1)
    }

    /// Whether the one sees the other as it is now.
    fn sees(&self, viewer: Who, player: Who) -> bool {
        let truth = self.rat(player);
        self.view(viewer).others.iter().any(|rat| (rat.id, rat.pose) == (truth.id, truth.pose))
    }
}
