//! The scores, and how players are told apart in them.

use std::collections::BTreeSet;

use super::{HALL, Viewer, a_match, assert_golden, crowd, hidden, skirmish, watching, world};
use crate::{
    grid::{Dir, Size},
    mazewar::{
        picture::Graphics,
        rules::{Coat, Id, Phase, Pose, Tally, Team},
        screen::layout::Layout,
        view::{Event, Match, Rat, Standing, View},
    },
    ui::{
        Colour, Key, Style,
        frame::{self, Frame},
    },
};

/// The list of scores as a player's screen has it, in a window that gives it so many rows.
fn list(view: View, rows: usize) -> Frame {
    let shown = Viewer::new(view).frame(80, 17 + rows).rows;
    let area = Layout::new(Size::new(80, 16 + rows)).status;
    let part = |row: &Vec<_>| row.iter().copied().skip(area.origin.x).collect::<Vec<_>>();
    shown[area.rows()].iter().map(part).filter(|row| !frame::text(row).trim().is_empty()).collect()
}

/// The table that is printed on leaving a match that has ended with these shots, tags and times tagged.
fn podium(players: &[(&str, [u32; 3])], others: Vec<Rat>) -> String {
    let standing = |&(name, [shots, tags, tagged]): &(&str, [u32; 3])| {
        let (Rat { id, name, .. }, tally) = (hidden(name), Tally { shots, tags, tagged });
        Standing { id, name, tally, team: None, has_left: false }
    };
    let standings = players.iter().map(standing).collect();
    let current_match = a_match(Phase::Over, 0).map(|it| Match { standings, ..it });
    let text = Viewer::new(View { current_match, ..world(others) }).screen.parting_text();
    let rows = text.lines().skip_while(|line| !line.contains("last match")).skip(2);
    Vec::from_iter(rows.map(|row| Vec::from_iter(row.split_whitespace().take(2)).join(" ")))
        .join(", ")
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
            let rows = Viewer::with_graphics(world, graphics).frame(80, 24).rows;
            assert_eq!(rows[16][49].style.ink, rows[17][49].style.ink);
            rows[16][49].style.ink
        };
        assert_eq!(BTreeSet::from_iter((0..colours as u8).map(ink)).len(), colours);
    }
}

#[test]
fn a_rat_that_is_away_is_in_the_scores_but_not_in_view() {
    let mut world = skirmish();
    world.others[0].away = true;
    let without_bob = View { others: world.others[1..].into(), ..world.clone() };
    let picture = |view| Viewer::new(view).picture(80, 24);
    assert_eq!(picture(world.clone()), picture(without_bob));
    assert!(list(world, 7).to_string().contains(" bob                (away)   -5"));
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
        let page = viewer.text(80, 24);
        let listed = (1..=others).filter(|number| page.contains(&format!(" player{number:02} ")));
        assert_eq!(listed.count(), others as usize, "{page}");
        let page = viewer.text(40, 10);
        assert!(page.contains(" ann "), "{page}");
    }
}

#[test]
fn a_place_takes_a_tag_and_never_goes_against_the_scores() {
    let others = || vec![hidden("bob"), hidden("cy")];
    let places =
        |[ann, bob, cy]: [_; 3]| podium(&[("ann", ann), ("bob", bob), ("cy", cy)], others());
    assert_eq!(places([[0, 0, 0], [0, 0, 0], [1, 0, 0]]), "- ann, - bob, - cy");
    assert_eq!(places([[1, 1, 0], [0, 0, 0], [0, 0, 1]]), "1st ann, - bob, - cy");
    assert_eq!(places([[1, 1, 0], [9, 1, 1], [0, 0, 1]]), "1st ann, 2nd bob, - cy");
    assert_eq!(places([[0, 0, 0], [0, 0, 1], [20, 1, 0]]), "- ann, - bob, - cy");
}

#[test]
fn the_podium_leaves_out_those_who_never_played() {
    let away = |name| Rat { away: true, ..hidden(name) };
    let players = [("bob", [1, 1, 0]), ("ann", [0; 3]), ("cy", [0; 3])];
    assert_eq!(podium(&players, vec![away("bob"), away("cy"), hidden("dee")]), "1st bob, - ann");
}

/// Ann and Dee, who has left, are red. Bob is blue, and Cy knows nothing of teams.
fn in_teams(phase: Phase) -> View {
    let mut current = Match { has_teams: true, ..a_match(phase, 61_500).unwrap() };
    for (standing, team) in current.standings.iter_mut().zip([Team::Red, Team::Red, Team::Blue]) {
        standing.team = Some(team);
    }
    View { current_match: Some(current), ..world(skirmish().others) }
}

#[test]
fn teams_show_in_the_fur_the_scores_and_the_podium_even_with_no_colour() {
    let mut over = Viewer::new(in_teams(Phase::Over));
    let screens = [
        Viewer::new(in_teams(Phase::Playing)).text(80, 24),
        Viewer::new(watching(in_teams(Phase::Playing))).text(80, 24),
        over.learn(Event::MatchOver).text(80, 24),
        over.screen.parting_text(),
    ];
    assert_golden("teams", &screens.concat());
}

#[test]
fn team_mates_share_a_colour_that_nobody_else_has() {
    for graphics in [Graphics::Rich, Graphics::Basic] {
        let rows = Viewer::with_graphics(in_teams(Phase::Playing), graphics).frame(80, 24).rows;
        let [ann, dee, bob, cy] = [16, 17, 18, 19].map(|y| rows[y][49].style).map(|style| {
            if style == style.standout() && style.paper != Colour::BLACK {
                style.paper
            } else {
                style.ink
            }
        });
        assert!(ann == dee && BTreeSet::from([ann, bob, cy]).len() == 3, "{graphics:?}");
    }
}
