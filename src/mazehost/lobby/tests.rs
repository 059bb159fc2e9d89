use std::time::Instant;

use super::{controls::Lobby, screen::draw};
use crate::{
    grid::{Dir, Size},
    mazehost::evening::{
        Board, ChatLine, Game, Greeting, Person, RULE, Request, Room, RoomUpdate, Score, Table,
        TableId, TableSettings,
        Whereabouts::{self, Playing, Watching},
        to_line,
    },
    name::Name,
    run::Context,
    ui::{Charset, Key, Surface},
};

const MAZEWAR: TableId = TableId { game: Game::Mazewar, number: 1 };

fn gold_chase(number: u32) -> TableId {
    TableId { game: Game::Goldchase, number }
}

fn boards() -> Vec<Board> {
    let names = [(Game::Goldchase, ["mine", "castle"]), (Game::Mazewar, ["warren", "rings"])];
    let of_game = |(game, names): (Game, [&str; 2])| {
        names.map(|it| Board { game, name: it.into(), path: it.into() })
    };
    names.into_iter().flat_map(of_game).collect()
}

/// We are `p0`, in the lobby. So many others are at each place.
fn room(others: &[(usize, Whereabouts)]) -> Room {
    let places = others.iter().flat_map(|&(count, whereabouts)| vec![whereabouts; count]);
    let person = |(number, whereabouts)| Person {
        name: Name::numbered("p", number),
        whereabouts,
        is_away: false,
        last_match: None,
        stop: Default::default(),
    };
    let people = (0..).zip([Whereabouts::Lobby].into_iter().chain(places)).map(person).collect();
    let table = |id: TableId| Table {
        id,
        settings: TableSettings::usual(id.game, &boards()),
        port: None,
        scores: None,
    };
    let tables = others.iter().filter_map(|(_, place)| place.table()).map(table).collect();
    Room { people, tables, ..Room::default() }
}

fn lobby(others: &[(usize, Whereabouts)]) -> Lobby {
    let greeting =
        Greeting { name: Name::numbered("p", 0), boards: boards(), complaint: None, table: None };
    Lobby::new(greeting, room(others))
}

/// What the last of the keys asks of the server.
fn request(lobby: &mut Lobby, keys: &str) -> Option<Request> {
    let key = |letter| match letter {
        '\r' => Key::Enter,
        '\x1b' => Key::Escape,
        '↓' => Key::Arrow(Dir::Down),
        '←' => Key::Arrow(Dir::Left),
        '→' => Key::Arrow(Dir::Right),
        _ => Key::Char(letter),
    };
    let mut cx = Context::new(Instant::now());
    let request = keys.chars().fold(None, |_, letter| lobby.handle_key(key(letter), &mut cx));
    assert!(!cx.is_quitting(), "{keys:?} quit");
    request
}

fn screen(lobby: &Lobby, size: Size, charset: Charset) -> String {
    let mut surface = Surface::new(size, 8, charset);
    draw(lobby, &mut surface);
    surface.to_string()
}

#[test]
fn letters_and_arrows_both_lead_to_a_table() {
    for (keys, expected) in [
        ("g", Request::Play(Game::Goldchase)),
        ("M", Request::Play(Game::Mazewar)),
        ("\r", Request::Play(Game::Goldchase)),
        ("↓\r", Request::Go(Playing(MAZEWAR))),
        ("w", Request::Go(Watching(MAZEWAR))),
    ] {
        assert_eq!(request(&mut lobby(&[(1, Playing(MAZEWAR))]), keys), Some(expected), "{keys:?}");
    }
}

#[test]
fn the_form_begins_with_the_usual_table_and_changes_one_thing_at_a_time() {
    for (keys, expected) in [
        ("n\r", "Gold Chase: mine, first to 3, 2 medium bots"),
        ("n↓→↓←↓→↓→\r", "Gold Chase: castle, first to 5, 1 hard bot"),
        ("↓n\r", "Mazewar: warren, 5m matches, 2 medium bots"),
        ("n→↓←↓←←↓↓←↓→\r", "Mazewar: rings, 3m matches in teams, no bots"),
        ("↓nk→↓→\r", "Gold Chase: mine, first to 3, 2 medium bots"),
    ] {
        let Some(Request::Open(settings)) = request(&mut lobby(&[]), keys) else {
            panic!("{keys}")
        };
        assert_eq!(format!("{}: {settings}", settings.game), expected);
        assert!(settings.is_offered(&boards()));
    }
    assert_eq!(request(&mut lobby(&[]), "ngmq"), None);
}

#[test]
fn when_all_tables_are_full_a_guest_queues_at_the_shortest_or_starts_another() {
    let full = || lobby(&[(6, Playing(gold_chase(1))), (5, Playing(gold_chase(3)))]);
    assert_eq!(request(&mut full(), "g"), None);
    assert_eq!(request(&mut full(), "g\r"), Some(Request::Go(Playing(gold_chase(3)))));
    let usual = TableSettings::usual(Game::Goldchase, &boards());
    assert_eq!(request(&mut full(), "gn\r"), Some(Request::Open(usual)));
}

