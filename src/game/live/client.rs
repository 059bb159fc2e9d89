//! The one way to take part in a live game: queue commands, play them, read events and a snapshot.
//!
//! A human, a bot and a program differ only in where their commands come from, and a spectator
//! has none. Each sleeps until [`Client::fd`] is readable or [`Client::deadline`] has passed, and
//! then calls [`Client::refresh`].

use std::{
    collections::VecDeque,
    iter,
    os::fd::BorrowedFd,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    game::{
        field::Field,
        rules::{Action, Command, Event, Message, PlayerId, Reply, Seat, Snapshot, State},
        shared::{
            self, ChangeWatcher, EventReader, Holder, Member, OpenError, PlayError, SharedGame,
            Wake,
        },
    },
    io::Ready,
};

/// Commands beyond this many waiting are dropped. Only a long stall lets so many pile up.
const MAX_QUEUED: usize = 4096;

/// Dropping it leaves the game.
pub struct Client {
    game: Rc<SharedGame>,
    field: Arc<Field>,
    /// `None` for a spectator who only reads, and after leaving.
    member: Option<Member>,
    watcher: ChangeWatcher,
    reader: EventReader,
    commands: VecDeque<Command>,
    events: VecDeque<Event>,
    is_over: bool,
}

impl Client {
    pub fn of_member(member: Member) -> Self {
        Self::new(Rc::clone(member.game()), Arc::clone(member.field()), Some(member))
    }

    pub fn of_spectator(game: SharedGame) -> Result<Self, OpenError> {
        let field = Field::of(game.walls()).ok_or(OpenError::Corrupt)?;
        Ok(Self::new(Rc::new(game), field, None))
    }

    fn new(game: Rc<SharedGame>, field: Arc<Field>, member: Option<Member>) -> Self {
        Self {
            watcher: ChangeWatcher::new(&game),
            reader: game.event_reader(),
            game,
            field,
            member,
            commands: VecDeque::new(),
            events: VecDeque::new(),
            is_over: false,
        }
    }

    pub fn game(&self) -> &Rc<SharedGame> {
        &self.game
    }

    /// `None` for a spectator, and after leaving.
    pub fn me(&self) -> Option<Seat> {
        Some(self.id()?.seat)
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(&*self.game, &self.field, self.me(), shared::now())
    }

    /// Keeps a command for [`Self::play_queued`].
    pub fn queue(&mut self, command: Command) {
        if self.id().is_some() && self.commands.len() < MAX_QUEUED {
            self.commands.push_back(command);
        }
    }

    /// Writes the queued commands to the game, as far as the countdown, the top speed and the
    /// semaphore allow. Each is answered by one [`Event::Reply`], in order.
    ///
    /// Typed-ahead moves share one hold of the semaphore. It stops after one that touches gold,
    /// since the caller may then want to withdraw the rest.
    pub fn play_queued(&mut self) -> Result<(), PlayError> {
        let id = self.id().filter(|_| self.command_delay() == Some(Duration::ZERO));
        let (Some(id), Some(member)) = (id, &mut self.member) else { return Ok(()) };
        member.write(|writer| {
            // What the others did before we got the semaphore comes before our replies.
            self.events.extend(iter::from_fn(|| self.game.read_event(&mut self.reader)));
            while let Some(command) = self.commands.front()
                && let Ok(Some(reply)) = writer.perform(&Action::Play(id, command.clone()))
            {
                let touches_gold = matches!(reply, Reply::Found(..) | Reply::Stole(_) | Reply::Won);
                self.commands.pop_front();
                self.events.push_back(Event::Reply(reply));
                if touches_gold {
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

    /// Readable when the game has changed.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.watcher.fd()
    }

    /// When to wake even if [`Self::fd`] is not readable.
    pub fn deadline(&self) -> Option<Instant> {
        let retry = self.member.as_ref().and_then(Member::retry_at);
        let own = retry.or_else(|| self.command_delay().map(|delay| Instant::now() + delay));
        own.into_iter().chain(self.watcher.deadline()).min()
    }

    /// Call after every wait, and before reading the game. It removes dead players, and fails if
    /// we cannot play on.
    pub fn refresh(&mut self, ready: &Ready) -> Result<(), PlayError> {
        let wake = self.watcher.drain(self.fd().is_some_and(|fd| ready.has(fd)));
        match &mut self.member {
            Some(member) => member.check_health(wake)?,
            None if wake == Wake::Nothing => {}
            None => self.is_over |= self.game.is_replaced() || !self.game.has_members()?,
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
            Command::Move(_) => self.move_delay(),
            Command::Say { .. } => Some(Duration::ZERO),
        }
    }

    fn move_delay(&self) -> Option<Duration> {
        let state = self.game.state();
        Some(state.delay(state.find(self.id()?)?, shared::now()))
    }
}
