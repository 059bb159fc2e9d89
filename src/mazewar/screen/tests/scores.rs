//! The scores, and how players are told apart in them.

use std::collections::BTreeSet;

use super::{HALL, Viewer, assert_golden, crowd, hidden, skirmish, world};
use crate::{
    grid::{Dir, Size},
    mazewar::{
        picture::Graphics,
        rules::{
            maze::Pose,
            player::{Coat, Id},
        },
        view::{Rat, View},
    },
    term::{Key, Style},
    ui::{frame, frame::Frame},
};

fn list(world: View, rows: usize) -> Frame {
    Viewer::new(world).scene().status.scores.list(Size::new(32, rows))
}

#[test]
fn rats_in_view_are_highlighted() {
    let highlighted = |pose| {
        let mut world = skirmish();
        world.me.as_mut().unwrap().pose = pose;
        let is_lit = |style: Style| style == style.standout();
        let rows = list(world, 7).rows.into_iter().filter(|row| is_lit(row[0].style));
        rows.collect::<Frame>().to_string()
    };
    assert_eq!(highlighted(Pose::new(1, HALL, Dir::Right)), " bob                         -5\n");
    assert_eq!(highlighted(Pose::new(2, HALL, Dir::Up)), " cy              (lagging)   21\n");
    assert_eq!(highlighted(Pose::new(1, HALL, Dir::Left)), "");
}

#[test]
fn a_crowd_is_cut_down_to_the_player_and_the_leaders() {
    let names = |rows| {
        let text = list(crowd(4), rows).to_string();
        text.lines().map(|line| line.split("  ").next().unwrap()).collect::<String>()
    };
    assert_eq!(names(5), " ann player04 player03 player02 player01");
    assert_eq!(names(4), " ann player04 player03 and 2 more");
}

#[test]
fn no_name_pushes_a_score_out_of_its_column() {
    for name in ["x".repeat(32), "鼠".repeat(10), "e\u{301}".repeat(10), "\u{301}".into()] {
        let scores = list(world([Rat { score: i32::MIN, lagging: true, ..hidden(&name) }]), 7);
        assert_eq!(frame::width(&scores.rows[1]), 32, "{name}");
        assert!(scores.to_string().ends_with("(lagging) -2147483648\n"), "{name}");
    }
}

#[test]
fn equal_names_end_in_as_much_of_their_ids_as_tells_them_apart() {
    let long = "x".repeat(32);
    let rats =
        [("bob", 0x1a00_0000), ("bob", 0x2b31_0000), ("bob", 0x2b32_0000), ("cy", 0x1a00_0001)];
    let rats = rats.into_iter().chain([(&*long, 0x4400_0000), (&*long, 0x5500_0000)]);
    let text =
        list(world(rats.map(|(name, id)| Rat { id: Id(id), ..hidden(name) })), 7).to_string();
    let names: Vec<_> = text.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(names[..5], ["ann", "bob#1a", "bob#2b31", "bob#2b32", "cy"]);
    assert!(names[5].ends_with("x~#44") && names[6].ends_with("x~#55"), "{text}");
}

#[test]
fn each_coat_has_a_colour_of_its_own_which_its_owner_sees_too() {
    for (graphics, colours) in [(Graphics::Rich, Coat::COUNT), (Graphics::Basic, Coat::BASIC)] {
        let ink = |number| {
            let coat = Coat::new(number).unwrap();
            let mut world = world([Rat { coat, ..hidden("bob") }]);
            world.me.as_mut().unwrap().coat = coat;
            let entries = Viewer::with_graphics(world, graphics).scene().status.scores.0;
            assert_eq!(entries[0].label.style.ink, entries[1].label.style.ink);
            entries[0].label.style.ink
        };
        assert_eq!(BTreeSet::from_iter((0..colours as u8).map(ink)).len(), colours);
    }
}

#[test]
fn a_rat_that_is_away_is_in_the_scores_but_not_in_view() {
    let mut world = skirmish();
    world.others[0].away = true;
    let scene = Viewer::new(world).scene();
    assert!(scene.sight.sprites.iter().all(|(_, sprite)| !sprite.is_rat()));
    assert!(
        scene.status.scores.list(Size::new(21, 7)).to_string().contains(" bob     (away)   -5")
    );
}

#[test]
fn the_whole_scoreboard() {
    let page = |world| Viewer::new(world).press(Key::Tab).text(80, 24);
    assert_golden("scoreboard", &(page(skirmish()) + &page(crowd(63))));
}

#[test]
fn the_whole_scoreboard_has_every_player_in_80_by_24_and_ours_in_less() {
    for others in 0..64 {
        let mut viewer = Viewer::new(crowd(others));
        viewer.press(Key::Tab);
        let (_, page) = viewer.layers(80, 24).pop().unwrap();
        assert!(page.size().width <= 80 && page.size().height <= 23, "{page}");
        assert_eq!(page.to_string().matches(" player").count(), others as usize, "{page}");
        let (_, page) = viewer.layers(40, 10).pop().unwrap();
        assert!(page.size().height <= 9 && page.to_string().contains(" ann "), "{page}");
    }
}
