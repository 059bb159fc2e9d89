//! What a spectator's lines add up to. It knows no rules: it believes what it is told.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    game::{
        lines::{Board, Line, PlayerEntry},
        maps::field::Field,
        rules::{
            Event, Format, Gold, Kind, MAX_MESSAGE_CHARS, PODIUM, PROTECTION, PersonId, Phase,
            Piece, Seat, Settings, Snapshot, Speaker, Standing, Who,
        },
    },
    grid::Pos,
};

/// As JSON it is a recording's snapshot, so a field may be added only with a default.
#[derive(Default, Serialize, Deserialize)]
pub struct ReplayedGame {
    board: Board,
    /// When the board was given, which its `starts_in_ms` counts from.
    board_ms: u64,
    /// When the real gold last changed hands.
    taken_ms: Option<u64>,
    /// When the latest match ended, and its players.
    podium: Option<(u64, Vec<PlayerEntry>)>,
    #[serde(default)]
    offside_line: Option<u32>,
    pub wins_seen: u64,
}

impl ReplayedGame {
    /// Returns the event to tell the viewer of, if there is one.
    pub fn apply(&mut self, time: Duration, line: Line) -> Option<Event> {
        let now = time.as_millis() as u64;
        if let Line::Start { offside_line, .. } = line {
            self.offside_line = offside_line;
        }
        match line {
            Line::Start { board, .. } | Line::Board(board) => {
                (self.board, self.board_ms) = (board, now);
                Some(Event::Missed)
            }
            Line::Joined(player) => {
                let (who, at, is_bot) = (player.who()?, Pos::new(player.x, player.y), player.bot);
                self.board.players.retain(|other| other.number != player.number);
                self.board.players.push(player);
                Some(Event::Joined { who, at, is_bot })
            }
            Line::Moved { number, x, y } => {
                self.place(Seat::from_number(number)?, Pos { x, y });
                None
            }
            Line::Event(event) => {
                self.apply_event(now, &event)?;
                Some(event)
            }
            Line::Said { number, name, text, .. } => {
                let from = Speaker { seat: Seat::from_number(number), name: name.parse().ok()? };
                Some(Event::Said { from, text: text.chars().take(MAX_MESSAGE_CHARS).collect() })
            }
            Line::Reply { .. } | Line::Other => None,
        }
    }

    /// `None` if it is about a seat that is empty.
    fn apply_event(&mut self, now: u64, event: &Event) -> Option<()> {
        match *event {
            Event::Left { ref who, dropped, .. } => {
                let number = self.player(who.seat)?.number;
                self.board.players.retain(|player| player.number != number);
                self.board.gold.extend(dropped.map(|Pos { x, y }| [x, y]));
                self.board.carrier.take_if(|carrier| *carrier == number);
            }
            Event::Found { number, at, gold } => {
                self.board.gold.retain(|&spot| spot != [at.x, at.y]);
                if gold == Some(Gold::Real) {
                    (self.board.carrier, self.taken_ms) = (Some(number.into()), Some(now));
                    self.board.players.iter_mut().for_each(|player| player.offside = false);
                }
                self.place(number, at);
            }
            Event::Stole { number, .. } => {
                (self.board.carrier, self.taken_ms) = (Some(number.into()), Some(now));
            }
            Event::Offside { number } => self.player(number)?.offside = true,
            Event::Away { number, away } => self.player(number)?.away = away,
            Event::Won { number, ends_match, .. } => {
                self.wins_seen = self.wins_seen.saturating_add(1);
                let winner = self.player(number)?;
                winner.wins = winner.wins.saturating_add(1);
                self.podium = ends_match.then(|| (now, self.board.players.clone()));
            }
            _ => {}
        }
        Some(())
    }

    /// Whatever has no seat or lies off the map is left out.
    pub fn snapshot(&self, now: Duration, settings: Settings, field: &Arc<Field>) -> Snapshot {
        let left = |since: u64, length| {
            Duration::from_millis(since).saturating_add(length).saturating_sub(now).min(length)
        };
        let on_map =
            |[x, y]: [usize; 2]| Some(Pos::new(x, y)).filter(|&it| settings.size.contains(it));
        let piece = |seat: Seat| {
            let player = self.board.players.iter().find(|it| it.number == seat.number())?;
            let podium = self.podium.iter().filter(|it| !left(it.0, PODIUM).is_zero());
            let on_podium = podium.flat_map(|it| &it.1).find(|it| it.number == player.number);
            Some(Piece {
                id: PersonId(player.number.into()),
                who: player.who()?,
                kind: if player.bot { Kind::Bot } else { Kind::Human },
                pos: on_map([player.x, player.y])?,
                wins: on_podium.map_or(player.wins, |it| it.wins),
                is_ready: true,
                is_away: player.away,
                is_offside: player.offside && self.board.carrier.is_some(),
            })
        };
        let standing = |player: &PlayerEntry| {
            let (Who { seat, name }, wins) = (player.who()?, Some(player.wins));
            let seat = Some(seat);
            Some(Standing {
                name,
                seat,
                is_me: false,
                has_left: false,
                wins,
                rounds_won: 0,
                matches_won: 0,
            })
        };
        let starts_in =
            self.board.starts_in_ms.map(|ms| left(self.board_ms, Duration::from_millis(ms.into())));
        let podium_left = self.podium.as_ref().map_or(Duration::ZERO, |it| left(it.0, PODIUM));
        let carrier = self.board.carrier.and_then(Seat::from_number);
        let protection = self.taken_ms.map(|since| left(since, PROTECTION));
        let is_chase = settings.format == Format::Chase;
        Snapshot {
            now,
            me: None,
            settings,
            field: Arc::clone(field),
            gold: self.board.gold.iter().copied().filter_map(on_map).collect(),
            players: Seat::all().filter_map(piece).collect(),
            carrier,
            protection: protection.filter(|left| is_chase && carrier.is_some() && !left.is_zero()),
            carry_limit: None,
            offside_line: self.offside_line,
            round: self.board.round,
            phase: Phase::new(podium_left, starts_in, self.board.round),
            starts_in,
            watchers: Vec::new(),
            standings: self
                .podium
                .iter()
                .flat_map(|it| &it.1)
                .take(Seat::COUNT)
                .filter_map(standing)
                .collect(),
            is_won: false,
        }
    }

    fn player(&mut self, seat: Seat) -> Option<&mut PlayerEntry> {
        self.board.players.iter_mut().find(|player| player.number == seat.number())
    }

    fn place(&mut self, seat: Seat, at: Pos) {
        if let Some(player) = self.player(seat) {
            (player.x, player.y) = (at.x, at.y);
        }
    }
}
