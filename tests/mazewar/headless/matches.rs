//! `--match`, between real processes. The simulator has the harder stories.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    harness::{Game, Player, Process, corridor},
    headless::line_where,
};

fn match_in(phase: &str, player: &Player) -> Value {
    line_where(&player.process, |line| line["match"]["phase"] == phase)["match"].take()
}

#[test]
fn a_match_outlives_its_caller_and_ends_with_one_podium() {
    let game = Game::in_maze(corridor(30));
    let mut bob = game.join("bob");
    let ann = game.join("ann --match 4s");
    let countdown = match_in("countdown", &bob);
    assert!(countdown["remaining_ms"].as_u64().unwrap() <= 3000, "{countdown}");

    // A latecomer's own call gives way to the match that is on.
    let cat = game.join("cat --match 1h");
    match_in("playing", &bob);
    // Had she gone before play began, she would not be in the standings.
    ann.process.signal(Signal::SIGKILL);
    bob.send("left fire");
    let [first, second] = [&bob, &cat].map(|player| {
        let is_final = |it: &Value| it["phase"] == "over" && it["standings"][0]["left"] == true;
        line_where(&player.process, |line| is_final(&line["match"]))["match"].take()
    });
    assert_eq!(first, second);
    let rows = first["standings"].as_array().unwrap().iter();
    let rows: Vec<_> = rows.map(|row| format!("{} {}", row["name"], row["score"])).collect();
    assert_eq!(rows, [r#""ann" 0"#, r#""cat" 0"#, r#""bob" -1"#]);
}

#[test]
fn the_clock_prints_one_line_a_second() {
    let ann = Game::new().join("ann --match 1s");
    let mut lines = 0;
    line_where(&ann.process, |line| {
        lines += 1;
        line["match"]["phase"] == "over"
    });
    assert!((2..=5).contains(&lines), "{lines} lines for 3, 2, 1, play and the end");
}

#[test]
fn a_guests_login_calls_no_match_and_its_call_has_the_hosts_length() {
    let game = Game::new();
    let mut ann = game.join("ann --guest --match 90s");
    game.wait_for_end_of_joining();
    ann.send("wait wait match");
    let before = line_where(&ann.process, |line| line["commands"] == 2);
    assert_eq!(
        (&before["match"], &match_in("countdown", &ann)["seconds"]),
        (&Value::Null, &90.into())
    );
}

#[test]
fn in_a_match_steps_are_delayed_to_the_top_speed_and_none_is_dropped() {
    let mut ann = Game::new().join("ann --match 1m");
    match_in("playing", &ann);
    ann.send(&["forward back"; 3].join(" "));
    let clock = |count| {
        let line = line_where(&ann.process, |line| line["commands"] == count);
        line["match"]["remaining_ms"].as_u64().unwrap()
    };
    let times = [1, 2, 3, 4, 5, 6].map(clock);
    assert!(times.windows(2).all(|pair| pair[0] - pair[1] >= 200), "{times:?}");
}

#[test]
fn a_bad_duration_is_refused_with_examples() {
    for duration in ["0s", "90", "soon", "13h"] {
        let arguments = format!("--headless --match {duration}");
        let mut process = Process::spawn(&mut Game::new().command(&arguments));
        assert_eq!(process.finish(), (2, vec![]));
        assert!(process.stderr().contains("from 1s to 12h, written like 90s"));
    }
}

#[test]
fn each_row_of_the_standings_has_its_team_or_null() {
    for (option, expected) in [("--teams", r#""blue" "red""#), ("", "null null")] {
        let ann = Game::new().join(&format!("ann --bots 1 --match 1m {option}"));
        let playing = match_in("playing", &ann);
        let rows = playing["standings"].as_array().unwrap();
        let mut teams: Vec<_> =
            rows.iter().map(|row| row.get("team").unwrap().to_string()).collect();
        teams.sort();
        assert_eq!(teams.join(" "), expected);
    }
}
