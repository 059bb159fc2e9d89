//! The feed, the banners and the rest of what tells a player what happened.

use super::{HALL, Viewer, a_match, assert_golden, crowd, hidden, rat, skirmish, who, world};
use crate::{
    grid::{Dir, Pos, Size},
    mazewar::{
        picture::Graphics,
        rules::{Command, MatchLength, Phase, Pose},
        screen::{Reaction, layers::Layer, layout::Layout},
        view::{ChatLine, Event, Hit, Request, View},
    },
    ui::{Colour, Key},
};

/// Cy fires along the hall from x = 12, at Ann, who stands at x = 16 and faces this way.
fn tagged_by_cy(facing: Dir) -> Event {
    let (origin, victim) = (Pose::new(12, HALL, Dir::Right), Pose::new(16, HALL, facing));
    Event::TaggedBy(Hit { shooter: who("cy"), origin, victim })
}

fn chat(from: &str, text: &str) -> Event {
    Event::Chat(ChatLine { from: who(from), number: 1, text: text.parse().unwrap() })
}

#[test]
fn tags_are_told_above_the_corridor_and_notices_above_the_keys() {
    let stranger = "dee is in another maze".into();
    let mut viewer =
        Viewer::new(View { strangers: vec![stranger], ..world([hidden("bob"), hidden("cy")]) });
    viewer.learn(Event::Tagged(who("bob"))).learn(tagged_by_cy(Dir::Right));
    assert_golden("news", &viewer.text(80, 24));
}

#[test]
fn the_feed_tells_of_everybody_and_then_clears() {
    let mut viewer = Viewer::new(skirmish());
    let quiet = viewer.text(200, 60);
    for event in [
        Event::Found(who("bob")),
        Event::Joined(who("cy")),
        Event::Tag { shooter: who("cy"), victim: who("bob") },
        chat("bob", "%s%n that was close"),
        Event::LostContact(who("dee")),
        Event::Left(who("eve")),
    ] {
        viewer.learn(event);
    }
    assert_golden("200x60", &viewer.text(200, 60));
    assert_eq!(viewer.wait(60).text(200, 60), quiet);
    assert_eq!(viewer.screen.deadline(), None);
}

#[test]
fn the_longest_line_of_chat_can_be_read_in_80_by_24_alone_or_in_a_crowd() {
    let words: Vec<_> = (100..140).map(|number| format!("w{number}")).collect();
    for others in [0, 3, 63] {
        let text = Viewer::new(crowd(others)).learn(chat("bob", &words.join(" "))).text(80, 24);
        assert!(words.iter().all(|word| text.contains(word)), "{text}");
    }
}

#[test]
fn a_hit_is_told_from_the_side_that_it_came() {
    let sides = [
        (Dir::Left, "ahead"),
        (Dir::Right, "behind"),
        (Dir::Up, "the left"),
        (Dir::Down, "the right"),
    ];
    for (facing, side) in sides {
        let text = Viewer::new(world([])).learn(tagged_by_cy(facing)).text(80, 24);
        assert!(text.contains(&format!("Tagged by cy from {side}")), "{text}");
    }
}

#[test]
fn the_walls_round_a_new_place_are_lit_for_a_while() {
    for event in [tagged_by_cy(Dir::Up), Event::MatchStarted] {
        let mut viewer = Viewer::with_graphics(world([]), Graphics::Basic);
        let is_lit = |viewer: &mut Viewer, x: usize| {
            viewer.frame(80, 24).rows[HALL + 1][48 + x].style.paper == Colour::YELLOW
        };
        viewer.learn(event);
        assert!(is_lit(&mut viewer, 1) && !is_lit(&mut viewer, 16));
        assert!(!is_lit(viewer.wait(3), 1));
    }
}

#[test]
fn no_banner_clock_feed_or_reload_bar_hides_a_rat() {
    for (width, height) in [(80, 24), (100, 30), (60, 20), (80, 50), (200, 60)] {
        for distance in [1, 2, 5, 29] {
            let mut viewer = Viewer::new(crowd(20));
            viewer.view.reload = skirmish().reload;
            viewer.view.current_match = a_match(Phase::Playing, 9000);
            viewer.view.others.push(rat("bob", Pose::new(1 + distance, HALL, Dir::Left)));
            let mut plain = Viewer::new(world([viewer.view.others[20].clone()]));
            viewer.learn(Event::Tagged(who("cy"))).learn(tagged_by_cy(Dir::Up));
            viewer.learn(chat("cy", &"ha ".repeat(60)));

            let (shown, picture) = (viewer.frame(width, height), plain.picture(width, height));
            let area = Layout::new(Size::new(width, height - 1)).rats_eye;
            let is_rat = |pos: &Pos| "#@".contains(picture.rows[pos.y][pos.x].character);
            let rat: Vec<_> = area.size.positions().filter(is_rat).collect();
            assert!(!rat.is_empty());
            for Pos { x, y } in rat {
                let cell = shown.rows[area.origin.y + y][area.origin.x + x];
                assert_eq!(cell, picture.rows[y][x], "{distance} away:\n{shown}");
            }
        }
    }
}

#[test]
fn a_match_has_a_countdown_a_clock_and_a_podium() {
    let mut viewer = Viewer::new(world(skirmish().others));
    let mut screens = String::new();
    for (phase, remaining) in [(Phase::Countdown, 2400), (Phase::Playing, 61_500), (Phase::Over, 0)]
    {
        viewer.view.current_match = a_match(phase, remaining);
        if phase == Phase::Over {
            viewer.learn(Event::MatchOver);
        }
        screens += &viewer.text(80, 24);
    }
    assert_golden("match", &screens);
}

