//! `--headless`: a seat for a program, which sends a command a line and reads a JSON object a line.
//!
//! Nothing new is read or printed while earlier lines wait for a slow reader, so memory stays
//! bounded. A reader who then falls behind the ring of events is sent the whole board.

use super::{MAX_LINE_BYTES, Protocol};
use crate::{
    game::{
        PROGRAM,
        drivers::{
            agent::Choice,
            live::{Client, entry::JoinRequest},
        },
        options::JoinOptions,
        rules::{Event, Kind, Reply},
        shared::PlayError,
    },
    io::Poller,
    recording::Recorder,
    run::{Context, LineApplication, Lines, Outcome, Step, on_lines_with},
};

/// Lines queued between two waits. It keeps a flood of commands or events from delaying a signal.
const MAX_BATCH: usize = 256;

pub fn run(options: &JoinOptions, recorder: Option<Recorder>) -> Outcome {
    let request = JoinRequest::new(options, recorder)?;
    let poller = Poller::new()?;
    let client = request.join(Kind::Program)?.print_remarks();
    let program = Program { protocol: Protocol::new(&client.snapshot()), is_awaiting_reply: false };
    on_lines_with(poller, PROGRAM, client, program)
}

struct Program {
    protocol: Protocol,
    /// The next line is read only after the last one's reply, which keeps the replies in order.
    is_awaiting_reply: bool,
}

impl LineApplication<Client> for Program {
    const MAX_LINE_BYTES: Option<usize> = Some(MAX_LINE_BYTES);

    fn update(&mut self, client: &mut Client, lines: &mut Lines, cx: &mut Context) -> Step {
        if !lines.is_drained() {
            return Ok(());
        }
        let mut done = 0;
        while done < MAX_BATCH && self.advance(client, lines)? {
            done += 1;
        }
        if lines.is_input_exhausted() && !self.is_awaiting_reply {
            client.leave();
        }
        if client.me().is_some() {
            self.protocol.handle_steps(&client.snapshot());
        }
        for line in self.protocol.take_lines() {
            lines.print(&line.to_string());
        }
        match client.me() {
            _ if done == MAX_BATCH => cx.wake_at(Some(cx.now)),
            Some(_) => cx.wake_at(client.command_deadline()),
            None => cx.quit(),
        }
        Ok(())
    }
}

impl Program {
    /// Deals with one event, message or line of input. False if there is none.
    fn advance(&mut self, client: &mut Client, lines: &mut Lines) -> Result<bool, PlayError> {
        let Self { protocol, is_awaiting_reply } = self;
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
        } else if !*is_awaiting_reply && let Some(line) = lines.next_line() {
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
