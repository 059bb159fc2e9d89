//! Finds a name for a player who gave none.

use std::{error::Error, ops::ControlFlow, process::ExitCode};

use crate::{
    mazewar::rules::Name,
    plain_text::trim,
    run::{Application, Context, Step, on_terminal},
    term::Terminal,
    ui::{self, Key, LineEditor, Style, Surface, frame},
};

/// Room for anything that people give as a name, which is then shortened to fit.
const MAX_ANSWER_BYTES: usize = 256;

/// Asks until the answer will do, or breaks with the status of a signal. No answer means the login
/// name.
pub fn ask_name() -> Result<ControlFlow<ExitCode, Name>, Box<dyn Error>> {
    let (line, complaint) = Default::default();
    let mut prompt = NamePrompt { login: login_name(), line, complaint, answer: None };
    let status = on_terminal(Terminal::open()?, (), &mut prompt)?;
    Ok(prompt.answer.map_or(ControlFlow::Break(status), ControlFlow::Continue))
}

pub fn login_name() -> Name {
    Name::login().unwrap_or_else(|| Name::numbered("rat", 1))
}

struct NamePrompt {
    login: Name,
    line: LineEditor,
    /// What was wrong with the last answer.
    complaint: String,
    answer: Option<Name>,
}

impl Application<()> for &mut NamePrompt {
    fn press(&mut self, _: &mut (), key: Key, cx: &mut Context) -> Step {
        match (key, trim(self.line.text())) {
            (Key::Enter, "") => self.answer = Some(self.login.clone()),
            (Key::Enter, text) => match text.parse() {
                Ok(name) => self.answer = Some(name),
                Err(error) => {
                    self.complaint = format!("Sorry, {error}.");
                    self.line = LineEditor::default();
                }
            },
            _ => self.line.press(key, |text| text.len() <= MAX_ANSWER_BYTES),
        }
        if self.answer.is_some() {
            cx.quit();
        }
        Ok(())
    }

    fn draw(&mut self, _: &(), surface: &mut Surface) {
        let (columns, plain) = (surface.size().width, |text| frame::styled(text, Style::PLAIN));
        let question = ui::input_row(&format!("Your name [{}]: ", self.login), &self.line, columns);
        let welcome = (surface.size().height > 1).then(|| plain("Welcome to Mazewar!"));
        let complaint = ui::wrap(&self.complaint, columns).map(plain);
        surface
            .put(surface.area(), welcome.into_iter().chain([question]).chain(complaint).collect());
    }
}
