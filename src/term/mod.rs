//! The terminal: the only code that calls ncurses, and the only code that waits for keys.

mod events;
mod glyph;
mod guest;
mod keys;
mod panel;
mod rescue;
mod screen;
mod style;
mod tenancy;
mod text;

pub use events::{Events, Watch};
pub use glyph::Glyph;
pub use guest::{HeldSignals, Woken, wait_for_key};
pub use keys::{Button, Click, Key};
pub use panel::Panel;
pub use rescue::restoring_if_exiting;
pub use screen::Screen;
pub use style::{Colour, Pen, Style};
pub use text::{Charset, clip, report, warn, width};
