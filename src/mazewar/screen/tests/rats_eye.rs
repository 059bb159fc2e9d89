use super::{HALL, Viewer, assert_golden, missile, rat, world};
use crate::{
    grid::Dir,
    mazewar::{picture::Graphics, rules::Pose, view::View},
    ui::{
        Colour,
        frame::{Cell, Frame},
    },
};

const PALETTES: [Graphics; 3] = [Graphics::Rich, Graphics::Basic, Graphics::Plain];

fn view(world: &View, graphics: Graphics) -> Frame {
    Viewer::with_graphics(world.clone(), graphics).picture(80, 24)
}

fn bob_at(distance: usize, dir: Dir) -> View {
    world([rat("bob", Pose::new(1 + distance, HALL, dir))])
}

/// Each view under its title, in plain characters.
fn gallery<'a>(worlds: impl IntoIterator<Item = (&'a str, View)>) -> String {
    let titled = |(title, world)| format!("{title}\n{}\n", view(&world, Graphics::Plain));
    worlds.into_iter().map(titled).collect()
}

#[test]
fn corridors() {
    let from = |x, dir| {
        let mut world = world([]);
        world.me.as_mut().unwrap().pose = Pose::new(x, HALL, dir);
        world
    };
    let views = [
        ("Openings to the left, to the right and to both sides", from(1, Dir::Right)),
        ("Standing at a crossing", from(7, Dir::Right)),
        ("A room on the left", from(19, Dir::Right)),
        ("A dead end", from(28, Dir::Right)),
        ("Facing a wall", from(10, Dir::Up)),
    ];
    assert_golden("corridors", &gallery(views));
}

#[test]
fn rats() {
    let views = [
        ("Facing us", bob_at(1, Dir::Left)),
        ("Facing left", bob_at(1, Dir::Up)),
        ("Facing away", bob_at(2, Dir::Right)),
        ("Facing right", bob_at(4, Dir::Down)),
        ("Facing us from the far end", bob_at(29, Dir::Left)),
    ];
    assert_golden("rats", &gallery(views));
}

#[test]
fn missiles() {
    let with = |missile| View { missiles: vec![missile], ..bob_at(6, Dir::Left) };
    let views = [
        ("Bob's, coming", with(missile("bob", 3, Dir::Left))),
        ("Ours, going", with(missile("ann", 3, Dir::Right))),
    ];
    assert_golden("missiles", &gallery(views));
}

#[test]
fn all_four_facings_look_different_at_every_distance() {
    for graphics in PALETTES {
        for distance in 1..=29 {
            let mut seen = vec![view(&world([]), graphics)];
            for dir in Dir::ALL {
                let view = view(&bob_at(distance, dir), graphics);
                assert!(!seen.contains(&view), "{graphics:?}, {distance} away, {dir:?}");
                seen.push(view);
            }
        }
    }
}

#[test]
fn rats_shrink_with_distance() {
    let fur = |distance| {
        view(&bob_at(distance, Dir::Right), Graphics::Plain).to_string().matches('#').count()
    };
    let sizes = [1, 2, 3, 5, 9].map(fur);
    assert!(sizes.is_sorted_by(|near, far| near > far), "{sizes:?}");
}

#[test]
fn a_rat_does_not_hide_the_one_behind_it_or_which_way_that_one_faces() {
    for (near, far) in (1..=29).flat_map(|far| (1..far).map(move |near| (near, far))) {
        let mut seen = Vec::new();
        for dir in [Dir::Left, Dir::Right] {
            let mut world = bob_at(near, Dir::Left);
            world.others.push(rat("cy", Pose::new(1 + far, HALL, dir)));
            seen.push(view(&world, Graphics::Rich));
        }
        assert!(seen[0] != seen[1], "{near} and {far} away");
    }
}

#[test]
fn rats_behind_us_or_round_a_corner_are_not_drawn() {
    let mut alone = world([]);
    alone.me.as_mut().unwrap().pose.pos.x = 6;
    let others = vec![rat("bob", Pose::new(5, HALL, Dir::Up)), rat("cy", Pose::new(7, 5, Dir::Up))];
    let stalked = View { others, ..alone.clone() };
    assert_eq!(view(&stalked, Graphics::Rich), view(&alone, Graphics::Rich));
}

#[test]
fn only_a_missile_in_view_that_flies_at_us_gives_a_red_rim() {
    let has_rim = |missile| {
        // Even a rat that hides the missile itself does not hide the rim.
        let mut world = View { missiles: vec![missile], ..bob_at(4, Dir::Left) };
        world.me.as_mut().unwrap().pose.pos.x = 4;
        view(&world, Graphics::Basic).rows[10][0].style.paper == Colour::RED
    };
    assert!(has_rim(missile("bob", 30, Dir::Left)));
    assert!(!has_rim(missile("bob", 7, Dir::Up)));
    assert!(!has_rim(missile("bob", 7, Dir::Right)));
    assert!(!has_rim(missile("bob", 2, Dir::Right)), "one from behind gives no warning");
    assert!(!has_rim(missile("ann", 7, Dir::Left)));
}

#[test]
fn walls_darken_with_depth() {
    let mut world = world([]);
    world.me.as_mut().unwrap().pose.pos.x = 8;
    let view = view(&world, Graphics::Rich);
    let top = |cell: &Cell| {
        if "▀█".contains(cell.character) { cell.style.ink } else { cell.style.paper }
    };
    let mut shades: Vec<_> = view.rows[11][23..].iter().map(top).collect();
    assert!(shades[1] >= Colour(232), "the far end is not one of the greys: {shades:?}");
    shades.sort();
    shades.dedup();
    assert!(shades.len() >= 4, "{shades:?}");
}