#[test]
fn the_podium_outlasts_the_keys_of_the_last_fight_but_not_a_later_one() {
    let is_open_after = |seconds, presses_a_key: bool| {
        let mut viewer = Viewer::new(View { current_match: a_match(Phase::Over, 0), ..world([]) });
        viewer.learn(Event::MatchOver).wait(seconds);
        if presses_a_key {
            viewer.press(Key::Char('x'));
        }
        viewer.text(80, 24).contains("Match over")
    };
    assert!(is_open_after(2, true) && !is_open_after(3, true));
    assert!(is_open_after(14, false) && !is_open_after(15, false));
}

#[test]
fn enter_neither_fires_nor_closes_a_new_podium_and_chat_goes_on_over_it() {
    let mut viewer = Viewer::new(View { current_match: a_match(Phase::Over, 0), ..world([]) });
    viewer.learn(Event::MatchOver);
    for key in [Key::Enter, Key::Char('t'), Key::Char('g'), Key::Enter] {
        viewer.press(key);
    }
    assert_eq!(viewer.reactions, [Reaction::Request(Request::Say("g".parse().unwrap()))]);
    assert!(viewer.text(80, 24).contains("Match over"));
}

#[test]
fn one_players_chatter_hides_neither_a_tag_nor_anothers_line() {
    let mut viewer = Viewer::new(world([hidden("bob")]));
    let chatter = |viewer: &mut Viewer| {
        for _ in 0..100 {
            viewer.learn(chat("bob", "spam"));
        }
    };
    for _ in 0..40 {
        chatter(viewer.wait(1));
    }
    chatter(viewer.learn(chat("cy", "good luck")).learn(Event::Tagged(who("bob"))).wait(2));
    let text = viewer.text(80, 24);
    assert!(text.contains("cy: good luck") && text.contains("ann tagged bob"), "{text}");
}

#[test]
fn in_a_match_quitting_takes_a_yes_and_any_other_key_plays_on() {
    let after = |phase, keys: &str| {
        let mut viewer = Viewer::new(View { current_match: a_match(phase, 9000), ..world([]) });
        for key in keys.chars() {
            viewer.press(if key == '\x1b' { Key::Escape } else { Key::Char(key) });
        }
        (viewer.text(80, 24).contains("Quit the match?"), viewer.reactions)
    };
    let about = Reaction::Request(Request::Command(Command::About));
    assert_eq!(after(Phase::Playing, "q"), (true, vec![]));
    assert_eq!(after(Phase::Playing, "qay"), (false, vec![about]));
    assert_eq!(after(Phase::Countdown, "q\x1b"), (false, vec![]));
    for (phase, keys) in [(Phase::Playing, "qy"), (Phase::Playing, "qQ"), (Phase::Over, "q")] {
        assert_eq!(after(phase, keys), (false, vec![Reaction::Quit]), "{keys}");
    }
}

#[test]
fn a_guest_calls_a_match_of_the_length_that_the_host_set() {
    let length = MatchLength::from_seconds(90).unwrap();
    let mut viewer = Viewer::new(View { current_match: a_match(Phase::Over, 0), ..world([]) });
    viewer.screen.fixed_terms = Some(length.into());
    assert!(viewer.text(80, 24).contains("m twice starts a match of 1m30s"));
    assert!(viewer.press(Key::Char('m')).text(80, 24).contains("m again calls a match of 1m30s"));
    viewer.press(Key::Char('m'));
    assert_eq!(viewer.reactions, [Reaction::Request(Request::CallMatch(length.into()))]);
}

#[test]
fn the_bell_rings_for_the_first_friend_of_one_who_waits_and_never_in_a_match() {
    for (current_match, bells) in [(None, 1), (a_match(Phase::Playing, 9000), 0)] {
        let mut viewer = Viewer::new(View { current_match, ..world([]) });
        for name in ["bob", "cy"] {
            viewer.wait(1).view.others.push(hidden(name));
            viewer.learn(Event::Joined(who(name)));
        }
        assert_eq!(viewer.bells, bells);
    }
}

#[test]
fn robots_neither_ring_the_bell_nor_keep_it_from_ringing() {
    let mut viewer = Viewer::new(world([]));
    for (name, bells) in [("bot1", 0), ("bot2", 0), ("botany", 1)] {
        viewer.wait(1).view.others.push(hidden(name));
        assert_eq!(viewer.learn(Event::Joined(who(name))).bells, bells, "{name}");
    }
}

#[test]
fn one_who_starts_with_a_match_reads_the_keys_until_enter() {
    let terms = MatchLength::DEFAULT.into();
    let mut viewer = Viewer::new(world([]));
    viewer.screen.layers.open(Layer::Briefing(terms));
    for key in "dkmt? x".chars().map(Key::Char).chain([Key::Escape, Key::Tab]) {
        let text = viewer.press(key).wait(60).text(80, 24);
        assert!(
            text.contains("step forward") && text.contains("Enter starts a match of 5m"),
            "{text}"
        );
    }
    viewer.view.current_match = a_match(Phase::Playing, 9000);
    assert!(viewer.text(80, 24).contains("Enter joins the match"));
    assert!(!viewer.press(Key::Enter).text(80, 24).contains("step forward"));
    assert_eq!(viewer.reactions, [Reaction::Start(terms)]);
}

#[test]
fn a_podium_that_opens_under_a_line_of_chat_takes_none_of_its_keys() {
    let mut viewer = Viewer::new(View { current_match: a_match(Phase::Over, 0), ..world([]) });
    viewer.press(Key::Char('t')).learn(Event::MatchOver).wait(5);
    let text = viewer.press(Key::Char('m')).press(Key::Enter).text(80, 24);
    assert!(text.contains("Match over"), "{text}");
    assert_eq!(viewer.reactions, [Reaction::Request(Request::Say("m".parse().unwrap()))]);
}
