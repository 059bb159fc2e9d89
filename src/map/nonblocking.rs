//! The half of `Map` that never waits.
//!
//! The public methods are these steps with a wait between them. The game calls them itself,
//! because it must also hear the other players while a dialog is open.

use std::{collections::BTreeSet, sync::atomic::AtomicU8};

use super::{Answer, BoardPanel, Dialog, DialogPanel, Highlights, Map, Palette};
use crate::{
    grid::{Pos, Size},
    term::{Key, Panel, Pen, RESIZE_CODE, Screen, Style},
    ui::{
        Compositor,
        frame::{Area, Frame},
    },
};

/// Where the board and the dialogs go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// The board is at the top left, and dialogs are in the middle of the terminal.
    Libmap,
    /// The board is at the top left, and dialogs are over it.
    Corner,
    /// The board is in this area, and dialogs are over it.
    Within(Area),
}

impl<'board> Map<'board> {
    /// A map that scrolls instead of refusing a small terminal, and closes without a notice.
    pub(crate) fn scrolling(screen: Screen, board: &'board [AtomicU8], size: Size) -> Self {
        let mut map = Self::detached(screen, board, size);
        (map.cells, map.placement) = (board, Placement::Corner);
        map
    }

    /// Like [`Self::scrolling`], with the look of a game with rounds. See [`Self::place_board`].
    pub(crate) fn solid(
        screen: Screen,
        board: &'board [AtomicU8],
        size: Size,
        palette: Palette,
        exits: BTreeSet<Pos>,
    ) -> Self {
        let mut map = Self::scrolling(screen, board, size);
        map.board.make_solid(palette, exits);
        map
    }

    /// A map that keeps no reference to the board, which only [`Self::draw_cells`] can read again.
    pub(super) fn detached(screen: Screen, board: &[AtomicU8], size: Size) -> Self {
        Self {
            cells: &[],
            board: BoardPanel::new(&screen, board, size),
            status: None,
            placement: Placement::Libmap,
            views: Compositor::default(),
            dialogs: Vec::new(),
            banner: None,
            fitted_to: None,
            says_exiting: false,
            screen,
        }
    }

    pub(crate) fn screen(&self) -> &Screen {
        &self.screen
    }

    /// Puts a solid board in this area. If it is too small, the board scrolls inside a frame.
    pub(crate) fn place_board(&mut self, area: Area) {
        if self.placement != Placement::Within(area) {
            (self.placement, self.fitted_to) = (Placement::Within(area), None);
        }
    }

    pub(crate) fn set_highlights(&mut self, highlights: Highlights) {
        self.board.set_highlights(highlights);
    }

    /// Shows these views, later ones on top, in place of the last ones. A resize removes them.
    pub(crate) fn set_views<'a>(&mut self, views: impl IntoIterator<Item = (Area, &'a Frame)>) {
        self.fit();
        self.views.show(&self.screen, views);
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

    /// [`Self::draw_map`] for a caller who knows that only players moved, and where they are now.
    pub(crate) fn draw_players(&mut self, places: impl Iterator<Item = Pos>) {
        self.fit();
        self.board.reread_players(self.cells, places);
        self.show();
    }

    /// Sets the line below the frame.
    pub(crate) fn set_status(&mut self, text: String) {
        match &mut self.status {
            Some((_, shown)) if *shown == text => {}
            Some((_, shown)) => {
                *shown = text;
                self.paint_status();
            }
            None => {
                self.status = Some((Panel::new(&self.screen), text));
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
        if code == RESIZE_CODE {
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
        let area = match self.placement {
            Placement::Within(area) => area,
            // The status line takes a row from a board that must scroll anyway, but it never makes
            // a board scroll that would fit.
            _ if self.status.is_some() && self.board.is_taller_than(room) => {
                Area::new(0, 0, room.width, room.height - 1)
            }
            _ => Area::new(0, 0, room.width, room.height),
        };
        self.board.fit(&self.screen, area);
        self.views.clear();
        self.paint_status();
        let dialog_area = self.dialog_area();
        for dialog in self.dialogs.iter_mut().chain(&mut self.banner) {
            dialog.centre_on(&self.screen, dialog_area);
        }
        true
    }

    fn dialog_area(&self) -> Area {
        match self.placement {
            Placement::Libmap => Area { origin: Pos::default(), size: self.screen.size() },
            _ => self.board.area(),
        }
    }

    fn paint_status(&mut self) {
        let Some((panel, text)) = &mut self.status else { return };
        let (room, row) = (self.screen.size(), self.board.area().size.height);
        panel.set_visible(row < room.height);
        panel.place(&self.screen, Pos::new(0, row), Size::new(room.width, 1));
        panel.write(Pos::default(), text, Pen::new(Style::PLAIN));
    }

    fn update_cursor(&self) {
        let top = self.dialogs.last().map(DialogPanel::dialog);
        self.screen.show_cursor(matches!(top, Some(Dialog::Message(_))));
    }
}
