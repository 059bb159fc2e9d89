//! All that can be learnt by listening, which is the part that a player and a spectator share.

use std::{collections::VecDeque, time::Instant};

use super::{
    chat::{self, History},
    matches::Matches,
    peers::{Accepted, Peer, Peers},
    strangers::Strangers,
};
use crate::mazewar::{
    protocol::wire::{Chat, Decoded, State, Ticket},
    rules::{Id, Maze, Missile, Phase},
    view::{ChatLine, Event},
};

/// A robot never collects its events, so the queue needs a limit.
const MAX_EVENTS: usize = 64;

#[derive(Debug)]
pub struct Knowledge {
    pub maze: Maze,
    /// The player who is listening. A spectator is nobody.
    pub me: Option<Id>,
    pub peers: Peers,
    pub strangers: Strangers,
    pub chat: History,
    pub matches: Matches,
    events: VecDeque<Event>,
}

impl Knowledge {
    pub fn new(maze: Maze, me: Option<Id>) -> Self {
        let (peers, strangers, chat, matches, events) = Default::default();
        Self { maze, me, peers, strangers, chat, matches, events }
    }

    /// Takes in a decoded datagram, and says what it showed if it is a peer's latest state.
    /// `own_ticket` is that of a listener who is still joining.
    pub fn handle_state(
        &mut self,
        now: Instant,
        arrived: Instant,
        decoded: &Decoded,
        own_ticket: Option<Ticket>,
    ) -> Option<Accepted> {
        let state = decoded.as_ref().inspect_err(|why| self.strangers.note(why, arrived)).ok()?;
        // Multicast brings our own datagrams back.
        if Some(state.id) == self.me {
            return None;
        }
        let accepted = self.peers.update(state, arrived, now)?;

        let sender = || state.identity();
        if accepted.is_playing && !accepted.was_playing {
            let event = if state.joining > own_ticket { Event::Joined } else { Event::Found };
            self.report(event(sender()));
            self.matches.note_arrival(now);
        }
        // What others say of our tally matters only while we join, when we may be coming back.
        let me = self.me.filter(|_| own_ticket.is_none());
        self.matches.handle_state(state, me, arrived, now);
        for &claim in &state.claims {
            self.peers.mark_claimed(claim);
        }
        self.overhear_tags(state);
        for &Chat { number, ref text } in &state.extensions.chat {
            if self.chat.is_new(state.id, number) {
                self.add_chat(ChatLine { from: sender(), number, text: text.clone() });
            }
        }
        if accepted.was_playing && !accepted.is_playing {
            self.report(Event::Left(sender()));
        } else if accepted.was_playing && accepted.was_away != state.extensions.away {
            self.report(if accepted.was_away { Event::Back } else { Event::Away }(sender()));
        }
        Some(accepted)
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        for player in self.peers.expire(now) {
            self.report(Event::LostContact(player));
        }
        self.strangers.expire(now);
    }

    /// Reports and returns the phase of the match, if it has changed.
    pub fn poll_phase(&mut self, now: Instant) -> Option<Phase> {
        let is_here =
            |id| Some(id) == self.me || self.peers.get(id).is_some_and(|it| !it.is_lagging(now));
        let (phase, schedule) = self.matches.poll_phase(is_here, now)?;
        self.report(match phase {
            Phase::Countdown => Event::MatchCalled { length: schedule.length },
            Phase::Playing => Event::MatchStarted,
            Phase::Over => Event::MatchOver,
        });
        Some(phase)
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When the picture next changes with no datagram.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let steps = self.missiles().map(|(_, missile)| missile.next_step(&self.maze, now));
        let timers = [
            self.peers.next_deadline(now),
            self.strangers.next_deadline(),
            self.matches.next_deadline(now),
        ];
        steps.chain(timers).flatten().min()
    }

    /// The peers' missiles, with their owners.
    pub fn missiles(&self) -> impl Iterator<Item = (Id, Missile)> {
        self.peers.iter().flat_map(Peer::missiles).map(|(claim, missile)| (claim.shooter, missile))
    }

    pub fn add_chat(&mut self, line: ChatLine) {
        self.chat.push(line.clone());
        self.report(Event::Chat(line));
    }

    /// When the queue is full, chat is dropped first, so that a talkative player hides no other event.
    pub fn report(&mut self, event: Event) {
        self.events.push_back(event);
        if self.events.len() > MAX_EVENTS {
            let speakers = self.events.iter().map(|event| match event {
                Event::Chat(line) => Some(line.from.id),
                _ => None,
            });
            self.events.remove(chat::line_to_drop(speakers).unwrap_or(0));
        }
    }

    /// Reports the tags between other players, each once however often its verdict is repeated.
    fn overhear_tags(&mut self, state: &State) {
        for verdict in &state.verdicts {
            if let Some(victim) = self.peers.known_mut(verdict.victim).map(|peer| peer.who.clone())
                && let Some(shooter) = self.peers.known_mut(state.id)
                && shooter.last_award < verdict.number
            {
                shooter.last_award = verdict.number;
                let shooter = shooter.who.clone();
                self.report(Event::Tag { shooter, victim });
            }
        }
    }
}
