//! `--inspect`: the live segment, for a class to look at. It writes nothing and takes no lock.

mod view;

use std::{collections::VecDeque, time::Duration};

use view::Scene;

use super::{
    GAME_OVER,
    keys::{self, Action},
    steering::Steer,
};
use crate::{
    game::{
        drivers::live::entry,
        options::GameChoice,
        rules::{Event, Seat},
        shared::{EventReader, Inspection, Inspector, SharedGame},
    },
    grid::{Pos, Size},
    run::{Application, Context, Outcome, Step, on_terminal},
    term::Terminal,
    ui::{Binding, Key, Keymap, Surface, Viewport},
};

/// It looks again and again, since a process that stops inside a move notifies nobody.
const INTERVAL: Duration = Duration::from_millis(100);
const EVENTS_KEPT: usize = 16;
const KEYS: &[Binding<Action>] = &[
    Binding::new(keys::STEPS).hint("arrows", "choose a cell", 2),
    Binding::new(keys::DIGITS).hint("1-5", "follow a player", 1),
    Binding::new(&[(Key::Char('q'), Action::Quit)]).hint("q", "quit", 3),
];

pub fn run(choice: &GameChoice) -> Outcome {
    let game = entry::open_running(choice)?;
    let (inspector, size) = (Inspector::new(&game)?, game.settings().size);
    let screen = InspectorScreen {
        reader: Inspector::recent_events(&game, EVENTS_KEPT as u32),
        inspection: Some(inspector.inspect(&game)?),
        events: VecDeque::new(),
        followed: game.players().next().map(|player| player.seat),
        cursor: size.pos(size.area() / 2).unwrap_or_default(),
        viewport: Viewport::open(size, Size::default()),
        inspector,
        game: &game,
    };
    on_terminal(Terminal::open()?, (), screen)
}

struct InspectorScreen<'game> {
    game: &'game SharedGame,
    inspector: Inspector,
    reader: EventReader,
    /// `None` once the game is over.
    inspection: Option<Inspection>,
    events: VecDeque<Event>,
    followed: Option<Seat>,
    cursor: Pos,
    viewport: Viewport,
}

impl Application<()> for InspectorScreen<'_> {
    fn press(&mut self, _: &mut (), key: Key, cx: &mut Context) -> Step {
        match KEYS.action(key) {
            Some(Action::Quit) => cx.quit(),
            Some(Action::Steer(Steer::Step(dir))) => {
                let next = self.game.settings().size.neighbour(self.cursor, dir);
                (self.followed, self.cursor) = (None, next.unwrap_or(self.cursor));
            }
            Some(Action::Follow) => self.followed = keys::seat(key),
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, _: &mut (), cx: &mut Context) -> Step {
        let game = self.game;
        if game.is_replaced() || !game.has_members()? {
            self.inspection = None;
            cx.quit();
            return Ok(());
        }
        while let Some(event) = game.read_event(&mut self.reader) {
            self.events.push_back(event);
            self.events.drain(..self.events.len().saturating_sub(EVENTS_KEPT));
        }
        let place = |seat: Seat| Some(game.occupant(seat)?.pos);
        self.cursor = self.followed.and_then(place).unwrap_or(self.cursor);
        self.inspection = Some(self.inspector.inspect(game)?);
        cx.wake_at(Some(cx.now + INTERVAL));
        Ok(())
    }

    fn draw(&mut self, _: &(), surface: &mut Surface) {
        let Self { game, inspection: Some(inspection), events, cursor, viewport, .. } = self else {
            return;
        };
        let fitted = Viewport::open(game.settings().size, view::map_cells(surface.size()));
        *viewport = fitted.continuing(*viewport).following(*cursor);
        Scene { state: game, inspection, events, cursor: *cursor, viewport: *viewport }
            .draw(surface);
    }

    fn parting_words(&mut self, _: &mut ()) -> String {
        if self.inspection.is_none() { GAME_OVER.into() } else { String::new() }
    }
}
