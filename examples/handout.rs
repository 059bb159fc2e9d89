//! The Gold Chase assignment in one file: shared memory, a semaphore and `Map`.
//!
//!     cargo run --example handout maps/mine.txt              # in up to five terminals
//!     cargo run --example handout -- --race                  # five processes move flat out
//!     cargo run --example handout -- --race --no-semaphore   # and now they lose updates
//!
//! As in the assignment, a player who is killed outright keeps its seat for ever. To start afresh,
//! remove `/dev/shm/*handout*`. Set `HANDOUT_GAME` to play apart from others on the machine.
#![allow(unsafe_code)]

use std::{
    env,
    error::Error,
    ffi::{CStr, CString, c_int, c_uint},
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io,
    os::fd::{AsRawFd, FromRawFd},
    process, ptr, slice,
    sync::atomic::{AtomicBool, AtomicU8, AtomicU16, Ordering::Relaxed},
    time::{Duration, Instant},
};

use goldchase::{
    Map, NoKey,
    cell::{G_FOOL, G_GOLD, G_PLR0, G_PLR1, G_PLR2, G_PLR3, G_PLR4, G_WALL},
};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PLAYERS: [u8; 5] = [G_PLR0, G_PLR1, G_PLR2, G_PLR3, G_PLR4];
const OWNER_ONLY: c_uint = 0o600;

// ---- The semaphore ----

/// A named POSIX semaphore, which stays open for as long as the process lives.
#[derive(PartialEq)]
struct Semaphore(*mut libc::sem_t);

/// The right to write the shared memory. Dropping it is `sem_post`, so no early return forgets that.
struct Turn(*mut libc::sem_t);

impl Semaphore {
    /// The first process to get here creates it, with the value 1.
    fn open(name: &CStr) -> io::Result<Self> {
        // SAFETY: the name is a C string, and `O_CREAT` takes a mode and a value.
        let handle = unsafe { libc::sem_open(name.as_ptr(), libc::O_CREAT, OWNER_ONLY, 1) };
        if handle == libc::SEM_FAILED { Err(io::Error::last_os_error()) } else { Ok(Self(handle)) }
    }

    fn wait(&self) -> Turn {
        // SAFETY: the handle is open. The call fails only when a signal interrupts it.
        while unsafe { libc::sem_wait(self.0) } != 0 {}
        Turn(self.0)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // SAFETY: the handle is never closed.
        unsafe { libc::sem_post(self.0) };
    }
}

// ---- The shared memory ----

/// The start of the segment. The cells follow it, row by row.
///
/// Rust assumes that nothing changes behind a `&u8`, and that nobody else can see a `&mut u8`.
/// Other processes break both promises, so everything in the segment is an atomic.
#[repr(C)]
struct Header {
    rows: AtomicU16,
    columns: AtomicU16,
    /// The bits of those who are playing.
    players: AtomicU8,
}

struct Game {
    semaphore_name: CString,
    segment_name: CString,
    semaphore: Semaphore,
    /// False with `--no-semaphore`.
    takes_turns: bool,
    header: &'static Header,
    cells: &'static [AtomicU8],
}

impl Game {
    /// Opens the game of this name. The first process makes it, from the text that `read_map` gives.
    /// The caller is left holding the semaphore, so that the game cannot end before it has joined.
    fn open(name: &str, read_map: impl Fn() -> Result<String>) -> Result<(Self, Turn)> {
        let semaphore_name = CString::new(format!("/handout-{name}.turn"))?;
        let segment_name = CString::new(format!("/handout-{name}"))?;
        let (semaphore, turn) = loop {
            let semaphore = Semaphore::open(&semaphore_name)?;
            let turn = semaphore.wait();
            // While we waited, the last player may have left and unlinked this semaphore.
            if Semaphore::open(&semaphore_name)? == semaphore {
                break (semaphore, turn);
            }
        };

        let flags = libc::O_RDWR | libc::O_CREAT;
        // SAFETY: the name is a C string.
        let segment = match unsafe { libc::shm_open(segment_name.as_ptr(), flags, OWNER_ONLY) } {
            -1 => return Err(io::Error::last_os_error().into()),
            // SAFETY: the descriptor is new, so nothing else will close it.
            fd => unsafe { File::from_raw_fd(fd) },
        };
        let is_first = segment.metadata()?.len() == 0;
        let mapped = if is_first {
            read_map().and_then(|text| load(&segment, &text))
        } else {
            map_segment(&segment)
        };
        let (header, cells) = mapped.inspect_err(|_| unlink(&segment_name, &semaphore_name))?;
        let game =
            Self { semaphore_name, segment_name, semaphore, takes_turns: true, header, cells };
        Ok((game, turn))
    }

    fn take_turn(&self) -> Option<Turn> {
        self.takes_turns.then(|| self.semaphore.wait())
    }

    fn size(&self) -> (usize, usize) {
        (self.header.rows.load(Relaxed).into(), self.header.columns.load(Relaxed).into())
    }
}

