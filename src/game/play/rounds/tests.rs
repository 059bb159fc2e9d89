//! The words on the screen, for games played on the pure rules.

use std::time::{Duration, Instant};

use super::{Stage, highlights, news::News, scores, status::status_row};
use crate::{
    game::{
        level::Level,
        rules::{Action, Effect, Event, Format, Kind, Newcomer, RealGold, Seat, model::Model},
    },
    grid::Size,
    map::Palette,
    term::Charset,
    ui::frame,
};

fn game(first_to: Option<u32>, names: &[&str]) -> Model {
    let level = Level::find(Some("mine".as_ref())).unwrap();
    let mut model = Model::new(&level, Format::Chase, first_to, 1);
    for name in names {
        let newcomer = Newcomer { name: name.parse().ok(), ..model.newcomer(Kind::Human) };
        model.act(&Action::Join(newcomer)).unwrap();
    }
    model
}

fn seat(number: u32) -> Seat {
    Seat::from_index(number - 1).unwrap()
}

fn palette() -> Palette {
    Palette::new(8, Charset::Ascii)
}

fn scoreboard(model: &Model, columns: usize) -> String {
    frame::text(&scores::scoreboard(model.view(None), &palette(), Charset::Ascii, columns))
}

#[test]
fn the_scoreboard_shows_the_carrier_and_the_wins_needed() {
    let mut model = game(Some(3), &["ann", "bob"]);
    model.real_gold = RealGold::Carried(seat(2));
    model.player_mut(seat(1)).score.wins = 2;
    assert_eq!(scoreboard(&model, 78).trim(), "1 ann *2/3   $2 bob *0/3");
}

#[test]
fn long_names_are_cut_so_that_every_score_shows() {
    let model =
        game(Some(3), &["ann", "Bartholomew Cubbins", "金金金金金金金金", "dee", "Evangeline"]);
    for columns in 50..120 {
        let row = scoreboard(&model, columns);
        let score = if columns >= 60 { "*0/3" } else { "*0" };
        assert!(crate::term::width(&row) <= columns && row.matches(score).count() == 5, "{row}");
    }
    assert!(scoreboard(&model, 78).contains("1 ann *0/3  2 Bartholom *0/3"));
}

#[test]
fn the_parting_standings_rank_by_matches_once_one_is_won() {
    let mut model = game(Some(3), &["ann", "bob"]);
    model.player_mut(seat(1)).score.wins = 1;
    let table = |model: &Model| scores::overall(model.view(None), &palette()).to_string();
    assert!(table(&model).contains("1st  ann     1\n"));
    model.player_mut(seat(2)).score.matches_won = 2;
    assert!(table(&model).contains("1st  bob        2\n 2nd  ann        0  1 win in the latest"));
}

#[test]
fn equal_names_are_told_apart_and_we_are_you() {
    let model = game(None, &["ann", "ann", "ann"]);
    let (view, mut news) = (model.view(Some(seat(1))), News::new(palette()));
    for (thief, victim) in [(2, 3), (3, 1), (1, 2)] {
        let [who, from] = [thief, victim].map(|number| view.who(seat(number)));
        news.report(Event::Stole { who, from }, view, Instant::now());
    }
    let expected = "ann (2) stole the gold from ann (3)\nann (3) stole the gold from you\n\
                    You stole the gold from ann (2)\n";
    assert_eq!(news.feed.frame(Size::new(78, 8)).to_string(), expected);
}

#[test]
fn the_status_row_says_what_to_do() {
    let mut model = game(Some(3), &["ann", "bob"]);
    model.real_gold = RealGold::Carried(seat(2));
    let says = |me, stage| frame::text(&status_row(model.view(me), stage, None, &palette(), 78));
    assert_eq!(says(None, Stage::Countdown(2)).trim(), "First to 3. Round 1 starts in 2");
    assert!(says(Some(seat(1)), Stage::Playing).contains("bob has the gold: steal it!"));
    assert!(says(Some(seat(2)), Stage::Playing).contains("run for an exit!"));
    assert!(says(None, Stage::Playing).ends_with("1-5 follow  ? help  Q quit"));
}

#[test]
fn protection_shows_for_as_long_as_it_lasts() {
    let mut model = game(None, &["ann", "bob"]);
    let end = model.now + Duration::from_secs(1);
    model.real_gold = RealGold::Carried(seat(2));
    model.apply(Effect::ProtectUntil(end));
    for (now, is_protected) in [(model.now, true), (end, false)] {
        model.now = now;
        let view = model.view(Some(seat(1)));
        let status = frame::text(&status_row(view, Stage::Playing, None, &palette(), 78));
        assert_eq!(status.contains("is safe"), is_protected);
        assert_eq!(highlights(view, Stage::Playing).carrier.unwrap().is_protected, is_protected);
    }
}
