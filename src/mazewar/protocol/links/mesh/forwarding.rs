//! Moving states between links, and choosing relays.
//!
//! A state is forwarded only the first time that it comes, so none can go round a loop. It goes
//! only to neighbours that asked for its player, so nobody is sent what it has anyway.

use std::{collections::BTreeSet, net::SocketAddr, time::Instant};

use super::{ASK_EVERY, Mesh};
use crate::mazewar::{
    protocol::{
        FAREWELL_COPIES,
        links::{
            Route,
            dials::Introduction,
            message::{HostId, MAX_ROSTER_ENTRIES, Message, RosterEntry},
            neighbours::Neighbours,
            origins::{MAX_ORIGINS, Origin, Origins, Source},
            validation,
        },
        wire::{LinkFlag, State},
    },
    rules::Id,
};

impl Mesh {
    pub fn handle_state(&mut self, now: Instant, source: Source, bytes: &[u8]) {
        let Ok(state) = State::decode_for(&self.maze, bytes) else { return };
        let Some(origin) = self.origins.entry(now, state.id, &mut self.rng) else {
            // A full table stops us from relaying for more players, but not from playing.
            if source == Source::Local {
                self.forward(now, source, &state, bytes);
            }
            return;
        };
        if origin.is_local && source != Source::Local {
            return;
        }
        if let Source::Lan(lan) = source
            && self.audience.note_heard(lan, now)
        {
            origin.standby.note_heard(lan, state.sequence, &mut self.rng);
        }

        let (was_live, old_relay) = (origin.is_live, origin.relay_host());
        let is_new = origin.accept(now, source, &state, bytes);
        let (has_appeared, relay) = (origin.is_live && !was_live, origin.relay_host());
        if relay != old_relay {
            self.update_wants(now, old_relay);
        }
        if let Source::Relayed(host) = source
            && relay != Some(host)
            && let Some(unwanted) = self.neighbours.get_mut(host)
        {
            unwanted.want_timer.note_disagreement(now);
        }
        if is_new {
            self.forward(now, source, &state, bytes);
        }
        if has_appeared {
            self.dials.note_found(state.id);
            self.announce(now, source);
        }
    }

    /// Dials the hosts that the roster introduces, and asks for the players whom we are missing.
    pub(super) fn handle_roster(
        &mut self,
        now: Instant,
        host: HostId,
        from: SocketAddr,
        entries: &[RosterEntry],
    ) {
        for &RosterEntry { id, address } in entries {
            let Some(origin) = self.origins.entry(now, id, &mut self.rng) else { continue };
            if origin.is_local || origin.direct_host(now).is_some() {
                continue;
            }
            if let Some(address) = address.and_then(|it| validation::introduced(it, from))
                && self.neighbours.at(address).is_none()
            {
                self.dials.introduce(now, address, Introduction { by: from, player: id });
            }
            let (old_relay, is_up) = (origin.relay_host(), |it| self.neighbours.is_up(now, it));
            if origin.consider_offer(now, host, address.is_some(), is_up) {
                self.update_wants(now, old_relay);
                self.update_wants(now, Some(host));
            }
        }
    }

    /// Starts each newly wanted player with its backlog, so that the neighbour sees it at once.
    pub(super) fn handle_want(&mut self, host: HostId, ids: &[Id]) {
        let Some(neighbour) = self.neighbours.get_mut(host) else { return };
        let wants: BTreeSet<_> = ids.iter().copied().take(MAX_ORIGINS).collect();
        let digest = self.origins.digest();
        let added = wants.difference(&neighbour.wants).filter_map(|&id| self.origins.get(id));
        for recent in added.filter(|origin| !origin.is_local).flat_map(|origin| &origin.backlog) {
            self.outbox.send(neighbour.address(), &Message::Relayed(digest, &recent.bytes));
        }
        neighbour.wants = wants;
    }

    /// Sends the messages that keep the routes right. While nothing changes, there are none.
    pub(super) fn send_due_repairs(&mut self, now: Instant) {
        let lost = self.origins.expire(now);
        for &player in &lost {
            self.dials.note_lost(player);
        }
        let must_ask = self.next_ask <= now && self.depends_on_a_relay();
        if self.next_ask <= now {
            self.next_ask = now + ASK_EVERY;
        }

        let mut owed_a_roster = Vec::new();
        for (host, neighbour) in self.neighbours.up(now) {
            let to = neighbour.address();
            if neighbour.want_timer.take_due(now) {
                self.outbox.send(to, &Message::Want(self.origins.wanted_from(host)));
            }
            // A host that still hears a lost player sees our digest differ, and sends a roster.
            if !lost.is_empty() || neighbour.next_ping <= now {
                self.outbox.send(to, &Message::Ping(self.origins.digest()));
                neighbour.note_digest_sent(now);
            }
            if must_ask {
                self.outbox.send(to, &Message::Ask);
            }
            if neighbour.roster_timer.take_due(now) {
                owed_a_roster.push((host, to));
            }
        }
        for (host, to) in owed_a_roster {
            let roster = roster_for(now, host, &self.origins, &self.neighbours);
            for entries in roster.chunks(MAX_ROSTER_ENTRIES) {
                self.outbox.send(to, &Message::Roster(entries.to_vec()));
            }
        }
    }