/// The step from a descriptor to a pointer, and from the pointer to safe references.
fn map_segment(segment: &File) -> Result<(&'static Header, &'static [AtomicU8])> {
    let length = segment.metadata()?.len() as usize;
    let cell_count = length.checked_sub(size_of::<Header>()).ok_or("the segment is too short")?;
    let (access, fd) = (libc::PROT_READ | libc::PROT_WRITE, segment.as_raw_fd());
    // SAFETY: the kernel picks an address that is not in use.
    let start = unsafe { libc::mmap(ptr::null_mut(), length, access, libc::MAP_SHARED, fd, 0) };
    if start == libc::MAP_FAILED {
        return Err(io::Error::last_os_error().into());
    }
    let header = start.cast::<Header>();
    // SAFETY: the mapping is aligned to a page, and has room for the header and so many cells. Any
    // bytes are valid atomics. It is never unmapped, so the references may be `'static`.
    unsafe { Ok((&*header, slice::from_raw_parts(header.add(1).cast(), cell_count))) }
}

/// The segment goes first. Whoever then creates a new semaphore is sure to create a new segment.
fn unlink(segment_name: &CStr, semaphore_name: &CStr) {
    // SAFETY: both names are C strings.
    unsafe {
        libc::shm_unlink(segment_name.as_ptr());
        libc::sem_unlink(semaphore_name.as_ptr());
    }
}

/// Fills a new segment from a map file: a count of gold, and then rows of `*` and spaces.
fn load(segment: &File, text: &str) -> Result<(&'static Header, &'static [AtomicU8])> {
    let mut lines = text.lines();
    let gold = lines.next().and_then(|line| line.trim().parse::<usize>().ok());
    let gold = gold.ok_or("the first line of a map must be the number of gold")?;
    let rows: Vec<_> = lines.collect();
    let columns = rows.first().map_or(0, |row| row.len());
    if columns == 0 || rows.iter().any(|row| row.len() != columns) {
        return Err("a map must be a rectangle".into());
    }

    segment.set_len((size_of::<Header>() + rows.len() * columns) as u64)?;
    let (header, cells) = map_segment(segment)?;
    header.rows.store(rows.len().try_into()?, Relaxed);
    header.columns.store(columns.try_into()?, Relaxed);
    for (cell, mark) in cells.iter().zip(rows.concat().bytes()) {
        cell.store(if mark == b'*' { G_WALL } else { 0 }, Relaxed);
    }
    for count in 0..gold {
        drop_at_random(cells, if count == 0 { G_GOLD } else { G_FOOL })?;
    }
    Ok((header, cells))
}

// ---- The rules ----

/// C's `*cell |= bits`: a load, and then a store. Whatever another process stores between the two
/// is lost. That is what the semaphore prevents. It orders memory as well, so `Relaxed` will do.
fn set(cell: &AtomicU8, bits: u8) {
    cell.store(cell.load(Relaxed) | bits, Relaxed);
}

fn clear(cell: &AtomicU8, bits: u8) {
    cell.store(cell.load(Relaxed) & !bits, Relaxed);
}

fn drop_at_random(cells: &[AtomicU8], bits: u8) -> Result<usize> {
    let empty: Vec<_> = (0..cells.len()).filter(|&at| cells[at].load(Relaxed) == 0).collect();
    let random = RandomState::new().hash_one(()) as usize;
    let at = empty[random.checked_rem(empty.len()).ok_or("the map has no room left")?];
    set(&cells[at], bits);
    Ok(at)
}

/// Dropping it leaves the game.
struct Player<'game> {
    game: &'game Game,
    bit: u8,
    at: usize,
    has_gold: bool,
}

enum Outcome {
    Nothing,
    Found(&'static str),
    Won,
}

impl<'game> Player<'game> {
    /// Takes the lowest number that is free.
    fn join(game: &'game Game, _turn: Turn) -> Result<Self> {
        let taken = game.header.players.load(Relaxed);
        let bit = PLAYERS.into_iter().find(|bit| taken & bit == 0).ok_or("the game is full")?;
        let at = drop_at_random(game.cells, bit).inspect_err(|_| end_if_empty(game))?;
        set(&game.header.players, bit);
        Ok(Self { game, bit, at, has_gold: false })
    }

