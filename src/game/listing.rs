//! `--status`: the running games. It tells nothing about gold, not even who carries it.

use std::{error::Error, fmt};

use serde::Serialize;

use super::{
    Cli, PROGRAM,
    shared::{Game, GameName, Kind},
};
use crate::io::warn;

#[derive(Serialize)]
struct Listing {
    games: Vec<GameEntry>,
}

#[derive(Serialize)]
struct GameEntry {
    name: String,
    shared: bool,
    rounds: bool,
    width: usize,
    height: usize,
    players: Vec<PlayerEntry>,
}

#[derive(Serialize)]
struct PlayerEntry {
    number: u8,
    bot: bool,
    wins: u32,
}

pub fn list(cli: &Cli) -> Result<String, Box<dyn Error>> {
    let is_wanted = |it: &GameName| {
        cli.game.as_ref().is_none_or(|name| *name == it.name) && (it.is_shared || !cli.shared)
    };
    let visit = |name: GameName| {
        let complain = |why: &_| warn(PROGRAM, format_args!("{}: {why}", name.name));
        Game::visit(&name).inspect_err(complain).ok()?.as_ref().map(GameEntry::of)
    };
    let games = GameName::all()?.into_iter().filter(is_wanted).filter_map(visit).collect();
    let listing = Listing { games };
    Ok(if cli.json { serde_json::to_string(&listing)? + "\n" } else { listing.to_string() })
}

impl GameEntry {
    fn of(game: &Game) -> Self {
        let board = game.board();
        let players = game.others().map(|player| PlayerEntry {
            number: player.number(),
            bot: board.kind(player) == Kind::Bot,
            wins: board.wins(player),
        });
        Self {
            name: game.name().name.clone(),
            shared: game.name().is_shared,
            rounds: board.has_rounds(),
            width: board.size().width,
            height: board.size().height,
            players: players.collect(),
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.games.is_empty() {
            return writeln!(out, "No games are running.");
        }
        for GameEntry { name, shared, rounds, width, height, players } in &self.games {
            let access = if *shared { "shared" } else { "private" };
            let format = if *rounds { ", in rounds" } else { "" };
            writeln!(out, "{name}: {access}, {width}x{height}{format}")?;
            for PlayerEntry { number, bot, wins } in players {
                let kind = if *bot { "bot" } else { "human" };
                let tally = if *rounds { format!(", won {wins}") } else { String::new() };
                writeln!(out, "  Player {number}: {kind}{tally}")?;
            }
        }
        Ok(())
    }
}
