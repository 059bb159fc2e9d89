//! The lobby's screen: the tables on top, and under them the chat and who is here.

use super::controls::Lobby;
use crate::{
    grid::Size,
    mazehost::evening::room::{ChatLine, GOLD_CHASE_SEATS, Person, Room, Table, Whereabouts},
    term::{self, Charset, Colour, Style},
    ui::{
        Hint, Layers, boxed,
        frame::{self, Area, Frame, Row},
        input_row, inside_box, key_bar, wrap_row,
    },
};

/// In a larger window, the lobby stands in the middle.
const LARGEST: Size = Size::new(132, 50);
/// A narrower window has no list of people.
const MIN_COLUMNS_FOR_PEOPLE: usize = 60;
const TITLE_COLUMNS: usize = 16;
const SEATS_COLUMNS: usize = 17;
/// As wide as "Gold Chase 16".
const WHEREABOUTS_COLUMNS: usize = 13;

const NAME: Style = Style::PLAIN.bold();
const MINE: Style = Style::new(Colour::YELLOW, Colour::BLACK).bold();
const ASIDE: Style = Style::new(Colour::CYAN, Colour::BLACK);
const FREE: Style = Style::new(Colour::GREEN, Colour::BLACK);
const FULL: Style = Style::new(Colour::YELLOW, Colour::BLACK);

pub fn draw(lobby: &Lobby, window: Size, charset: Charset) -> Layers {
    let whole = Area::new(0, 0, window.width, window.height).centre(LARGEST);
    let (x, y, Size { width, height }) = (whole.origin.x, whole.origin.y, whole.size);
    let bar_y = (y + height).saturating_sub(1);
    let (body, bar) = (whole.above(bar_y), whole.below(bar_y));
    let tables = lobby.room.tables();
    let split_y = y + (tables.len() + 2).min(height.div_ceil(2).max(3));
    let (top, lower) = (body.above(split_y), body.below(split_y));
    let people_width = if width < MIN_COLUMNS_FOR_PEOPLE { 0 } else { width * 2 / 5 };
    let chat_width = width - people_width;
    let chat = Area::new(x, split_y, chat_width, lower.size.height);
    let people = Area::new(x + chat_width, split_y, people_width, lower.size.height);

    let panel = |title: &str, area: Area, rows: &dyn Fn(Size) -> Vec<Row>| {
        let inside = inside_box(area.size);
        (area, boxed(title, filled(rows(inside), inside), charset))
    };
    let count = lobby.room.people.len();
    vec![
        panel("Lobby", top, &|size| table_rows(lobby, &tables, size)),
        panel("Chat", chat, &|size| chat_rows(&lobby.room, size)),
        panel(&format!("{count} here"), people, &|size| people_rows(lobby, size)),
        (bar, Frame::from_iter([bottom_row(lobby, width)])),
    ]
}

/// The rows cut or padded to exactly this size.
fn filled(mut rows: Vec<Row>, size: Size) -> Frame {
    rows.resize(size.height, Row::new());
    for row in &mut rows {
        row.truncate(term::clip(&frame::text(row), size.width).chars().count());
        row.resize(row.len() + size.width - frame::width(row), frame::Cell::BLANK);
    }
    Frame { rows }
}

/// They scroll to keep the selected one in view.
fn table_rows(lobby: &Lobby, tables: &[Table], size: Size) -> Vec<Row> {
    let selected = tables.iter().position(|&table| table == lobby.selected).unwrap_or(0);
    let first =
        selected.saturating_sub(size.height / 2).min(tables.len().saturating_sub(size.height));
    let names_columns = size.width.saturating_sub(TITLE_COLUMNS + 1 + SEATS_COLUMNS);
    let row = |&table: &Table| {
        let (marker, style) =
            if table == lobby.selected { ('>', NAME.standout()) } else { (' ', NAME) };
        let (seats, seats_style) = seats(&lobby.room, table);
        frame::row([
            (&*frame::fit(&format!("{marker} {table}"), TITLE_COLUMNS), style),
            (" ", Style::PLAIN),
            (&frame::fit(&seats, SEATS_COLUMNS), seats_style),
            (&players(&lobby.room, table, names_columns), Style::PLAIN),
        ])
    };
    tables[first..].iter().map(row).collect()
}