    fn step(&mut self, down: isize, right: isize) -> Outcome {
        let (cells, (rows, columns)) = (self.game.cells, self.game.size());
        let row = (self.at / columns).checked_add_signed(down).filter(|&it| it < rows);
        let column = (self.at % columns).checked_add_signed(right).filter(|&it| it < columns);
        let (Some(row), Some(column)) = (row, column) else {
            return if self.has_gold { Outcome::Won } else { Outcome::Nothing };
        };
        let to = row * columns + column;

        let _turn = self.game.take_turn();
        let there = cells[to].load(Relaxed);
        if there & G_WALL != 0 {
            return Outcome::Nothing;
        }
        clear(&cells[self.at], self.bit);
        clear(&cells[to], G_GOLD | G_FOOL);
        set(&cells[to], self.bit);
        self.at = to;
        self.has_gold |= there & G_GOLD != 0;
        match there & (G_GOLD | G_FOOL) {
            G_GOLD => Outcome::Found("You found the real gold! Now get off the map."),
            G_FOOL => Outcome::Found("That was fool's gold."),
            _ => Outcome::Nothing,
        }
    }
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        let _turn = self.game.take_turn();
        clear(&self.game.cells[self.at], self.bit);
        clear(&self.game.header.players, self.bit);
        end_if_empty(self.game);
    }
}

fn end_if_empty(game: &Game) {
    if game.header.players.load(Relaxed) == 0 {
        unlink(&game.segment_name, &game.semaphore_name);
    }
}

// ---- Playing ----

fn play(path: &str, takes_turns: bool) -> Result<()> {
    // With a handler, a signal does not end the process, and we can leave properly. It may come
    // while we draw and not while we wait, so the handler leaves a flag.
    static IS_STOPPED: AtomicBool = AtomicBool::new(false);
    extern "C" fn stop(_: c_int) {
        IS_STOPPED.store(true, Relaxed);
    }
    let action = SigAction::new(SigHandler::Handler(stop), SaFlags::empty(), SigSet::empty());
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        // SAFETY: the handler only stores to an atomic.
        unsafe { sigaction(signal, &action) }?;
    }

    let name = env::var("HANDOUT_GAME").unwrap_or_else(|_| nix::unistd::getuid().to_string());
    let read_map = || Ok(fs::read_to_string(path).map_err(|why| format!("{path}: {why}"))?);
    let (game, turn) = Game::open(&name, read_map)?;
    let game = Game { takes_turns, ..game };
    let mut player = Player::join(&game, turn)?;
    let (rows, columns) = game.size();
    let mut map = Map::new(game.cells, rows, columns)?;
    while !IS_STOPPED.load(Relaxed) {
        // The time limit lets us see the others move.
        let key = map.wait_for_key(Some(Duration::from_millis(100)));
        let outcome = match key.map(u8::try_from) {
            Ok(Ok(b'h')) => player.step(0, -1),
            Ok(Ok(b'j')) => player.step(1, 0),
            Ok(Ok(b'k')) => player.step(-1, 0),
            Ok(Ok(b'l')) => player.step(0, 1),
            Ok(Ok(b'Q')) | Err(NoKey::Interrupted | NoKey::EndOfInput) => break,
            Ok(_) | Err(NoKey::TimedOut) => Outcome::Nothing,
        };
        // The turn is over by now. A notice that waited inside it would stop everybody.
        map.draw_map();
        match outcome {
            Outcome::Nothing => {}
            Outcome::Found(text) => map.post_notice(text),
            Outcome::Won => {
                map.post_notice("You Won!");
                break;
            }
        }
    }
    // Before the map, whose "Exiting" waits for a key.
    drop(player);
    Ok(())
}

// ---- The race ----

/// Five processes run up and down a corridor. Each counts the times that it finds its own bit, which
/// nobody else ever means to change, missing from its cell.
fn race(takes_turns: bool) -> Result<()> {
    let (game, turn) = Game::open(&format!("race-{}", process::id()), || Ok("0\n     ".into()))?;
    let game = Game { takes_turns, ..game };
    // The children inherit both, so the names are not needed.
    unlink(&game.segment_name, &game.semaphore_name);
    drop(turn);
    let mut racers = Vec::new();
    for _ in PLAYERS {
        racers.push(Player::join(&game, game.semaphore.wait())?);
    }
    for (number, player) in (1..).zip(&mut racers) {
        // SAFETY: this process has only one thread.
        if unsafe { nix::unistd::fork() }?.is_child() {
            let (start, mut moves, mut lost) = (Instant::now(), 0, 0);
            while start.elapsed() < Duration::from_secs(2) {
                player.step(0, if player.at < 2 { 1 } else { -1 });
                moves += 1;
                lost += u32::from(game.cells[player.at].load(Relaxed) & player.bit == 0);
            }
            println!("Player {number}: {moves:>9} moves, {lost:>7} lost updates");
            process::exit(0);
        }
    }
    while nix::sys::wait::wait().is_ok() {}
    Ok(())
}

fn main() {
    let mut arguments: Vec<_> = env::args().skip(1).collect();
    let takes_turns = arguments.extract_if(.., |it| it == "--no-semaphore").count() == 0;
    let outcome = match &arguments[..] {
        [] => play("mymap.txt", takes_turns),
        [flag] if flag == "--race" => race(takes_turns),
        [path] if !path.starts_with('-') => play(path, takes_turns),
        _ => Err("usage: handout [--no-semaphore] [MAP | --race]".into()),
    };
    if let Err(why) = outcome {
        eprintln!("handout: {why}");
        process::exit(1);
    }
}
