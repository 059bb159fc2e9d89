//! The views together, as a player or a spectator sees them.

use proptest::prelude::*;

use super::{
    Viewer, a_match, assert_golden, crowd, maze, missile, rat, skirmish, watching, who, world,
};
use crate::{
    grid::{Dir, Grid, Pos, Size},
    mazewar::{
        picture::Graphics,
        rules::{Maze, Phase, Pose},
        screen::{
            layout::{Layout, WatchLayout},
            legend::Legend,
            rats_eye::Sight,
        },
        view::{Event, MissileInFlight, View},
    },
    ui::{
        Key, Style,
        frame::{self, Area, Frame},
    },
};

/// What a spectator is shown of Ann's view, after a key.
fn watched(view: View, key: Key, width: usize, height: usize) -> String {
    let mut viewer = Viewer::new(watching(view));
    viewer.learn(Event::Tag { shooter: who("cy"), victim: who("bob") }).press(key);
    assert_eq!(viewer.reactions, []);
    viewer.text(width, height)
}

#[test]
fn side_by_side_at_80_by_24() {
    assert_golden("80x24", &Viewer::new(skirmish()).text(80, 24));
}

#[test]
fn stacked_when_tall() {
    assert_golden("80x50", &Viewer::new(skirmish()).text(80, 50));
}

#[test]
fn the_rats_eye_alone_when_small() {
    assert_golden("30x12", &Viewer::new(skirmish()).text(30, 12));
}

#[test]
fn a_peek_moves_the_eye_but_not_the_arrow() {
    assert_golden("peeking", &Viewer::new(skirmish()).press(Key::Char('j')).text(80, 24));
}

#[test]
fn the_rules_and_all_the_keys_fit_in_80_by_24() {
    assert_golden("help", &Viewer::new(world([])).press(Key::Char('?')).text(80, 24));
}

#[test]
fn a_spectator_sees_every_rat_and_missile() {
    let mut world = View { current_match: a_match(Phase::Playing, 90_000), ..skirmish() };
    world.missiles.push(missile("cy", 20, Dir::Left));
    let screens = [(80, 24), (170, 54)].map(|(x, y)| watched(world.clone(), Key::Char('x'), x, y));
    assert_golden("watching", &screens.concat());
}

#[test]
fn nothing_gives_away_where_a_hidden_rat_or_its_missile_is() {
    let scene = |pose| {
        let missiles = vec![MissileInFlight { owner: who("bob").id, pose }];
        Viewer::new(View { missiles, ..world([rat("bob", pose)]) }).frame(80, 24)
    };
    assert_eq!(scene(Pose::new(7, 5, Dir::Up)), scene(Pose::new(4, 9, Dir::Down)));
}

#[test]
fn a_narrow_terminal_lists_the_keys_that_matter_most() {
    let keys = |width| Viewer::new(world([])).text(width, 9).lines().last().unwrap().to_owned();
    assert_eq!(keys(40).trim(), "arrows move  k fire  ? help  q quit");
    assert_eq!(keys(6).trim(), "q quit");
    assert_eq!(keys(5).trim(), "");
}

#[test]
fn in_any_room_the_main_views_fit_and_do_not_overlap() {
    for Pos { x: width, y: height } in Size::new(300, 120).positions() {
        let Layout { rats_eye, birds_eye, status } = Layout::new(Size::new(width, height));
        let end = |it: Area| Pos::new(it.origin.x + it.size.width, it.origin.y + it.size.height);
        let precedes =
            |one, other: Area| end(one).x <= other.origin.x || end(one).y <= other.origin.y;
        let mut areas = vec![rats_eye, birds_eye, status];
        areas.retain(|area| area.size.area() > 0);
        for (index, &area) in areas.iter().enumerate() {
            assert!(end(area).x <= width && end(area).y <= height, "{width}x{height}");
            let later = &areas[index + 1..];
            assert!(later.iter().all(|&later| precedes(area, later)), "{width}x{height}");
        }
        assert!(areas.len() == 3 || width < 80 || height < 23, "{width}x{height} lacks a view");
    }
}

#[test]
fn the_map_never_shrinks_as_the_window_grows() {
    let maps = |width, height| {
        let room = Size::new(width, height);
        [Layout::new(room).birds_eye.size, WatchLayout::new(room).birds_eye.size]
    };
    for Pos { x, y } in Size::new(400, 150).positions() {
        for larger in [maps(x + 1, y), maps(x, y + 1)] {
            for (map, larger) in maps(x, y).into_iter().zip(larger) {
                assert!(map.width <= larger.width && map.height <= larger.height, "{x}x{y}");
            }
        }
    }
}

#[test]
fn the_line_of_chat_shows_its_cursor() {
    let mut viewer = Viewer::new(world([]));
    for key in "thello".chars().map(Key::Char).chain([Key::Arrow(Dir::Left); 2]) {
        viewer.press(key);
    }
    let bar = viewer.frame(80, 24).rows.pop().unwrap();
    let cursor = bar.iter().position(|cell| cell.style == Style::PLAIN.standout());
    assert_eq!((&frame::text(&bar)[..12], cursor), ("Say: hello  ", Some("Say: hel".len())));
}

proptest! {
    #![proptest_config(super::seeded())]

    /// The edge of this maze is floor, and the view may have no room at all.
    #[test]
    fn the_rats_eye_fills_its_area_from_anywhere_in_any_maze(
        walls in prop::collection::vec(prop::bool::weighted(0.2), Maze::SIZE.area()),
        (x, y, dir) in (0..32_usize, 0..16_usize, prop::sample::select(&Dir::ALL)),
        (width, height) in (0..60_usize, 0..20_usize),
    ) {
        let grid = Grid::from_fn(Maze::SIZE, |pos| walls[Maze::SIZE.index(pos)]);
        let (game, mut view) = (skirmish(), Frame::default());
        let legend = Legend::new(Graphics::Rich, &game, None, &[]);
        let mut sight = Sight::new(&maze(), &game, game.my_rat().pose, &legend);
        sight.eye = Pose::new(x, y, dir);
        sight.draw(&mut view, &grid, Size::new(width, height), Graphics::Rich);
        prop_assert_eq!(Vec::from_iter(view.rows.iter().map(Vec::len)), vec![width; height]);
    }

    #[test]
    fn everything_stays_within_a_terminal_of_any_size(
        width in prop_oneof![1..6_usize, 1..140_usize],
        height in prop_oneof![1..6_usize, 1..50_usize],
        key in prop::sample::select(&[Key::Tab, Key::Char('?'), Key::Char('t'), Key::Char('j')]),
        phase in prop::sample::select(&[Phase::Countdown, Phase::Playing, Phase::Over]),
        others in prop::sample::select(&[0, 3, 63]),
    ) {
        let world = View {
            strangers: vec!["a player uses protocol version 2".into(); 4],
            reload: skirmish().reload,
            current_match: a_match(phase, 2000),
            ..crowd(others)
        };
        let mut viewer = Viewer::new(world.clone());
        viewer.learn(Event::Tagged(who("bob"))).learn(Event::MatchOver).press(key);
        prop_assert_eq!(viewer.text(width, height).lines().count(), height);
        let watched = watched(world, key, width, height);
        prop_assert_eq!(watched.lines().count(), height);
    }
}
