//! `--headless`: a seat for a program, which sends a command a line and reads a JSON object a line.
//!
//! Nothing new is read or printed while earlier lines wait for a slow reader, so memory stays
//! bounded. A reader who then falls behind the ring of events is sent the whole board.

use std::{io, process::ExitCode, time::Instant};

use super::{
    Client,
    entry::{self, Entry},
};
use crate::{
    game::{
        Outcome, PROGRAM,
        drivers::agent::Choice,
        lines::{MAX_LINE_BYTES, Protocol},
        options::{JoinOptions, Watching},
        rules::{Event, Kind, Reply},
        shared::PlayError,
    },
    io::{Interest, LineReader, LineWriter, Poller, warn},
    recording::Recorder,
};

/// Lines queued between two waits. It keeps a flood of commands or events from delaying a signal.
const MAX_BATCH: usize = 256;
/// How far a spectator's reader may fall behind before it starts to miss things.
const MAX_BACKLOG_BYTES: usize = 1 << 20;

pub fn run(options: &JoinOptions, recorder: Option<Recorder>) -> Outcome {
    let entry = Entry::new(options, recorder)?;
    let mut poller = Poller::new()?;
    let client = entry.join(Kind::Program)?.print_remarks();
    let mut pipes = Pipes {
        protocol: Protocol::new(&client.snapshot()),
        client,
        input: LineReader::new(MAX_LINE_BYTES),
        output: LineWriter::default(),
        is_awaiting_reply: false,
    };
    loop {
        let has_more = !pipes.output.is_drained() || pipes.work()?;
        let Pipes { client, input, output, .. } = &mut pipes;
        if !is_read(output.flush())? {
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(why) = client.take_recording_failure() {
            warn(PROGRAM, why);
        }
        let deadline = match (output.is_drained(), has_more) {
            (false, _) => client.upkeep_deadline(),
            (true, true) => Some(Instant::now()),
            (true, false) if client.me().is_none() => return Ok(ExitCode::SUCCESS),
            (true, false) => client.deadline(),
        };
        let interests = [client.fd().map(Interest::Read), input.interest(), output.interest()];
        let ready = poller.wait(interests.into_iter().flatten(), deadline)?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        client.refresh(&ready)?;
        input.fill(&ready)?;
    }
}

/// `--watch --headless`: prints what a spectator sees, until the game is over.
pub fn watch(watching: &Watching, recorder: Option<Recorder>) -> Outcome {
    let mut poller = Poller::new()?;
    let mut client = match watching {
        Watching::Unseen(choice) => entry::spectate(choice)?,
        Watching::Listed(options) => Entry::new(options, None)?.join(Kind::Human)?,
    }
    .print_remarks();
    let (mut observer, mut output) = (client.observer(recorder), LineWriter::default());
    let mut has_missed_lines = false;
    loop {
        let is_behind = has_missed_lines || output.backlog() >= MAX_BACKLOG_BYTES;
        // The recording goes on whatever the reader does.
        for line in observer.update() {
            if is_behind {
                has_missed_lines = true;
            } else {
                output.queue(&line);
            }
        }
        if let Some(why) = observer.take_failure() {
            warn(PROGRAM, why);
        }
        if !is_read(output.flush())? {
            return Ok(ExitCode::SUCCESS);
        }
        if has_missed_lines && output.is_drained() {
            has_missed_lines = false;
            observer.repeat_board();
            continue;
        }
        if client.is_over() && output.is_drained() {
            return Ok(ExitCode::SUCCESS);
        }
        let interests = client.fd().map(Interest::Read).into_iter().chain(output.interest());
        let ready = poller.wait(interests, client.deadline())?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        client.refresh(&ready)?;
    }
}

/// False if the program has gone, which ends things as the end of input does.
fn is_read(flushed: io::Result<()>) -> io::Result<bool> {
    match flushed {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        flushed => flushed.and(Ok(true)),
    }
}

struct Pipes {
    client: Client,
    protocol: Protocol,
    input: LineReader,
    output: LineWriter,
    /// The next line is read only after the last one's reply, which keeps the replies in order.
    is_awaiting_reply: bool,
}

impl Pipes {
    /// Obeys the commands that are due, and queues the news. True if there may be more to do.
    fn work(&mut self) -> Result<bool, PlayError> {
        let mut done = 0;
        while done < MAX_BATCH && self.advance()? {
            done += 1;
        }
        if self.input.is_exhausted() && !self.is_awaiting_reply {
            self.client.leave();
        }
        if self.client.me().is_some() {
            self.protocol.handle_steps(&self.client.snapshot());
        }
        for line in self.protocol.take_lines() {
            self.output.queue(&line.to_string());
        }
        Ok(done == MAX_BATCH)
    }

    /// Deals with one event, message or line of input. False if there is none.
    fn advance(&mut self) -> Result<bool, PlayError> {
        let Self { client, protocol, input, is_awaiting_reply, .. } = self;
        client.play_queued()?;
        if let Some(event) = client.me().and_then(|_| client.next_event()) {
            let snapshot = client.snapshot();
            protocol.handle_event(&event, &snapshot);
            *is_awaiting_reply &= !matches!(event, Event::Reply(_));
            if event == Event::Reply(Reply::Won) && snapshot.is_won {
                client.leave();
            }
        } else if let Some(message) = client.take_message()? {
            protocol.handle_message(message);
        } else if !*is_awaiting_reply && let Some(line) = input.next_line() {
            match line {
                Err(why) => protocol.refuse(why),
                Ok(_) if client.me().is_none() => protocol.refuse("you have left the game"),
                Ok(line) => match protocol.handle_line(&line) {
                    Choice::Play(command) => {
                        client.queue(command);
                        *is_awaiting_reply = true;
                    }
                    Choice::Pass => {}
                    Choice::Leave => client.leave(),
                },
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
