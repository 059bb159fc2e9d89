//! The half of `Map` that never waits.
//!
//! The public methods are these steps with a wait between them. The game calls them itself,
//! because it must also hear the other players while a dialog is open.

use std::sync::atomic::AtomicU8;

use super::{Answer, BoardPanel, Dialog, DialogPanel, Map, SEPARATOR};
use crate::{
    grid::{Pos, Size},
    term::{Panel, Pen, Screen},
    ui::{
        Hint, Key, Style,
        frame::{self, Area},
        key_bar, width,
    },
};

impl<'board> Map<'board> {
    /// A map that scrolls instead of refusing a small terminal, and closes without a notice.
    pub(crate) fn scrolling(screen: Screen, board: &'board [AtomicU8], size: Size) -> Self {
        let mut map = Self::detached(screen, board, size);
        (map.cells, map.has_dialogs_over_board) = (board, true);
        map
    }

    /// A map that keeps no reference to the board, which only [`Self::draw_cells`] can read again.
    pub(super) fn detached(screen: Screen, board: &[AtomicU8], size: Size) -> Self {
        Self {
            cells: &[],
            board: BoardPanel::new(&screen, board, size),
            status: None,
            has_dialogs_over_board: false,
            dialogs: Vec::new(),
            banner: None,
            fitted_to: None,
            says_exiting: false,
            screen,
        }
    }

    /// Underlines the digit of the player with this bit.
    pub(crate) fn underline(&mut self, bit: u8) {
        self.board.underline(bit);
    }

    /// Where a box of this size goes to be centred over the board.
    pub(crate) fn over_board(&mut self, size: Size) -> Area {
        self.fit();
        self.board.area().overlay(size, self.screen.size())
    }

    /// Keeps this cell in view from the next drawing on.
    pub(crate) fn follow(&mut self, pos: Pos) {
        self.board.follow(pos);
    }

    /// [`Self::draw_map`] from the given cells.
    pub(super) fn draw_cells(&mut self, cells: &[AtomicU8]) {
        self.fit();
        self.board.reread(cells);
        self.show();
    }

    /// [`Self::draw_map`] for a caller who knows where the players are, and has a number that
    /// changes whenever anything else on the board does.
    pub(crate) fn draw_game(&mut self, revision: u32, places: impl Iterator<Item = Pos>) {
        self.fit();
        self.board.reread_changes(self.cells, revision, places);
        self.show();
    }

    /// Sets the line below the frame. It has as many of the hints as there is room for.
    pub(crate) fn set_status(&mut self, facts: String, hints: Vec<Hint>) {
        match &mut self.status {
            Some((_, old_facts, old_hints)) if (&*old_facts, &*old_hints) == (&facts, &hints) => {}
            Some((_, old_facts, old_hints)) => {
                (*old_facts, *old_hints) = (facts, hints);
                self.paint_status();
            }
            None => {
                self.status = Some((Panel::new(&self.screen), facts, hints));
                self.fitted_to = None;
            }
        }
    }

    /// Shows or removes a box that takes no keys.
    pub(crate) fn set_banner(&mut self, banner: Option<Dialog>) {
        if self.banner.as_ref().map(DialogPanel::dialog) != banner.as_ref() {
            self.banner = banner.map(|it| DialogPanel::new(&self.screen, it, self.dialog_area()));
        }
    }

    pub(crate) fn open_dialog(&mut self, dialog: Dialog) {
        self.dialogs.push(DialogPanel::new(&self.screen, dialog, self.dialog_area()));
        self.update_cursor();
    }

    /// Gives a key to the top dialog, which closes if that answers it.
    pub(crate) fn press(&mut self, key: Key) -> Option<Answer> {
        let answer = self.dialogs.last_mut()?.press(&self.screen, key)?;
        self.close_dialog();
        Some(answer)
    }

    pub(crate) fn close_dialog(&mut self) -> Option<Dialog> {
        let closed = self.dialogs.pop().map(DialogPanel::into_dialog);
        self.update_cursor();
        closed
    }

    /// In a host program, the ncurses code of the next key, if one has been typed.
    pub(super) fn read_code(&mut self) -> Option<i32> {
        let code = self.screen.read_code()?;
        if code == super::key::RESIZE {
            self.fitted_to = None;
            self.show();
        }
        Some(code)
    }

    /// Brings the terminal up to date, without reading the board.
    pub(crate) fn show(&mut self) {
        self.fit();
        self.screen.refresh();
        // ncurses may learn of a resize while it draws.
        if self.fit() {
            self.screen.refresh();
        }
    }

    /// Lays everything out again if the terminal has changed size, and says whether it had.
    pub(super) fn fit(&mut self) -> bool {
        let room = self.screen.size();
        if self.fitted_to.replace(room) == Some(room) {
            return false;
        }
        // The status line takes a row from a board that must scroll anyway, but it never makes a
        // board scroll that would fit.
        let status_rows = usize::from(self.status.is_some() && self.board.is_taller_than(room));
        self.board.fit(&self.screen, Size::new(room.width, room.height - status_rows));
        self.paint_status();
        let dialog_area = self.dialog_area();
        for dialog in self.dialogs.iter_mut().chain(&mut self.banner) {
            dialog.centre_on(&self.screen, dialog_area);
        }
        true
    }

    fn dialog_area(&self) -> Area {
        let terminal = Area { origin: Pos::default(), size: self.screen.size() };
        if self.has_dialogs_over_board { self.board.area() } else { terminal }
    }

    fn paint_status(&mut self) {
        let Some((panel, facts, hints)) = &mut self.status else { return };
        let (room, row) = (self.screen.size(), self.board.area().size.height);
        panel.set_visible(row < room.height);
        panel.place(&self.screen, Pos::new(0, row), Size::new(room.width, 1));
        let bar = key_bar(hints, room.width.saturating_sub(width(facts) + SEPARATOR.len()));
        let text =
            [facts.as_str(), if bar.is_empty() { "" } else { SEPARATOR }, &frame::text(&bar)]
                .concat();
        panel.write(Pos::default(), &text, Pen::new(Style::PLAIN));
    }

    fn update_cursor(&self) {
        let top = self.dialogs.last().map(DialogPanel::dialog);
        self.screen.show_cursor(matches!(top, Some(Dialog::Message(_))));
    }
}
