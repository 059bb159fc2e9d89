//! The views together, as the player sees them.

use proptest::prelude::*;

use super::{HALL, assert_golden, maze, missile, rat, world};
use crate::{
    grid::{Dir, Pos, Size},
    mazewar::{
        maze::Maze,
        player::Id,
        rules::{Pose, Side},
        screen::{
            controls::{Peek, Until},
            frame::{self, Frame},
            layout::{Area, Layout},
            picture::Palette,
            scene::Scene,
            status,
        },
        world::{Event, Hit, Identity, MissileInFlight, Rat, Stranger, World},
    },
    term::Style,
};

fn scene(world: &World) -> Scene {
    Scene::new(&maze(), world, None)
}

/// Bob is in view, Cy is lagging round the first corner, and Ann's missile is on its way.
fn skirmish() -> World {
    let bob = Rat { score: -5, ..rat("bob", Pose::new(5, HALL, Dir::Up)) };
    let cy = Rat { score: 21, lagging: true, ..rat("cy", Pose::new(2, 4, Dir::Down)) };
    World { missiles: vec![missile(1, 3, Dir::Right)], ..world([bob, cy]) }
}

/// The whole terminal, in plain characters.
fn screen(scene: &Scene, width: usize, height: usize) -> String {
    let mut rows = vec![frame::row([(&*" ".repeat(width), Style::PLAIN)]); height];
    for (Area { origin, size }, view) in
        scene.views(&maze(), Size::new(width, height), Palette::Plain)
    {
        for Pos { x, y } in size.positions() {
            if let Some(&cell) = view.rows.get(y).and_then(|row| row.get(x)) {
                rows[origin.y + y][origin.x + x] = cell;
            }
        }
    }
    Frame { rows }.to_string()
}

fn scores(world: &World, rows: usize) -> Frame {
    status::scores(&scene(world), Size::new(32, rows), Palette::Plain)
}

#[test]
fn side_by_side_at_80_by_24() {
    assert_golden("80x24", &screen(&scene(&skirmish()), 80, 24));
}

#[test]
fn stacked_when_tall() {
    assert_golden("80x50", &screen(&scene(&skirmish()), 80, 50));
}

#[test]
fn the_rats_eye_alone_when_small() {
    assert_golden("30x12", &screen(&scene(&skirmish()), 30, 12));
}

#[test]
fn a_peek_moves_the_eye_but_not_the_arrow() {
    let peek = Some(Peek { side: Side::Left, until: Until::NextKey });
    assert_golden("peeking", &screen(&Scene::new(&maze(), &skirmish(), peek), 80, 24));
}

#[test]
fn news_is_in_the_middle_and_notices_at_the_bottom() {
    let name = |name: &str| name.parse().unwrap();
    let strangers = vec![Stranger::OtherMaze { name: name("dee"), fingerprint: 0 }];
    let (who, pose) = (|it| Identity { id: Id(2), name: name(it) }, Pose::new(1, HALL, Dir::Up));
    let hit = Hit { shooter: who("cy"), origin: pose, victim: pose };
    let scene = Scene {
        news: vec![Event::Tagged(who("bob")), Event::TaggedBy(hit)],
        ..scene(&World { strangers, ..world([]) })
    };
    assert_golden("news", &screen(&scene, 80, 24));
}

#[test]
fn nothing_gives_away_where_a_hidden_rat_or_its_missile_is() {
    let hiding = |pose| World {
        missiles: vec![MissileInFlight { owner: Id(2), pose }],
        ..world([rat("bob", pose)])
    };
    let (north, south) = (Pose::new(7, 5, Dir::Up), Pose::new(4, 9, Dir::Down));
    assert_eq!(scene(&hiding(north)), scene(&hiding(south)));
}

#[test]
fn rats_in_view_are_highlighted() {
    let highlighted = |pose| {
        let mut world = skirmish();
        world.me.pose = pose;
        let is_lit = |style: Style| style == style.standout();
        let rows = scores(&world, 7).rows.into_iter().filter(|row| is_lit(row[0].style));
        rows.collect::<Frame>().to_string()
    };
    assert_eq!(highlighted(Pose::new(1, HALL, Dir::Right)), " bob                         -5\n");
    assert_eq!(highlighted(Pose::new(2, HALL, Dir::Up)), " cy              (lagging)   21\n");
    assert_eq!(highlighted(Pose::new(1, HALL, Dir::Left)), "");
}

