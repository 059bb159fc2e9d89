//! The lobby's screen. The tables are on top, and under them the guest's last match. Then comes the
//! chat, and beside it the standings and who is here.

use super::{
    controls::{Layer, Listing, Lobby},
    form,
};
use crate::{
    game::rules::Seat,
    grid::Size,
    mazehost::evening::{ChatLine, Game, Person, RULE, Room, TableId, TableSettings, Whereabouts},
    ui::{
        self, Colour, Keymap, Style, Surface, boxed,
        frame::{self, Area, Frame, Row},
        inside_box, key_bar, wrap_row,
    },
};

/// In a larger window, the lobby stands in the middle.
const LARGEST: Size = Size::new(132, 50);
/// In a narrower window, the standings are above the chat and there is no list of people.
const MIN_COLUMNS_FOR_PEOPLE: usize = 60;
/// The rule of the standings fits in a panel of this width.
const MIN_SIDE_COLUMNS: usize = RULE.len() + 4;
const ROWS_FOR_A_TABLE: usize = 2;
const TITLE_COLUMNS: usize = 16;
const SEATS_COLUMNS: usize = 17;
/// As wide as "Gold Chase 16".
const WHEREABOUTS_COLUMNS: usize = 13;

const OVER: &str = "The evening is over";

const NAME: Style = Style::PLAIN.bold();
const PROMINENT: Style = Style::new(Colour::YELLOW, Colour::BLACK).bold();
const ASIDE: Style = Style::new(Colour::CYAN, Colour::BLACK);
const FREE: Style = Style::new(Colour::GREEN, Colour::BLACK);
const FULL: Style = Style::new(Colour::YELLOW, Colour::BLACK);

pub fn draw(lobby: &Lobby, surface: &mut Surface) {
    let (room, whole) = (&lobby.room, surface.area().centre(LARGEST));
    let Size { width, height } = whole.size;
    if let Some(headline) = room.standings.headline(true).filter(|_| room.is_over()) {
        let standings = room.standings.leaderboard(Some(&lobby.me));
        let podium = standings.podium(OVER, &headline, whole.size, surface.charset());
        return surface.put(whole.centre(podium.size()), podium);
    }
    let mut rest = whole;
    let body = take_rows(&mut rest, height.saturating_sub(1));
    surface.put(rest, Frame::from_iter([bottom_row(lobby, width)]));

    let (mut rest, listings) = (body, lobby.listings());
    let most = (height / 2).saturating_sub(2) / ROWS_FOR_A_TABLE;
    let top = take_rows(&mut rest, listings.len().min(most).max(1) * ROWS_FOR_A_TABLE + 2);
    let title = match room.is_last_call {
        true if room.is_over() => OVER,
        true => "Lobby: last call",
        false => "Lobby",
    };
    panel(surface, title, top, |size| table_rows(lobby, &listings, size));
    if let Some(text) = room.person(&lobby.me).and_then(|me| me.last_match.as_deref()) {
        let rows = wrap_row(&frame::styled(text, NAME), inside_box(whole.size).width);
        panel(surface, "Your last match", take_rows(&mut rest, rows.len().min(2) + 2), |_| rows);
    }

    let has_side = width >= MIN_COLUMNS_FOR_PEOPLE;
    let side_width = if has_side { (width * 2 / 5).max(MIN_SIDE_COLUMNS) } else { 0 };
    rest.size.width -= side_width;
    let mut side = Area::new(rest.columns().end, rest.origin.y, side_width, rest.size.height);
    if !room.standings.is_empty() {
        let column = if has_side { &mut side } else { &mut rest };
        // A border, a heading and the rule, and then the players.
        let area = take_rows(column, (room.standings.len() + 4).min(column.size.height * 2 / 3));
        panel(surface, "Standings", area, |size| standings_rows(lobby, size));
    }
    panel(surface, "Chat", rest, |size| chat_rows(room, size));
    panel(surface, &format!("{} here", room.people.len()), side, |size| people_rows(lobby, size));

    if let Some(Layer::Form(form)) = lobby.layers.top() {
        let form = form.frame(body.size, surface.charset());
        surface.put(body.centre(form.size()), form);
    }
}

/// Cuts so many rows off the top of the area, or all that it has.
fn take_rows(area: &mut Area, count: usize) -> Area {
    let y = area.origin.y + count.min(area.size.height);
    let taken = area.above(y);
    *area = area.below(y);
    taken
}

/// A box that fills the area. Its rows are cut or padded to fit.
fn panel(surface: &mut Surface, title: &str, area: Area, rows: impl FnOnce(Size) -> Vec<Row>) {
    let size = inside_box(area.size);
    if size.area() == 0 {
        return;
    }
    let mut rows = rows(size);
    rows.resize(size.height, Row::new());
    for row in &mut rows {
        row.truncate(ui::clip(&frame::text(row), size.width).chars().count());
        row.resize(row.len() + size.width - frame::width(row), frame::Cell::BLANK);
    }
    surface.put(area, boxed(title, Frame { rows }, surface.charset()));
}