#[test]
fn a_table_in_use_fills_before_another_is_started() {
    let mut lobby = lobby(&[(4, Playing(gold_chase(2)))]);
    assert_eq!(lobby.listings().len(), 2);
    assert_eq!(request(&mut lobby, "\r"), Some(Request::Go(Playing(gold_chase(2)))));
}

#[test]
fn after_the_last_call_a_guest_can_watch_but_not_sit_down() {
    let mut lobby = lobby(&[(1, Playing(MAZEWAR))]);
    lobby.room.is_last_call = true;
    for keys in ["g", "m", "n\r", "↓\r"] {
        assert_eq!(request(&mut lobby, keys), None, "{keys:?}");
    }
    assert_eq!(request(&mut lobby, "w"), Some(Request::Go(Watching(MAZEWAR))));
}

#[test]
fn an_evening_that_nobody_has_won_is_said_to_be_over_all_the_same() {
    let mut lobby = lobby(&[]);
    lobby.room.is_last_call = true;
    assert!(screen(&lobby, Size::new(80, 24), Charset::Ascii).contains("The evening is over"));
}

#[test]
fn keys_typed_in_the_chat_are_only_text() {
    let mut lobby = lobby(&[]);
    assert_eq!(request(&mut lobby, "t gq m \r"), Some(Request::Say("gq m".into())));
    assert_eq!(request(&mut lobby, "tno\x1b"), None);
    assert_eq!(request(&mut lobby, "t \r"), None);
}

#[test]
fn the_bell_is_only_for_one_who_waits_alone() {
    let mut lobby = lobby(&[(1, Playing(MAZEWAR))]);
    let mut rings = |room| lobby.apply(RoomUpdate::between(&lobby.room, &room));
    assert!(!rings(room(&[(1, Watching(MAZEWAR))])));
    assert!(rings(room(&[(1, Watching(MAZEWAR)), (1, Whereabouts::Lobby)])));
    assert!(!rings(room(&[(1, Watching(MAZEWAR)), (2, Whereabouts::Lobby)])));
}

#[test]
fn a_line_of_chat_is_sent_without_the_people_who_are_kept_all_the_same() {
    let mut lobby = lobby(&[(79, Whereabouts::Lobby)]);
    let mut room = lobby.room.clone();
    room.add_line(ChatLine::News("Pizza".into()));
    let line = to_line(&RoomUpdate::between(&lobby.room, &room));
    assert!(!line.contains("p79"), "{line}");
    lobby.apply(serde_json::from_str(&line).unwrap());
    assert_eq!((lobby.room.people, lobby.room.chat), (room.people, room.chat));
}

#[test]
fn a_full_house_is_drawn_in_any_window() {
    let mut lobby = lobby(&Vec::from_iter((1..=13).map(|number| (6, Playing(gold_chase(number))))));
    let wide = "金".repeat(10).parse().unwrap();
    lobby.room.add_line(ChatLine::Said(wide, "金 ".repeat(50)));
    let text = screen(&lobby, Size::new(80, 24), Charset::Ascii);
    for expected in ["> Gold Chase ", "new table", "full, 1 waiting", "79 here", "and 71 more"] {
        assert!(text.contains(expected), "no {expected:?} in\n{text}");
    }

    let score = |(person, score): (&Person, i64)| Score {
        name: person.name.clone(),
        is_person: true,
        score,
        has_result: true,
        team: None,
    };
    let result = lobby.room.people.iter().zip(1..).map(score).collect();
    lobby.room.standings.add(&result);
    lobby.room.people[0].last_match = Some("Mazewar 1: p78 won".into());
    for size in [Size::new(80, 24), Size::new(40, 30), Size::new(200, 60)] {
        let text = screen(&lobby, size, Charset::Unicode);
        for expected in ["Mazewar 1: p78 won", "(you)", RULE] {
            assert!(text.contains(expected), "no {expected:?} in\n{text}");
        }
    }
    let in_every_window = |lobby: &Lobby| {
        for width in [0, 1, 5, 30, 60, 80, 300] {
            for height in [0, 1, 2, 4, 9, 24, 100] {
                assert!(
                    screen(lobby, Size::new(width, height), Charset::Unicode).lines().count()
                        <= height
                );
            }
        }
    };
    request(&mut lobby, "n");
    in_every_window(&lobby);
    request(&mut lobby, "\x1b");
    (lobby.room.is_last_call, lobby.room.tables) = (true, Vec::new());
    in_every_window(&lobby);
    assert!(
        screen(&lobby, Size::new(80, 24), Charset::Ascii)
            .contains("p78 wins the evening with 79 points.")
    );
}
