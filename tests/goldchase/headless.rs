//! `--headless`, and the example bot that plays through it.

use std::{fs, io::Write, process::Command, thread};

use goldchase::cell::{G_FOOL, G_GOLD};
use nix::sys::signal::{Signal, kill};
use serde_json::{Value, json};

use crate::{
    game::{BINARY, EXIT, ROOM, TestGame, text},
    program::{Program, cell_of, gold_of},
    support::happens,
};

#[test]
fn start_describes_the_board_with_all_gold_alike() {
    let game = TestGame::new(ROOM);
    let (_ann, bob) = (Program::join(&game, "--name ann"), Program::join(&game, "--name bob"));
    let player = |number: u8, name| {
        let (y, x) = game.only(1 << (number - 1));
        json!({"number": number, "x": x, "y": y, "name": name, "bot": false, "wins": 0})
    };
    let expected = json!({
        "event": "start", "me": 2, "walls": Vec::from_iter(ROOM.lines().skip(1)),
        "gold": Vec::from_iter(game.find(G_GOLD | G_FOOL).into_iter().map(|(y, x)| [x, y])),
        "players": [player(1, "ann"), player(2, "bob")],
        "carrier": null, "round": 1, "starts_in_ms": 0,
        "rounds": false, "chase": false, "first_to": null,
    });
    assert_eq!(bob.start, expected);
}

#[test]
fn a_plain_game_gives_each_result_and_tells_the_others_no_secret() {
    let game = TestGame::new(ROOM);
    let (mut winner, other) = (Program::join(&game, "--name ann"), Program::join(&game, ""));
    assert_eq!(winner.walk(&game, game.find(G_FOOL)[0]), "fools_gold");
    assert_eq!(winner.walk(&game, EXIT), "moved");
    assert_eq!(winner.ask("left"), json!({"event": "reply", "result": "blocked", "x": 0, "y": 3}));
    winner.win(&game);
    assert!(winner.wait_for_exit().success());

    let mut news = other.lines_until("left");
    news.retain(|line| line["event"] != "moved");
    assert_eq!(news.len(), 3, "{news:?}");
    assert!(news[..2].iter().all(|line| line["event"] == "found" && line["gold"].is_null()));
    assert_eq!(news[2], json!({"event": "left", "number": 1, "name": "ann", "dropped": null}));
}

#[test]
fn events_follow_another_player_from_arrival_to_death() {
    let game = TestGame::new(ROOM);
    let (observer, other) = (Program::join(&game, ""), Program::join(&game, "--name Zoë"));
    let joined = observer.next();
    assert_eq!((&joined["name"], cell_of(&joined)), (&json!("Zoë"), game.only(other.bit())));
    let gold = other.take_real_gold(&game);
    assert_eq!(cell_of(&observer.wait_for("found")), gold);
    other.walk(&game, EXIT);
    while cell_of(&observer.wait_for("moved")) != EXIT {}
    drop(other);
    assert_eq!(observer.wait_for("left")["dropped"], json!([0, 3]));
}

#[test]
fn every_line_gets_one_reply_in_order_and_bad_ones_an_error() {
    let game = TestGame::new(ROOM);
    let mut program = Program::join(&game, "");
    program.walk(&game, EXIT);
    let (overlong, wordy) = ("x".repeat(100_000), format!("say {}", "é".repeat(111)));
    let bad = ["", "jump", "left left", "say", "\0\x1b[2J", &overlong, &wordy];
    program.send(&format!("{}\nLEFT\r\n right \nSay\thi\nquit\nup", bad.join("\n")));
    for line in bad {
        let reply = program.next();
        assert!(reply["result"] == "error" && reply["error"].is_string(), "{line:.9}: {reply}");
    }
    for result in ["blocked", "moved", "said", "quit"] {
        assert_eq!(program.next()["result"], result);
    }
    assert!(program.wait_for_exit().success() && game.files().is_empty());
}

#[test]
fn the_end_of_input_leaves_the_game_after_the_last_reply() {
    let game = TestGame::new(ROOM);
    let mut program = Program::join(&game, "--rounds");
    program.take_input().write_all(b"up\ndown\nup").unwrap();
    game.skip_countdown();
    assert!((0..3).all(|_| program.next()["event"] == "reply"));
    assert!(program.wait_for_exit().success() && game.files().is_empty());
}

