//! Keys, the mouse and peeking. Their timing is tested beside the screen, on a clock of its own.

use crate::{
    arena::{Arena, Player},
    support::Terminal,
};

// What xterm sends.
const UP: &str = "\x1bOA";
const DOWN: &str = "\x1bOB";
const RIGHT: &str = "\x1bOC";
const LEFT: &str = "\x1bOD";
const PRESS_LEFT: &str = "\x1b[<0;9;9M";
const RELEASE_LEFT: &str = "\x1b[<0;9;9m";
const CLICK_MIDDLE: &str = "\x1b[<1;9;9M\x1b[<1;9;9m";
const PRESS_RIGHT: &str = "\x1b[<2;9;9M";
const RELEASE_RIGHT: &str = "\x1b[<2;9;9m";

#[test]
fn letters_digits_and_arrows_all_steer() {
    let ann = Arena::new().join("ann 5 6 n");
    for [forward, back, left, right, about] in
        [["d", " ", "s", "f", "a"], ["6", "\x1b", "5", ",", "4"], [UP, DOWN, LEFT, RIGHT, "a"]]
    {
        let steps = [
            (forward, 6, '►'),
            (left, 6, '▲'),
            (about, 6, '▼'),
            (right, 6, '◄'),
            (about, 6, '►'),
            (back, 5, '►'),
        ];
        for (key, x, arrow) in steps {
            ann.send(key);
            ann.wait_for_arrow(x, 6, arrow);
        }
    }
}

#[test]
fn k_enter_and_the_middle_button_each_fire_a_missile_that_the_map_follows() {
    let arena = Arena::new();
    for trigger in ["k", "\r", CLICK_MIDDLE] {
        let ann = arena.join("ann 1 6 n");
        ann.send(trigger);
        ann.wait_for_score("ann", -1);
        // All that was drawn counts, so the test need not look while the missile flies.
        ann.wait_until("the missile in two cells", |ann| {
            String::from_utf8_lossy(&ann.output()).matches('•').count() >= 2
        });
    }
}

#[test]
fn a_key_peeks_round_a_corner_without_being_seen() {
    let arena = Arena::new();
    let (ann, bob) = (arena.join("ann 9 6 n"), arena.join("bob 10 2 e"));
    let _cy = arena.join("cy 10 11 w");
    ann.wait_to_lose_sight_of("bob");

    ann.send("j");
    ann.wait_to_see("bob");
    ann.send("l");
    ann.wait_to_see("cy");
    ann.wait_for("Peeking right until the next key");
    assert!(!ann.sees("bob"));
    assert_eq!(ann.map_at(9, 6), '►');
    bob.wait_to_lose_sight_of("ann");

    ann.send("d");
    ann.wait_for_arrow(10, 6, '►');
    ann.wait_to_lose_sight_of("cy");
    bob.wait_to_see("ann");
}

#[test]
fn a_button_peeks_for_as_long_as_it_is_held_and_the_rat_keeps_still() {
    let arena = Arena::new();
    let ann = arena.join("ann 9 6 n");
    let _others = (arena.join("bob 10 2 e"), arena.join("cy 10 11 w"));
    for (press, release, name) in
        [(PRESS_LEFT, RELEASE_LEFT, "bob"), (PRESS_RIGHT, RELEASE_RIGHT, "cy")]
    {
        ann.send(press);
        ann.wait_to_see(name);
        // The press is sent again, since a key would end a peek that began long ago.
        ann.send(format!("{press}dsk{CLICK_MIDDLE}{release}"));
        ann.wait_to_lose_sight_of(name);
    }
    ann.send(" ");
    ann.wait_for_arrow(8, 6, '►');
    assert_eq!(ann.score("ann"), Some(0));
}

#[test]
fn a_click_too_quick_to_see_leaves_no_peek_behind() {
    let ann = Arena::new().join("ann 5 6 n");
    ann.send(format!("{PRESS_LEFT}{RELEASE_LEFT}{PRESS_RIGHT}{RELEASE_RIGHT}d"));
    ann.wait_for_arrow(6, 6, '►');
}

#[test]
fn a_peek_whose_release_never_comes_gives_way_to_a_key() {
    let ann = Arena::new().join("ann 9 6 n");
    ann.send(PRESS_LEFT);
    ann.wait_for("Peeking left");
    ann.wait_until("the rat turn", |ann| {
        ann.send("sf");
        !ann.shows("Peeking")
    });
}

#[test]
fn no_wheel_or_side_button_peeks_or_fires() {
    let ann = Arena::new().join("ann 5 6 n");
    for button in (64..=67).chain(128..=131) {
        ann.send(format!("\x1b[<{button};9;9M"));
    }
    ann.send("d");
    ann.wait_for_arrow(6, 6, '►');
    assert_eq!(ann.score("ann"), Some(0));
}

#[test]
fn a_held_key_keeps_the_rat_running_until_another_turns_it() {
    let ann = Arena::new().join("ann 1 6 n");
    let is_past_column_4 = |ann: &Terminal, arrow| (5..=30).any(|x| ann.map_at(x, 6) == arrow);
    ann.wait_until("a run", |ann| {
        ann.send("d");
        is_past_column_4(ann, '►')
    });
    ann.send("s");
    ann.wait_until("the turn", |ann| is_past_column_4(ann, '▲'));
}

#[test]
fn a_flurry_of_clicks_leaves_no_peek_behind() {
    let ann = Arena::new().join("ann 5 6 n");
    for clicks in 1..=8 {
        ann.send(format!("{PRESS_LEFT}{RELEASE_LEFT}").repeat(clicks) + "d");
        ann.wait_for_arrow(5 + clicks, 6, '►');
    }
}

#[test]
fn a_peeking_rat_is_tagged_where_it_stands_and_stops_peeking() {
    let arena = Arena::new();
    let (ann, bob) = (arena.join("ann 9 6 n"), arena.join("bob 8 6 n"));
    bob.wait_to_see("ann");
    ann.send(PRESS_LEFT);
    ann.wait_for("Peeking left until you let go");
    bob.send("k");
    ann.wait_for_score("ann", -5);
    ann.wait_for("q quit");
}

#[test]
fn ctrl_s_does_not_freeze_the_game() {
    let ann = Arena::new().join("ann 5 6 n");
    ann.send("\x13d");
    ann.wait_for_arrow(6, 6, '►');
}

#[test]
fn keys_that_piled_up_in_a_stall_make_no_jump() {
    let ann = Arena::new().join("ann 5 6 n");
    ann.send("d".repeat(100) + "tdone\r");
    ann.wait_for("ann: done");
    ann.wait_for_arrow(7, 6, '►');
    ann.send("s");
    ann.wait_for_arrow(7, 6, '▲');
}
