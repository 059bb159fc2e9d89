//! The handout's game on `Map`: libmap's board, and a dialog for everything that happens.

use std::collections::VecDeque;

use super::{
    help::help_box,
    keys::{self, Action},
    messages,
    steering::Steer,
    viewer::followed,
};
use crate::{
    game::{
        drivers::live::Client,
        rules::{Command, Event, Gold, Message, Recipient, Reply, Seat, Snapshot},
        shared::{PlayError, SharedGame},
    },
    map::{Answer, Dialog, EXITING, Map, SEPARATOR},
    run::{Application, Context, Step},
    term::Screen,
    ui::{Binding, Hint, Key, Keymap, Surface},
};

const RECIPIENT_HINTS: [Hint; 2] =
    [Hint::new("a digit", "chooses whom to tell", 1), Hint::new("Esc", "cancels", 2)];
const MESSAGE_HINTS: [Hint; 2] = [Hint::new("Enter", "sends", 1), Hint::new("Esc", "cancels", 2)];
const LEFT: &str = "You have left the game";

/// Where the keys go. In every state but the first, a dialog is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Board,
    Notice,
    /// Choosing among those who held each seat when the menu opened.
    Recipient([Option<Recipient>; Seat::COUNT]),
    /// Writing to one player, or to all.
    Message(Option<Recipient>),
    Victory,
    Exiting,
}

pub struct Plain<'game> {
    /// `None` for a spectator.
    me: Option<Seat>,
    /// Whom a spectator has asked to follow.
    chosen: Option<Seat>,
    map: Map<'game>,
    focus: Focus,
    is_help_open: bool,
    /// Each waits until no dialog is open, so that none interrupts a half-typed message.
    notices: VecDeque<String>,
    /// For the status line: how the game differs from what was asked for.
    notes: Vec<String>,
}

impl Application<Client> for Plain<'_> {
    fn update(&mut self, client: &mut Client, _: &mut Context) -> Step {
        self.play_queued(client)?;
        // Messages stay in the segment, where their number is bounded, until one can be shown.
        if self.is_free_for_a_notice()
            && let Some(Message { from, text, .. }) = client.take_message()?
        {
            self.notices.push_back(match from.seat {
                Some(seat) => format!("Player {seat} says: {text}"),
                None => format!("{}, who is watching, says: {text}", from.name),
            });
            self.show_next_notice();
        }
        Ok(())
    }

    fn press(&mut self, client: &mut Client, key: Key, cx: &mut Context) -> Step {
        let is_typing = matches!(self.focus, Focus::Message(_));
        let action = self.keys().action(key).filter(|_| !is_typing);
        // Any key closes the help, and then does what it always does.
        let was_help_open = self.is_help_open;
        self.is_help_open = action == Some(Action::Help) && !was_help_open;
        match action {
            Some(Action::Quit) if self.me.is_none() => cx.quit(),
            Some(Action::Follow) => self.chosen = keys::seat(key),
            // Moves pile up while keys are being read, and then run under one lock.
            Some(Action::Steer(Steer::Step(dir))) if self.focus == Focus::Board => {
                client.queue(Command::Move(dir))
            }
            // Space must not also dismiss a notice that the help was hiding.
            _ if was_help_open && key == Key::Char(' ') => {}
            _ => {
                // The moves so far may raise the notice that this key is meant for.
                self.play_queued(client)?;
                match (self.focus, action, key) {
                    (Focus::Exiting, _, Key::Char('Q' | ' ')) => cx.quit(),
                    (Focus::Recipient(_) | Focus::Message(_), _, Key::Escape) => {
                        self.return_to_board()
                    }
                    (_, Some(Action::Quit), _) => self.leave(client, Focus::Exiting, EXITING),
                    (Focus::Board, Some(talk @ (Action::TalkToAll | Action::TalkToOne)), _) => {
                        self.start_message(client, talk == Action::TalkToAll);
                    }
                    _ => self.answer(client, key),
                }
            }
        }
        Ok(())
    }

    /// Only the help goes on the surface. The rest is in the `Map`'s own panels, beneath it.
    fn draw(&mut self, client: &Client, surface: &mut Surface) {
        let stall = client.waiting_for().map(messages::stall);
        self.map
            .set_banner(stall.map(|text| Dialog::Notice { text, footer: messages::STALL_HINT }));
        if client.is_over() {
            // A new game may have taken over the segment, and its board is not ours.
            self.map.set_status(LEFT.into(), Vec::new());
            return self.map.show();
        }
        let (revision, snapshot) = (client.game().revision(), client.snapshot());
        let has_left = self.me != snapshot.me;
        if let Some(player) = followed(&snapshot, self.chosen).filter(|_| !has_left) {
            self.map.follow(player.pos);
        }
        let (facts, hints) = self.status(&snapshot);
        self.map.set_status(facts, hints);
        self.map.draw_game(revision, snapshot.players.iter().map(|player| player.pos));
        if self.is_help_open {
            let help = help_box(&snapshot, surface.size(), surface.charset());
            surface.put(self.map.over_board(help.size()), help);
        }
    }

    fn note(&mut self, text: String) {
        self.notes.push(text);
    }
}