#[test]
fn what_is_said_reaches_the_others_as_text() {
    for format in ["", "--rounds"] {
        let game = TestGame::new(ROOM);
        let ann = Program::join(&game, &format!("--name ann {format}"));
        let bob = Program::join(&game, "");
        assert_eq!(ann.ask("say 100% \x1b[2J\"金\"")["result"], "said");
        let text = "100% ?[2J\"金\"";
        let said =
            json!({"event": "said", "number": 1, "name": "ann", "text": text, "private": false});
        assert_eq!(bob.next(), said);
    }
}

#[test]
fn a_program_that_stops_reading_holds_nobody_up_and_catches_up_from_the_board() {
    let game = TestGame::new(ROOM);
    let sleeper = Program::join(&game, "--rounds");
    kill(sleeper.pid(), Signal::SIGSTOP).unwrap();
    // More arrivals and departures than the ring of events holds.
    assert!((0..33).all(|_| game.output("--headless").status.success()));
    let finder = Program::join(&game, "");
    let gold = finder.take_real_gold(&game);
    kill(sleeper.pid(), Signal::SIGCONT).unwrap();
    let board = sleeper.wait_for("board");
    assert_eq!((&board["carrier"], gold_of(&board)), (&json!(2), game.find(G_FOOL)));
    assert_eq!(cell_of(&board["players"][1]), gold);
}

#[test]
fn an_attentive_player_hears_all_of_a_burst_of_chat() {
    let game = TestGame::new(ROOM);
    let (listener, talker) = (Program::join(&game, "--rounds"), Program::join(&game, ""));
    talker.send(&Vec::from_iter((0..100).map(|number| format!("say {number}"))).join("\n"));
    assert!(
        (0..100).all(|number| listener.wait_for("said")["text"] == number.to_string().as_str())
    );
}

#[test]
fn wait_is_answered_and_moves_nobody() {
    let game = TestGame::new(ROOM);
    let program = Program::join(&game, "");
    let here = game.only(program.bit());
    for reply in [program.ask("wait"), program.ask("WAIT")] {
        assert_eq!((&reply["result"], cell_of(&reply)), (&json!("waited"), here));
    }
}

#[test]
fn a_program_that_only_writes_is_not_read_without_bound_and_can_be_stopped() {
    let game = TestGame::new(ROOM);
    let mut program = Program::join(&game, "");
    let mut input = program.take_input();
    let writer = thread::spawn(move || {
        (0..1_000_000).take_while(|_| input.write_all(b"?\n").is_ok()).count()
    });
    let written = || {
        let counts = fs::read_to_string(format!("/proc/{}/io", program.pid())).unwrap();
        counts.lines().find_map(|it| it.strip_prefix("wchar: ")?.parse::<u64>().ok()).unwrap()
    };
    // The pipe holds 64 kB.
    assert!(happens(|| written() > 57_000));
    kill(program.pid(), Signal::SIGTERM).unwrap();
    assert_eq!(program.wait_for_exit().code(), Some(143));
    assert!(writer.join().unwrap() < 100_000 && game.files().is_empty());
}

#[test]
fn the_example_bot_wins_every_kind_of_game() {
    for arguments in ["mine", "--chase --bots 1 --pace 600000"] {
        let game = TestGame::new(ROOM);
        let mut python = Command::new("python3");
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/goldchase_bot.py")).arg(BINARY);
        python.args(game.command(&format!("--headless {arguments}")).get_args());
        let output = python.current_dir(&game.folder).output().unwrap();
        assert_eq!(text(&output.stdout), "won\n", "{}", text(&output.stderr));
        game.wait_until_gone();
    }
}

#[test]
fn a_private_message_is_marked_as_such() {
    let game = TestGame::new(ROOM);
    let (program, human) = (Program::join(&game, ""), game.join());
    human.send("m1psst\r");
    let said = program.wait_for("said");
    assert_eq!((&said["text"], &said["private"]), (&json!("psst"), &Value::Bool(true)));
}

#[test]
fn a_player_who_came_and_went_unseen_is_announced_before_leaving() {
    let game = TestGame::new(ROOM);
    let observer = Program::join(&game, "");
    kill(observer.pid(), Signal::SIGSTOP).unwrap();
    assert!(game.output("--headless --name ann").status.success());
    kill(observer.pid(), Signal::SIGCONT).unwrap();
    let lines = observer.lines_until("left");
    assert_eq!([&lines[0]["event"], &lines[0]["name"]], ["joined", "ann"]);
}
