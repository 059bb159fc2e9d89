//! The built-in bot as a process of its own, with no terminal.

use std::{
    error::Error,
    process::ExitCode,
    time::{Duration, Instant},
};

use super::{
    Client,
    entry::{self, Entry},
};
use crate::{
    game::{
        Outcome, PROGRAM,
        bot::Bot,
        drivers::agent::{Agent, Choice},
        options::JoinOptions,
        print,
        rules::{Event, Kind, Newcomer, Reply},
        shared::{self, PlayError},
    },
    io::{Interest, Poller, warn},
    recording::Recorder,
};

/// `--bot`: plays one game or one round, and says how it went.
pub fn run(options: &JoinOptions, recorder: Option<Recorder>) -> Outcome {
    let entry = Entry::new(options, recorder)?;
    let mut poller = Poller::new()?;
    let client = entry.join(Kind::Bot)?.print_remarks();
    // A newcomer may have taken its seat already.
    let me = client.me().map_or("The bot".into(), |seat| format!("Player {seat}"));
    match LiveBot::new(client, options, Kind::Bot).play(&mut poller)? {
        Ending::Won { moves } => print(&format!("{me} won in {moves} moves\n")),
        Ending::Lost(why) => print(&format!("{me} lost: {why}\n")).and(Ok(ExitCode::FAILURE)),
        Ending::Stopped(status) => Ok(status),
    }
}

/// One of `--bots`: plays round after round, for as long as there are people in the game.
pub fn run_opponent(options: &JoinOptions, quota: usize) -> Outcome {
    let mut poller = Poller::new()?;
    let newcomer = Newcomer { quota, ..entry::newcomer(options, Kind::Opponent) };
    let (member, _) = shared::join(&options.game.as_typed(), &newcomer, None)?;
    match LiveBot::new(Client::of_member(member), options, Kind::Opponent).play(&mut poller)? {
        Ending::Stopped(status) => Ok(status),
        Ending::Won { .. } | Ending::Lost(_) => Ok(ExitCode::SUCCESS),
    }
}

enum Ending {
    Won {
        moves: usize,
    },
    Lost(String),
    /// By a signal, or because the last person has left an opponent behind.
    Stopped(ExitCode),
}

struct LiveBot {
    client: Client,
    bot: Bot,
    is_opponent: bool,
    /// The round in which it joined.
    round: u32,
    moves: usize,
}

impl LiveBot {
    fn new(client: Client, options: &JoinOptions, kind: Kind) -> Self {
        let (mut bot, snapshot) =
            (Bot::new(kind, options.strength, options.pace), client.snapshot());
        bot.start(&snapshot);
        Self { client, bot, is_opponent: kind == Kind::Opponent, round: snapshot.round, moves: 0 }
    }

    fn play(mut self, poller: &mut Poller) -> Result<Ending, Box<dyn Error>> {
        let mut was_stalled = false;
        while !self.is_opponent || self.client.game().has_people()? {
            if let Some(ending) = self.take_events().or_else(|| self.choose()) {
                return Ok(ending);
            }
            self.client.play_queued()?;
            if let Some(ending) = self.take_events() {
                return Ok(ending);
            }
            let holder = self.client.waiting_for();
            if let Some(holder) = holder.filter(|_| !was_stalled) {
                warn(PROGRAM, format_args!("waiting for {holder}, who seems to be stopped"));
            }
            was_stalled = holder.is_some();
            if let Some(why) = self.client.take_recording_failure() {
                warn(PROGRAM, why);
            }

            let turn = self.next_turn_in().map(|wait| Instant::now() + wait);
            let deadline = turn.into_iter().chain(self.client.deadline()).min();
            let ready = poller.wait(self.client.fd().map(Interest::Read), deadline)?;
            if let Some(stop) = ready.stop {
                return Ok(Ending::Stopped(stop.into()));
            }
            match self.client.refresh(&ready) {
                Err(why @ PlayError::Evicted) => return Ok(Ending::Lost(why.to_string())),
                result => result?,
            }
        }
        Ok(Ending::Stopped(ExitCode::SUCCESS))
    }

    /// How long until its own pace and the rules both allow a move.
    fn next_turn_in(&self) -> Option<Duration> {
        Some(self.bot.due()?.saturating_sub(shared::now()).max(self.client.next_move_in()?))
    }

    fn take_events(&mut self) -> Option<Ending> {
        while let Some(event) = self.client.next_event() {
            let snapshot = self.client.snapshot();
            self.bot.handle_event(&event, &snapshot);
            self.moves += usize::from(matches!(event, Event::Reply(_)));
            match event {
                // A move planned for one round must not be made in the next.
                Event::NewRound { .. } => self.client.cancel_moves(),
                _ if self.is_opponent && snapshot.format().has_rounds() => {}
                Event::Reply(Reply::Won) => return Some(Ending::Won { moves: self.moves }),
                Event::Won { who, .. } => {
                    return Some(Ending::Lost(format!("player {} won the round", who.seat)));
                }
                Event::Missed if snapshot.round != self.round => {
                    return Some(Ending::Lost("another player won the round".into()));
                }
                _ => {}
            }
        }
        None
    }

    /// Queues a move if one is due.
    fn choose(&mut self) -> Option<Ending> {
        self.next_turn_in().filter(Duration::is_zero)?;
        let snapshot = self.client.snapshot();
        match self.bot.choose(&snapshot) {
            Choice::Play(command) => self.client.queue(command),
            Choice::Pass => {}
            Choice::Leave if snapshot.field.has_exit() => {
                return Some(Ending::Lost("another player took the real gold".into()));
            }
            Choice::Leave => return Some(Ending::Lost("the map has no exit".into())),
        }
        None
    }
}
