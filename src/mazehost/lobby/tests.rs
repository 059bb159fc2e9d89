use super::{
    controls::{Action, Lobby},
    screen::draw,
};
use crate::{
    grid::{Dir, Size},
    mazehost::evening::room::{
        Game, Greeting, Person, Request, Room,
        Table::{GoldChase, Mazewar},
        Whereabouts::{self, Playing, Watching},
    },
    term::{Charset, Key},
};

/// We are `p0`, in the lobby. So many others are at each place.
fn room(others: &[(usize, Whereabouts)]) -> Room {
    let places = others.iter().flat_map(|&(count, whereabouts)| vec![whereabouts; count]);
    let person =
        |(id, whereabouts)| Person { id, name: format!("p{id}"), whereabouts, is_away: false };
    let people = (0..).zip([Whereabouts::Lobby].into_iter().chain(places)).map(person).collect();
    Room { people, ..Room::default() }
}

fn lobby(others: &[(usize, Whereabouts)]) -> Lobby {
    Lobby::new(Greeting::default(), room(others))
}

/// What the last of the keys asks of the server.
fn request(lobby: &mut Lobby, keys: &str) -> Option<Request> {
    let key = |letter| match letter {
        '\r' => Key::Enter,
        '\x1b' => Key::Escape,
        '↓' => Key::Arrow(Dir::Down),
        _ => Key::Char(letter),
    };
    match keys.chars().fold(None, |_, letter| lobby.press(key(letter)))? {
        Action::Send(request) => Some(request),
        Action::Quit => panic!("{keys:?} quit"),
    }
}

#[test]
fn letters_and_arrows_both_lead_to_a_table() {
    for (keys, expected) in [
        ("g", Request::Play(Game::Goldchase)),
        ("M", Request::Play(Game::Mazewar)),
        ("\r", Request::Go(Playing(GoldChase(1)))),
        ("↓\r", Request::Go(Playing(Mazewar))),
        ("w", Request::Go(Watching(Mazewar))),
    ] {
        assert_eq!(request(&mut lobby(&[(1, Playing(Mazewar))]), keys), Some(expected), "{keys:?}");
    }
}

#[test]
fn when_all_tables_are_full_a_guest_queues_at_the_shortest_or_starts_another() {
    let full = || lobby(&[(6, Playing(GoldChase(1))), (5, Playing(GoldChase(3)))]);
    assert_eq!(request(&mut full(), "g"), None);
    assert_eq!(request(&mut full(), "g\r"), Some(Request::Go(Playing(GoldChase(3)))));
    assert_eq!(request(&mut full(), "gn"), Some(Request::Play(Game::Goldchase)));
    assert_eq!(full().room.free_table(Game::Goldchase), GoldChase(2));
}

#[test]
fn a_table_in_use_fills_before_another_is_started() {
    assert_eq!(room(&[(4, Playing(GoldChase(2)))]).tables(), [GoldChase(2), Mazewar]);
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
    let mut lobby = lobby(&[(1, Playing(Mazewar))]);
    assert!(!lobby.update(room(&[(1, Watching(Mazewar))])));
    assert!(lobby.update(room(&[(1, Watching(Mazewar)), (1, Whereabouts::Lobby)])));
    assert!(!lobby.update(room(&[(1, Watching(Mazewar)), (2, Whereabouts::Lobby)])));
}

#[test]
fn a_full_house_stays_inside_any_window() {
    let mut lobby = lobby(&Vec::from_iter((1..=13).map(|number| (6, Playing(GoldChase(number))))));
    lobby.room.add_line(Some("金".repeat(10)), "金 ".repeat(50));
    for width in [0, 1, 5, 30, 60, 80, 300] {
        for height in [0, 1, 2, 4, 24, 100] {
            for (area, _) in draw(&lobby, Size::new(width, height), Charset::Unicode) {
                let (right, bottom) =
                    (area.origin.x + area.size.width, area.origin.y + area.size.height);
                assert!(area.size.area() == 0 || right <= width && bottom <= height, "{area:?}");
            }
        }
    }
    let layers = draw(&lobby, Size::new(80, 24), Charset::Ascii);
    let text: String = layers.iter().map(|(_, frame)| frame.to_string()).collect();
    for expected in ["> Gold Chase 14", "full, 1 waiting", "79 here", "and 71 more"] {
        assert!(text.contains(expected), "no {expected:?} in\n{text}");
    }
}