fn seats(room: &Room, table: Table) -> (String, Style) {
    match room.players(table) {
        0 => ("new table".into(), FREE),
        count if !room.is_full(table) => (format!("{count} playing"), FREE),
        GOLD_CHASE_SEATS => ("full".into(), FULL),
        count => (format!("full, {} waiting", count - GOLD_CHASE_SEATS), FULL),
    }
}

/// As many names as fit, or what the game is if nobody plays it.
fn players(room: &Room, table: Table, columns: usize) -> String {
    let names: Vec<_> = room.at(Whereabouts::Playing(table)).map(|it| it.name.as_str()).collect();
    if names.is_empty() {
        let about = match table {
            Table::GoldChase(_) => "Steal the gold and run; first to 3",
            Table::Mazewar => "Tag rats in a 3D maze; 5-minute matches",
        };
        return if about.len() <= columns { about.into() } else { String::new() };
    }
    let list = |shown: usize| match names.len() - shown {
        0 => names.join(", "),
        more => format!("{} +{more}", names[..shown].join(", ")),
    };
    let mut lists = (1..=names.len()).rev().map(list);
    lists.find(|list| term::width(list) <= columns).unwrap_or_default()
}

/// The newest is last.
fn chat_rows(room: &Room, size: Size) -> Vec<Row> {
    let line = |ChatLine { speaker, text }: &ChatLine| match speaker {
        Some(name) => frame::row([(&**name, NAME), (": ", NAME), (text, Style::PLAIN)]),
        None => frame::row([(&**text, ASIDE)]),
    };
    let mut rows: Vec<_> =
        room.chat.iter().flat_map(|it| wrap_row(&line(it), size.width)).collect();
    rows.split_off(rows.len().saturating_sub(size.height))
}

/// We come first, so that we are never among those left out.
fn people_rows(lobby: &Lobby, size: Size) -> Vec<Row> {
    let mut people: Vec<_> = lobby.room.people.iter().collect();
    people.sort_by_key(|person| person.id != lobby.my_id);
    let widest = people.iter().map(|person| term::width(&person.name) + 1).max().unwrap_or(0);
    let name_columns = widest.min(size.width.saturating_sub(WHEREABOUTS_COLUMNS + 1));
    let row = |person: &&Person| {
        let name = frame::fit(&frame::shortened(&person.name, name_columns), name_columns + 1);
        let whereabouts = match person.whereabouts {
            _ if person.is_away => "away".into(),
            Whereabouts::Lobby => "in the lobby".into(),
            Whereabouts::Playing(table) => table.to_string(),
            Whereabouts::Watching(_) => "watching".into(),
        };
        let style = if person.id == lobby.my_id { MINE } else { NAME };
        frame::row([(&*name, style), (&whereabouts, ASIDE)])
    };
    let shown =
        if people.len() > size.height { size.height.saturating_sub(1) } else { people.len() };
    let more = (shown < people.len()).then(|| format!("and {} more", people.len() - shown));
    people[..shown].iter().map(row).chain(more.map(|it| frame::row([(&*it, ASIDE)]))).collect()
}

fn bottom_row(lobby: &Lobby, columns: usize) -> Row {
    if let Some(draft) = &lobby.draft {
        return input_row("Say: ", draft, columns);
    }
    if let Some(notice) = &lobby.notice {
        return frame::row([(term::clip(notice, columns), MINE)]);
    }
    let hints = [
        Hint::new("g", "Gold Chase", 5),
        Hint::new("m", "Mazewar", 5),
        Hint::new("Up Down", "pick", 1),
        Hint::new("Enter", if lobby.room.is_full(lobby.selected) { "queue" } else { "sit" }, 2),
        Hint::new("w", "watch", 3),
        Hint::new("t", "chat", 4),
        Hint::new("q", "quit", 6),
    ];
    key_bar(&hints, columns)
}
