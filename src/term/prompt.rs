//! Asks for a line of text below the shell's prompt, before a game takes the whole screen.

use std::{io, ops::ControlFlow};

use nix::sys::{
    signal::Signal,
    termios::{SetArg, Termios, tcdrain, tcgetattr, tcsetattr},
};

use super::{
    Charset, Decoder, Key, LineEditor, clip,
    input::Keyboard,
    modes::{BRACKETED_PASTE_OFF, BRACKETED_PASTE_ON, key_modes},
    restore::ignoring_job_control,
    width,
    window_size::window_size,
};
use crate::{
    grid::Size,
    io::{Interest, Poller, STDIN, Stop, print},
};

/// For a terminal that does not tell its size.
const USUAL_SIZE: Size = Size::new(80, 24);
/// In a narrow terminal the question is cut short, to leave this many columns for the answer.
const MIN_ANSWER_COLUMNS: usize = 8;

/// Returns the line, of at most `max_bytes`, or breaks if a signal comes or the terminal closes.
///
/// The kernel's own line editing would know only one form of Backspace, take an arrow for text,
/// and leave the later lines of a paste to be played as keys.
pub fn ask(question: &str, max_bytes: usize) -> io::Result<ControlFlow<Stop, String>> {
    // A background job is stopped here, while `kill` can still end it.
    tcdrain(STDIN)?;
    let mut poller = Poller::new()?;
    let modes = PromptModes::enter()?;
    let (charset, mut line) = (Charset::adopt_users(), LineEditor::default());
    let (mut keyboard, mut widest) = (Keyboard::new(Decoder::for_prompt()), 0);
    loop {
        let mut is_entered = false;
        while !is_entered && let Some(key) = keyboard.next_key() {
            is_entered = key == Key::Enter;
            line.press(key, |text| text.len() <= max_bytes);
        }
        // The line scrolls and leaves the last column free, since `\r` cannot undo a wrap.
        let columns = window_size(USUAL_SIZE).width - 1;
        let question = clip(question, columns.saturating_sub(MIN_ANSWER_COLUMNS));
        let (before, after) = line.visible(columns - width(question));
        let to_cursor = charset.render(&[question, before].concat());
        let used = width(&to_cursor) + width(after);
        widest = widest.clamp(used, columns);
        let (after, blanks) = (charset.render(after), " ".repeat(widest - used));
        print(&format!("\r{to_cursor}{after}{blanks}\r{to_cursor}"))?;
        if is_entered {
            return Ok(ControlFlow::Continue(line.text().into()));
        }

        let follow = |signal| modes.follow_job_control(signal);
        let ready = poller.wait_with([Interest::Read(STDIN)], keyboard.deadline(), follow)?;
        let hangup = || ready.has_hung_up(STDIN).then(|| poller.stop(Signal::SIGHUP));
        if let Some(stop) = ready.stop.or_else(hangup) {
            return Ok(ControlFlow::Break(stop));
        }
        keyboard.update(&ready);
    }
}

/// The terminal passing on each key unechoed. Dropping it restores the shell's modes.
struct PromptModes {
    shell_modes: Termios,
}

impl PromptModes {
    fn enter() -> io::Result<Self> {
        let modes = Self { shell_modes: tcgetattr(STDIN)? };
        modes.take_terminal()?;
        Ok(modes)
    }

    fn take_terminal(&self) -> io::Result<()> {
        tcsetattr(STDIN, SetArg::TCSANOW, &key_modes(self.shell_modes.clone()))?;
        print(BRACKETED_PASTE_ON)
    }

    fn restore(&self) {
        ignoring_job_control(|| {
            let _ = tcsetattr(STDIN, SetArg::TCSANOW, &self.shell_modes);
            let _ = print(&format!("{BRACKETED_PASTE_OFF}\n"));
        });
    }

    fn follow_job_control(&self, signal: Signal) -> io::Result<()> {
        match signal {
            Signal::SIGTSTP => self.restore(),
            // It fails after a hangup, which the next wait reports.
            Signal::SIGCONT | Signal::SIGUSR2 => _ = self.take_terminal(),
            _ => {}
        }
        Ok(())
    }
}

impl Drop for PromptModes {
    fn drop(&mut self) {
        self.restore();
    }
}
