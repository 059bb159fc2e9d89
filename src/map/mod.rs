//! `Map`, the port of the course's libmap.

mod blocking;
mod board;
pub mod cell;
mod dialog;
mod ffi;
pub mod key;
mod look;
mod nonblocking;

use std::{
    sync::atomic::AtomicU8,
    thread,
    time::{Duration, Instant},
};

pub(crate) use dialog::{Answer, Dialog};

use crate::{
    grid::{Pos, Size},
    term::{Caller, Panel, Pen, Screen},
    ui::{Charset, Colour, Hint, Style},
};
use blocking::MapAccess;
pub use blocking::NoKey;
use board::BoardPanel;
use dialog::DialogPanel;

/// What libmap says as it closes.
pub(crate) const EXITING: &str = "Exiting";

/// Between the parts of the status line.
pub(crate) const SEPARATOR: &str = " | ";

/// A Gold Chase board on the terminal, with libmap's dialogs.
///
/// The board is one byte of [`cell`] bits per square, row by row. The `Map` borrows it and never
/// writes it. The bytes are atomic so that you, or another process, can change them meanwhile.
///
/// Dropping a `Map` posts the notice "Exiting", waits for space and restores the terminal.
///
/// ```no_run
/// use std::sync::atomic::{AtomicU8, Ordering};
/// use goldchase::{Map, cell::{G_GOLD, G_PLR0, G_WALL}};
///
/// let board = [G_WALL, G_PLR0, G_GOLD, G_WALL].map(AtomicU8::new);
/// let mut map = Map::new(&board, 1, 4)?;
/// if map.get_key() == Some('l' as i32) {
///     board[1].store(0, Ordering::Relaxed);
///     board[2].store(G_PLR0, Ordering::Relaxed);
///     map.draw_map();
///     map.post_notice("You found the real gold!");
/// }
/// # Ok::<(), goldchase::MapError>(())
/// ```
pub struct Map<'board> {
    cells: &'board [AtomicU8],
    board: BoardPanel,
    /// The line below the frame: some facts, and hints about keys.
    status: Option<(Panel, String, Vec<Hint>)>,
    /// libmap centres its dialogs on the terminal, which in a large one is far from the board.
    has_dialogs_over_board: bool,
    /// The last one is on top, and takes the keys.
    dialogs: Vec<DialogPanel>,
    banner: Option<DialogPanel>,
    /// The terminal size that the panels were placed for.
    fitted_to: Option<Size>,
    /// Whether dropping it posts "Exiting". The game and the C++ destructor post that themselves.
    says_exiting: bool,
    /// Declared last, so that it is dropped after the panels.
    screen: Screen,
}

/// Why a [`Map`] could not be made. The terminal is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// The board and its frame do not fit in the terminal.
    #[error("window not large enough")]
    WindowTooSmall,
    /// The board is empty, or its length is not its height times its width.
    #[error("the board must have height x width cells, and at least one")]
    BadBoard,
    /// ncurses cannot drive this terminal, or another thread has a `Map` on it.
    #[error("{0}")]
    Terminal(String),
}

impl<'board> Map<'board> {
    /// Takes over the terminal and draws the board.
    ///
    /// Text beyond ASCII shows as `?` unless the program has set a UTF-8 locale.
    ///
    /// # Errors
    ///
    /// If the terminal is smaller than `height + 2` by `width + 2`, this says so on the screen
    /// for two seconds and returns [`MapError::WindowTooSmall`].
    #[doc(alias = "Map::Map")]
    pub fn new(board: &'board [AtomicU8], height: usize, width: usize) -> Result<Self, MapError> {
        if board.is_empty() || height.checked_mul(width) != Some(board.len()) {
            return Err(MapError::BadBoard);
        }
        let size = Size::new(width, height);
        let screen = open_screen(size, Charset::current(), Caller::this_thread())?;
        let mut map = Self::detached(screen, board, size);
        map.cells = board;
        map.draw_map();
        map.says_exiting = true;
        Ok(map)
    }

    /// Reads the board again and shows what changed, beneath any open dialog.
    #[doc(alias = "drawMap")]
    pub fn draw_map(&mut self) {
        self.draw_cells(self.cells);
    }

    /// Waits for a key and returns its ncurses code, which for ASCII is the character itself.
    ///
    /// Returns `None` at the end of input, or after a signal handler without `SA_RESTART` has run.
    /// [`Self::wait_for_key`] tells those apart.
    #[doc(alias = "getKey")]
    pub fn get_key(&mut self) -> Option<i32> {
        self.await_key(None).ok()
    }

    /// Like [`Self::get_key`], but it waits no longer than `limit`, and says why there is no key.
    ///
    /// A limit of zero takes only a key that has been typed already. [`key`] names the arrows.
    ///
    /// # Errors
    ///
    /// See [`NoKey`].
    pub fn wait_for_key(&mut self, limit: Option<Duration>) -> Result<i32, NoKey> {
        self.await_key(limit.and_then(|limit| Instant::now().checked_add(limit)))
    }

    /// Shows the text in a box until space is pressed. Long text wraps.
    #[doc(alias = "postNotice")]
    pub fn post_notice(&mut self, text: &str) {
        self.await_dismissal(text);
    }

    /// Offers the players whose bits are in `mask`, and returns the bit of the one chosen.
    ///
    /// Returns `None` if Backspace cancels. With nobody to offer, it posts a notice first.
    #[doc(alias = "getPlayer")]
    pub fn get_player(&mut self, mask: u8) -> Option<u8> {
        self.await_player(mask)
    }

    /// Asks for one line of text, of at most 110 characters.
    #[doc(alias = "getMessage")]
    pub fn get_message(&mut self) -> String {
        self.await_message()
    }
}

impl Drop for Map<'_> {
    fn drop(&mut self) {
        if self.says_exiting && !thread::panicking() {
            self.await_farewell();
        }
    }
}

/// Takes over the terminal, if it has room for a board of this size.
fn open_screen(size: Size, charset: Charset, caller: Caller) -> Result<Screen, MapError> {
    let screen =
        Screen::open_in_host(charset, caller).map_err(|why| MapError::Terminal(why.to_string()))?;
    let room = screen.size();
    if size.height + 2 > room.height || size.width + 2 > room.width {
        complain_of_size(&screen);
        return Err(MapError::WindowTooSmall);
    }
    Ok(screen)
}

fn complain_of_size(screen: &Screen) {
    const COMPLAINT: &str = "WINDOW NOT LARGE ENOUGH!";
    let room = screen.size();
    let at = Pos::new((room.width / 2).saturating_sub(COMPLAINT.len() / 2), room.height / 2);
    let mut panel = Panel::new(screen);
    panel.place(screen, at, Size::new(COMPLAINT.len(), 1));
    let alarm = Style::new(Colour::WHITE, Colour::RED).blinking();
    panel.write(Pos::default(), COMPLAINT, Pen::new(alarm));
    screen.refresh();
    thread::sleep(Duration::from_secs(2));
}
