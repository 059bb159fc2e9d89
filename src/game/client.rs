//! The one way to take part in a game: send a command, poll events, read a view.
//!
//! A human, a bot and a program differ only in where their commands come from, and a spectator
//! sends none. Each sleeps until [`Client::fd`] is readable or [`Client::deadline`] has passed,
//! calls [`Client::refresh`], and then polls until there are no more events.

use std::{
    collections::{BTreeSet, VecDeque},
    iter,
    os::fd::BorrowedFd,
    rc::Rc,
    time::{Duration, Instant},
};

use super::{
    field::Field,
    rules::{Action, Command, Event, Message, PlayerId, Reply, Seat, State, View},
    shared::{ChangeWatcher, EventReader, Holder, Member, PlayError, SharedGame, Wake},
};
use crate::grid::Pos;

/// Commands beyond this many waiting are dropped. Only a long stall lets so many pile up.
const MAX_WAITING: usize = 4096;

/// Dropping it leaves the game.
pub struct Client {
    game: Rc<SharedGame>,
    /// `None` for a spectator who only reads, and after leaving.
    member: Option<Member>,
    watcher: ChangeWatcher,
    reader: EventReader,
    commands: VecDeque<Command>,
    events: VecDeque<Event>,
    is_over: bool,
    /// Kept for the next [`Self::refresh`] to report.
    failure: Option<PlayError>,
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
            reader: EventReader::new(&game),
            game,
            member,
            commands: VecDeque::new(),
            events: VecDeque::new(),
            is_over: false,
            failure: None,
        }
    }

    pub fn game(&self) -> &Rc<SharedGame> {
        &self.game
    }

    /// `None` for a spectator, and after leaving.
    pub fn me(&self) -> Option<Seat> {
        Some(self.id()?.seat)
    }

    pub fn view(&self) -> View<'_> {
        self.game.view(self.me())
    }

    /// Where gold and players land. `None` for a spectator who only reads, and after leaving.
    pub fn field(&self) -> Option<&Field> {
        Some(self.member.as_ref()?.field())
    }

    /// The cells on the edge that players can reach.
    pub fn exits(&self) -> BTreeSet<Pos> {
        let field = self.field().cloned().or_else(|| Field::of(&self.game.walls()));
        field.iter().flat_map(Field::exits).collect()
    }

    /// Queues a command. Each is answered by one [`Event::Reply`], in order, once the countdown,
    /// the top speed and the semaphore allow.
    pub fn send(&mut self, command: Command) {
        if self.id().is_some() && self.commands.len() < MAX_WAITING {
            self.commands.push_back(command);
        }
    }

    /// Withdraws the moves that have not been made yet. They get no reply.
    pub fn cancel_moves(&mut self) {
        self.commands.retain(|command| !matches!(command, Command::Move(_)));
    }

    /// The earliest time at which a move would be made without delay. `None` while a command is
    /// still waiting.
    pub fn next_move_at(&self) -> Option<Instant> {
        self.commands.is_empty().then(|| self.view().delay()).map(|delay| Instant::now() + delay)
    }

    /// The next event. When there is none, it first carries out the commands that are due.
    pub fn poll_event(&mut self) -> Option<Event> {
        if self.events.is_empty() && !self.is_over {
            self.events.extend(self.reader.read(&self.game));
        }
        if self.events.is_empty() && self.command_delay() == Some(Duration::ZERO) {
            self.run_commands();
        }
        self.events.pop_front()
    }

    /// Takes the oldest message from our inbox. Call it only when the message can be shown: while
    /// the inbox is full, senders are told so.
    pub fn poll_message(&mut self) -> Option<Message> {
        let seat = self.me().filter(|&seat| self.game.unread(seat) > 0)?;
        let taken = self.member.as_mut()?.write(|writer| writer.take_message(seat));
        taken.map_err(|error| self.failure = Some(error.into())).ok()??
    }

    /// Readable when the game has changed.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.watcher.fd()
    }

    /// When to wake even if [`Self::fd`] is not readable.
    pub fn deadline(&self) -> Option<Instant> {
        if self.failure.is_some() {
            return Some(Instant::now());
        }
        let retry = self.member.as_ref().and_then(Member::retry_at);
        let own = retry.or_else(|| self.command_delay().map(|delay| Instant::now() + delay));
        own.into_iter().chain(self.watcher.deadline()).min()
    }

    /// Call after every wait, and before reading the view. It removes dead players, and fails if
    /// we cannot play on.
    pub fn refresh(&mut self, is_readable: bool) -> Result<(), PlayError> {
        let wake = self.watcher.drain(is_readable);
        match (self.failure.take(), &mut self.member) {
            (Some(failure), _) => return Err(failure),
            (None, Some(member)) => member.check_health(wake)?,
            (None, None) if wake == Wake::Nothing => {}
            (None, None) => self.is_over |= self.game.is_replaced() || !self.game.has_members()?,
        }
        Ok(())
    }

    /// Who has kept our commands waiting for long enough that the player should be told.
    pub fn waiting_for(&self) -> Option<Holder> {
        self.member.as_ref()?.waiting_for()
    }

    /// Frees our seat, and goes on as a spectator.
    pub fn leave(&mut self) {
        self.commands.clear();
        self.member = None;
    }

    /// Whether everybody has left the game that we were only watching.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    fn id(&self) -> Option<PlayerId> {
        self.member.as_ref()?.player()
    }

    /// How long until the next command is due. `None` if there is none.
    fn command_delay(&self) -> Option<Duration> {
        match self.commands.front()? {
            Command::Move(_) if self.game.settings().format.has_rounds() => {
                Some(self.view().delay())
            }
            _ => Some(Duration::ZERO),
        }
    }

    /// Typed-ahead moves share one hold of the semaphore. It stops at a reply that the caller may
    /// want to act on before the next move is made.
    fn run_commands(&mut self) {
        let (Some(id), Some(member)) = (self.id(), &mut self.member) else { return };
        let written = member.write(|writer| {
            // What the others did before we got the semaphore comes before our replies.
            self.events.extend(iter::from_fn(|| self.reader.read(&self.game)));
            while let Some(command) = self.commands.front()
                && let Ok(Some(reply)) = writer.perform(&Action::Play(id, command.clone()))
            {
                let is_routine = matches!(reply, Reply::Moved(_) | Reply::Blocked);
                self.commands.pop_front();
                self.events.push_back(Event::Reply(reply));
                if !is_routine {
                    break;
                }
            }
        });
        self.failure = written.err().map(PlayError::from).or(self.failure.take());
    }
}
