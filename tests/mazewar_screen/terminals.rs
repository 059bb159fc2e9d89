//! Terminals of every kind and size.

use std::collections::BTreeSet;

use crate::{
    arena::{Arena, MAP_COLUMN, Player, start},
    support::Terminal,
};

/// The palette entries used as paper, which is where the picture is.
fn colours(terminal: &Terminal) -> BTreeSet<u8> {
    let screen = terminal.screen();
    let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
    let index = |(row, column)| match screen.cell(row, column)?.bgcolor() {
        vt100::Color::Idx(index) => Some(index),
        _ => None,
    };
    cells.filter_map(index).collect()
}

/// Ann looks at a rat next to her, on this kind of terminal.
fn facing_a_rat(term: &str, locale: &str) -> (Terminal, Terminal) {
    let arena = Arena::new();
    let ann = start(arena.command("ann 8 6 n").env("TERM", term).env("LC_ALL", locale));
    let zoe = arena.join("Zoë 9 6 s");
    ann.wait_for(" Zo");
    (ann, zoe)
}

#[test]
fn many_colours_give_half_blocks_in_many_shades() {
    let (ann, _zoe) = facing_a_rat("xterm-256color", "C.UTF-8");
    assert!(ann.shows("▄"));
    assert!(colours(&ann).len() > 12, "{:?}", colours(&ann));
}

#[test]
fn eight_colours_give_half_blocks_and_stippling() {
    for term in ["xterm", "linux"] {
        let (ann, _zoe) = facing_a_rat(term, "C.UTF-8");
        ann.wait_until("walls, an eye, and fur in the colour of Zoë's name", |ann| {
            let name = ann.screen().cell(17, MAP_COLUMN as u16 + 1).unwrap().fgcolor();
            matches!(name, vt100::Color::Idx(fur) if colours(ann).is_superset(&[fur, 4, 6, 7].into()))
        });
        assert!(ann.shows("▄") && ann.shows("░"), "{term}");
    }
}

#[test]
fn a_locale_without_unicode_gets_only_ascii() {
    let (ann, _zoe) = facing_a_rat("xterm-256color", "C");
    ann.wait_to_see("Zo?");
    assert!(ann.shows("@@@@"), "no pupil");
    assert_eq!(ann.map_at(8, 6), '>');
    assert!(ann.lines().concat().is_ascii());
    ann.send("k?");
    ann.wait_for("+11 for a tag");
    assert!(ann.lines().concat().is_ascii());
}

#[test]
fn with_no_color_a_player_can_still_find_and_tag_a_rat() {
    let arena = Arena::new();
    let ann = start(arena.command("ann 8 6 n").env("NO_COLOR", "1"));
    let _bob = arena.join("bob 9 6 s");
    ann.wait_to_see("bob");
    assert!(ann.shows("@@@@") && ann.screen().cell(6, MAP_COLUMN as u16 + 8).unwrap().inverse());
    ann.send("k");
    ann.wait_for("You tagged bob");
    assert_eq!(colours(&ann), BTreeSet::new());
}

#[test]
fn a_terminal_without_colour_gets_plain_characters_and_highlights() {
    let (ann, _zoe) = facing_a_rat("vt100", "C.UTF-8");
    ann.wait_to_see("Zoë");
    assert!(ann.shows("@@@@") && !ann.shows("▄"));
    assert_eq!(colours(&ann), BTreeSet::new());
}

#[test]
fn a_tall_terminal_stacks_the_views_and_shrinking_it_leaves_no_trace() {
    let ann = Arena::new().join("ann 5 6 n");
    let before = ann.lines();
    ann.resize(60, 80);
    ann.wait_until("the map and then the scores below the view", |ann| {
        let row_of = |text| ann.lines().iter().position(|line| line.contains(text));
        [row_of("►"), row_of("(you)"), row_of("q quit")] == [Some(41), Some(51), Some(59)]
    });
    ann.resize(24, 80);
    // Row 22 may have gained a notice that nobody else is playing.
    ann.wait_until("the first screen again", |ann| ann.lines()[..22] == before[..22]);
}

#[test]
fn the_game_goes_on_at_any_size() {
    let arena = Arena::new();
    let bob = arena.join("bob 10 2 e");
    let ann = Terminal::spawn(&mut arena.command("ann 9 6 n"), 2, 2);
    bob.wait_to_lose_sight_of("ann");
    for (rows, columns) in [(2, 200), (200, 2), (3, 7), (17, 50), (100, 300)] {
        ann.resize(rows, columns);
        ann.send("d");
        bob.wait_to_see("ann");
        ann.send(" ");
        bob.wait_to_lose_sight_of("ann");
    }
    ann.resize(24, 80);
    ann.wait_for_arrow(9, 6, '►');
}

#[test]
fn a_terminal_that_will_not_do_is_refused_in_words() {
    let arena = Arena::new();
    for term in ["dumb", "no-such-terminal"] {
        let mut ann = Terminal::spawn(arena.command("ann").env("TERM", term), 24, 80);
        assert_eq!(ann.wait_for_exit().code(), Some(1));
        assert!(ann.stderr().contains(term), "{}", ann.stderr());
    }
    let piped = arena.command("ann").output().unwrap();
    assert_eq!(piped.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&piped.stderr).contains("needs a terminal"));
}
