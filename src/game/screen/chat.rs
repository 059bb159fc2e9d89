//! Writing a message on the status row, while the game goes on.

use super::{Theme, keys, messages, scores::label, status::with_hints};
use crate::{
    game::rules::{MAX_MESSAGE_CHARS, Recipient, Snapshot, Who},
    term::{Key, LineEditor, Style},
    ui::{
        self, Hint, KEY,
        frame::{self, Row},
    },
};

const HINTS: [Hint; 2] = [Hint::new("Enter", "send", 1), Hint::new("Esc", "cancel", 2)];

/// With the name to show.
pub type Addressee = (Recipient, Who);

pub enum Chat {
    /// After `m`, with those on offer.
    Choosing(Vec<Addressee>),
    /// To one player, or to all.
    Writing(Option<Addressee>, LineEditor),
}

/// What a key did to a message.
pub enum Progress {
    Open(Chat),
    Cancelled,
    Finished(Option<Addressee>, String),
}

impl Chat {
    pub fn to_all() -> Self {
        Self::Writing(None, LineEditor::default())
    }

    /// `None` if there is nobody to choose.
    pub fn to_one(snapshot: &Snapshot) -> Option<Self> {
        let offered: Vec<_> = messages::recipients(snapshot)
            .map(|it| (Recipient { seat: it.who.seat, id: it.id }, it.who.clone()))
            .collect();
        (!offered.is_empty()).then_some(Self::Choosing(offered))
    }

    /// While text is being typed, letters are not commands.
    pub fn takes_letters(&self) -> bool {
        matches!(self, Self::Writing(..))
    }

    pub fn press(self, key: Key) -> Progress {
        match (self, key) {
            (_, Key::Escape) | (Self::Choosing(_), Key::Backspace) => Progress::Cancelled,
            (Self::Choosing(offered), _) => {
                Progress::Open(match offered.iter().find(|it| Some(it.0.seat) == keys::seat(key)) {
                    Some(chosen) => Self::Writing(Some(chosen.clone()), LineEditor::default()),
                    None => Self::Choosing(offered),
                })
            }
            (Self::Writing(_, line), Key::Enter) if line.text().is_empty() => Progress::Cancelled,
            (Self::Writing(to, line), Key::Enter) => Progress::Finished(to, line.text().into()),
            (Self::Writing(to, mut line), _) => {
                line.press(key, |text| text.chars().count() <= MAX_MESSAGE_CHARS);
                Progress::Open(Self::Writing(to, line))
            }
        }
    }

    pub fn row(&self, snapshot: &Snapshot, theme: &Theme, columns: usize) -> Row {
        match self {
            Self::Choosing(offered) => {
                let mut row = frame::row([("To which number?", KEY)]);
                // Each name has four columns before it, and Esc's hint takes twelve.
                let each = columns.saturating_sub(frame::width(&row) + 12) / offered.len();
                for (_, Who { seat, name }) in offered {
                    let name = frame::shortened(name.as_str(), each.saturating_sub(4));
                    row.extend(frame::row([(&*format!("  {seat} {name}"), theme.player(*seat))]));
                }
                row.extend(frame::row([("  Esc", KEY), (" cancel", Style::PLAIN)]));
                row
            }
            Self::Writing(to, line) => {
                let to = to.as_ref().map_or("all".into(), |(_, who)| label(who, snapshot));
                let row = ui::input_row(&format!("To {to}: "), line, columns);
                with_hints(row, &HINTS, columns)
            }
        }
    }
}
