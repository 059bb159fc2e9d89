//! The one way to take part in a live game: queue commands, play them, read events and a snapshot.
//!
//! A human, a bot and a program differ only in where their commands come from, and a spectator
//! has none. A loop waits for the client as its [`Driver`].

use std::{
    collections::VecDeque,
    iter,
    os::fd::BorrowedFd,
    process::Child,
    rc::Rc,
    time::{Duration, Instant},
};

use super::Transcriber;
use crate::{
    game::{
        rules::{Action, Command, Event, Message, PersonId, Reply, Seat, Snapshot},
        shared::{self, ChangeWatcher, EventReader, Holder, Member, PlayError, SharedGame, Wake},
    },
    io::Ready,
    recording::Recorder,
    run::{Context, Driver, Step},
};

/// Commands beyond this many waiting are dropped. Only a long stall lets so many pile up.
const MAX_QUEUED: usize = 4096;

/// The least time between two messages to all. Even a flood then takes over half a second to go
/// round its ring, so that whoever is reading hears all of it.
const SAY_INTERVAL: Duration = Duration::from_millis(10);

/// Dropping it leaves the game.
pub struct Client {
    game: Rc<SharedGame>,
    /// `None` for a spectator who only reads, and after leaving.
    member: Option<Member>,
    watcher: ChangeWatcher,
    reader: EventReader,
    commands: VecDeque<Command>,
    events: VecDeque<Event>,
    next_say: Instant,
    is_over: bool,
    /// The bots that this process started, until they have exited and been reaped.
    pub children: Vec<Child>,
    recording: Option<Transcriber>,
}

impl Client {
    pub fn of_member(member: Member) -> Self {
        Self::new(Rc::clone(member.game()), Some(member))
    }

    pub fn of_spectator(game: SharedGame) -> Self {
        Self::new(Rc::new(game), None)
    }

    fn new(game: Rc<SharedGame>, member: Option<Member>) -> Self {
        Self {
            watcher: ChangeWatcher::new(&game),
            reader: game.event_reader(),
            game,
            member,
            commands: VecDeque::new(),
            events: VecDeque::new(),
            next_say: Instant::now(),
            is_over: false,
            children: Vec::new(),
            recording: None,
        }
    }

    pub fn game(&self) -> &Rc<SharedGame> {
        &self.game
    }

    /// False for a spectator who only reads, and after leaving.
    pub fn is_member(&self) -> bool {
        self.member.is_some()
    }

    /// Our seat, if we have one just now.
    pub fn me(&self) -> Option<Seat> {
        self.game.seat_of(self.id()?)
    }

    pub fn transcriber(&self, recorder: Option<Recorder>) -> Transcriber {
        Transcriber::new(&self.game, recorder)
    }

    /// From now on, each wake-up also records.
    pub fn record(&mut self, recorder: Recorder) {
        self.recording = Some(self.transcriber(Some(recorder)));
        self.update_recording();
    }

    pub fn snapshot(&self) -> Snapshot {
        self.game.snapshot(self.id())
    }

    /// Keeps a command for [`Self::play_queued`].
    pub fn queue(&mut self, command: Command) {
        if self.id().is_some() && self.commands.len() < MAX_QUEUED {
            self.commands.push_back(command);
        }
    }

    /// Writes the queued commands to the game, as far as the countdown, the top speed and the
    /// semaphore allow. Each but `Away` is answered by one [`Event::Reply`], in order.
    ///
    /// Typed-ahead moves share one hold of the semaphore. It stops after one that finds gold,
    /// since the caller may then want to withdraw the rest, and after a message.
    pub fn play_queued(&mut self) -> Result<(), PlayError> {
        if !self.commands.is_empty() && self.me().is_none() {
            self.cancel_moves();
        }
        let id = self.id().filter(|_| self.command_delay() == Some(Duration::ZERO));
        let (Some(id), Some(member)) = (id, &mut self.member) else { return Ok(()) };
        member.write(|writer| {
            // What the others did before we got the semaphore comes before our replies.
            self.events.extend(iter::from_fn(|| self.game.read_event(&mut self.reader)));
            while let Some(command) = self.commands.front()
                && let Ok(Some(reply)) = writer.perform(&Action::Play(id, command.clone()))
            {
                if matches!(reply, Reply::Sent { .. }) {
                    self.next_say = Instant::now() + SAY_INTERVAL;
                }
                let is_routine = matches!(reply, Reply::Moved(_) | Reply::Blocked | Reply::Done);
                if !matches!(self.commands.pop_front(), Some(Command::Away(_))) {
                    self.events.push_back(Event::Reply(reply));
                }
                if !is_routine {
                    break;
                }
            }
        })?;
        Ok(())
    }

