//! `--inspect`: the live segment, for a class to look at. It writes nothing and takes no lock.

mod view;

use std::{
    collections::VecDeque,
    process::ExitCode,
    time::{Duration, Instant},
};

use view::Scene;

use super::keys;
use crate::{
    game::{
        Outcome,
        drivers::live::entry,
        options::GameChoice,
        print,
        rules::{Seat, State},
        shared::Inspector,
    },
    grid::Size,
    term::{Key, Terminal},
    ui::{Compositor, Viewport},
};

/// It looks again and again, since a process that stops inside a move notifies nobody.
const INTERVAL: Duration = Duration::from_millis(100);
const EVENTS_KEPT: usize = 16;

pub fn run(choice: &GameChoice) -> Outcome {
    let game = entry::open_running(choice)?;
    let (inspector, size) = (Inspector::new(&game)?, game.settings().size);
    let mut reader = Inspector::recent_events(&game, EVENTS_KEPT as u32);
    let mut terminal = Terminal::open()?;
    let (screen, mut compositor) = (terminal.screen(), Compositor::default());
    let (mut events, mut viewport) = (VecDeque::new(), Viewport::open(size, Size::default()));
    let mut followed = game.state().players().next().map(|player| player.seat);
    let mut cursor = size.pos(size.area() / 2).unwrap_or_default();
    while !game.is_replaced() && game.has_members()? {
        while let Some(event) = game.read_event(&mut reader) {
            events.push_back(event);
            events.drain(..events.len().saturating_sub(EVENTS_KEPT));
        }
        let place = |seat: Seat| Some(game.occupant(seat)?.pos);
        cursor = followed.and_then(place).unwrap_or(cursor);
        let fitted = Viewport::open(size, view::map_cells(screen.size()));
        viewport = fitted.continuing(viewport).following(cursor);
        let inspection = inspector.inspect(&game)?;
        let scene = Scene { state: game.state(), inspection, events: &events, cursor, viewport };
        compositor.show(&screen, scene.draw(screen.size()));

        if let Some(stop) = terminal.wait([], Some(Instant::now() + INTERVAL))?.stop {
            return Ok(stop.into());
        }
        while let Some(key) = terminal.read_key() {
            match (key, keys::direction(key)) {
                (Key::Char('q' | 'Q'), _) => return Ok(ExitCode::SUCCESS),
                (Key::Resize, _) => compositor.clear(),
                (_, Some(dir)) => {
                    (followed, cursor) = (None, size.neighbour(cursor, dir).unwrap_or(cursor))
                }
                _ => followed = keys::seat(key).or(followed),
            }
        }
    }
    drop((compositor, screen, terminal));
    print("The game is over: everybody has left.\n")
}
