//! `--watch`: the live game, seen from no seat.

use std::{iter, process::ExitCode};

use super::{
    Cli, Outcome,
    entry::game_name,
    play::StatusLine,
    player::Player,
    print,
    shared::{Bell, Game, JoinError},
};
use crate::{
    map::Map,
    term::{Events, Screen, Watch},
};

const KEYS: [&str; 2] = ["1-5 follow a player, Q quit", "Q quit"];

pub fn run(cli: &Cli) -> Outcome {
    let name = game_name(cli);
    let game = Game::visit(&name)?.ok_or(JoinError::NotRunning(name.name))?;
    let mut bell = Bell::listen(&game);
    let board = game.board();
    let mut map = Map::scrolling(Screen::open()?, board.cells(), board.size());
    let events = Events::new()?;
    let mut chosen = None;

    while !(game.is_deserted() || game.is_replaced()) {
        let followed = board.players().find(|&it| Some(it) == chosen).or(board.players().next());
        followed.and_then(|it| board.position(it)).into_iter().for_each(|pos| map.follow(pos));
        let title = followed.map_or("Watching".into(), |it| format!("Watching player {it}"));
        let status = StatusLine::new(title).with_tally(board);
        map.set_status(status.with_keys(&KEYS, map.screen().size().width));
        map.draw_map();

        let (screen, deadline) = (Some(map.screen()), bell.deadline());
        let ready = events.wait(Watch { screen, fd: bell.fd(), deadline, stdin: false })?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        bell.silence(ready.fd);
        for key in iter::from_fn(|| map.read_key()) {
            match key.byte() {
                Some(b'Q') => return Ok(ExitCode::SUCCESS),
                Some(digit @ b'1'..=b'5') => chosen = Player::from_index((digit - b'1').into()),
                _ => {}
            }
        }
    }
    drop(map);
    print("The game is over: everybody has left.\n")
}
