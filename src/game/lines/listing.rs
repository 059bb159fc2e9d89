//! `--status`: the running games. It tells nothing about gold, not even who carries it.

use std::{error::Error, fmt};

use serde::Serialize;

use crate::{
    game::{
        PROGRAM,
        options::GameChoice,
        rules::{Format, Kind, Person, Player, Settings},
        shared::{GameName, OpenError, SharedGame},
    },
    io::warn,
};

#[derive(Serialize)]
struct Listing {
    games: Vec<ListedGame>,
}

#[derive(Serialize)]
struct ListedGame {
    name: String,
    shared: bool,
    rounds: bool,
    chase: bool,
    first_to: Option<u32>,
    width: usize,
    height: usize,
    players: Vec<ListedPlayer>,
    /// With the next to be seated first.
    waiting: Vec<String>,
    watching: Vec<String>,
}

#[derive(Serialize)]
struct ListedPlayer {
    number: u8,
    bot: bool,
    wins: u32,
    name: String,
    headless: bool,
}

pub fn list(choice: &GameChoice, as_json: bool) -> Result<String, Box<dyn Error>> {
    let is_wanted = |it: &GameName| {
        choice.name.as_ref().is_none_or(|name| *name == it.name)
            && (it.is_shared || !choice.is_shared)
    };
    let mut games = Vec::new();
    for name in GameName::all()?.into_iter().filter(is_wanted) {
        match ListedGame::of(&name) {
            Ok(entry) => games.extend(entry),
            Err(why) => warn(PROGRAM, format_args!("{}: {why}", name.name)),
        }
    }
    let listing = Listing { games };
    Ok(if as_json { serde_json::to_string(&listing)? + "\n" } else { listing.to_string() })
}

impl ListedGame {
    /// `None` if the game is not running.
    fn of(name: &GameName) -> Result<Option<Self>, OpenError> {
        let Some(game) = SharedGame::open(name)? else { return Ok(None) };
        let Settings { size, format, first_to, .. } = *game.settings();
        let mut players = Vec::new();
        for Player { seat, person: Person { slot, id, kind, score, .. }, .. } in game.players() {
            if game.is_alive(id)? {
                players.push(ListedPlayer {
                    number: seat.number(),
                    bot: kind.is_bot(),
                    wins: score.wins_in(game.round().match_number),
                    name: game.name(slot).to_string(),
                    headless: kind == Kind::Program,
                });
            }
        }
        let name_of = |person: Person| game.name(person.slot).to_string();
        Ok(Some(Self {
            name: name.name.clone(),
            shared: name.is_shared,
            rounds: format.has_rounds(),
            chase: format == Format::Chase,
            first_to,
            width: size.width,
            height: size.height,
            players,
            waiting: game.queue().into_iter().map(name_of).collect(),
            watching: game.unseated().filter(|it| !it.wants_seat).map(name_of).collect(),
        }))
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.games.is_empty() {
            return writeln!(out, "No games are running.");
        }
        for game in &self.games {
            let ListedGame {
                name, shared, rounds, chase, first_to, width, height, players, ..
            } = game;
            let access = if *shared { "shared" } else { "private" };
            let format = if *rounds { ", in rounds" } else { "" };
            let chase = if *chase { ", a chase" } else { "" };
            let target = first_to.map(|wins| format!(", first to {wins}")).unwrap_or_default();
            writeln!(out, "{name}: {access}, {width}x{height}{format}{chase}{target}")?;
            for ListedPlayer { number, bot, wins, name, headless } in players {
                let kind = match (bot, headless) {
                    (true, _) => "bot",
                    (_, true) => "program",
                    _ => "human",
                };
                let tally = if *rounds { format!(", won {wins}") } else { String::new() };
                writeln!(out, "  Player {number}: {kind}{tally} ({name})")?;
            }
            for (heading, names) in [("Waiting", &game.waiting), ("Watching", &game.watching)] {
                if !names.is_empty() {
                    writeln!(out, "  {heading}: {}", names.join(", "))?;
                }
            }
        }
        Ok(())
    }
}
