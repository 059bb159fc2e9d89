//! Beginning together, the queue for a seat, and coming back, on real screens.

use goldchase::cell::G_GOLD;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    game::{ROOM, TestGame},
    player::Player,
    program::Program,
    support::Terminal,
    tracer::Tracer,
};

fn rings(terminal: &Terminal) -> usize {
    terminal.output().iter().filter(|&&byte| byte == 7).count()
}

/// Waits until the game lists them, so that the next one is behind.
fn queue_up(game: &TestGame, name: &str, place: &str) -> Terminal {
    let terminal = game.launch(&format!("--guest --name {name}"));
    terminal.wait_for(&format!("You are {place} in line"));
    terminal
}

#[test]
fn a_match_shows_the_keys_until_everybody_is_ready_and_rings_for_a_friend() {
    let game = TestGame::new(ROOM);
    let ann = game.join_with("--chase --first-to 1 --name ann");
    ann.wait_until("the wait", |it| {
        it.shows("Press Enter") && it.shows("steal it") && it.shows("stop")
    });
    assert_eq!(rings(&ann), 0);
    let bob = game.join_with("--name bob");
    ann.wait_until("the bell", |it| rings(it) == 1);
    ann.send("\r");
    ann.wait_for("Waiting for bob");
    bob.wait_for("s at most");
    bob.send("\r");
    ann.wait_for("Round 1: find the real gold");
    let _cy = game.join_with("--name cy");
    ann.wait_for("cy joined");
    assert_eq!((rings(&ann), rings(&bob)), (1, 0));
}

#[test]
fn a_program_is_told_when_the_start_comes_nearer() {
    let game = TestGame::new(ROOM);
    let ann = game.join_with("--rounds");
    let program = Program::join(&game, "");
    assert!(program.start["starts_in_ms"].as_u64().unwrap() > 3000);
    ann.send("\r");
    assert!(program.wait_for("board")["starts_in_ms"].as_u64().unwrap() <= 3000);
}

#[test]
fn watchers_queue_in_order_chat_and_take_freed_seats_in_any_kind_of_game() {
    for (arguments, heard) in
        [("--rounds", "fay (watching): hi"), ("", "fay, who is watching, says: hi")]
    {
        let game = TestGame::new(ROOM);
        let ann = game.join_with(arguments);
        let mut programs = Vec::from([(); 4].map(|()| Program::join(&game, "")));
        let (fay, gus) = (queue_up(&game, "fay", "1st"), queue_up(&game, "gus", "2nd"));
        assert_eq!(game.status()["waiting"], json!(["fay", "gus"]));
        ann.wait_until("the queue", |it| it.shows("2 watching") || it.shows(" +1"));
        fay.send("thi\r");
        ann.wait_for(heard);
        gus.wait_for("fay (watching): hi");
        assert_eq!(programs[0].wait_for("said")["number"], 0);

        drop(programs.remove(1));
        gus.wait_for("You are 1st in line");
        let fay = Player::seated(fay);
        fay.wait_until("the bell", |it| rings(it) == 1);
        assert_eq!(fay.digit, '3');
    }
}

#[test]
fn a_kill_after_any_store_of_leaving_keeps_the_queue_in_order() {
    for stores in (1..).step_by(3) {
        let game = TestGame::new(ROOM);
        let mut programs = Vec::from([(); 5].map(|()| Program::join(&game, "--rounds")));
        let _queue =
            [("fay", "1st"), ("gus", "2nd"), ("hal", "3rd")].map(|it| queue_up(&game, it.0, it.1));
        let victim = programs.remove(0);
        let tracer = Tracer::hold_program_with_semaphore(&game, &victim, "quit");
        let is_midway = (0..stores).all(|_| tracer.to_next_store(&game));
        tracer.kill();
        let is_mended = || {
            let status = game.status();
            status["players"][0]["name"] == "fay" && status["waiting"] == json!(["gus", "hal"])
        };
        assert!(crate::support::happens(is_mended), "{}", game.status());
        game.only(G_GOLD);
        // Seating the next takes long to single-step. The tests of the rules cover the rest of it.
        if !is_midway || stores > 9 {
            return assert!(stores > 4, "a departure of only {stores} stores");
        }
    }
}

#[test]
fn a_guest_who_only_watches_is_shown_and_outstays_the_last_player() {
    let game = TestGame::new(ROOM);
    let ann = game.join_with("--rounds --name ann");
    let watcher = game.launch("--watch --guest --name bob");
    ann.wait_for("watching: bob");
    ann.quit();
    watcher.wait_for("ann left");
    let _cy = game.join_with("--name cy");
    watcher.wait_for("cy joined");
}

#[test]
fn a_player_who_is_away_drops_the_gold_and_comes_back_to_their_seat_and_score() {
    let game = TestGame::new(ROOM);
    let (ann, bob) = (game.join_with("--rounds --name ann"), Program::join(&game, ""));
    game.skip_countdown();
    game.win(&ann);
    game.skip_countdown();
    let gold = game.take_real_gold(&ann);
    ann.signal(Signal::SIGUSR1);
    assert_eq!(bob.wait_for("away"), json!({"event": "away", "number": 1, "away": true}));
    assert_eq!(bob.wait_for("dropped")["dropped"], json!([gold.1, gold.0]));
    assert_eq!(game.only(G_GOLD), gold);
    ann.signal(Signal::SIGUSR2);
    assert_eq!(bob.wait_for("away")["away"], false);
    ann.wait_for("1 ann ★1");
}

#[test]
fn a_player_of_a_plain_game_who_is_away_has_left() {
    let game = TestGame::new(ROOM);
    let (mut ann, bob) = (game.join(), game.join());
    ann.signal(Signal::SIGUSR1);
    assert!(ann.wait_for_exit().success());
    bob.wait_for_players("2");
}
