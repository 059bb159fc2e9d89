//! What players learn of each other.

use nix::sys::signal::Signal;

use crate::{
    arena::{Arena, MAP_COLUMN, Player, start},
    support::Terminal,
};

#[test]
fn a_tag_is_announced_to_both_in_the_middle_of_the_view_and_then_clears() {
    let arena = Arena::new();
    let (ann, bob) = (arena.join("ann 5 6 n"), arena.join("bob 7 6 s"));
    ann.wait_to_see("bob");
    bob.wait_to_see("ann");
    ann.send("k");

    let players = [(&ann, "You tagged bob"), (&bob, "Tagged by ann")];
    for (player, news) in players {
        player.wait_until(news, |player| {
            let middle: String = player.lines()[11].chars().skip(15).take(16).collect();
            middle.contains(news)
        });
    }
    for (player, news) in players {
        player.wait_for_score("ann", 10);
        player.wait_for_score("bob", -5);
        player.wait_for_no(news);
    }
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
    ann.wait_for("bob is in another maze");
    assert_eq!(ann.score_row("bob"), None);
}

#[test]
fn a_crowd_is_counted_until_there_is_room_to_list_it() {
    let ann = Arena::new().join("ann 5 6 n --bots 12 --time-interval 60000");
    ann.wait_for("and 7 more");
    ann.resize(30, 80);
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
