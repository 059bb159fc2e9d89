//! What takes keys ahead of the game: the help, and a message being written on the status row.

use super::{Theme, keys, messages, scores::label};
use crate::{
    game::rules::{MAX_MESSAGE_CHARS, Phase, Recipient, Snapshot, Who},
    ui::{
        ChatPrompt, KEY, Key, Keymap, Response, Style,
        frame::{self, Row},
    },
};

/// With the name to show.
pub type Addressee = (Recipient, Who);

pub enum Layer {
    Help,
    /// After `m`, with those on offer.
    Choosing(Vec<Addressee>),
    /// To one player, or to all.
    Writing(Option<Addressee>, ChatPrompt),
}

impl Layer {
    pub fn writing(to: Option<Addressee>) -> Self {
        Self::Writing(to, ChatPrompt::new(|text| text.chars().count() <= MAX_MESSAGE_CHARS))
    }

    /// `None` if there is nobody to choose.
    pub fn choosing(snapshot: &Snapshot) -> Option<Self> {
        let offered: Vec<_> = messages::recipients(snapshot)
            .map(|it| (Recipient { seat: it.who.seat, id: it.id }, it.who.clone()))
            .collect();
        (!offered.is_empty()).then_some(Self::Choosing(offered))
    }

    /// It is done when there is a message to send.
    pub fn press(
        &mut self,
        key: Key,
        snapshot: &Snapshot,
    ) -> Response<(Option<Addressee>, String)> {
        use keys::Action::{Help, Quit, Steer};
        let is_in_round =
            snapshot.me.is_some() && matches!(snapshot.phase, Phase::Countdown | Phase::Playing);
        match (&mut *self, key) {
            (Self::Help, Key::Char('?')) => Response::Close,
            (Self::Help, _) => Response::CloseAndPass,
            (Self::Choosing(_), Key::Escape | Key::Backspace) => Response::Close,
            (Self::Choosing(offered), _) => {
                if let Some(chosen) = offered.iter().find(|it| Some(it.0.seat) == keys::seat(key)) {
                    *self = Self::writing(Some(chosen.clone()));
                }
                match keys::of_viewer(snapshot).action(key) {
                    Some(Steer(_) | Help | Quit) => Response::Pass,
                    _ => Response::Consume,
                }
            }
            // In a round the arrows still steer. At other times they move the cursor.
            (Self::Writing(..), Key::Arrow(_)) if is_in_round => Response::Pass,
            (Self::Writing(to, prompt), _) => prompt.press(key).map(|text| (to.take(), text)),
        }
    }

    /// What it shows in place of the status row.
    pub fn row(&self, snapshot: &Snapshot, theme: &Theme, columns: usize) -> Option<Row> {
        match self {
            Self::Help => None,
            Self::Choosing(offered) => {
                let mut row = frame::styled("To which number?", KEY);
                // Each name has four columns before it, and Esc's hint takes twelve.
                let each = columns.saturating_sub(frame::width(&row) + 12) / offered.len();
                for (_, Who { seat, name }) in offered {
                    let name = frame::shortened(name.as_str(), each.saturating_sub(4));
                    row.extend(frame::styled(&format!("  {seat} {name}"), theme.player(*seat)));
                }
                row.extend(frame::row([("  Esc", KEY), (" cancel", Style::PLAIN)]));
                Some(row)
            }
            Self::Writing(to, prompt) => {
                let to = to.as_ref().map_or("all".into(), |(_, who)| label(who, snapshot));
                Some(prompt.row(&format!("To {to}: "), columns))
            }
        }
    }
}
