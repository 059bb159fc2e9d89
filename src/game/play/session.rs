//! What each key means to a human player, and what they are shown.

use std::{collections::VecDeque, time::Instant};

use super::{
    StatusLine,
    errands::{Errands, News},
};
use crate::{
    game::{
        player::Player,
        rules::Gold,
        shared::{Game, Heard, JoinError, Kind, Letter, Seat, Victory},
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
    /// With the mask of its recipients.
    Message(u8),
    Victory,
    Exiting,
    Finished,
}

pub struct Session<'game> {
    game: &'game Game,
    me: Player,
    /// Given up as soon as the player quits or wins, while the last notices are still showing.
    seat: Option<Seat>,
    map: Map<'game>,
    focus: Focus,
    errands: Errands,
    /// Each waits until no dialog is open, so that none interrupts a half-typed message.
    notices: VecDeque<String>,
    last_victory: Option<Victory>,
    /// The board's revision, the focus and the terminal's width at the last full drawing.
    drawn: Option<(u32, Focus, usize)>,
    notes: Vec<&'static str>,
}

impl<'game> Session<'game> {
    pub fn new(game: &'game Game, seat: Seat, map: Map<'game>, notes: Vec<&'static str>) -> Self {
        Self {
            game,
            me: seat.player(),
            seat: Some(seat),
            map,
            focus: Focus::Board,
            errands: Errands::default(),
            notices: VecDeque::new(),
            last_victory: game.board().last_victory(),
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

    pub fn deadline(&self) -> Option<Instant> {
        self.seat.as_ref()?.retry_at()
    }

    /// Fails if another program has cut the segment short, or wiped us from it.
    pub fn heed(&mut self, heard: Heard) -> Result<(), JoinError> {
        self.seat.as_mut().map_or(Ok(()), |seat| seat.heed(heard))
    }

    /// Does what was typed, takes in what the others did, and draws once.
    pub fn catch_up(&mut self) {
        self.run_errands();
        self.hear_from_others();
        self.draw();
    }

    pub fn press(&mut self, key: Key) {
        if let Some(dir) = direction(key).filter(|_| self.focus == Focus::Board) {
            return self.errands.walk(dir);
        }
        // The moves so far may raise the notice that this key is meant for.
        self.run_errands();
        let board = self.game.board();
        let humans = || board.players().filter(|&player| board.kind(player) == Kind::Human);
        let others = || Player::mask(humans()) & !self.me.bit();
        match (self.focus, key) {
            (Focus::Exiting, Key::Char('Q')) => self.focus = Focus::Finished,
            (Focus::Recipient | Focus::Message(_), Key::Escape) => self.return_to_board(),
            (Focus::Message(_), _) => self.answer(key),
            (_, Key::Char('Q')) => self.leave(Focus::Exiting, EXITING),
            (Focus::Board, Key::Char('m' | 'b' | 'M' | 'B')) if others() == 0 => {
                self.ask(Focus::Notice, Dialog::notice("There is nobody to tell."));
            }
            (Focus::Board, Key::Char('m' | 'M')) => {
                self.ask(Focus::Recipient, Dialog::Players(others()))
            }
            (Focus::Board, Key::Char('b' | 'B')) => {
                self.ask(Focus::Message(others()), Dialog::message())
            }
            _ => self.answer(key),
        }
    }

    fn answer(&mut self, key: Key) {
        let Some(answer) = self.map.press(key) else { return };
        match (self.focus, answer) {
            (Focus::Victory, _) => self.ask(Focus::Exiting, Dialog::notice(EXITING)),
            (Focus::Exiting, _) => self.focus = Focus::Finished,
            (_, Answer::Player(bit)) => self.ask(Focus::Message(bit), Dialog::message()),
            (Focus::Message(recipients), Answer::Message(text)) if !text.is_empty() => {
                self.errands.send(recipients, text);
                self.return_to_board();
            }
            _ => self.return_to_board(),
        }
    }

    fn run_errands(&mut self) {
        let Some(seat) = &mut self.seat else { return };
        for news in self.errands.run(seat) {
            let notice = match news {
                News::Found(Gold::Fools) => "You found fool's gold!".into(),
                News::Found(Gold::Real) => {
                    "You found the real gold! Now walk off the edge of the map.".into()
                }
                News::Escaped if self.game.board().has_rounds() => {
                    self.last_victory =
                        self.game.board().last_victory().filter(|it| it.winner == self.me);
                    format!("{YOU_WON} Fresh gold is hidden.")
                }
                News::Escaped => return self.leave(Focus::Victory, YOU_WON),
                News::Undelivered(player) => {
                    format!("Player {player} did not get that: they have left, or are not reading.")
                }
            };
            self.notices.push_back(notice);
        }
        self.show_next_notice();
    }

    /// News of rounds and letters stays in the segment until there is nothing else to read.
    fn hear_from_others(&mut self) {
        let (board, me) = (self.game.board(), self.me);
        let Some(seat) = self.seat.as_mut().filter(|_| self.focus == Focus::Board) else { return };
        if let Some(victory) = board.victory_since(self.last_victory) {
            self.last_victory = Some(victory);
            let Victory { round, winner } = victory;
            self.notices
                .push_back(format!("Player {winner} won round {round}! Fresh gold is hidden."));
        } else if board.has_mail(me)
            && let Some(Letter { sender, text }) = seat.write(|it| it.collect_letter(me)).flatten()
        {
            self.notices.push_back(format!("Player {sender} says: {text}"));
        }
        self.show_next_notice();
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
        self.seat = None;
        self.map.set_status("You have left the game".into());
        self.ask(focus, Dialog::notice(notice));
    }

    fn draw(&mut self) {
        let holder = self.seat.as_ref().and_then(Seat::waiting_for);
        self.map.set_banner(holder.map(|holder| Dialog::Notice {
            text: format!("Waiting for {holder}, who seems to be stopped."),
            footer: "Press Q to quit",
        }));
        let board = self.game.board();
        if self.seat.is_none() {
            return if self.game.is_replaced() { self.map.show() } else { self.map.draw_map() };
        }
        board.position(self.me).into_iter().for_each(|pos| self.map.follow(pos));
        let now = (board.revision(), self.focus, self.screen().size().width);
        if self.drawn.replace(now) == Some(now) {
            self.map.draw_players(Player::all().filter_map(|player| board.position(player)));
        } else {
            self.map.set_status(self.status_line());
            self.map.draw_map();
        }
    }

    fn status_line(&self) -> String {
        let (board, columns) = (self.game.board(), self.screen().size().width);
        let title = StatusLine::new(format!("Player {}", self.me));
        match self.focus {
            Focus::Recipient => {
                title.with_keys(&["a digit chooses whom to tell, Esc cancels"], columns)
            }
            Focus::Message(_) => {
                title.with_keys(&["type a message, Enter sends, Esc cancels"], columns)
            }
            _ => title.with_play(board, self.me, &self.notes, columns),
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
