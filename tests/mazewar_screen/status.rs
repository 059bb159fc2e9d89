//! What players learn of each other.

use nix::sys::signal::Signal;

use crate::{
    arena::{Arena, MAP_COLUMN, Player, start},
    support::Terminal,
};

#[test]
fn a_tag_is_announced_to_both_above_the_corridor_and_to_a_third_in_the_feed() {
    let arena = Arena::new();
    let (ann, bob, cy) =
        (arena.join("ann 5 6 n"), arena.join("bob 7 6 n"), arena.join("cy 1 14 n"));
    ann.wait_to_see("bob");
    bob.wait_for_score("ann", 0);
    cy.wait_for_score("ann", 0);
    cy.wait_for_score("bob", 0);
    ann.send("k");

    let players = [(&ann, "You tagged bob"), (&bob, "Tagged by ann from behind")];
    for (player, banner) in players {
        player.wait_until(banner, |player| player.lines()[6].contains(banner));
    }
    cy.wait_for("ann tagged bob");
    for (player, banner) in players {
        player.wait_for_score("ann", 10);
        player.wait_for_score("bob", -5);
        player.wait_for_no(banner);
    }
}

#[test]
fn the_feed_tells_of_arrivals_and_lost_contact() {
    let arena = Arena::new();
    let ann = arena.join("ann 5 6 n");
    ann.wait_for("nobody heard yet on");
    let bob = arena.join("bob 7 6 s");
    ann.wait_for("bob joined");
    ann.wait_for_no("nobody heard yet on");
    bob.wait_for("ann is here");
    bob.signal(Signal::SIGKILL);
    ann.wait_for("Lost contact with bob");
}

#[test]
fn a_line_of_chat_is_typed_in_the_key_bar_and_reaches_everyone_as_text() {
    let arena = Arena::new();
    let (ann, bob) = (arena.join("ann 5 6 n"), arena.join("bob 7 6 s"));
    ann.wait_to_see("bob");
    ann.send("tquick %s 鼠x\x7f");
    ann.wait_until("the draft", |ann| ann.lines()[23].starts_with("Say: quick %s 鼠  "));
    ann.send("\r");
    for player in [&ann, &bob] {
        player.wait_for("ann: quick %s 鼠");
    }
    assert_eq!((ann.map_at(5, 6), ann.score("ann")), ('►', Some(0)));
}

#[test]
fn the_reload_bar_shows_for_as_long_as_the_missile_flies() {
    let ann = Arena::new().join("ann 20 6 n");
    ann.send("k");
    ann.wait_for(" reload ");
    ann.wait_for_no(" reload ");
    ann.send("k");
    ann.wait_for_score("ann", -2);
}

#[test]
fn equal_names_get_the_same_suffixes_on_every_screen() {
    let arena = Arena::new();
    let players = [arena.join("ann 5 6 n"), arena.join("ann 7 6 s")];
    let [one, other] = players.each_ref().map(|player| {
        let label = |row: usize| Some(player.lines()[row].split_once("ann#")?.1[..2].to_owned());
        player.wait_until("two suffixes", |_| label(16).and(label(17)).is_some());
        [label(16), label(17)]
    });
    assert_eq!((&one[0], &one[1]), (&other[1], &other[0]));
}

#[test]
fn tab_shows_all_64_players_and_a_question_mark_the_rules() {
    // She faces a wall, since rats in view would change as they settle on their coats.
    let ann = Arena::new().join("ann 5 6 e --bots 63 --time-interval 4000000000");
    ann.wait_for("and 58 more");
    let before = ann.lines()[8..16].to_vec();
    ann.send("\t");
    ann.wait_until("them all", |ann| (1..=63).all(|bot| ann.shows(&format!(" bot{bot} "))));
    ann.wait_for(" of 64");
    ann.send("?");
    ann.wait_for("+11 for a tag");
    ann.send("?");
    ann.wait_until("the game again", |ann| ann.lines()[8..16] == before);
}

#[test]
fn an_incoming_missile_rims_the_view_in_red_until_the_rat_steps_aside() {
    let arena = Arena::new();
    let (ann, bob) = (arena.join("ann 10 6 n"), arena.join("bob 30 6 s"));
    let is_alarmed = |player: &Terminal| {
        player.screen().cell(11, 0).unwrap().bgcolor() == vt100::Color::Idx(196)
    };
    ann.wait_to_see("bob");
    assert!(!is_alarmed(&ann));
    bob.send("k");
    ann.wait_until("the alarm", is_alarmed);
    ann.send("sd");
    ann.wait_for_arrow(10, 5, '▲');
    ann.wait_until("calm", |ann| !is_alarmed(ann));
}

#[test]
fn a_silent_player_is_marked_as_lagging_until_it_speaks() {
    let arena = Arena::new();
    let (ann, bob) = (arena.join("ann 5 6 n"), arena.join("bob 7 6 s"));
    ann.wait_to_see("bob");
    bob.signal(Signal::SIGSTOP);
    ann.wait_for("(lagging)");
    bob.signal(Signal::SIGCONT);
    ann.wait_until("bob back", |ann| ann.sees("bob") && !ann.shows("(lagging)"));
}

#[test]
fn a_player_in_another_maze_is_reported_and_not_listed() {
    let arena = Arena::new();
    let (ann, _bob) = (arena.join("ann 5 6 n"), start(&mut arena.outsider("bob")));
    ann.wait_for("bob is in another maze: warren");
    assert_eq!(ann.score_row("bob"), None);
}

#[test]
fn a_crowd_is_counted_until_there_is_room_to_list_it() {
    let ann = Arena::new().join("ann 5 6 n --bots 12 --time-interval 60000");
    ann.wait_for("and 7 more");
    ann.resize(31, 80);
    ann.wait_until("all twelve", |ann| (1..=12).all(|bot| ann.shows(&format!(" bot{bot} "))));
}

#[test]
fn odd_names_are_shown_as_they_are_and_leave_the_scores_in_line() {
    let arena = Arena::new();
    let ann = arena.join("ann 5 6 n");
    let names = ["%s%n%9999d", "鼠鼠鼠", "Zoe\u{308}", &"W".repeat(32), &"鼠".repeat(10)];
    let _others = names.map(|name| arena.join(name));
    for shown in ["%s%n%9999d", "鼠鼠鼠 ", "Zoe\u{308}", &"W".repeat(24), &"鼠".repeat(10)] {
        ann.wait_for(shown);
    }
    ann.wait_until("six scores in one column", |ann| {
        let screen = ann.screen();
        (16..22).all(|row| screen.cell(row, MAP_COLUMN as u16 + 30).unwrap().contents() == "0")
    });
}

#[test]
fn a_format_string_in_the_news_is_only_text() {
    let arena = Arena::new();
    let (ann, _victim) = (arena.join("ann 5 6 n"), arena.join("%n%s鼠 6 6 s"));
    ann.wait_to_see("%n%s鼠");
    ann.send("k");
    ann.wait_for("You tagged %n%s鼠");
}
