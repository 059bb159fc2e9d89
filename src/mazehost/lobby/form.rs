//! The form on which a guest chooses what a new table plays.

use crate::{
    grid::{Dir, Size},
    mazehost::evening::{Board, Game, TableSettings},
    strength::Strength,
    ui::{
        Binding, Charset, KEY, Key, Keymap, Response, Style, boxed,
        frame::{self, Frame},
        inside_box,
    },
};

const LABEL_COLUMNS: usize = 10;
const VALUE_COLUMNS: usize = 24;

#[derive(Clone, Copy)]
pub enum Action {
    Select(isize),
    Change(isize),
    Start,
    Cancel,
}

pub const KEYS: &[Binding<Action>] = &[
    Binding::new(&pick_keys(Action::Select(-1), Action::Select(1))).hint("Up Down", "pick", 1),
    Binding::new(&[
        (Key::Arrow(Dir::Left), Action::Change(-1)),
        (Key::Char('h'), Action::Change(-1)),
        (Key::Arrow(Dir::Right), Action::Change(1)),
        (Key::Char('l'), Action::Change(1)),
        (Key::Char(' '), Action::Change(1)),
    ])
    .hint("Left Right", "change", 2),
    Binding::new(&[(Key::Enter, Action::Start)]).hint("Enter", "start", 4),
    Binding::new(&[(Key::Escape, Action::Cancel), (Key::Char('q'), Action::Cancel)])
        .hint("Esc", "cancel", 3),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Game,
    Board,
    Bots,
    Strength,
    Length,
    Teams,
}

pub struct TableForm {
    settings: TableSettings,
    selected: Field,
}

impl TableForm {
    pub fn new(game: Game, boards: &[Board]) -> Self {
        Self { settings: TableSettings::usual(game, boards), selected: Field::Game }
    }

    pub fn press(&mut self, key: Key, boards: &[Board]) -> Response<TableSettings> {
        match KEYS.action(key) {
            Some(Action::Select(step)) => self.selected = cycle(self.selected, self.fields(), step),
            Some(Action::Change(step)) => self.change(step, boards),
            Some(Action::Start) => return Response::Done(self.settings.clone()),
            Some(Action::Cancel) => return Response::Close,
            None => {}
        }
        Response::Consume
    }

    /// It has a row for every field of either game, so that it keeps its size and place.
    pub fn frame(&self, room: Size, charset: Charset) -> Frame {
        let columns = VALUE_COLUMNS.min(inside_box(room).width.saturating_sub(LABEL_COLUMNS + 4));
        let row = |field| {
            let (label, value) = self.describe(field);
            let (label, value) =
                (frame::fit(label, LABEL_COLUMNS), frame::shortened(&value, columns));
            let (left, style, right) = match field == self.selected {
                true => ("< ", Style::PLAIN.bold().standout(), " >"),
                false => ("  ", Style::PLAIN.bold(), "  "),
            };
            frame::row([
                (&*label, Style::PLAIN),
                (left, KEY),
                (&frame::fit(&value, columns), style),
                (right, KEY),
            ])
        };
        let mut rows = Vec::from_iter(self.fields().map(row));
        rows.resize(Field::Teams as usize + 1, frame::Row::new());
        boxed("New table", Frame { rows }, charset)
    }

    fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let teams = (self.settings.game == Game::Mazewar).then_some(Field::Teams);
        [Field::Game, Field::Board, Field::Bots, Field::Strength, Field::Length]
            .into_iter()
            .chain(teams)
    }

    fn describe(&self, field: Field) -> (&'static str, String) {
        let settings = &self.settings;
        match field {
            Field::Game => ("Game", settings.game.to_string()),
            Field::Board if settings.game == Game::Mazewar => ("Maze", settings.board.clone()),
            Field::Board => ("Map", settings.board.clone()),
            Field::Bots => ("Bots", settings.bots.to_string()),
            Field::Strength => ("Strength", settings.strength.to_string()),
            Field::Length => ("Length", settings.describe_length().unwrap_or_default()),
            Field::Teams => ("Teams", if settings.has_teams { "two sides" } else { "no" }.into()),
        }
    }

    fn change(&mut self, step: isize, boards: &[Board]) {
        let settings = &mut self.settings;
        let game = settings.game;
        match self.selected {
            Field::Game => *settings = TableSettings::usual(cycle(game, Game::ALL, step), boards),
            Field::Board => {
                settings.board = cycle(&*settings.board, game.board_names(boards), step).into()
            }
            Field::Bots => settings.bots = cycle(settings.bots, game.bot_counts(), step),
            Field::Strength => settings.strength = cycle(settings.strength, Strength::ALL, step),
            Field::Length => {
                let length = settings.length.as_deref().unwrap_or_default();
                settings.length = Some(cycle(length, game.lengths(), step).into());
            }
            Field::Teams => settings.has_teams ^= true,
        }
    }
}

/// The keys that move through a list, here and in the lobby.
pub const fn pick_keys<Action: Copy>(up: Action, down: Action) -> [(Key, Action); 5] {
    [
        (Key::Arrow(Dir::Up), up),
        (Key::Char('k'), up),
        (Key::Arrow(Dir::Down), down),
        (Key::Char('j'), down),
        (Key::Tab, down),
    ]
}

/// The choice that is so many steps from the present one. The last is followed by the first.
pub fn cycle<T: Copy + PartialEq>(
    present: T,
    choices: impl IntoIterator<Item = T>,
    step: isize,
) -> T {
    let choices = Vec::from_iter(choices);
    let Some(index) = choices.iter().position(|&choice| choice == present) else {
        return choices.first().copied().unwrap_or(present);
    };
    choices[(index as isize + step).rem_euclid(choices.len() as isize) as usize]
}
