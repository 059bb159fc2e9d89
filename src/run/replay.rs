//! `--replay`: a recording on a terminal, as lines, or as a cast.

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Write},
    path::Path,
    process::ExitCode,
    time::Duration,
};

use nix::unistd::dup2_stdin;

use super::{Outcome, Step, cast, on_terminal, replay_screen::ReplayScreen};
use crate::{
    io::warn,
    recording::{self, BadLine, Game, Recording, State},
    term::Terminal,
    ui::{Key, Surface},
};

/// A game that can be watched again.
pub trait Playback: State {
    /// The spectator's screen at this time. The replay's status bar will cover the last row.
    fn draw(&mut self, time: Duration, surface: &mut Surface);

    /// What the round that begins at this time is called, for a cast's marker.
    fn round_title(&self, time: Duration) -> String;

    /// A key that the replay has no use for, such as Tab or a digit.
    fn press(&mut self, _key: Key) {}

    /// What those keys do, for the help.
    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayOutput {
    Screen,
    /// What `--watch --headless` would have printed.
    Lines,
    Cast,
}

impl ReplayOutput {
    pub fn of_flags(headless: bool, cast: bool) -> Self {
        match (headless, cast) {
            (_, true) => Self::Cast,
            (true, false) => Self::Lines,
            (false, false) => Self::Screen,
        }
    }
}

/// Plays a recording of this game. `start` reads its first line, for a screen like the surface.
pub fn replay<P: Playback>(
    path: &Path,
    game: Game,
    output: ReplayOutput,
    start: impl Fn(&str, &Surface) -> Result<P, BadLine>,
) -> Outcome {
    let recording = Recording::open(path, game)?;
    let start = |surface: &_| {
        start(recording.first_line(), surface).map_err(|why| recording.bad_first_line(why))
    };
    // A bad file is refused in the same words for every output, and before a terminal is needed.
    let mut playback = start(&cast::surface())?;
    match output {
        ReplayOutput::Lines => print(&recording, |out| recording::write_lines(&recording, out)),
        ReplayOutput::Cast => print(&recording, |out| cast::write(&recording, &mut playback, out)),
        ReplayOutput::Screen => {
            // As in a pager, when the recording came on standard input the keys come from the terminal.
            if !io::stdin().is_terminal()
                && let Ok(keyboard) = File::open("/dev/tty")
            {
                dup2_stdin(keyboard)?;
            }
            let terminal = Terminal::open()?;
            let mut playback = start(terminal.surface())?;
            on_terminal(terminal, (), ReplayScreen::new(&recording, &mut playback)?)
        }
    }
}

/// Prints all at once. A reader that has seen enough is no failure.
fn print(recording: &Recording, write: impl FnOnce(&mut dyn Write) -> Step) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    let is_broken_pipe = |why: &io::Error| why.kind() == io::ErrorKind::BrokenPipe;
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(why) if why.downcast_ref().is_some_and(is_broken_pipe) => {}
        Err(why) => return Err(why),
        Ok(()) if recording.is_cut() => {
            warn(recording.game().program(), "the recording was cut short here")
        }
        Ok(()) => {}
    }
    Ok(ExitCode::SUCCESS)
}
