//! An opaque rectangle of the screen. Newer panels lie on top of older ones.

use ncurses::{PANEL, WINDOW};

use super::{Charset, Glyph, Pen, Screen, Style, clip};
use crate::grid::{Pos, Size};

pub struct Panel {
    window: WINDOW,
    panel: PANEL,
    size: Size,
    charset: Charset,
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
        Self { window, panel, size: Size::new(1, 1), charset: screen.charset(), plain }
    }

    /// Moves and blanks the panel. What would not fit on the screen is cut off.
    pub fn place(&mut self, screen: &Screen, origin: Pos, size: Size) {
        let room = screen.size();
        let origin = Pos::new(origin.x.min(room.width - 1), origin.y.min(room.height - 1));
        self.size = Size::new(
            size.width.clamp(1, room.width - origin.x),
            size.height.clamp(1, room.height - origin.y),
        );
        ncurses::wresize(self.window, self.size.height as i32, self.size.width as i32);
        ncurses::move_panel(self.panel, origin.y as i32, origin.x as i32);
        ncurses::werase(self.window);
        // The panel library misses what a panel uncovers by shrinking.
        ncurses::touchwin(ncurses::stdscr());
    }

    /// A panel that reappears does so at the bottom, where it covers nothing that opened meanwhile.
    pub fn set_visible(&mut self, visible: bool) {
        if visible {
            ncurses::bottom_panel(self.panel);
        } else {
            ncurses::hide_panel(self.panel);
        }
    }

    /// Draws a box along the panel's edge.
    pub fn outline(&mut self) {
        self.pick_up(self.plain);
        ncurses::box_(self.window, 0, 0);
    }

    pub fn put(&mut self, at: Pos, glyph: Glyph, pen: Pen) {
        self.pick_up(pen);
        ncurses::mvwaddch(self.window, at.y as i32, at.x as i32, glyph.code());
    }

    /// Writes as much as fits on the line. Any text is safe: see [`Charset::render`].
    pub fn write(&mut self, at: Pos, text: &str, pen: Pen) {
        let text = self.charset.render(text);
        self.pick_up(pen);
        let fitting = clip(&text, self.size.width.saturating_sub(at.x));
        // It fails only on a NUL, which `render` has replaced.
        let _ = ncurses::mvwaddstr(self.window, at.y as i32, at.x as i32, fitting);
    }

    /// Where the cursor rests while this is the top panel.
    pub fn park_cursor(&mut self, at: Pos) {
        ncurses::leaveok(self.window, false);
        ncurses::wmove(self.window, at.y as i32, at.x as i32);
    }

    fn pick_up(&mut self, pen: Pen) {
        ncurses::wattr_set(self.window, pen.emphasis, pen.pair);
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        ncurses::del_panel(self.panel);
        ncurses::delwin(self.window);
    }
}