    pub(super) fn depends_on_a_relay(&self) -> bool {
        self.origins.live().any(|(_, origin)| origin.relay.is_some())
    }

    pub(super) fn bridge_due_states(&mut self, now: Instant) {
        while let Some(lan) = self.audience.pop_empty(now) {
            for origin in self.origins.values_mut() {
                origin.standby.forget(lan);
            }
        }
        for lan in self.audience.lans(now) {
            for origin in self.origins.values_mut().filter(|origin| !origin.is_local) {
                for recent in &origin.backlog {
                    let due = origin.standby.due(lan, recent.sequence, recent.arrived);
                    if due.is_some_and(|due| due <= now) {
                        origin.standby.note_sent(lan, recent.sequence);
                        let mut bytes = recent.bytes.clone();
                        LinkFlag::Bridged.set(&mut bytes);
                        for _ in 0..copies(recent.is_leaving) {
                            self.outbox.push(Route::Lan(lan), bytes.clone());
                        }
                    }
                }
            }
        }
    }

    pub(super) fn next_bridging(&self, now: Instant) -> Option<Instant> {
        let first_due = |lan, Origin { backlog, standby, .. }: &Origin| {
            backlog.iter().find_map(|recent| standby.due(lan, recent.sequence, recent.arrived))
        };
        let first_due_on = |lan| {
            let remote = self.origins.iter().filter(|(_, origin)| !origin.is_local);
            remote.filter_map(|(_, origin)| first_due(lan, origin)).min()
        };
        self.audience.lans(now).filter_map(first_due_on).min()
    }

    /// Our own players' states go to every neighbour, and others' to those that asked for them.
    fn forward(&mut self, now: Instant, source: Source, state: &State, bytes: &[u8]) {
        let digest = self.origins.digest();
        let is_ours = source == Source::Local;
        let message =
            if is_ours { Message::Own(digest, bytes) } else { Message::Relayed(digest, bytes) };
        for (host, neighbour) in self.neighbours.up(now) {
            let is_sender =
                matches!(source, Source::Direct(it) | Source::Relayed(it) if it == host);
            if !is_sender && (is_ours || neighbour.wants.contains(&state.id)) {
                for _ in 0..copies(state.leaving) {
                    self.outbox.send(neighbour.address(), &message);
                }
                neighbour.note_digest_sent(now);
            }
        }
    }

    /// Offers a player who has just appeared. If it came through a relay, that relay has offered it
    /// to most of our neighbours already, so we tell only those that rely on us.
    fn announce(&mut self, now: Instant, source: Source) {
        for (_, neighbour) in self.neighbours.up(now).filter(|_| source != Source::Local) {
            if !matches!(source, Source::Relayed(_)) || !neighbour.wants.is_empty() {
                neighbour.roster_timer.note_news(now);
            }
        }
    }

    /// Schedules a new WANT for this neighbour.
    fn update_wants(&mut self, now: Instant, host: Option<HostId>) {
        if let Some(neighbour) = host.and_then(|host| self.neighbours.get_mut(host)) {
            neighbour.want_timer.note_news(now);
        }
    }
}

/// The live players that we could relay to this host: not ours, and none that we get from it.
fn roster_for(
    now: Instant,
    host: HostId,
    origins: &Origins,
    neighbours: &Neighbours,
) -> Vec<RosterEntry> {
    let mut roster = Vec::new();
    for (id, origin) in origins.live() {
        let direct = origin.direct_host(now);
        if !origin.is_local && direct != Some(host) && origin.relay_host() != Some(host) {
            // The receiver may have only IPv4 or only IPv6, so it is told every address.
            match direct.and_then(|direct| neighbours.get(direct)) {
                Some(its_host) => roster.extend(
                    its_host.addresses.iter().map(|&at| RosterEntry { id, address: Some(at) }),
                ),
                None => roster.push(RosterEntry { id, address: None }),
            }
        }
    }
    roster
}

/// Only the first copy of a farewell is new and is forwarded, so the copies are made again.
fn copies(is_leaving: bool) -> usize {
    if is_leaving { FAREWELL_COPIES } else { 1 }
}
