//! The words on the screen, for games played on the pure rules.

use std::time::{Duration, Instant};

use super::{Theme, Viewer, board, layout::Layout, news::News, scores, status::status_row};
use crate::{
    game::{
        drivers::simulated::MemoryGame,
        maps::level::Level,
        rules::{Effect, Event, Format, Kind, PersonId, Phase, RealGold, Seat, Snapshot},
    },
    grid::{Pos, Size},
    ui::{Charset, Surface, Viewport, frame},
};

fn game(first_to: Option<u32>, names: &[&str]) -> MemoryGame {
    let level = Level::find(Some("mine".as_ref())).unwrap();
    let mut game = MemoryGame::new(&level, Format::Chase, first_to, 1);
    for name in names {
        game.join(Kind::Human, name.parse().ok()).unwrap();
    }
    game
}

fn seat(number: u32) -> Seat {
    Seat::from_index(number - 1).unwrap()
}

fn theme() -> Theme {
    Theme::new(8, Charset::Ascii)
}

fn scoreboard(game: &MemoryGame, columns: usize) -> String {
    frame::text(&scores::scoreboard(&game.snapshot(None), &theme(), columns))
}

#[test]
fn the_scoreboard_shows_the_carrier_and_the_wins_needed() {
    let game = game(Some(3), &["ann", "bob"]);
    game.apply(Effect::RealGold(RealGold::Carried(seat(2))));
    game.change_score(0, |it| it.wins = 2);
    assert_eq!(scoreboard(&game, 78).trim(), "1 ann *2/3   $2 bob *0/3");
}

#[test]
fn long_names_are_cut_so_that_every_score_shows() {
    let game =
        game(Some(3), &["ann", "Bartholomew Cubbins", "金金金金金金金金", "dee", "Evangeline"]);
    for columns in 50..120 {
        let row = scoreboard(&game, columns);
        let score = if columns >= 60 { "*0/3" } else { "*0" };
        assert!(crate::ui::width(&row) <= columns && row.matches(score).count() == 5, "{row}");
    }
    assert!(scoreboard(&game, 78).contains("1 ann *0/3  2 Bartholom *0/3"));
}

#[test]
fn the_parting_standings_rank_by_matches_once_one_is_won() {
    let game = game(Some(3), &["ann", "bob"]);
    game.change_score(0, |it| it.rounds_won = 1);
    let table = |game: &MemoryGame| scores::overall(&game.snapshot(None), &theme()).to_string();
    assert!(table(&game).contains("1st  ann     1\n"));
    game.change_score(1, |it| it.matches_won = 2);
    assert!(table(&game).contains("1st  bob        2\n 2nd  ann        0  1 round won"));
}

#[test]
fn equal_names_are_told_apart_and_we_are_you() {
    let game = game(None, &["ann", "ann", "ann"]);
    let (snapshot, mut news) = (game.snapshot(Some(PersonId(1))), News::new(theme()));
    news.learn_names(&snapshot);
    for (thief, victim) in [(2, 3), (3, 1), (1, 2)] {
        let steal = Event::Stole { number: seat(thief), from: seat(victim) };
        news.report(&steal, &snapshot, Instant::now());
    }
    let expected = "ann (2) stole the gold from ann (3)\nann (3) stole the gold from you\n\
                    You stole the gold from ann (2)\n";
    assert_eq!(news.feed.frame(Size::new(78, 8)).to_string(), expected);
}

#[test]
fn news_names_whoever_had_the_seat_then_though_it_has_changed_hands() {
    let (before, after) =
        (game(None, &["ann"]).snapshot(None), game(None, &["bob"]).snapshot(None));
    let [ann, bob] = [&before, &after].map(|it| it.players[0].who.clone());
    let mut news = News::new(theme());
    news.learn_names(&before);
    for event in [
        Event::Won { number: seat(1), round: 1, ends_match: false },
        Event::Left { who: ann, dropped: None, makes_way: false },
        Event::Joined { who: bob, at: Pos::default(), is_bot: false },
        Event::Away { number: seat(1), away: true },
    ] {
        news.report(&event, &after, Instant::now());
    }
    let expected = "ann won round 1!\nann left\nbob joined\nbob is away\n";
    assert_eq!(news.feed.frame(Size::new(78, 8)).to_string(), expected);
}

#[test]
fn the_status_row_says_what_to_do() {
    let game = game(Some(3), &["ann", "bob"]);
    game.apply(Effect::RealGold(RealGold::Carried(seat(2))));
    let says = |me, phase| {
        frame::text(&status_row(
            &Snapshot { phase, starts_in: Some(Duration::from_secs(2)), ..game.snapshot(me) },
            &Viewer::new(theme()),
            78,
        ))
    };
    assert_eq!(says(None, Phase::Countdown).trim(), "First to 3. Round 1 starts in 2");
    assert!(says(Some(PersonId(1)), Phase::Playing).contains("bob has the gold: steal it!"));
    assert!(says(Some(PersonId(2)), Phase::Playing).contains("run for an exit!"));
    assert!(says(None, Phase::Playing).ends_with("1-5 follow  ? help  Q quit"));
}

#[test]
fn protection_shows_for_as_long_as_it_lasts() {
    let mut game = game(None, &["ann", "bob"]);
    let end = game.now + Duration::from_secs(1);
    game.apply(Effect::RealGold(RealGold::Carried(seat(2))));
    game.apply(Effect::Protection(crate::game::rules::Protection {
        until: end,
        is_challenged: false,
    }));
    for (now, is_protected) in [(game.now, true), (end, false)] {
        game.now = now;
        let snapshot = Snapshot { phase: Phase::Playing, ..game.snapshot(Some(PersonId(1))) };
        let status = frame::text(&status_row(&snapshot, &Viewer::new(theme()), 78));
        assert_eq!(status.contains("is safe"), is_protected);
    }
}

