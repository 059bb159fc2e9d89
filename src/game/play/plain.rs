//! The handout's game for one player: libmap's board, and a dialog for everything that happens.

use std::{collections::VecDeque, ops::ControlFlow, sync::atomic::AtomicU8, time::Instant};

use super::{FrontEnd, help, keys, messages, stall_banner, status_line::status_line};
use crate::{
    game::{
        client::Client,
        rules::{Command, Event, Gold, Message, PlayerId, Reply, Seat, View},
    },
    grid::Size,
    map::{Answer, Dialog, EXITING, Highlights, Map},
    term::{Key, Screen},
};

const KEYS: [&str; 5] = [
    "hjkl/arrows move, m message, b to all, ? help, Q quit",
    "hjkl move, m/b talk, ? help, Q quit",
    "hjkl move, ? help, Q quit",
    "? help, Q quit",
    "Q quit",
];

/// Where the keys go. In every state but the first, a dialog is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Board,
    Notice,
    /// Choosing among those who held each seat when the menu opened.
    Recipient([Option<PlayerId>; Seat::COUNT]),
    /// Writing to one player, or to all.
    Message(Option<PlayerId>),
    Victory,
    Exiting,
}

pub struct PlainPlayer<'game> {
    me: Seat,
    map: Map<'game>,
    focus: Focus,
    is_help_open: bool,
    /// Each waits until no dialog is open, so that none interrupts a half-typed message.
    notices: VecDeque<String>,
    /// For the status line: how the game differs from what was asked for.
    notes: Vec<String>,
    drawn: Option<Drawn>,
}

/// While none of this changes, only players have moved.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Drawn {
    /// `None` once we have left.
    revision: Option<u32>,
    focus: Focus,
    is_help_open: bool,
    room: Size,
}

impl FrontEnd for PlainPlayer<'_> {
    fn update(&mut self, client: &mut Client) -> Option<Instant> {
        self.take_replies(client);
        // Messages stay in the segment, where their number is bounded, until one can be shown.
        if self.is_free_for_a_notice()
            && let Some(Message { from, text, .. }) = client.poll_message()
        {
            self.notices.push_back(format!("Player {} says: {text}", from.seat));
            self.show_next_notice();
        }
        self.draw(client);
        None
    }

    fn press(&mut self, client: &mut Client, key: Key, _: Instant) -> ControlFlow<()> {
        let is_typing = matches!(self.focus, Focus::Message(_));
        let was_help_open = self.is_help_open;
        self.is_help_open = !is_typing && help::is_open_after(key, was_help_open);
        if was_help_open && key == Key::Char(' ') {
            // It must not also dismiss a notice that the help was hiding.
            return ControlFlow::Continue(());
        }
        if let Some(dir) = keys::direction(key).filter(|_| self.focus == Focus::Board) {
            // Moves pile up while keys are being read, and then run under one lock.
            client.send(Command::Move(dir));
            return ControlFlow::Continue(());
        }
        // The moves so far may raise the notice that this key is meant for.
        self.take_replies(client);
        match (self.focus, key) {
            (Focus::Exiting, Key::Char('Q' | ' ')) => return ControlFlow::Break(()),
            (Focus::Recipient(_) | Focus::Message(_), Key::Escape) => self.return_to_board(),
            (Focus::Message(_), _) => self.answer(client, key),
            (_, Key::Char('Q')) => self.leave(client, Focus::Exiting, EXITING),
            (Focus::Board, Key::Char('m' | 'M' | 'b' | 'B')) => self.start_message(client, key),
            _ => self.answer(client, key),
        }
        ControlFlow::Continue(())
    }
}

impl<'game> PlainPlayer<'game> {
    pub fn new(
        screen: Screen,
        cells: &'game [AtomicU8],
        view: View,
        me: Seat,
        notes: Vec<String>,
    ) -> Self {
        let mut map = Map::scrolling(screen, cells, view.size());
        map.set_highlights(Highlights { me: me.bit(), ..Highlights::default() });
        let notices = VecDeque::new();
        Self { me, map, focus: Focus::Board, is_help_open: false, notices, notes, drawn: None }
    }

    fn start_message(&mut self, client: &Client, key: Key) {
        let mut offered = [None; Seat::COUNT];
        for player in messages::recipients(client.view()) {
            offered[player.seat().index()] = Some(player.id);
        }
        match Seat::mask(offered.iter().flatten().map(|id| id.seat)) {
            0 => self.ask(Focus::Notice, Dialog::notice(messages::NOBODY_TO_TELL)),
            _ if key.lowercase() == Key::Char('b') => {
                self.ask(Focus::Message(None), Dialog::message());
            }
            mask => self.ask(Focus::Recipient(offered), Dialog::Players(mask)),
        }
    }

