//! Keeps the transcript of a live game, for `--record` and `--watch --headless`.

use std::{iter, mem, rc::Rc};

use crate::{
    game::{
        lines::transcript::Transcript,
        rules::Event,
        shared::{EventReader, SharedGame},
    },
    recording::{RecordError, Recorder, stamp},
};

/// It looks on as a spectator, even in a player's process.
pub struct Transcriber {
    game: Rc<SharedGame>,
    reader: EventReader,
    is_board_due: bool,
    transcript: Transcript,
    recorder: Option<Recorder>,
}

impl Transcriber {
    pub fn new(game: &Rc<SharedGame>, recorder: Option<Recorder>) -> Self {
        let reader = game.event_reader();
        let transcript = Transcript::new(&game.snapshot(None));
        Self { game: Rc::clone(game), reader, is_board_due: false, transcript, recorder }
    }

    /// Records what has happened since the last call, and gives it as lines to print.
    pub fn update(&mut self) -> impl Iterator<Item = String> + use<> {
        let (time, lines) = if self.game.is_replaced() {
            Default::default()
        } else {
            let mut events =
                Vec::from_iter(iter::from_fn(|| self.game.read_event(&mut self.reader)));
            // It goes last, because the board already shows what these events did.
            events.extend(mem::take(&mut self.is_board_due).then_some(Event::Missed));
            let snapshot = self.game.snapshot(None);
            self.transcript.update(&events, &snapshot, self.recorder.as_mut())
        };
        lines.into_iter().map(move |line| stamp(time, &line))
    }

    /// Makes the next lines end with the whole board.
    pub fn repeat_board(&mut self) {
        self.is_board_due = true;
    }

    /// Why the recording has ended early. It is given once.
    pub fn take_failure(&mut self) -> Option<RecordError> {
        self.recorder.as_mut()?.take_failure()
    }

    /// Finishes the recording. It fails if any of that was lost.
    pub fn finish(self) -> Result<(), RecordError> {
        self.recorder.map_or(Ok(()), Recorder::finish)
    }
}
