//! `kill -9` and SIGSTOP, which no process sees coming.

use std::fs;

use goldchase::cell::{G_ANYP, G_FOOL, G_GOLD};
use nix::sys::{
    inotify::{AddWatchFlags, InitFlags, Inotify},
    signal::Signal,
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{
    game::{ROOM, TestGame, beside, open_map},
    player::Player,
    program::{Program, cell_of, gold_of},
    support::happens,
    tracer::Tracer,
};

fn kill(mut player: Player) {
    player.signal(Signal::SIGKILL);
    player.wait_for_exit();
}

/// The survivor needs no key to be alone with exactly one real gold, and can then play.
fn assert_recovered(game: &TestGame, survivor: &Player) {
    survivor.wait_for_players(&survivor.digit.to_string());
    survivor.wait_until("the semaphore back", |_| game.semaphore_value() == 1);
    game.only(G_ANYP);
    game.only(G_GOLD);
    game.assert_can_move(survivor);
}

#[test]
fn a_killed_carrier_drops_the_gold_and_frees_the_seat() {
    let game = TestGame::new(ROOM);
    let (victim, survivor) = (game.join(), game.join());
    game.take_real_gold(&victim);
    game.assert_can_move(&victim);
    let last_stood = game.only(victim.bit());
    kill(victim);
    survivor.wait_to_see('G', last_stood);
    assert_recovered(&game, &survivor);

    let successor = game.join();
    assert!(successor.digit == '1' && successor.shows("no gold yet"));
    successor.quit();
    survivor.quit();
    assert!(game.files().is_empty());
}

#[test]
fn a_kill_after_any_store_of_a_move_onto_the_real_gold_is_repaired() {
    for stores in 0.. {
        let game = TestGame::new(ROOM);
        let (victim, survivor) = (game.join(), game.join());
        let mut keys = game.route(game.only(victim.bit()), game.only(G_GOLD));
        let last_key = keys.pop().unwrap();
        game.walk(&victim, keys.chars().fold(game.only(victim.bit()), beside));

        let tracer = Tracer::hold_with_semaphore(&game, &victim, last_key);
        let is_midway = (0..stores).all(|_| tracer.to_next_store(&game));
        tracer.kill();
        assert_recovered(&game, &survivor);
        if !is_midway {
            return assert!(stores > 4, "a move of only {stores} stores");
        }
    }
}

/// So small that walks are short even at top speed. The exit is on the left.
const CORRIDOR: &str = "1\n*****\n    *\n*****\n";

/// Kills a program after every `stride`th store of one command in turn, beside an earlier joiner.
/// `prepare` gets both, and returns the command. The survivor must then be alone with exactly one
/// real gold, and what it has read from the ring of events must add up to the true board.
fn kill_between_stores(
    arguments: &str,
    stride: usize,
    prepare: impl Fn(&TestGame, &Program, &Program) -> &'static str,
) {
    for stores in (1..).step_by(stride) {
        let game = TestGame::new(CORRIDOR);
        let (survivor, victim) =
            (Program::join(&game, arguments), Program::join(&game, "--name vic"));
        let command = prepare(&game, &survivor, &victim);
        let tracer = Tracer::hold_program_with_semaphore(&game, &victim, command);
        let is_midway = (0..stores).all(|_| tracer.to_next_store(&game));
        tracer.kill();

        let lines = survivor.lines_until("left");
        assert!(happens(|| game.semaphore_value() == 1));
        let board = lines.iter().rfind(|line| line["event"] == "board");
        assert!(board.is_some() || !is_midway, "nobody was told of the repair: {lines:?}");
        assert!(lines.iter().all(|line| line["event"] != "said" || line["text"] == LONG_TEXT));
        let truth = Program::join(&game, "").start.clone();
        let carried = usize::from(truth["carrier"] == 1);
        assert_eq!((game.find(G_GOLD).len() + carried, game.find(G_FOOL).len()), (1, 0));
        assert_eq!(gold_of(&truth), game.find(G_GOLD));
        assert_eq!(cell_of(&truth["players"][0]), game.only(survivor.bit()));
        let dropped = &lines[lines.len() - 1]["dropped"];
        if !dropped.is_null() {
            assert_eq!(*dropped, truth["gold"][0]);
        } else if let Some(board) = board {
            assert_eq!((&board["gold"], &board["carrier"]), (&truth["gold"], &truth["carrier"]));
        }
        if !is_midway {
            return assert!(stores > 4, "a command of only {stores} stores");
        }
    }
}

#[test]
fn a_kill_after_any_store_of_a_steal_leaves_the_real_gold_exactly_once() {
    kill_between_stores("--chase", 1, |game, carrier, thief| {
        let last_step = thief.approach(game, carrier.take_real_gold(game));
        game.skip_protection();
        last_step
    });
}

#[test]
fn a_kill_in_the_middle_of_a_win_still_leads_to_a_round_with_gold() {
    // A win takes long to single-step. The tests of the rules try a death after each of its effects.
    kill_between_stores("--first-to 1", 4, |game, _, winner| {
        if winner.take_real_gold(game) != (1, 0) {
            winner.walk(game, (1, 0));
        }
        "left"
    });
}

const LONG_SAY: &str = "say this takes several stores";
const LONG_TEXT: &str = LONG_SAY.split_at("say ".len()).1;

#[test]
fn a_kill_after_any_store_of_an_event_publishes_all_of_it_or_none() {
    kill_between_stores("--rounds", 1, |_, _, _| LONG_SAY);
}

#[test]
fn any_start_removes_this_users_dead_games_and_no_living_one() {
    let [dead, living, half_removed, started] = [(); 4].map(|()| TestGame::new(ROOM));
    let player = living.join();
    drop(Program::join(&dead, ""));
    fs::write(half_removed.semaphore(), "").unwrap();
    let _starter = Program::join(&started, "");
    // Another test's start may be removing them just now.
    dead.wait_until_gone();
    half_removed.wait_until_gone();
    assert_eq!(living.files().len(), 2);
    living.assert_can_move(&player);
}

#[test]
fn a_start_gives_living_players_no_sign_of_a_death() {
    let [living, other] = [(); 2].map(|()| TestGame::new(ROOM));
    let _player = living.join();
    let closings = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).unwrap();
    closings.add_watch(&living.segment(), AddWatchFlags::IN_CLOSE_WRITE).unwrap();
    let _newcomers = [living.join(), other.join()];
    assert_eq!(closings.read_events().unwrap_or_default().len(), 0);
}

