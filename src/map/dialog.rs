//! libmap's boxes: what each one does with a key, and where it goes on the screen.

use super::cell::G_ANYP;
use crate::{
    grid::{Pos, Size},
    term::{Panel, Pen, Screen},
    ui::{Key, LineEditor, Style, clip, frame::Area, width, wrap},
};

/// The width of libmap's message box, in a terminal that has room for it.
pub const MAX_MESSAGE_CHARS: usize = 110;
const PLAYERS_TITLE: &str = "Player?";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dialog {
    Notice {
        text: String,
        footer: &'static str,
    },
    /// Offers the players whose bits are set.
    Players(u8),
    Message(LineEditor),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Dismissed,
    Player(u8),
    Message(String),
}

impl Dialog {
    pub fn notice(text: &str) -> Self {
        Self::Notice { text: text.replace('\t', " "), footer: "Press spacebar to dismiss" }
    }

    pub fn message() -> Self {
        Self::Message(LineEditor::default())
    }

    /// The answer when input ends first.
    pub(super) fn abandon(self) -> Answer {
        match self {
            Self::Message(line) => Answer::Message(line.text().into()),
            _ => Answer::Dismissed,
        }
    }

    fn press(&mut self, key: Key, room: Size) -> Option<Answer> {
        match self {
            Self::Notice { .. } => (key == Key::Char(' ')).then_some(Answer::Dismissed),
            Self::Players(_) if key == Key::Backspace => Some(Answer::Dismissed),
            Self::Players(mask) => offered(*mask)
                .find(|&(_, digit)| key == Key::Char(digit))
                .map(|(bit, _)| Answer::Player(bit)),
            Self::Message(line) if key == Key::Enter => Some(Answer::Message(line.text().into())),
            Self::Message(line) => {
                let columns = message_columns(room);
                line.press(key, |text| width(text).max(text.chars().count()) <= columns);
                None
            }
        }
    }

    fn contents(&self, room: Size) -> Contents {
        match self {
            Self::Notice { text, footer } => notice_contents(text, footer, room),
            Self::Players(mask) => {
                let mut rows: Vec<_> = offered(*mask).map(|(_, digit)| digit.into()).collect();
                if rows.len() + 2 > room.height {
                    rows = vec![rows.join(" ")];
                }
                Contents { columns: rows[0].len().max(PLAYERS_TITLE.len()), rows }
            }
            Self::Message(line) => {
                let columns = message_columns(room);
                // It can be too long only after the terminal has shrunk.
                let (before, after) = line.visible(columns);
                Contents { columns, rows: vec![[before, after].concat()] }
            }
        }
    }
}

/// The keys that the course's dialogs know. Its `getMessage` edits only the end of the line.
fn is_libmap_key(key: Key) -> bool {
    matches!(key, Key::Char(_) | Key::Pasted(_) | Key::Enter | Key::Backspace | Key::ClearLine)
}

/// The bit and the digit of each player in the mask.
fn offered(mask: u8) -> impl Iterator<Item = (u8, char)> {
    (0..8).map(|index| 1 << index).zip('1'..).filter(move |(bit, _)| bit & mask & G_ANYP != 0)
}

fn inner_columns(room: Size) -> usize {
    room.width.saturating_sub(2).max(1)
}

fn message_columns(room: Size) -> usize {
    inner_columns(room).min(MAX_MESSAGE_CHARS)
}

/// What goes inside a box.
struct Contents {
    columns: usize,
    rows: Vec<String>,
}

fn notice_contents(text: &str, footer: &str, room: Size) -> Contents {
    const ELLIPSIS: &str = "...";
    let columns = inner_columns(room);
    let footer: Vec<_> = wrap(footer, columns).map(String::from).collect();
    // In a tiny terminal the footer must not crowd out the text.
    let most_rows = room.height.saturating_sub(2 + footer.len()).max(room.height.div_ceil(2));

    let mut lines = wrap(text, columns);
    let mut rows: Vec<_> = lines.by_ref().take(most_rows).map(String::from).collect();
    match rows.last_mut() {
        None => rows.push(String::new()),
        Some(last) if lines.next().is_some() => {
            *last = clip(last, columns.saturating_sub(ELLIPSIS.len())).to_owned() + ELLIPSIS;
        }
        Some(_) => {}
    }
    rows.extend(footer);
    Contents { columns: rows.iter().map(|row| width(row)).max().unwrap_or(0), rows }
}

/// A dialog on the screen.
pub struct DialogPanel {
    dialog: Dialog,
    panel: Panel,
    /// What it is centred on.
    over: Area,
}

impl DialogPanel {
    pub fn new(screen: &Screen, dialog: Dialog, over: Area) -> Self {
        let mut opened = Self { dialog, panel: Panel::new(screen), over };
        opened.paint(screen);
        opened
    }

    pub fn dialog(&self) -> &Dialog {
        &self.dialog
    }

    pub fn into_dialog(self) -> Dialog {
        self.dialog
    }

    pub fn press(&mut self, screen: &Screen, key: Key) -> Option<Answer> {
        if screen.is_in_host() && !is_libmap_key(key) {
            return None;
        }
        let answer = self.dialog.press(key, screen.size());
        if matches!(self.dialog, Dialog::Message(_)) {
            self.paint(screen);
        }
        answer
    }

    pub fn centre_on(&mut self, screen: &Screen, area: Area) {
        self.over = area;
        self.paint(screen);
    }

    fn paint(&mut self, screen: &Screen) {
        let room = screen.size();
        let Contents { columns, rows } = self.dialog.contents(room);
        let is_message = matches!(self.dialog, Dialog::Message(_));
        // In a very short terminal the words matter more than the box.
        let border = usize::from(rows.len() + 2 <= room.height);
        let size = Size::new(columns + 2, rows.len() + 2 * border);
        // libmap puts a message box at the height of a notice, which is a row taller.
        let centred = Size::new(size.width, size.height + usize::from(is_message));
        let origin = self.over.overlay(centred, room).origin;
        self.panel.place(screen, origin, size);

        let pen = Pen::new(Style::PLAIN);
        if border > 0 {
            self.panel.outline();
            if matches!(self.dialog, Dialog::Players(_)) {
                self.panel.write(Pos::new(1, 0), PLAYERS_TITLE, pen);
            }
        }
        for (y, row) in (border..).zip(&rows) {
            let indent = if is_message { 0 } else { (columns - width(row)) / 2 };
            self.panel.write(Pos::new(1 + indent, y), row, pen);
        }
        if let Dialog::Message(line) = &self.dialog {
            let (before, _) = line.visible(columns);
            self.panel.park_cursor(Pos::new(1 + width(before), border));
        }
    }
}
