//! The terminal's settings that a game changes, besides those that ncurses does.

use nix::sys::termios::{InputFlags, LocalFlags, OutputFlags, SpecialCharacterIndices, Termios};

pub const BRACKETED_PASTE_ON: &str = "\x1b[?2004h";
pub const BRACKETED_PASTE_OFF: &str = "\x1b[?2004l";
/// Presses and releases, in the form that tells buttons apart and has no limit on the position.
pub const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
pub const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
/// Half a frame may have left a scrolling region set.
pub const SCROLLING_REGION_OFF: &str = "\x1b[r";

/// Each key arrives at once and unechoed, and neither keys nor output are translated. Ctrl-C and
/// Ctrl-Z still send signals.
pub fn game_modes(mut modes: Termios) -> Termios {
    modes.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ECHONL);
    // With NOFLSH, Ctrl-C cannot take away keys that we have counted and are about to read.
    modes.local_flags.insert(LocalFlags::ISIG | LocalFlags::NOFLSH);
    // With IXON, a stray Ctrl-S would freeze the picture until Ctrl-Q.
    modes.input_flags.remove(InputFlags::IXON);
    modes.input_flags.remove(InputFlags::ICRNL | InputFlags::INLCR | InputFlags::IGNCR);
    modes.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
    modes.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
    modes.output_flags.remove(OutputFlags::OPOST);
    modes
}