    /// Withdraws the moves that have not been made yet. They get no reply.
    pub fn cancel_moves(&mut self) {
        self.commands.retain(|command| !matches!(command, Command::Move(_)));
    }

    /// How long until a new move would be made at once. `None` while a command is still queued.
    pub fn next_move_in(&self) -> Option<Duration> {
        self.move_delay().filter(|_| self.commands.is_empty())
    }

    pub fn next_event(&mut self) -> Option<Event> {
        let published = || if self.is_over { None } else { self.game.read_event(&mut self.reader) };
        self.events.pop_front().or_else(published)
    }

    /// Takes the oldest message from our inbox. Call it only when the message can be shown: while
    /// the inbox is full, senders are told so.
    pub fn take_message(&mut self) -> Result<Option<Message>, PlayError> {
        let seat = self.me().filter(|&seat| self.game.unread(seat) > 0);
        let (Some(seat), Some(member)) = (seat, &mut self.member) else { return Ok(None) };
        Ok(member.write(|writer| writer.take_message(seat))?.flatten())
    }

    /// When the next of the queued commands can be played.
    pub fn command_deadline(&self) -> Option<Instant> {
        let wait = self.command_delay()?;
        Some(Instant::now() + self.member.as_ref()?.retry_in().unwrap_or(wait))
    }

    /// Who has kept our commands waiting for long enough that the player should be told.
    pub fn waiting_for(&self) -> Option<Holder> {
        self.member.as_ref()?.waiting_for()
    }

    /// Frees our seat, and goes on as a spectator.
    pub fn leave(&mut self) {
        self.commands.clear();
        self.member = None;
        self.update_recording();
    }

    /// Whether everybody has left the game that we were only watching.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    fn update_recording(&mut self) {
        if let Some(transcriber) = &mut self.recording {
            drop(transcriber.update());
        }
    }

    fn id(&self) -> Option<PersonId> {
        Some(self.member.as_ref()?.id())
    }

    /// How long until the next command is due. `None` if there is none.
    fn command_delay(&self) -> Option<Duration> {
        match self.commands.front()? {
            Command::Move(_) | Command::Wait => self.move_delay(),
            Command::Say { .. } => Some(self.next_say.saturating_duration_since(Instant::now())),
            Command::Ready | Command::Away(_) => Some(Duration::ZERO),
        }
    }

    fn move_delay(&self) -> Option<Duration> {
        self.game.delay(self.me()?, shared::now())
    }
}

impl Driver for Client {
    fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.watcher.fd().into_iter()
    }

    fn deadline(&self) -> Option<Instant> {
        let wait = self.member.as_ref().and_then(|it| it.retry_in().or_else(|| it.upkeep_in()));
        wait.map(|wait| Instant::now() + wait).into_iter().chain(self.watcher.deadline()).min()
    }

    /// Removes dead players, and fails if we cannot play on.
    fn refresh(&mut self, ready: &Ready) -> Step {
        let wake = self.watcher.drain(self.watcher.fd().is_some_and(|fd| ready.has(fd)));
        match &mut self.member {
            Some(member) => member.check_health(wake)?,
            None if wake == Wake::Nothing => {}
            None => self.is_over |= self.game.is_replaced() || !self.game.has_members()?,
        }
        if wake == Wake::Death {
            self.children.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
        }
        self.update_recording();
        Ok(())
    }

    /// Only a game with rounds keeps a place and a score to come back to.
    fn set_away(&mut self, is_away: bool, cx: &mut Context) -> Step {
        if self.is_member() && self.game.settings().format.has_rounds() {
            self.queue(Command::Away(is_away));
        } else if is_away {
            cx.quit();
        }
        Ok(())
    }

    fn take_warning(&mut self) -> Option<String> {
        Some(self.recording.as_mut()?.take_failure()?.to_string())
    }

    fn close(mut self) -> Step {
        self.leave();
        Ok(self.recording.take().map_or(Ok(()), Transcriber::finish)?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.leave();
    }
}
