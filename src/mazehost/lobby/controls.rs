//! What the lobby's keys do.

use super::form::{TableForm, cycle, pick_keys};
use crate::{
    mazehost::evening::{
        Board, Game, Greeting, MAX_CHAT_BYTES, Person, Request, Room, RoomUpdate, TableId,
        Whereabouts,
    },
    name::Name,
    run::Context,
    ui::{Binding, ChatPrompt, Key, Keymap, LayerStack, Response},
};

#[derive(Clone, Copy)]
pub enum Action {
    Play(Game),
    NewTable,
    Select(isize),
    Sit,
    Watch,
    Chat,
    Quit,
}

/// The last call takes these away.
const SEATING_KEYS: [Binding<Action>; 4] = [
    Binding::new(&[(Key::Char('g'), Action::Play(Game::Goldchase))]).hint("g", "Gold Chase", 6),
    Binding::new(&[(Key::Char('m'), Action::Play(Game::Mazewar))]).hint("m", "Mazewar", 6),
    Binding::new(&[(Key::Char('n'), Action::NewTable)]).hint("n", "new table", 5),
    Binding::new(&[(Key::Enter, Action::Sit)]).hint("Enter", "sit", 2),
];
const OTHER_KEYS: [Binding<Action>; 4] = [
    Binding::new(&pick_keys(Action::Select(-1), Action::Select(1))).hint("Up Down", "pick", 1),
    Binding::new(&[(Key::Char('w'), Action::Watch)]).hint("w", "watch", 3),
    Binding::new(&[(Key::Char('t'), Action::Chat)]).hint("t", "chat", 4),
    Binding::new(&[(Key::Char('q'), Action::Quit)]).hint("q", "quit", 7),
];

/// A row in the list of tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Open(TableId),
    /// The usual table of a game that has no free seat anywhere. Sitting down opens it.
    Unopened(Game),
}

pub enum Layer {
    Chat(ChatPrompt),
    Form(TableForm),
}

pub struct Lobby {
    pub me: Name,
    pub boards: Vec<Board>,
    pub room: Room,
    pub selected: Listing,
    pub layers: LayerStack<Layer>,
    /// An answer to the last key, or why the last game failed.
    pub notice: Option<String>,
}

impl Listing {
    fn game(self) -> Game {
        match self {
            Self::Open(table) => table.game,
            Self::Unopened(game) => game,
        }
    }

    fn with_a_seat(room: &Room, game: Game) -> Self {
        room.free_table(game).map_or(Self::Unopened(game), Self::Open)
    }
}

impl Lobby {
    pub fn new(Greeting { name, boards, complaint, table }: Greeting, room: Room) -> Self {
        let selected = match table {
            Some(table) if room.table(table).is_some() => Listing::Open(table),
            _ => Listing::with_a_seat(&room, table.map_or(Game::Goldchase, |it| it.game)),
        };
        Self { me: name, boards, room, selected, layers: LayerStack::default(), notice: complaint }
    }

    /// Says whether a friend has arrived while we waited alone.
    pub fn apply(&mut self, update: RoomUpdate) -> bool {
        let is_company = |person: &Person| person.name != self.me && !person.is_away;
        let was_alone = !self.room.at(Whereabouts::Lobby).any(is_company);
        let known = Vec::from_iter(self.room.people.iter().map(|it| it.name.clone()));
        update.apply(&mut self.room);
        if !self.listings().contains(&self.selected) {
            self.selected = Listing::with_a_seat(&self.room, self.selected.game());
        }
        was_alone && self.room.people.iter().any(|it| !known.contains(&it.name))
    }

    /// Each game's tables. Until the last call, at least one of them has a seat.
    pub fn listings(&self) -> Vec<Listing> {
        let of_game = |game| {
            let is_offered = self.room.free_table(game).is_none() && !self.room.is_last_call;
            let open = self.room.tables_of(game).map(Listing::Open);
            open.chain(is_offered.then_some(Listing::Unopened(game)))
        };
        Game::ALL.into_iter().flat_map(of_game).collect()
    }

    pub fn keys(&self) -> Vec<Binding<Action>> {
        SEATING_KEYS.into_iter().filter(|_| !self.room.is_last_call).chain(OTHER_KEYS).collect()
    }

    pub fn handle_key(&mut self, key: Key, cx: &mut Context) -> Option<Request> {
        self.notice = None;
        let response = self.layers.press(|layer| match layer {
            Layer::Chat(prompt) => prompt.press(key).map(Request::Say),
            Layer::Form(form) => form.press(key, &self.boards).map(Request::Open),
        });
        match response {
            Response::Pass => self.act(self.keys().action(key)?, cx),
            Response::Done(request) => Some(request),
            _ => None,
        }
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Option<Request> {
        match action {
            Action::Play(game) => match self.table_to_queue_at(game) {
                Some(table) => {
                    self.selected = Listing::Open(table);
                    self.notice = Some(format!(
                        "{table} is full. Enter queues for it, and n starts another table."
                    ));
                }
                None => return Some(Request::Play(game)),
            },
            Action::NewTable => {
                self.layers.open(Layer::Form(TableForm::new(self.selected.game(), &self.boards)));
            }
            Action::Select(step) => self.selected = cycle(self.selected, self.listings(), step),
            Action::Sit => {
                return Some(match self.selected {
                    Listing::Open(table) => Request::Go(Whereabouts::Playing(table)),
                    Listing::Unopened(game) => Request::Play(game),
                });
            }
            Action::Watch => match self.table_to_watch() {
                Some(table) => return Some(Request::Go(Whereabouts::Watching(table))),
                None => self.notice = Some("Nobody is playing yet.".into()),
            },
            Action::Chat => {
                self.layers.open(Layer::Chat(ChatPrompt::new(|text| text.len() <= MAX_CHAT_BYTES)));
            }
            Action::Quit => cx.quit(),
        }
        None
    }

    /// The one with the shortest queue, if the game has tables and they are all full.
    fn table_to_queue_at(&self, game: Game) -> Option<TableId> {
        let shortest = self.room.tables_of(game).min_by_key(|&table| self.room.players(table));
        shortest.filter(|&table| self.room.is_full(table))
    }

    /// The selected table, or else any at which somebody plays.
    fn table_to_watch(&self) -> Option<TableId> {
        [self.selected].into_iter().chain(self.listings()).find_map(|listing| match listing {
            Listing::Open(table) if self.room.players(table) > 0 => Some(table),
            _ => None,
        })
    }
}
