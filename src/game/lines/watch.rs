//! `--watch --headless`: prints what a spectator sees, until the game is over.

use std::mem;

use crate::{
    game::{
        PROGRAM,
        drivers::live::{
            Client, Transcriber,
            entry::{self, JoinRequest},
        },
        options::Watching,
        rules::Kind,
    },
    io::{Poller, warn},
    recording::Recorder,
    run::{Context, LineApplication, Lines, Outcome, Step, on_lines_with},
};

pub fn run(watching: &Watching, recorder: Option<Recorder>) -> Outcome {
    let poller = Poller::new()?;
    let client = match watching {
        Watching::Unseen(choice) => entry::spectate(choice)?,
        Watching::Listed(options) => JoinRequest::new(options, None)?.join(Kind::Human)?,
    }
    .print_remarks();
    let mut watcher =
        Watcher { transcriber: client.transcriber(recorder), has_missed_lines: false };
    let status = on_lines_with(poller, PROGRAM, client, &mut watcher)?;
    watcher.transcriber.finish()?;
    Ok(status)
}

struct Watcher {
    transcriber: Transcriber,
    /// A reader who has missed some misses all until it catches up, and then gets the whole board.
    has_missed_lines: bool,
}

impl LineApplication<Client> for &mut Watcher {
    fn update(&mut self, client: &mut Client, lines: &mut Lines, cx: &mut Context) -> Step {
        if lines.is_drained() && mem::take(&mut self.has_missed_lines) {
            self.transcriber.repeat_board();
        }
        let is_behind = self.has_missed_lines || lines.is_full();
        // The recording goes on whatever the reader does.
        for line in self.transcriber.update() {
            if is_behind {
                self.has_missed_lines = true;
            } else {
                lines.print(&line);
            }
        }
        if let Some(why) = self.transcriber.take_failure() {
            warn(PROGRAM, why);
        }
        if client.is_over() && !self.has_missed_lines {
            cx.quit();
        }
        Ok(())
    }
}
