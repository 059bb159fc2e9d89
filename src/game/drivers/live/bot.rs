//! The built-in bot as a process of its own, with no terminal.

use std::{
    error::Error,
    process::ExitCode,
    time::{Duration, Instant},
};

use super::{
    Client,
    entry::{self, JoinRequest},
};
use crate::{
    game::{
        PROGRAM,
        bot::Bot,
        drivers::agent::{Agent, Choice},
        options::JoinOptions,
        print,
        rules::{Event, Kind, Newcomer, Reply},
        shared::{self, PlayError},
    },
    io::{Poller, warn},
    recording::Recorder,
    run::{Context, LineApplication, Lines, Outcome, Step, on_lines_with},
};

/// `--bot`: plays one game or one round, and says how it went.
pub fn run(options: &JoinOptions, recorder: Option<Recorder>) -> Outcome {
    let request = JoinRequest::new(options, recorder)?;
    let poller = Poller::new()?;
    let client = request.join(Kind::Bot)?.print_remarks();
    // A newcomer may have taken its seat already.
    let me = client.me().map_or("The bot".into(), |seat| format!("Player {seat}"));
    match play(poller, client, options, Kind::Bot)? {
        Ending::Won { moves } => print(&format!("{me} won in {moves} moves\n")),
        Ending::Lost(why) => print(&format!("{me} lost: {why}\n")).and(Ok(ExitCode::FAILURE)),
        Ending::Stopped(status) => Ok(status),
    }
}

/// One of `--bots`: plays round after round, for as long as there are people in the game.
pub fn run_opponent(options: &JoinOptions, quota: usize) -> Outcome {
    let poller = Poller::new()?;
    let newcomer = Newcomer { quota, ..entry::newcomer(options, Kind::Opponent) };
    let (member, _) = shared::join(&options.game.as_typed(), &newcomer, None)?;
    match play(poller, Client::of_member(member), options, Kind::Opponent)? {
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

fn play(
    poller: Poller,
    client: Client,
    options: &JoinOptions,
    kind: Kind,
) -> Result<Ending, Box<dyn Error>> {
    let (mut bot, snapshot) = (Bot::new(kind, options.strength, options.pace), client.snapshot());
    bot.start(&snapshot);
    let (is_opponent, round) = (kind == Kind::Opponent, snapshot.round);
    let mut live = LiveBot { bot, is_opponent, round, moves: 0, is_stalled: false, ending: None };
    match on_lines_with(poller, PROGRAM, client, &mut live) {
        Ok(status) => Ok(live.ending.unwrap_or(Ending::Stopped(status))),
        Err(why) if matches!(why.downcast_ref(), Some(PlayError::Evicted)) => {
            Ok(Ending::Lost(why.to_string()))
        }
        Err(why) => Err(why),
    }
}

struct LiveBot {
    bot: Bot,
    is_opponent: bool,
    /// The round in which it joined.
    round: u32,
    moves: usize,
    is_stalled: bool,
    ending: Option<Ending>,
}

impl LineApplication<Client> for &mut LiveBot {
    fn update(&mut self, client: &mut Client, _: &mut Lines, cx: &mut Context) -> Step {
        self.ending = self.take_turn(client)?;
        if self.ending.is_some() {
            cx.quit();
        }
        let holder = client.waiting_for();
        if let Some(holder) = holder.filter(|_| !self.is_stalled) {
            warn(PROGRAM, format_args!("waiting for {holder}, who seems to be stopped"));
        }
        self.is_stalled = holder.is_some();
        cx.wake_at(self.next_turn_in(client).map(|wait| Instant::now() + wait));
        cx.wake_at(client.command_deadline());
        Ok(())
    }
}

impl LiveBot {
    fn take_turn(&mut self, client: &mut Client) -> Result<Option<Ending>, Box<dyn Error>> {
        if self.is_opponent && !client.game().has_people()? {
            return Ok(Some(Ending::Stopped(ExitCode::SUCCESS)));
        }
        if let Some(ending) = self.take_events(client).or_else(|| self.choose(client)) {
            return Ok(Some(ending));
        }
        client.play_queued()?;
        Ok(self.take_events(client))
    }

    /// How long until its own pace and the rules both allow a move.
    fn next_turn_in(&self, client: &Client) -> Option<Duration> {
        Some(self.bot.due()?.saturating_sub(shared::now()).max(client.next_move_in()?))
    }

    fn take_events(&mut self, client: &mut Client) -> Option<Ending> {
        while let Some(event) = client.next_event() {
            let snapshot = client.snapshot();
            self.bot.handle_event(&event, &snapshot);
            self.moves += usize::from(matches!(event, Event::Reply(_)));
            match event {
                // A move planned for one round must not be made in the next.
                Event::NewRound { .. } => client.cancel_moves(),
                _ if self.is_opponent && snapshot.format().has_rounds() => {}
                Event::Reply(Reply::Won) => return Some(Ending::Won { moves: self.moves }),
                Event::Won { number, .. } => {
                    return Some(Ending::Lost(format!("player {number} won the round")));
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
    fn choose(&mut self, client: &mut Client) -> Option<Ending> {
        self.next_turn_in(client).filter(Duration::is_zero)?;
        let snapshot = client.snapshot();
        match self.bot.choose(&snapshot) {
            Choice::Play(command) => client.queue(command),
            Choice::Pass => {}
            Choice::Leave if snapshot.field.has_exit() => {
                return Some(Ending::Lost("another player took the real gold".into()));
            }
            Choice::Leave => return Some(Ending::Lost("the map has no exit".into())),
        }
        None
    }
}