#[test]
fn a_crowd_is_cut_down_to_the_player_and_the_leaders() {
    let others =
        (1..=6).map(|n| Rat { score: n, ..rat(&format!("r{n}"), Pose::new(7, 1, Dir::Up)) });
    let world = world(others);
    let names = |rows| {
        let text = scores(&world, rows).to_string();
        text.lines().map(|line| line.split("  ").next().unwrap()).collect::<String>()
    };
    assert_eq!(names(7), " ann r6 r5 r4 r3 r2 r1");
    assert_eq!(names(6), " ann r6 r5 r4 r3 and 2 more");
}

#[test]
fn a_narrow_terminal_lists_the_keys_that_matter_most() {
    let keys = |width| status::footer(&scene(&world([])), width).to_string();
    assert_eq!(keys(40).trim(), "d forward  s f turn  k fire  q quit");
    assert_eq!(keys(6).trim(), "q quit");
    assert_eq!(keys(5).trim(), "");
}

#[test]
fn no_name_pushes_a_score_out_of_its_column() {
    for name in ["x".repeat(32), "鼠".repeat(10), "e\u{301}".repeat(10), "\u{301}".into()] {
        let rat = Rat { score: i32::MIN, lagging: true, ..rat(&name, Pose::new(7, 1, Dir::Up)) };
        let world = world([rat]);
        let scores = scores(&world, 7);
        assert_eq!(frame::width(&scores.rows[1]), 32, "{name}");
        assert!(scores.to_string().ends_with("(lagging) -2147483648\n"), "{name}");
    }
}

#[test]
fn on_any_terminal_the_views_fit_and_do_not_overlap() {
    for Pos { x: width, y: height } in Size::new(300, 120).positions() {
        let Layout { rats_eye, birds_eye, scores, footer } =
            Layout::new(Size::new(width, height), Maze::SIZE, 2);
        let end = |it: Area| Pos::new(it.origin.x + it.size.width, it.origin.y + it.size.height);
        let precedes =
            |one, other: Area| end(one).x <= other.origin.x || end(one).y <= other.origin.y;
        let mut areas = vec![rats_eye, birds_eye, scores, footer];
        areas.retain(|area| area.size.area() > 0);
        for (index, &area) in areas.iter().enumerate() {
            assert!(end(area).x <= width && end(area).y <= height, "{width}x{height}");
            assert!(
                areas[index + 1..].iter().all(|&later| precedes(area, later)),
                "{width}x{height}"
            );
        }
        assert!(areas.len() == 4 || width < 80 || height < 24, "{width}x{height} lacks a view");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The edge of this maze is floor, and the terminal may be a single cell.
    #[test]
    fn the_rats_eye_fills_its_area_from_anywhere_in_any_maze(
        walls in prop::collection::vec(prop::bool::weighted(0.2), Maze::SIZE.area()),
        (x, y, dir) in (0..32_usize, 0..16_usize, prop::sample::select(&Dir::ALL)),
        (width, height) in (1..60_usize, 1..20_usize),
    ) {
        let grid = crate::grid::Grid::from_fn(Maze::SIZE, |pos| walls[Maze::SIZE.index(pos)]);
        let maze = Maze::parse(&grid.to_string()).unwrap().0;
        let mut world = skirmish();
        world.me.pose = Pose::new(x, y, dir);
        let scene = Scene::new(&maze, &world, None);
        let terminal = Size::new(width, height);
        let expected = Layout::new(terminal, Maze::SIZE, 1).rats_eye;
        for (area, view) in scene.views(&maze, terminal, Palette::Rich) {
            if area == expected {
                let widths: Vec<_> = view.rows.iter().map(Vec::len).collect();
                prop_assert_eq!(widths, vec![area.size.width; area.size.height]);
            }
        }
    }
}