/// A chase in play on this map, with the gold and the players where they are given.
fn scene(map: &str, gold: &[Pos], players: &[Pos]) -> Snapshot {
    let mut game = MemoryGame::new(&Level::parse(map).unwrap(), Format::Chase, None, 1);
    for &pos in players {
        let id = game.join(Kind::Human, None).unwrap();
        game.apply(Effect::Place(game.seat_of(id).unwrap(), Some(pos)));
    }
    Snapshot { gold: gold.into(), phase: Phase::Playing, ..game.snapshot(None) }
}

fn board_in(room: Size, snapshot: &Snapshot) -> Vec<String> {
    let view = Viewport::open(snapshot.settings.size, room).following(snapshot.players[0].pos);
    let mut surface = Surface::new(room, 8, Charset::Ascii);
    let layout = Layout { board: surface.area(), ..Layout::new(room, snapshot.settings.size) };
    board::draw(snapshot, &theme(), view, &layout, &mut surface);
    (0..room.height).map(|y| frame::text(&surface.row(y))).collect()
}

#[test]
fn a_large_window_has_figures_with_names_that_hide_no_gold() {
    let map = "1\n********\n*      *\n*       \n*      *\n********";
    let mut snapshot = scene(map, &[Pos::new(5, 1)], &[Pos::new(2, 2), Pos::new(5, 2)]);
    snapshot.players[0].who.name = "ann".parse().unwrap();
    snapshot.players[1].who.name = "金bob".parse().unwrap();
    let mut surface = Surface::new(Size::new(240, 50), 8, Charset::Ascii);
    Viewer::new(theme()).draw(&snapshot, surface.size(), &mut surface);
    let shown = surface.to_string();
    let inside = shown.lines().map(str::trim).filter(|row| row.starts_with("###")).skip(2).take(5);
    let expected = [
        "###             _    ###",
        "###   ann      (G)   ###",
        "###   -1-      -2-   >>>",
        "###   / \\      / \\   >>>",
        "###            bob   ###",
    ];
    assert_eq!(Vec::from_iter(inside), expected);
}

#[test]
fn exits_the_carrier_and_our_own_digit_show_without_colour_and_hide_no_gold() {
    let mut snapshot = scene("1\n******\n      \n******", &[Pos::new(3, 1)], &[Pos::new(2, 1); 3]);
    let row = |snapshot: &Snapshot| board_in(Size::new(6, 3), snapshot).remove(1);
    assert_eq!(row(&snapshot), "< 1G >");
    snapshot.carrier = Some(seat(3));
    assert_eq!(row(&snapshot), "<$3G >");
    snapshot.protection = Some(Duration::from_secs(1));
    assert_eq!(row(&snapshot), "<(3G >");
    (snapshot.me, snapshot.phase) = (Some(seat(2)), Phase::Countdown);
    assert_eq!(row(&snapshot), "<>2G >");
}

#[test]
fn the_offside_line_shows_and_so_does_whoever_is_offside() {
    let mut snapshot =
        scene("1\n*********\n        *\n*********", &[], &[Pos::new(2, 1), Pos::new(6, 1)]);
    (snapshot.offside_line, snapshot.me) = (Some(4), Some(seat(1)));
    let status =
        |snapshot: &Snapshot| frame::text(&status_row(snapshot, &Viewer::new(theme()), 78));
    assert_eq!(board_in(Size::new(9, 3), &snapshot)[1], "< 1 . 2 #");
    assert!(status(&snapshot).contains("get past the dots"));
    (snapshot.carrier, snapshot.players[0].is_offside) = (Some(seat(2)), true);
    assert_eq!(board_in(Size::new(9, 3), &snapshot)[1], "<x1x.$2$#");
    assert!(status(&snapshot).contains("you are offside"));
}

#[test]
fn marks_on_the_frame_point_to_exits_and_to_the_gold_or_its_carrier() {
    let (wall, floor) = ("*".repeat(19), format!("*{}*\n", " ".repeat(39)));
    let map = format!("1\n{wall}   {wall}\n{}{wall}***{wall}", floor.repeat(19));
    let (gold, players) = ([(1, 10), (39, 19)], [(20, 10), (35, 10)]);
    let [gold, players] = [gold, players].map(|pair| pair.map(|(x, y)| Pos::new(x, y)));
    let mut snapshot = scene(&map, &gold, &players);
    let searching = ["+----E----+", "|         |", "g    1    |", "|         |", "+--------g+"];
    assert_eq!(board_in(Size::new(11, 5), &snapshot), searching);
    snapshot.carrier = Some(seat(2));
    let chasing = ["+----E----+", "|         |", "|    1    $", "|         |", "+---------+"];
    assert_eq!(board_in(Size::new(11, 5), &snapshot), chasing);
}

#[test]
fn a_match_that_waits_says_for_whom_and_the_queue_shows_to_all() {
    let game = game(Some(3), &["ann", "bob", "cy", "dee", "eve", "fay", "gus"]);
    game.apply(Effect::ReadyFor(0, 1));
    let says = |id| {
        let row = status_row(&game.snapshot(Some(PersonId(id))), &Viewer::new(theme()), 78);
        frame::text(&row).trim().to_owned()
    };
    assert_eq!(says(1), "First to 3. Waiting for bob and 3 more (30 s at most)");
    assert_eq!(says(2), "First to 3. Press Enter when you are ready (30 s at most)");
    assert!(says(7).starts_with("You are 2nd in line"));
    assert!(scoreboard(&game, 78).ends_with("5 eve *0/3  next: fay +1"));
}