/// They scroll to keep the selected one in view.
fn table_rows(lobby: &Lobby, listings: &[Listing], size: Size) -> Vec<Row> {
    let (room, shown) = (&lobby.room, size.height / ROWS_FOR_A_TABLE);
    let selected = listings.iter().position(|&it| it == lobby.selected).unwrap_or(0);
    let first = selected.saturating_sub(shown / 2).min(listings.len().saturating_sub(shown));
    let columns = size.width.saturating_sub(TITLE_COLUMNS + 1 + SEATS_COLUMNS);
    let rows = |&listing: &Listing| {
        let (title, (seats, seats_style), people, settings) = match listing {
            Listing::Open(id) => {
                let settings = room.table(id).map_or(String::new(), |it| it.settings.to_string());
                (id.to_string(), seats(room, id), players(room, id, columns), settings)
            }
            Listing::Unopened(game) => {
                let about = Some(about(game)).filter(|it| it.len() <= columns).unwrap_or_default();
                let settings = TableSettings::usual(game, &lobby.boards).to_string();
                (game.to_string(), ("new table".into(), FREE), about.into(), settings)
            }
        };
        let (marker, style) =
            if listing == lobby.selected { ('>', NAME.standout()) } else { (' ', NAME) };
        let title = frame::fit(&format!("{marker} {title}"), TITLE_COLUMNS);
        let seats = format!(" {}", frame::fit(&seats, SEATS_COLUMNS));
        [
            frame::row([(&*title, style), (&seats, seats_style), (&people, Style::PLAIN)]),
            frame::row([("    ", Style::PLAIN), (&settings, ASIDE)]),
        ]
    };
    listings[first..].iter().flat_map(rows).collect()
}

fn about(game: Game) -> &'static str {
    match game {
        Game::Goldchase => "Steal the gold and run",
        Game::Mazewar => "Tag rats in a 3D maze",
    }
}

fn seats(room: &Room, table: TableId) -> (String, Style) {
    match room.players(table) {
        count if !room.is_full(table) => (format!("{count} playing"), FREE),
        Seat::COUNT => ("full".into(), FULL),
        count => (format!("full, {} waiting", count - Seat::COUNT), FULL),
    }
}

/// As many names as fit.
fn players(room: &Room, table: TableId, columns: usize) -> String {
    let names: Vec<_> = room.at(Whereabouts::Playing(table)).map(|it| it.name.as_str()).collect();
    let list = |shown: usize| match names.len() - shown {
        0 => names.join(", "),
        more => format!("{} +{more}", names[..shown].join(", ")),
    };
    let mut lists = (1..=names.len()).rev().map(list);
    lists.find(|list| ui::width(list) <= columns).unwrap_or_default()
}

fn standings_rows(lobby: &Lobby, size: Size) -> Vec<Row> {
    let room = Size::new(size.width, size.height.saturating_sub(1));
    let mut rows = lobby.room.standings.leaderboard(Some(&lobby.me)).table(room).rows;
    rows.push(frame::styled(RULE, ASIDE));
    rows
}

/// The newest is last.
fn chat_rows(room: &Room, size: Size) -> Vec<Row> {
    let line = |line: &ChatLine| match line {
        ChatLine::Said(name, text) => {
            frame::row([(name.as_str(), NAME), (": ", NAME), (text, Style::PLAIN)])
        }
        ChatLine::News(text) => frame::styled(text, ASIDE),
        ChatLine::Announcement(text) => frame::styled(text, PROMINENT.standout()),
    };
    let latest = room.chat.range(room.chat.len().saturating_sub(size.height)..);
    let mut rows = Vec::from_iter(latest.flat_map(|it| wrap_row(&line(it), size.width)));
    rows.split_off(rows.len().saturating_sub(size.height))
}

/// We come first, so that we are never among those left out.
fn people_rows(lobby: &Lobby, size: Size) -> Vec<Row> {
    let mut people: Vec<_> = lobby.room.people.iter().collect();
    people.sort_by_key(|person| person.name != lobby.me);
    let widest = people.iter().map(|person| ui::width(person.name.as_str()) + 1).max().unwrap_or(0);
    let name_columns = widest.min(size.width.saturating_sub(WHEREABOUTS_COLUMNS + 1));
    let row = |person: &&Person| {
        let name =
            frame::fit(&frame::shortened(person.name.as_str(), name_columns), name_columns + 1);
        let style = if person.name == lobby.me { PROMINENT } else { NAME };
        frame::row([(&*name, style), (&person.describe_whereabouts(), ASIDE)])
    };
    // The last row says how many more there are.
    let is_crowded = people.len() > size.height;
    let shown = if is_crowded { size.height.saturating_sub(1).max(1) } else { people.len() };
    let more = (shown < people.len()).then(|| format!("and {} more", people.len() - shown));
    people[..shown].iter().map(row).chain(more.map(|it| frame::styled(&it, ASIDE))).collect()
}

fn bottom_row(lobby: &Lobby, columns: usize) -> Row {
    match (lobby.layers.top(), &lobby.notice) {
        (Some(Layer::Chat(prompt)), _) => prompt.row("Say: ", columns),
        (Some(Layer::Form(_)), _) => key_bar(&form::KEYS.hints(), columns),
        (None, Some(notice)) => frame::styled(ui::clip(notice, columns), PROMINENT),
        (None, None) => key_bar(&lobby.keys().hints(), columns),
    }
}