impl<'game> Plain<'game> {
    pub fn new(screen: Screen, game: &'game SharedGame, me: Option<Seat>) -> Self {
        let mut map = Map::scrolling(screen, game.cells(), game.settings().size);
        map.underline(me.map_or(0, Seat::bit));
        Self {
            me,
            chosen: None,
            map,
            focus: Focus::Board,
            is_help_open: false,
            notices: VecDeque::new(),
            notes: Vec::new(),
        }
    }

    fn start_message(&mut self, client: &Client, is_to_all: bool) {
        let mut offered = [None; Seat::COUNT];
        let snapshot = client.snapshot();
        for player in messages::recipients(&snapshot) {
            offered[player.who.seat.index()] =
                Some(Recipient { seat: player.who.seat, id: player.id });
        }
        match Seat::mask(offered.iter().flatten().map(|id| id.seat)) {
            mask if is_to_all && (mask != 0 || !snapshot.watchers.is_empty()) => {
                self.ask(Focus::Message(None), Dialog::message());
            }
            0 => self.ask(Focus::Notice, Dialog::notice(messages::NOBODY_TO_TELL)),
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
                client.queue(Command::Say { to, text });
                self.return_to_board();
            }
            _ => self.return_to_board(),
        }
    }

    /// Plays the commands that are waiting, and posts what came of them.
    fn play_queued(&mut self, client: &mut Client) -> Result<(), PlayError> {
        client.play_queued()?;
        while let Some(event) = client.next_event() {
            match event {
                Event::Reply(Reply::Found(_, gold)) => {
                    // A notice swallows the moves typed after the one that raised it.
                    client.cancel_moves();
                    self.notices.push_back(String::from(match gold {
                        Gold::Fools => "You found fool's gold!",
                        Gold::Real => "You found the real gold! Now walk off the edge of the map.",
                    }));
                }
                Event::Reply(Reply::Won) => self.leave(client, Focus::Victory, "You Won!"),
                Event::Reply(Reply::Sent { missed }) => {
                    self.notices.extend(missed.into_iter().map(messages::undelivered));
                }
                _ => {}
            }
        }
        self.show_next_notice();
        Ok(())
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

    fn keys(&self) -> &'static [Binding<Action>] {
        if self.me.is_some() { keys::PLAIN } else { keys::SPECTATOR }
    }

    /// For the line below the frame: some facts, and the keys that work now.
    fn status(&self, snapshot: &Snapshot) -> (String, Vec<Hint>) {
        let (role, seat) = match (self.me, followed(snapshot, self.chosen)) {
            (Some(me), _) => ("Player ", Some(me)),
            (None, Some(player)) => ("Watching player ", Some(player.who.seat)),
            (None, None) => ("Watching", None),
        };
        // It is put together for every move, and so without `format!` or growing.
        let mut facts = String::with_capacity(80) + role;
        facts.extend(seat.map(keys::digit));
        match self.focus {
            Focus::Victory | Focus::Exiting => return (LEFT.into(), Vec::new()),
            Focus::Recipient(_) => return (facts, RECIPIENT_HINTS.into()),
            Focus::Message(_) => return (facts, MESSAGE_HINTS.into()),
            Focus::Board | Focus::Notice => {}
        }
        let gold =
            if snapshot.am_i_carrying() { "real gold: reach the edge!" } else { "no gold yet" };
        let watchers = snapshot.watchers.len();
        let watchers = (watchers > 0).then(|| format!("{watchers} watching"));
        let others = self.notes.iter().chain(&watchers).map(String::as_str);
        for fact in self.me.map(|_| gold).into_iter().chain(others) {
            facts.extend([SEPARATOR, fact]);
        }
        (facts, self.keys().hints())
    }
}
