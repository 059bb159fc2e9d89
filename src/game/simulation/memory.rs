//! A game in a plain struct, with a clock that its owner sets.

use std::sync::Arc;

use rand::SeedableRng;

use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    game::{field::Field, level::Level, rules::*},
    grid::Pos,
    name::Name,
};

#[derive(Clone, Debug)]
pub struct MemoryGame {
    pub now: Time,
    pub field: Arc<Field>,
    pub players: [Option<Player>; Seat::COUNT],
    pub inboxes: [Vec<Message>; Seat::COUNT],
    pub real_gold: RealGold,
    pub fools_gold: Vec<Pos>,
    pub events: Vec<Event>,
    settings: Settings,
    names: [Option<Name>; Seat::COUNT],
    protected_until: Time,
    round: Round,
    dice: Dice,
    joins: u32,
}

impl MemoryGame {
    pub fn new(level: &Level, format: Format, first_to: Option<u32>, seed: u64) -> Self {
        let mut game = Self {
            now: Time::ZERO,
            field: Arc::clone(&level.field),
            players: [None; Seat::COUNT],
            inboxes: Default::default(),
            real_gold: RealGold::Gone,
            fools_gold: Vec::new(),
            events: Vec::new(),
            settings: Settings { size: level.field.map.size(), gold: level.gold, format, first_to },
            names: Default::default(),
            protected_until: Time::ZERO,
            round: Round::default(),
            dice: Dice::seed_from_u64(seed),
            joins: 0,
        };
        game.act(&Action::Start).expect("the rules never refuse to start");
        game
    }

    pub fn snapshot(&self, me: Option<Seat>) -> Snapshot {
        Snapshot::new(self, &self.field, me, self.now)
    }

    /// When the countdown and the top speed allow this player's next step.
    pub fn movable_at(&self, id: PlayerId) -> Time {
        self.round.starts_at.max(self.player(id.seat).map_or(Time::ZERO, |it| it.ready_at))
    }

    pub fn newcomer(&mut self, kind: Kind) -> Newcomer {
        self.joins += 1;
        Newcomer { token: self.joins, kind, name: None, has_own_pace: false, quota: Seat::COUNT }
    }

    pub fn join(&mut self, kind: Kind, name: Option<Name>) -> Result<PlayerId, Refusal> {
        let newcomer = Newcomer { name, ..self.newcomer(kind) };
        self.act(&Action::Join(newcomer))?;
        Ok(self.players.iter().flatten().find(|it| it.id.token == self.joins).unwrap().id)
    }

    pub fn decide(&mut self, action: &Action) -> Result<Decision, Refusal> {
        let mut dice = self.dice.clone();
        let decision = decide(self, &self.field, action, self.now, &mut dice);
        self.dice = dice;
        decision
    }

    pub fn act(&mut self, action: &Action) -> Result<Option<Reply>, Refusal> {
        let Decision { effects, events, reply } = self.decide(action)?;
        for effect in effects {
            self.apply(effect);
        }
        self.events.extend(events);
        Ok(reply)
    }

    pub fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Admit(player, name) => {
                let index = player.seat().index();
                (self.players[index], self.names[index]) = (Some(player), Some(name));
                self.inboxes[index].clear();
            }
            Effect::Place(seat, None) => self.players[seat.index()] = None,
            Effect::Place(seat, Some(pos)) => self.player_mut(seat).pos = pos,
            Effect::ReadyAt(seat, time) => self.player_mut(seat).ready_at = time,
            Effect::Score(seat, score) => self.player_mut(seat).score = score,
            Effect::Deliver(seat, message) => self.inboxes[seat.index()].push(message),
            Effect::RealGold(gold) => self.real_gold = gold,
            Effect::ProtectUntil(time) => self.protected_until = time,
            Effect::HideFoolsGold(spots) => self.fools_gold = spots,
            Effect::TakeFoolsGold(pos) => self.fools_gold.retain(|&spot| spot != pos),
            Effect::Round(round) => self.round = round,
        }
    }

    pub fn player_mut(&mut self, seat: Seat) -> &mut Player {
        self.players[seat.index()].as_mut().unwrap()
    }
}

impl State for MemoryGame {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn cell(&self, pos: Pos) -> u8 {
        if !self.field.map.is_floor(pos) {
            return G_WALL;
        }
        let here = self.players.iter().flatten().filter(|it| it.pos == pos);
        let real = if self.real_gold == RealGold::Lying(pos) { G_GOLD } else { 0 };
        let fools = if self.fools_gold.contains(&pos) { G_FOOL } else { 0 };
        Seat::mask(here.map(|it| it.seat())) | real | fools
    }

    fn player(&self, seat: Seat) -> Option<Player> {
        self.players[seat.index()]
    }

    fn name(&self, seat: Seat) -> Name {
        self.names[seat.index()].clone().unwrap()
    }

    fn unread(&self, seat: Seat) -> usize {
        self.inboxes[seat.index()].len()
    }

    fn real_gold(&self) -> RealGold {
        self.real_gold
    }

    fn protected_until(&self) -> Time {
        self.protected_until
    }

    fn round(&self) -> Round {
        self.round
    }

    fn gold(&self) -> Arc<[Pos]> {
        let mut gold = self.fools_gold.clone();
        if let RealGold::Lying(pos) = self.real_gold {
            gold.push(pos);
        }
        gold.sort_by_key(|pos| (pos.y, pos.x));
        gold.into()
    }
}
