//! The terminal: the only code that calls ncurses, and the only code that reads keys.
//!
//! A `Map`, or a whole `Surface`, is drawn in [`Panel`]s on a [`Screen`], which is opened in one of two ways.
//!
//! - Our own programs open a [`Terminal`]. ncurses then only works out what to send. The
//!   `Terminal` does the reading and writing itself, so that nothing ever blocks.
//! - `Map` inside somebody else's program calls [`Screen::open_in_host`]. ncurses then reads and
//!   writes as usual, because the host program may be using it too.

mod display;
mod host_signals;
mod input;
mod modes;
mod owner;
mod panel;
mod pen;
mod restore;
mod screen;
mod spool;
mod surface_panel;
mod terminal;
#[cfg(feature = "mazehost")]
mod terminal_types;
mod terminfo;
mod window_size;
mod window_text;

pub use host_signals::{HeldSignals, Interruption, wait_for_key};
pub use input::Decoder;
pub use owner::{Caller, releasing_if_exiting};
pub use panel::Panel;
pub use pen::Pen;
pub use screen::Screen;
pub use terminal::Terminal;
#[cfg(feature = "mazehost")]
pub use terminal_types::has_terminfo;
