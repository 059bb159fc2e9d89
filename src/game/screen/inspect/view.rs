//! The inspector's screen: the bytes on top, and below them the semaphore, the seats and the events.

use std::collections::VecDeque;

use super::KEYS;
use crate::{
    cell::{G_ANYP, G_FOOL, G_GOLD, G_PLR0, G_PLR1, G_PLR2, G_PLR3, G_PLR4, G_WALL},
    game::{
        rules::{Event, RealGold, Seat, State},
        shared::Inspection,
    },
    grid::{Pos, Size},
    ui::{
        Colour, KEY, Keymap, Style, Surface, Viewport,
        frame::{self, Area, Frame, Row},
        key_bar,
    },
};

const BITS: [(u8, &str); 8] = [
    (G_PLR0, "G_PLR0"),
    (G_PLR1, "G_PLR1"),
    (G_PLR2, "G_PLR2"),
    (G_PLR3, "G_PLR3"),
    (G_PLR4, "G_PLR4"),
    (G_WALL, "G_WALL"),
    (G_GOLD, "G_GOLD"),
    (G_FOOL, "G_FOOL"),
];
/// Two hexadecimal digits and a space.
const BYTE_COLUMNS: usize = 3;
const FACT_ROWS: usize = 4;
const SEAT_ROWS: usize = Seat::COUNT + 1;
const SEAT_COLUMNS: usize = 40;
const ALARM: Style = Style::new(Colour::RED, Colour::BLACK).bold().standout();

/// How many of the map's bytes there is room for.
pub fn map_cells(room: Size) -> Size {
    Size::new(room.width / BYTE_COLUMNS, room.height.saturating_sub(FACT_ROWS + SEAT_ROWS + 1))
}

pub struct Scene<'a> {
    pub state: &'a State,
    pub inspection: &'a Inspection,
    /// Oldest first.
    pub events: &'a VecDeque<Event>,
    pub cursor: Pos,
    pub viewport: Viewport,
}

impl Scene<'_> {
    pub fn draw(&self, surface: &mut Surface) {
        let (room, bytes) = (surface.size(), self.bytes());
        let (facts_y, bar_y) = (bytes.rows.len(), room.height - 1);
        let (tables_y, half) = (facts_y + FACT_ROWS, SEAT_COLUMNS.min(room.width));
        let area = |x, y, width, height| Area::new(x, y, width, height).above(bar_y);
        let events_area = area(half, tables_y, room.width - half, room.height);
        surface.extend([
            (area(0, 0, room.width, facts_y), bytes),
            (area(0, facts_y, room.width, FACT_ROWS), self.facts()),
            (area(0, tables_y, half, SEAT_ROWS), self.seats()),
            (events_area, self.latest_events(events_area.size.height)),
            (
                Area::new(0, bar_y, room.width, 1),
                Frame::from_iter([key_bar(&KEYS.hints(), room.width)]),
            ),
        ]);
    }

    fn bytes(&self) -> Frame {
        let byte = |pos| {
            let cell = self.state.cell(pos);
            let ink = |colour| Style::new(colour, Colour::BLACK);
            let style = match cell {
                0 => Style::PLAIN,
                _ if cell & G_ANYP != 0 => ink(Colour::CYAN).bold(),
                _ if cell & G_GOLD != 0 => ink(Colour::YELLOW).bold().underlined(),
                _ if cell & G_FOOL != 0 => ink(Colour::YELLOW),
                _ => ink(Colour::MAGENTA),
            };
            let (text, style) = match (cell, pos == self.cursor) {
                (_, true) => (format!("{cell:02x}"), style.standout()),
                (0, false) => (" .".into(), style),
                (_, false) => (format!("{cell:02x}"), style),
            };
            frame::row([(&*text, style), (" ", Style::PLAIN)])
        };
        let row = |y| self.viewport.columns().flat_map(|x| byte(Pos::new(x, y))).collect();
        self.viewport.rows().map(row).collect()
    }

    fn facts(&self) -> Frame {
        let (cell, Pos { x, y }) = (self.state.cell(self.cursor), self.cursor);
        let names = Vec::from_iter(BITS.iter().filter(|bit| cell & bit.0 != 0).map(|bit| bit.1));
        let index = self.state.settings().size.index(self.cursor);
        let bits =
            format!("map[{index}], x {x} y {y} = 0x{cell:02x} = {cell:08b}  {}", names.join(" | "));
        let Inspection { semaphore, writers, locks, .. } = self.inspection;
        let writer =
            |seat: &Option<Seat>| seat.map_or("a watcher".into(), |it| format!("player {it}"));
        let writers = Vec::from_iter(writers.iter().map(writer));
        let (holder, style) = match (semaphore, &writers[..]) {
            (1.., _) => ("free".into(), Style::PLAIN),
            (_, []) => ("taken, but no writer lock is held: its holder is dead".into(), ALARM),
            (_, [one]) => (format!("held by {one}"), ALARM),
            (_, several) => (format!("held or awaited by {}", several.join(", ")), ALARM),
        };
        let lock = |(name, is_held): &(_, bool)| {
            format!("{name} {}", if *is_held { "held" } else { "free" })
        };
        let writers = if writers.is_empty() { "none".into() } else { writers.join(", ") };
        let locks =
            format!("{}; writers: {writers}", Vec::from_iter(locks.iter().map(lock)).join(", "));
        let gold = match self.state.real_gold() {
            RealGold::Lying(Pos { x, y }) => format!("lies at x {x} y {y}"),
            RealGold::Carried(seat) => format!("is carried by player {seat}"),
            RealGold::Gone => "is gone".into(),
        };
        Frame::from_iter([
            fact("Cell", &bits, Style::PLAIN.bold()),
            fact("Semaphore", &format!("{semaphore}, {holder}"), style),
            fact("Locks", &locks, Style::PLAIN),
            fact("Real gold", &gold, Style::PLAIN),
        ])
    }

    fn seats(&self) -> Frame {
        let seat_row = |seat: Seat| {
            let number = format!("{seat}    0x{:02x} ", seat.bit());
            let Some(player) = self.state.player(seat) else {
                return frame::row([(&*number, Style::PLAIN), ("free", Style::PLAIN)]);
            };
            let (slot, Pos { x, y }) = (player.person.slot, player.pos);
            let name = frame::fit(self.state.name(slot).as_str(), 12);
            let is_alive = self.inspection.alive.contains(&slot);
            let lock = if is_alive { ("held", Style::PLAIN) } else { ("dead", ALARM) };
            frame::row([(&*format!("{number}{name} {x:>3} {y:>3}  "), Style::PLAIN), lock])
        };
        let heading = frame::styled("Seat bit  name           x   y  lock", KEY);
        [heading].into_iter().chain(Seat::all().map(seat_row)).collect()
    }

    fn latest_events(&self, rows: usize) -> Frame {
        let latest = self.events.iter().skip((self.events.len() + 1).saturating_sub(rows));
        let lines = latest.map(|event| frame::styled(&describe(event), Style::PLAIN));
        [frame::styled("Latest events", KEY)].into_iter().chain(lines).collect()
    }
}

fn fact(heading: &str, text: &str, style: Style) -> Row {
    frame::row([(&*format!("{heading:10}"), KEY), (text, style)])
}

/// The JSON that the segment holds, without its punctuation.
fn describe(event: &Event) -> String {
    if *event == Event::Missed {
        return "missed: a repair, or lost events".into();
    }
    let json = serde_json::to_string(event).unwrap_or_default();
    json.replacen("\"event\":", "", 1).replace(['{', '}', '"'], "").replace(',', " ")
}
