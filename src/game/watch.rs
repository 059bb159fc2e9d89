//! `--watch`: the live game, seen from no seat.

use std::{process::ExitCode, rc::Rc};

use super::{Outcome, entry, options::WatchOptions, play::StatusLine, print, rules::Seat};
use crate::{
    io::Interest,
    map::Map,
    term::{Key, Terminal},
};

const KEYS: [&str; 2] = ["1-5 follow a player, Q quit", "Q quit"];

pub fn run(options: &WatchOptions) -> Outcome {
    let mut terminal = Terminal::open()?;
    let mut client = entry::watch(options)?.client;
    let game = Rc::clone(client.game());
    let mut map = Map::scrolling(terminal.screen(), game.cells(), client.view().size());
    let mut chosen = None;

    while !client.is_over() {
        let view = client.view();
        let followed = chosen.and_then(|seat| view.player(seat)).or(view.players().next());
        if let Some(player) = followed {
            map.follow(player.pos);
        }
        let followed = followed.map(|player| player.seat());
        let title = followed.map_or("Watching".into(), |it| format!("Watching player {it}"));
        let status = StatusLine::new(title).with_tally(view);
        map.set_status(status.with_keys(&KEYS, map.screen().size().width));
        map.draw_map();

        let ready = terminal.wait(client.fd().map(Interest::Read), client.deadline())?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        client.refresh(client.fd().is_some_and(|fd| ready.has(fd)))?;
        while let Some(key) = terminal.read_key() {
            match key {
                Key::Char('Q') => return Ok(ExitCode::SUCCESS),
                Key::Char(digit @ '1'..='5') => {
                    chosen = Seat::from_index(digit as u32 - '1' as u32)
                }
                _ => {}
            }
        }
    }
    drop((map, terminal));
    print("The game is over: everybody has left.\n")
}
