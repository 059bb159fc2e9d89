//! The simulator's part of an operating system and an I/O shell: it queues datagrams for each host,
//! and wakes it when the real loop would.

use std::{
    iter,
    net::{Ipv4Addr, SocketAddr},
    time::{Duration, Instant},
};

use super::{
    Lan, Who,
    topology::{Joiner, Site},
};
use crate::mazewar::{
    drivers::local_players::LocalPlayers,
    protocol::links::{LanId, Received, Route},
    view::Event,
};

/// About what a kernel keeps for a process that is not reading.
const INBOX: usize = 256;

fn received(from: Route, arrived: Instant, bytes: &[u8]) -> Received {
    let sender = match from {
        Route::Unicast(sender) => sender,
        // On the LAN a sender's address means nothing, so all have the same.
        Route::Lan(_) => SocketAddr::from((Ipv4Addr::LOCALHOST, 5244)),
    };
    Received { from, sender, arrived, bytes: bytes.to_vec() }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// Waiting for an answer to `--join`.
    Joining,
    Running,
    Suspended,
    Gone,
}

/// A host, and what the operating system and the shell would keep for it.
pub struct Process {
    pub host: LocalPlayers,
    /// While there is one, `host` is only a placeholder, and is never run.
    pub joiner: Option<Joiner>,
    pub site: Site,
    /// A LAN that it is on besides its site's.
    pub second_lan: Option<usize>,
    pub life: Life,
    pub is_asleep: bool,
    pub deadline: Instant,
    pub inbox: Vec<Received>,
    pub wake_ups: usize,
    /// How many wake-ups in a row have left it due again at once.
    spins: usize,
    pub events: Vec<Event>,
    pub bytes_sent: usize,
    pub datagrams_sent: usize,
}

impl Process {
    pub fn new(host: LocalPlayers, now: Instant) -> Self {
        Self {
            host,
            joiner: None,
            site: Site::default(),
            second_lan: None,
            life: Life::Running,
            is_asleep: false,
            deadline: now,
            inbox: Vec::new(),
            wake_ups: 0,
            spins: 0,
            events: Vec::new(),
            bytes_sent: 0,
            datagrams_sent: 0,
        }
    }

    pub fn lans(&self) -> impl Iterator<Item = usize> + use<> {
        iter::once(self.site.lan).chain(self.second_lan)
    }
}

impl Lan {
    /// Lets time pass, waking each process when a datagram or its deadline comes.
    pub(super) fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while let Some((at, who)) = self.next_wake().filter(|&(at, _)| at <= end) {
            self.now = at;
            let process = &mut self.hosts[who];
            if let Some((route, datagram)) = self.net.take(at, who)
                && process.life != Life::Gone
                && !process.is_asleep
                && process.inbox.len() < INBOX
            {
                process.inbox.push(received(route, at, &datagram));
            }
            let is_woken = process.deadline <= at || !process.host.is_resting();
            match process.life {
                Life::Joining => self.wake_joiner(who),
                Life::Running if is_woken => self.wake(who),
                _ => {}
            }
        }
        self.now = end;
    }

    fn next_wake(&self) -> Option<(Instant, Who)> {
        let is_awake = |process: &Process| matches!(process.life, Life::Joining | Life::Running);
        let running = self.hosts.iter().zip(0..).filter(|(it, _)| is_awake(it));
        running.map(|(it, who)| (it.deadline, who)).chain(self.net.next_arrival()).min()
    }

    /// What `Session::refresh` does, with the inbox for a socket.
    pub(super) fn wake(&mut self, who: Who) {
        let (now, process) = (self.now, &mut self.hosts[who]);
        process.wake_ups += 1;
        for datagram in process.inbox.drain(..) {
            process.host.handle_datagram(now, &datagram);
        }
        if process.host.handle_timeout(now).is_err() {
            return self.quit(who);
        }
        self.flush(who);
        self.collect_events(who);
        self.audit.check_step(self.hosts[who].host.player().unwrap().maze(), &self.view(who));
        self.schedule(who);
    }

    /// A deadline can be due at once, as when one bot's state is news to another, but not for ever.
    pub(super) fn schedule(&mut self, who: Who) {
        let process = &mut self.hosts[who];
        process.deadline =
            process.host.next_deadline().expect("a rat has a heartbeat").max(self.now);
        process.spins = if process.deadline == self.now { process.spins + 1 } else { 0 };
        assert!(process.spins < 10, "the real loop would spin");
    }

    /// Returns the new ones.
    pub(super) fn collect_events(&mut self, who: Who) -> &[Event] {
        let Process { host, events, .. } = &mut self.hosts[who];
        let before = events.len();
        events.extend(iter::from_fn(|| host.poll_event()));
        &events[before..]
    }

    pub(super) fn flush(&mut self, who: Who) {
        while let Some(transmit) = self.hosts[who].host.links.poll_transmit() {
            self.transmit(who, transmit);
        }
    }

    /// Hands a player bytes that no honest node sent.
    pub(super) fn inject(&mut self, to: Who, datagram: &[u8]) {
        self.hosts[to].inbox.push(received(Route::Lan(LanId(0)), self.now, datagram));
        self.wake(to);
    }
}
