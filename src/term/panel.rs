//! An opaque rectangle of the screen. Newer panels lie on top of older ones.

use ncurses::{PANEL, WINDOW, chtype};

use super::{Pen, Screen, screen::note_change, window_text::AddText};
use crate::{
    grid::{Pos, Size},
    ui::{Charset, Glyph, Style, clip},
};

pub struct Panel {
    window: WINDOW,
    panel: PANEL,
    size: Size,
    charset: Charset,
    add_text: AddText,
    plain: Pen,
}

impl Panel {
    /// An empty panel, to be given its [`Self::place`].
    pub fn new(screen: &Screen) -> Self {
        let window = ncurses::newwin(1, 1, 0, 0);
        let plain = Pen::new(Style::PLAIN);
        ncurses::wbkgd(window, plain.blank());
        // Saves moving a hidden cursor back after every frame.
        ncurses::leaveok(window, true);
        let panel = ncurses::new_panel(window);
        let (charset, add_text) = (screen.charset(), screen.add_text);
        Self { window, panel, size: Size::new(1, 1), charset, add_text, plain }
    }

    /// Moves and blanks the panel. What would not fit on the screen is cut off.
    pub fn place(&mut self, screen: &Screen, origin: Pos, size: Size) {
        let room = screen.size();
        let origin = Pos::new(origin.x.min(room.width - 1), origin.y.min(room.height - 1));
        self.size = Size::new(
            size.width.clamp(1, room.width - origin.x),
            size.height.clamp(1, room.height - origin.y),
        );
        // Marks what lies beneath as changed. The panel library misses what shrinking uncovers.
        ncurses::replace_panel(self.panel, self.window);
        ncurses::wresize(self.window, self.size.height as i32, self.size.width as i32);
        ncurses::move_panel(self.panel, origin.y as i32, origin.x as i32);
        ncurses::werase(self.window);
        note_change();
    }

    /// A panel that reappears does so at the bottom, where it covers nothing that opened meanwhile.
    pub fn set_visible(&mut self, visible: bool) {
        if visible {
            ncurses::bottom_panel(self.panel);
        } else {
            ncurses::hide_panel(self.panel);
        }
        note_change();
    }

    /// Draws a box along the panel's edge. ncurses' own `box` overruns a window one column wide.
    pub fn outline(&mut self) {
        let (right, bottom) = (self.size.width - 1, self.size.height - 1);
        let sides = (0..=bottom).flat_map(|y| [(0, y), (right, y)]);
        for (x, y) in sides.chain((1..right).flat_map(|x| [(x, 0), (x, bottom)])) {
            let (is_side, is_end) = (x == 0 || x == right, y == 0 || y == bottom);
            let joins =
                [is_side && y > 0, is_end && x < right, is_side && y < bottom, is_end && x > 0];
            self.put(Pos::new(x, y), Glyph::Line(joins), self.plain);
        }
    }

    pub fn put(&mut self, at: Pos, glyph: Glyph, pen: Pen) {
        self.select(pen);
        let (character, letter) = glyph.forms();
        if self.charset == Charset::Unicode && !character.is_ascii() {
            (self.add_text)(self.window, at, character.encode_utf8(&mut [0; 4]));
        } else {
            // Without Unicode, lines and arrows come from the VT100's line-drawing set.
            let set = if character.is_ascii() { ncurses::A_NORMAL } else { ncurses::A_ALTCHARSET };
            ncurses::mvwaddch(self.window, at.y as i32, at.x as i32, chtype::from(letter) | set);
        }
    }

    /// Writes as much as fits on the line. Any text is safe: see [`Charset::render`].
    pub fn write(&mut self, at: Pos, text: &str, pen: Pen) {
        let text = self.charset.render(text);
        self.select(pen);
        let fitting = clip(&text, self.size.width.saturating_sub(at.x));
        (self.add_text)(self.window, at, fitting);
    }

    /// Where the cursor rests while this is the top panel.
    pub fn park_cursor(&mut self, at: Pos) {
        ncurses::leaveok(self.window, false);
        ncurses::wmove(self.window, at.y as i32, at.x as i32);
        note_change();
    }

    /// Has the hidden cursor rest far from most cells, while this is the top panel. ncurses then
    /// jumps to the next change. Over 8 cells or fewer it would first work out every way of
    /// stepping there, which takes a sixth of the instructions of a player's move.
    pub fn move_cursor_aside(&mut self) {
        ncurses::leaveok(self.window, false);
        ncurses::wmove(self.window, 0, 9.min(self.size.width as i32 - 1));
    }

    /// Sets the pen for what is about to be drawn.
    fn select(&mut self, pen: Pen) {
        note_change();
        ncurses::wattr_set(self.window, pen.emphasis, pen.pair);
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        ncurses::del_panel(self.panel);
        ncurses::delwin(self.window);
        note_change();
    }
}
