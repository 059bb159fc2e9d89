//! `--watch`: the live game, seen from no seat.

use std::process::ExitCode;

use super::{
    Cli, Outcome,
    entry::game_name,
    play::StatusLine,
    player::Player,
    print,
    shared::{Bell, Game, JoinError},
};
use crate::{
    io::Interest,
    map::Map,
    term::{Key, Terminal},
};

const KEYS: [&str; 2] = ["1-5 follow a player, Q quit", "Q quit"];

pub fn run(cli: &Cli) -> Outcome {
    let name = game_name(cli);
    let game = Game::visit(&name)?.ok_or(JoinError::NotRunning(name.name))?;
    let mut bell = Bell::listen(&game);
    let board = game.board();
    let mut terminal = Terminal::open()?;
    let mut map = Map::scrolling(terminal.screen(), board.cells(), board.size());
    let mut chosen = None;

    while !(game.is_deserted() || game.is_replaced()) {
        let followed = board.players().find(|&it| Some(it) == chosen).or(board.players().next());
        followed.and_then(|it| board.position(it)).into_iter().for_each(|pos| map.follow(pos));
        let title = followed.map_or("Watching".into(), |it| format!("Watching player {it}"));
        let status = StatusLine::new(title).with_tally(board);
        map.set_status(status.with_keys(&KEYS, map.screen().size().width));
        map.draw_map();

        let ready = terminal.wait(bell.fd().map(Interest::Read), bell.deadline())?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        bell.silence(bell.fd().is_some_and(|fd| ready.has(fd)));
        while let Some(key) = terminal.read_key() {
            match key {
                Key::Char('Q') => return Ok(ExitCode::SUCCESS),
                Key::Char(digit @ '1'..='5') => {
                    chosen = Player::from_index(digit as u32 - '1' as u32)
                }
                _ => {}
            }
        }
    }
    drop((map, terminal));
    print("The game is over: everybody has left.\n")
}
