//! `--headless`: a seat for a program, which sends a command a line and reads a JSON object a line.
//!
//! Nothing new is read or printed while earlier lines wait for a slow reader, so memory stays
//! bounded. A reader who then falls behind the ring of events is sent the whole board.

use std::{io, process::ExitCode, time::Instant};

use super::{Client, entry::Entry};
use crate::{
    game::{
        Outcome,
        agent::Choice,
        headless::{MAX_LINE_BYTES, Protocol},
        options::JoinOptions,
        rules::{Event, Kind, Reply},
        shared::PlayError,
    },
    io::{Interest, LineReader, LineWriter, Poller},
};

/// Lines queued between two waits. It keeps a flood of commands or events from delaying a signal.
const MAX_BATCH: usize = 256;

pub fn run(options: &JoinOptions) -> Outcome {
    let entry = Entry::new(options)?;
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
        match output.flush() {
            // The program has gone, which leaves the game as the end of input does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return Ok(ExitCode::SUCCESS);
            }
            result => result?,
        }
        let deadline = match (output.is_drained(), has_more) {
            (false, _) => None,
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
