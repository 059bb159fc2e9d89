//! A recording's lines are anybody's text.

use std::{fs, time::Duration};

use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use super::{a_match, maze, skirmish, surface, who};
use crate::{
    mazewar::{
        lines::Line,
        picture::Graphics,
        rules::{MatchLength, Phase},
        screen::replay::Replay,
        simulated::{Entrant, Simulation},
        view::{ChatLine, Event, Moment, View},
    },
    recording::{BadLine, Cursor, Game, Recording},
    run::Playback,
    strength::Strength,
};

fn view_and_events() -> (View, Vec<Event>) {
    let (world, current_match) = (skirmish(), a_match(Phase::Countdown, 2000));
    let others = world.rats().cloned().collect();
    let events = vec![
        Event::Tag { shooter: who("cy"), victim: who("bob") },
        Event::Chat(ChatLine { from: who("bob"), number: 1, text: "%s \"é".parse().unwrap() }),
        Event::Away(who("cy")),
        Event::MatchCalled { length: MatchLength::DEFAULT },
        Event::MatchOver,
    ];
    (View { others, missiles: world.missiles, current_match, ..View::default() }, events)
}

fn first_line() -> Value {
    let (view, events) = view_and_events();
    json!(Line::for_spectator(&Moment { time: Duration::ZERO, view, events }).with_maze(&maze()))
}

fn shown(line: &Value) -> Result<String, BadLine> {
    let mut surface = surface(80, 24, Graphics::Plain);
    Replay::new(&line.to_string(), &surface)?.draw(Duration::ZERO, &mut surface);
    Ok(surface.to_string())
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

#[test]
fn a_line_holds_all_that_a_spectator_is_shown() {
    let line: Line = serde_json::from_str(&first_line().to_string()).unwrap();
    assert_eq!(line.maze().unwrap(), maze());
    assert_eq!(line.read(&maze()).unwrap(), view_and_events());
}

#[test]
fn a_rat_outside_the_maze_and_a_name_that_holds_an_escape_are_refused() {
    for (field, value, cause) in
        [("x", json!(32), "not on the floor"), ("name", json!("\x1b[2J"), "U+001B")]
    {
        let mut line = first_line();
        line["others"][0][field] = value;
        assert!(shown(&line).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn after_a_jump_the_screen_is_as_it_would_have_been_in_play() {
    let robot = |name: &str| Entrant { name: name.parse().unwrap(), robot: Some(Strength::Medium) };
    let entrants = ["ann", "bob", "cy", "dee"].map(robot).into();
    let mut game = Simulation::new(&maze(), "80s".parse().unwrap(), entrants, 1);
    game.record();
    while game.advance() {}
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, game.into_recording().unwrap().unwrap()).unwrap();
    let recording = Recording::open(file.path(), Game::Mazewar).unwrap();

    let blank = || surface(120, 60, Graphics::Plain);
    let mut replays = [(); 2].map(|()| Replay::new(recording.first_line(), &blank()).unwrap());
    let [mut played, mut jumped] =
        replays.each_mut().map(|it| Cursor::new(&recording, it).unwrap());
    let mut tags_shown = 0;
    for time in (5..90).step_by(10).map(Duration::from_secs) {
        played.play_to(time).unwrap();
        jumped.jump_to(time).unwrap();
        let [in_play, after_jump] = [&mut played, &mut jumped].map(|cursor| {
            let mut surface = blank();
            cursor.game.draw(time, &mut surface);
            surface.to_string()
        });
        assert_eq!(after_jump, in_play, "at {time:?}");
        tags_shown += in_play.matches(" tagged ").count();
    }
    assert!(tags_shown > 8, "the feed had too little to tell them apart");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..super::seeded() })]

    #[test]
    fn any_value_in_any_field_is_shown_harmlessly_or_refused(
        field: Index,
        value in prop_oneof![
            prop::sample::select(&[0, 11, 12, 31, 32, u32::MAX as u64, u64::MAX]).prop_map(Value::from),
            Just(json!(i32::MIN)),
            Just(Value::Null),
            "[\x1b\u{202e}\u{301}n0 *]{0,40}".prop_map(Value::from),
        ],
    ) {
        let mut line = first_line();
        let mut leaves = leaves(&mut line);
        **field.get_mut(&mut leaves) = value;
        let text = shown(&line).unwrap_or_default();
        prop_assert!(!text.contains(['\x1b', '\u{202e}']), "{:?}", text);
    }
}
