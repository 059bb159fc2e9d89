//! What the lobby's keys do.

use crate::{
    grid::Dir,
    mazehost::evening::room::{
        Game, Greeting, MAX_CHAT_BYTES, Person, Request, Room, Table, Whereabouts,
    },
    plain_text::trim,
    term::{Key, LineEditor},
};

pub struct Lobby {
    pub my_id: u64,
    pub room: Room,
    pub selected: Table,
    /// The line of chat that is being typed.
    pub draft: Option<LineEditor>,
    /// An answer to the last key, or why the last game failed.
    pub notice: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    Send(Request),
    Quit,
}

impl Lobby {
    pub fn new(Greeting { id, complaint }: Greeting, room: Room) -> Self {
        let selected = room.free_table(Game::Goldchase);
        Self { my_id: id, room, selected, draft: None, notice: complaint }
    }

    /// Says whether a friend has arrived while we waited alone.
    pub fn update(&mut self, room: Room) -> bool {
        let is_company = |person: &Person| person.id != self.my_id && !person.is_away;
        let was_alone = !self.room.at(Whereabouts::Lobby).any(is_company);
        let is_new = |person: &Person| self.room.people.iter().all(|known| known.id != person.id);
        let has_newcomer = room.people.iter().any(is_new);
        if !room.tables().contains(&self.selected) {
            self.selected = room.free_table(self.selected.game());
        }
        self.room = room;
        was_alone && has_newcomer
    }

    pub fn press(&mut self, key: Key) -> Option<Action> {
        if key == Key::Resize {
            return None;
        }
        self.notice = None;
        if self.draft.is_some() {
            return self.type_chat(key).map(Action::Send);
        }
        let send = |request| Some(Action::Send(request));
        match key.lowercase() {
            Key::Char('q') => return Some(Action::Quit),
            Key::Char('g') if self.are_all_tables_full() => self.offer_queue(),
            Key::Char('g') => return send(Request::Play(Game::Goldchase)),
            Key::Char('n') if self.are_all_tables_full() => {
                return send(Request::Play(Game::Goldchase));
            }
            Key::Char('m') => return send(Request::Play(Game::Mazewar)),
            Key::Enter => return send(Request::Go(Whereabouts::Playing(self.selected))),
            Key::Char('w') => match self.table_to_watch() {
                Some(table) => return send(Request::Go(Whereabouts::Watching(table))),
                None => self.notice = Some("Nobody is playing yet.".into()),
            },
            Key::Char('t') => self.draft = Some(LineEditor::default()),
            Key::Arrow(Dir::Up) | Key::Char('k') => self.move_selection(-1),
            Key::Arrow(Dir::Down) | Key::Char('j') | Key::Tab => self.move_selection(1),
            _ => {}
        }
        None
    }

    /// Whether playing Gold Chase means queueing, or leaving the others for a new table.
    pub fn are_all_tables_full(&self) -> bool {
        let is_new = !self.room.is_in_use(self.room.free_table(Game::Goldchase));
        is_new && self.shortest_queue().is_some()
    }

    fn shortest_queue(&self) -> Option<Table> {
        let full = self.room.tables().into_iter().filter(|&table| self.room.is_full(table));
        full.min_by_key(|&table| self.room.players(table))
    }

    fn offer_queue(&mut self) {
        self.selected = self.shortest_queue().unwrap_or(self.selected);
        let table = self.selected;
        self.notice =
            Some(format!("{table} is full. Enter queues for it, and n starts another table."));
    }

    /// The selected table, or else any at which somebody plays.
    fn table_to_watch(&self) -> Option<Table> {
        let mut tables = [self.selected].into_iter().chain(self.room.tables());
        tables.find(|&table| self.room.players(table) > 0)
    }

    fn move_selection(&mut self, step: isize) {
        let tables = self.room.tables();
        let index = tables.iter().position(|&table| table == self.selected).unwrap_or(0) as isize;
        self.selected = tables[(index + step).rem_euclid(tables.len() as isize) as usize];
    }

    fn type_chat(&mut self, key: Key) -> Option<Request> {
        self.draft.as_mut()?.press(key, |text| text.len() <= MAX_CHAT_BYTES);
        let draft = self.draft.take_if(|_| matches!(key, Key::Enter | Key::Escape))?;
        let text = trim(draft.text());
        (key == Key::Enter && !text.is_empty()).then(|| Request::Say(text.into()))
    }
}