#[test]
fn when_all_were_killed_the_next_start_is_a_fresh_game() {
    let game = TestGame::new(ROOM);
    let (first, second) = (game.join(), game.join());
    game.take_real_gold(&second);
    let tracer = Tracer::hold_with_semaphore(&game, &first, 'h');
    kill(second);
    tracer.kill();
    drop(first);

    let fresh = game.join();
    assert_eq!(fresh.digit, '1');
    assert_recovered(&game, &fresh);
    fresh.quit();
    assert!(game.files().is_empty());
}

#[test]
fn a_storm_of_kills_among_busy_players_leaves_a_sound_game() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    // With no exit, so that nobody wins by accident.
    let game = TestGame::new(&open_map(16, 8).replacen("* ", "**", 1));
    let survivor = game.join();
    for _ in 0..10 {
        let victims = [(); 4].map(|()| game.join());
        for _ in 0..rng.random_range(1..200) {
            let keys: Vec<_> = (0..8).map(|_| b"hjkl "[rng.random_range(0..5)]).collect();
            victims[rng.random_range(0..4)].send(keys);
        }
        for victim in victims {
            kill(victim);
        }
        assert_recovered(&game, &survivor);
    }
}

#[test]
fn a_stopped_holder_is_named_and_play_resumes_with_them() {
    let game = TestGame::new(ROOM);
    let (waiter, holder) = (game.join(), game.join());
    let tracer = Tracer::hold_with_semaphore(&game, &holder, 'h');
    let (key, to) = game.free_step(&waiter);
    waiter.send(key.to_string());
    waiter.wait_for("Waiting for player 2");
    assert_ne!(game.only(waiter.bit()), to, "it moved without the semaphore");

    drop(tracer);
    waiter.wait_to_see('1', to);
    waiter.wait_for_no("Waiting");
}

#[test]
fn a_stopped_holder_lets_others_quit_and_turns_newcomers_away_by_name() {
    let game = TestGame::new(ROOM);
    let (quitter, holder) = (game.join(), game.join());
    let tracer = Tracer::hold_with_semaphore(&game, &holder, 'h');
    quitter.send("j");
    quitter.wait_for("Waiting for player 2");
    quitter.quit();
    let mut newcomer = game.launch("");
    assert_eq!(newcomer.wait_for_exit().code(), Some(1));
    assert!(newcomer.stderr().contains("waiting for player 2"));

    drop(tracer);
    assert_recovered(&game, &holder);
}
