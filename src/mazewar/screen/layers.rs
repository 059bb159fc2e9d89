//! What can lie over the game, which goes on beneath: what each does with a key, and how it looks.

use std::time::{Duration, Instant};

use super::{
    Reaction,
    keys::{self, Intent},
    news::NOTICE,
    scores::Scores,
};
use crate::{
    grid::Size,
    mazewar::{
        rules::MatchTerms,
        view::{Request, View},
    },
    ui::{
        self, Charset, ChatPrompt, Help, Hint, Key, Keymap, Response, Style,
        frame::{self, Frame, Row},
    },
};

pub const PODIUM_TIME: Duration = Duration::from_secs(15);
/// Players are still pressing keys as a match ends. Until this has passed, none closes the podium.
const LEAST_PODIUM_TIME: Duration = Duration::from_secs(3);

pub enum Layer {
    /// The help, which one who starts with `--match` reads before Enter starts the clock.
    Briefing(MatchTerms),
    Help,
    Scoreboard,
    Podium {
        since: Instant,
    },
    Chat(ChatPrompt),
    /// These two ask first, since their keys are next to those that turn and fire.
    ConfirmQuit,
    ConfirmMatch(MatchTerms),
}

impl Layer {
    pub fn is_podium(&self) -> bool {
        matches!(self, Self::Podium { .. })
    }

    /// `next_match` is the one that a player would call. A spectator has none.
    pub fn press(
        &mut self,
        now: Instant,
        key: Key,
        next_match: Option<MatchTerms>,
    ) -> Response<Reaction> {
        let call = |terms| Response::Done(Reaction::Request(Request::CallMatch(terms)));
        // These only close a layer. They must not also step back or fire.
        let is_dismissal = matches!(key, Key::Escape | Key::Enter);
        let dismiss = if is_dismissal { Response::Close } else { Response::CloseAndPass };
        match (self, keys::bindings(next_match.is_some()).action(key)) {
            (Self::Chat(prompt), _) => prompt.press(key).map(|text| {
                let text = text.parse().expect("the prompt takes only what may be said");
                Reaction::Request(Request::Say(text))
            }),
            _ if !keys::is_press(key) => Response::Pass,

            (Self::Briefing(terms), _) if key == Key::Enter => {
                Response::Done(Reaction::Start(*terms))
            }
            (Self::Briefing(_), Some(Intent::Quit)) => Response::Done(Reaction::Quit),
            (Self::Briefing(_), _) => Response::Consume,

            (Self::Help, Some(Intent::Help)) | (Self::Scoreboard, Some(Intent::Scoreboard)) => {
                Response::Close
            }
            (Self::ConfirmQuit, Some(Intent::Quit)) => Response::Done(Reaction::Quit),
            (Self::ConfirmQuit, _) if key.lowercase() == Key::Char('y') => {
                Response::Done(Reaction::Quit)
            }
            (Self::ConfirmMatch(terms), Some(Intent::CallMatch)) => call(*terms),

            (Self::Podium { .. }, Some(Intent::Scoreboard | Intent::Help | Intent::Chat)) => {
                Response::Pass
            }
            (Self::Podium { since }, intent) => match next_match {
                Some(terms) if intent == Some(Intent::CallMatch) => call(terms),
                Some(_) if now < *since + LEAST_PODIUM_TIME && is_dismissal => Response::Consume,
                Some(_) if now < *since + LEAST_PODIUM_TIME => Response::Pass,
                _ => dismiss,
            },
            _ => dismiss,
        }
    }

    /// What it shows in the middle of the screen, if anything.
    pub fn page(
        &self,
        view: &View,
        scores: &Scores,
        room: Size,
        charset: Charset,
    ) -> Option<Frame> {
        let is_playing = view.me.is_some();
        Some(match self {
            Self::Briefing(_) | Self::Help => {
                let (title, about) = match is_playing {
                    true => ("Mazewar", keys::PLAYER_RULES),
                    false => ("Watching Mazewar", keys::SPECTATOR_RULES),
                };
                Help { title, about, keys: &keys::bindings(is_playing).help() }.frame(room, charset)
            }
            Self::Scoreboard => scores.scoreboard().scoreboard(scores.title(), room, charset),
            Self::Podium { .. } => {
                let teams = scores.team_result().map(|result| format!(": {result}"));
                let title = format!("Match over{}", teams.unwrap_or_default());
                let footer = if is_playing { "m calls another match" } else { "" };
                scores.standings().podium(&title, footer, room, charset)
            }
            Self::Chat(_) | Self::ConfirmQuit | Self::ConfirmMatch(_) => return None,
        })
    }

    /// What it shows in place of the key bar, if anything.
    pub fn bar(&self, view: &View, scores: &Scores, columns: usize) -> Option<Row> {
        let question = |text: &str| frame::styled(text, NOTICE.standout());
        let with_keys = |mut row: Row, hints: &[Hint]| {
            let hints = [hints, &[keys::QUIT].hints()].concat();
            row.extend(ui::key_bar(&hints, columns.saturating_sub(frame::width(&row))));
            row
        };
        let close = [Hint::new("Esc", "close", 11)];
        let row = match self {
            Self::Chat(prompt) => return Some(prompt.row("Say: ", columns)),
            Self::Podium { .. } => return None,
            Self::Briefing(terms) => {
                let text = match view.is_match_on() {
                    true => " Enter joins the match ".into(),
                    false => format!(" Enter starts a match of {terms} "),
                };
                with_keys(frame::row([(&*text, NOTICE.standout()), ("  ", Style::PLAIN)]), &[])
            }
            Self::Help => with_keys(Row::new(), &close),
            Self::Scoreboard => {
                let summary = scores.my_place().map(|text| text + "    ").unwrap_or_default();
                with_keys(frame::styled(&summary, Style::PLAIN.bold()), &close)
            }
            Self::ConfirmQuit => question(" Quit the match? y quits, any other key plays on "),
            Self::ConfirmMatch(terms) => question(&format!(" m again calls a match of {terms} ")),
        };
        Some(frame::centred(row, columns))
    }
}
