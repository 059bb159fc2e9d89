//! What each key means to a human player, and what they are shown.

use std::collections::VecDeque;

use super::StatusLine;
use crate::{
    game::{
        client::Client,
        rules::{Command, Event, Gold, Message, PlayerId, Reply, Seat},
    },
    grid::Dir,
    map::{Answer, Dialog, EXITING, Map},
    term::{Key, Screen},
};

const YOU_WON: &str = "You Won!";

/// Where the keys go. In every state but the first and the last, a dialog is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Board,
    Notice,
    Recipient,
    /// With its recipient, or `None` for all.
    Message(Option<PlayerId>),
    Victory,
    Exiting,
    Finished,
}

pub struct Session<'game> {
    pub client: Client,
    map: Map<'game>,
    focus: Focus,
    /// Each waits until no dialog is open, so that none interrupts a half-typed message.
    notices: VecDeque<String>,
    /// Those whom the list of recipients shows.
    offered: Vec<PlayerId>,
    /// The board's revision, the focus and the terminal's width at the last full drawing.
    drawn: Option<(u32, Focus, usize)>,
    notes: Vec<String>,
}

impl<'game> Session<'game> {
    pub fn new(client: Client, map: Map<'game>, notes: Vec<String>) -> Self {
        Self {
            client,
            map,
            focus: Focus::Board,
            notices: VecDeque::new(),
            offered: Vec::new(),
            drawn: None,
            notes,
        }
    }

    pub fn screen(&self) -> &Screen {
        self.map.screen()
    }

    pub fn is_finished(&self) -> bool {
        self.focus == Focus::Finished
    }

    /// Does what was typed, takes in what the others did, and draws once.
    pub fn catch_up(&mut self) {
        self.take_events();
        self.take_message();
        self.draw();
    }

    pub fn press(&mut self, key: Key) {
        if let Some(dir) = direction(key).filter(|_| self.focus == Focus::Board) {
            return self.client.send(Command::Move(dir));
        }
        // The moves so far may raise the notice that this key is meant for.
        self.take_events();
        let view = self.client.view();
        let readers = view.players().filter(|it| !it.kind.is_bot() && Some(it.seat()) != view.me());
        let others: Vec<_> = readers.map(|it| it.id).collect();
        match (self.focus, key) {
            (Focus::Exiting, Key::Char('Q')) => self.focus = Focus::Finished,
            (Focus::Recipient | Focus::Message(_), Key::Escape) => self.return_to_board(),
            (Focus::Message(_), _) => self.answer(key),
            (_, Key::Char('Q')) => self.leave(Focus::Exiting, EXITING),
            (Focus::Board, Key::Char('m' | 'b' | 'M' | 'B')) if others.is_empty() => {
                self.ask(Focus::Notice, Dialog::notice("There is nobody to tell."));
            }
            (Focus::Board, Key::Char('m' | 'M')) => {
                self.ask(
                    Focus::Recipient,
                    Dialog::Players(Seat::mask(others.iter().map(|it| it.seat))),
                );
                self.offered = others;
            }
            (Focus::Board, Key::Char('b' | 'B')) => {
                self.ask(Focus::Message(None), Dialog::message())
            }
            _ => self.answer(key),
        }
    }

    fn answer(&mut self, key: Key) {
        let Some(answer) = self.map.press(key) else { return };
        match (self.focus, answer) {
            (Focus::Victory, _) => self.ask(Focus::Exiting, Dialog::notice(EXITING)),
            (Focus::Exiting, _) => self.focus = Focus::Finished,
            (_, Answer::Player(bit)) => {
                let chosen = self.offered.iter().find(|it| it.seat.bit() == bit).copied();
                self.ask(Focus::Message(chosen), Dialog::message());
            }
            (Focus::Message(to), Answer::Message(text)) if !text.is_empty() => {
                self.client.send(Command::Say { to, text });
                self.return_to_board();
            }
            _ => self.return_to_board(),
        }
    }

    fn take_events(&mut self) {
        while let Some(event) = self.client.poll_event() {
            if let Event::Reply(Reply::Found(..) | Reply::Won) = event {
                // A notice swallows the moves typed after the one that raised it.
                self.client.cancel_moves();
            }
            let me = self.client.me();
            let notice = match event {
                Event::Reply(Reply::Found(_, Gold::Fools)) => "You found fool's gold!".into(),
                Event::Reply(Reply::Found(_, Gold::Real)) => {
                    "You found the real gold! Now walk off the edge of the map.".into()
                }
                Event::Reply(Reply::Won) if self.client.view().is_won() => {
                    return self.leave(Focus::Victory, YOU_WON);
                }
                Event::Reply(Reply::Won) => format!("{YOU_WON} Fresh gold is hidden."),
                Event::Reply(Reply::Sent { missed }) => {
                    self.notices.extend(missed.iter().map(|seat| {
                        format!(
                            "Player {seat} did not get that: they have left, or are not reading."
                        )
                    }));
                    continue;
                }
                Event::Won { who, round, .. } if Some(who.seat) != me => {
                    format!("Player {} won round {round}! Fresh gold is hidden.", who.seat)
                }
                Event::Said { who, text } if Some(who.seat) != me => {
                    format!("Player {} says: {text}", who.seat)
                }
                _ => continue,
            };
            self.notices.push_back(notice);
        }
        self.show_next_notice();
    }

    /// Messages stay in the segment until there is nothing else to read.
    fn take_message(&mut self) {
        if self.focus == Focus::Board
            && let Some(Message { from, text, .. }) = self.client.poll_message()
        {
            self.notices.push_back(format!("Player {} says: {text}", from.seat));
            self.show_next_notice();
        }
    }

    fn show_next_notice(&mut self) {
        if self.focus == Focus::Board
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

    fn leave(&mut self, focus: Focus, notice: &str) {
        self.client.leave();
        self.map.set_status("You have left the game".into());
        self.ask(focus, Dialog::notice(notice));
    }

    fn draw(&mut self) {
        let holder = self.client.waiting_for();
        self.map.set_banner(holder.map(|holder| Dialog::Notice {
            text: format!("Waiting for {holder}, who seems to be stopped."),
            footer: "Press Q to quit",
        }));
        let view = self.client.view();
        let Some(me) = view.me() else {
            return if self.client.game().is_replaced() {
                self.map.show()
            } else {
                self.map.draw_map()
            };
        };
        if let Some(pos) = view.position(me) {
            self.map.follow(pos);
        }
        let now = (view.revision(), self.focus, self.screen().size().width);
        if self.drawn.replace(now) == Some(now) {
            self.map.draw_players(Seat::all().filter_map(|seat| view.position(seat)));
        } else {
            self.map.set_status(self.status_line(me));
            self.map.draw_map();
        }
    }

    fn status_line(&self, me: Seat) -> String {
        let (view, columns) = (self.client.view(), self.screen().size().width);
        let title = StatusLine::new(format!("Player {me}"));
        match self.focus {
            Focus::Recipient => {
                title.with_keys(&["a digit chooses whom to tell, Esc cancels"], columns)
            }
            Focus::Message(_) => {
                title.with_keys(&["type a message, Enter sends, Esc cancels"], columns)
            }
            _ => title.with_play(view, &self.notes, columns),
        }
    }
}

fn direction(key: Key) -> Option<Dir> {
    match key.lowercase() {
        Key::Char('h') => Some(Dir::Left),
        Key::Char('j') => Some(Dir::Down),
        Key::Char('k') => Some(Dir::Up),
        Key::Char('l') => Some(Dir::Right),
        Key::Arrow(dir) => Some(dir),
        _ => None,
    }
}