    /// Gives a key to the open dialog, if there is one.
    fn answer(&mut self, client: &mut Client, key: Key) {
        let Some(answer) = self.map.press(key) else { return };
        match (self.focus, answer) {
            (Focus::Victory, _) => self.ask(Focus::Exiting, Dialog::notice(EXITING)),
            (Focus::Recipient(offered), Answer::Player(bit)) => {
                let to = offered.into_iter().flatten().find(|id| id.seat.bit() == bit);
                self.ask(Focus::Message(to), Dialog::message());
            }
            (Focus::Message(to), Answer::Message(text)) if !text.is_empty() => {
                client.send(Command::Say { to, text });
                self.return_to_board();
            }
            _ => self.return_to_board(),
        }
    }

    /// Runs the commands that are waiting, and posts what came of them.
    fn take_replies(&mut self, client: &mut Client) {
        while let Some(event) = client.poll_event() {
            match event {
                Event::Reply(Reply::Found(_, gold)) => {
                    // A notice swallows the moves typed after the one that raised it.
                    client.cancel_moves();
                    self.notices.push_back(String::from(match gold {
                        Gold::Fools => "You found fool's gold!",
                        Gold::Real => "You found the real gold! Now walk off the edge of the map.",
                    }));
                }
                Event::Reply(Reply::Won) => return self.leave(client, Focus::Victory, "You Won!"),
                Event::Reply(Reply::Sent { missed }) => {
                    self.notices.extend(missed.into_iter().map(messages::undelivered));
                }
                _ => {}
            }
        }
        self.show_next_notice();
    }

    fn is_free_for_a_notice(&self) -> bool {
        self.focus == Focus::Board && !self.is_help_open
    }

    fn show_next_notice(&mut self) {
        if self.is_free_for_a_notice()
            && let Some(text) = self.notices.pop_front()
        {
            self.ask(Focus::Notice, Dialog::notice(&text));
        }
    }

    fn ask(&mut self, focus: Focus, dialog: Dialog) {
        self.map.close_dialog();
        self.map.open_dialog(dialog);
        self.focus = focus;
    }

    fn return_to_board(&mut self) {
        self.map.close_dialog();
        self.focus = Focus::Board;
        self.show_next_notice();
    }

    /// Frees the seat at once, while the last notices are still showing.
    fn leave(&mut self, client: &mut Client, focus: Focus, notice: &str) {
        client.leave();
        self.ask(focus, Dialog::notice(notice));
    }

    fn draw(&mut self, client: &Client) {
        self.map.set_banner(stall_banner(client));
        // After we have left, a new game may take over the segment, and its board is not ours.
        let is_board_ours = client.me().is_some() || !client.game().is_replaced();
        let view = client.view();
        let current = Drawn {
            revision: client.me().map(|_| view.revision()),
            focus: self.focus,
            is_help_open: self.is_help_open,
            room: self.map.screen().size(),
        };
        if let Some(pos) = client.me().and_then(|me| view.position(me)) {
            self.map.follow(pos);
        }
        if self.drawn.replace(current) == Some(current) && client.me().is_some() {
            return self.map.draw_players(view.players().map(|player| player.pos));
        }
        self.map.set_status(self.status_line(view, current.room.width));
        let help = self.is_help_open.then(|| help::help_box(&mut self.map, view));
        self.map.set_views(help.iter().map(|(area, frame)| (*area, frame)));
        if is_board_ours {
            self.map.draw_map();
        }
    }

    fn status_line(&self, view: View, columns: usize) -> String {
        let title = format!("Player {}", self.me);
        let prompt = |keys| status_line([title.as_str()], &[keys], columns);
        match self.focus {
            Focus::Victory | Focus::Exiting => "You have left the game".into(),
            Focus::Recipient(_) => prompt("a digit chooses whom to tell, Esc cancels"),
            Focus::Message(_) => prompt("type a message, Enter sends, Esc cancels"),
            Focus::Board | Focus::Notice => {
                let has_gold = view.carrier() == Some(self.me);
                let gold = if has_gold { "real gold: reach the edge!" } else { "no gold yet" };
                let notes = self.notes.iter().map(String::as_str);
                status_line([title.as_str(), gold].into_iter().chain(notes), &KEYS, columns)
            }
        }
    }
}
