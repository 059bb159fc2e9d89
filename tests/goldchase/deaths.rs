//! `kill -9` and SIGSTOP, which no process sees coming.

use goldchase::cell::{G_ANYP, G_GOLD};
use nix::sys::signal::Signal;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{
    player::Player,
    table::{ROOM, Table, beside, yard},
    tracer::Tracer,
};

fn kill(mut player: Player) {
    player.signal(Signal::SIGKILL);
    player.wait_for_exit();
}

/// The survivor needs no key to be alone with exactly one real gold, and can then play.
fn assert_recovered(table: &Table, survivor: &Player) {
    survivor.wait_for_players(&survivor.digit.to_string());
    survivor.wait_until("the semaphore back", |_| table.tokens() == 1);
    table.only(G_ANYP);
    table.only(G_GOLD);
    table.assert_can_move(survivor);
}

#[test]
fn a_killed_carrier_drops_the_gold_and_frees_the_seat() {
    let table = Table::new(ROOM);
    let (victim, survivor) = (table.join(), table.join());
    table.take_real_gold(&victim);
    table.assert_can_move(&victim);
    let last_stood = table.only(victim.bit());
    kill(victim);
    survivor.wait_to_see('G', last_stood);
    assert_recovered(&table, &survivor);

    let successor = table.join();
    assert!(successor.digit == '1' && successor.shows("no gold yet"));
    successor.quit();
    survivor.quit();
    assert!(table.files().is_empty());
}

#[test]
fn a_kill_after_any_store_of_a_move_onto_the_real_gold_is_repaired() {
    for stores in 0.. {
        let table = Table::new(ROOM);
        let (victim, survivor) = (table.join(), table.join());
        let mut keys = table.route(table.only(victim.bit()), table.only(G_GOLD));
        let last_key = keys.pop().unwrap();
        table.walk(&victim, keys.chars().fold(table.only(victim.bit()), beside));

        let tracer = Tracer::hold_with_semaphore(&table, &victim, last_key);
        let is_midway = (0..stores).all(|_| tracer.to_next_store(&table));
        tracer.kill();
        assert_recovered(&table, &survivor);
        if !is_midway {
            return assert!(stores > 4, "a move of only {stores} stores");
        }
    }
}

#[test]
fn when_all_were_killed_the_next_start_is_a_fresh_game() {
    let table = Table::new(ROOM);
    let (first, second) = (table.join(), table.join());
    table.take_real_gold(&second);
    let tracer = Tracer::hold_with_semaphore(&table, &first, 'h');
    kill(second);
    tracer.kill();
    drop(first);

    let fresh = table.join();
    assert_eq!(fresh.digit, '1');
    assert_recovered(&table, &fresh);
    fresh.quit();
    assert!(table.files().is_empty());
}

#[test]
fn a_storm_of_kills_among_busy_players_leaves_a_sound_game() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    // With no exit, so that nobody wins by accident.
    let table = Table::new(&yard(16, 8).replacen("* ", "**", 1));
    let survivor = table.join();
    for _ in 0..10 {
        let victims = [(); 4].map(|()| table.join());
        for _ in 0..rng.random_range(1..200) {
            let keys: Vec<_> = (0..8).map(|_| b"hjkl "[rng.random_range(0..5)]).collect();
            victims[rng.random_range(0..4)].send(keys);
        }
        victims.into_iter().for_each(kill);
        assert_recovered(&table, &survivor);
    }
}

#[test]
fn a_stopped_holder_is_named_and_play_resumes_with_them() {
    let table = Table::new(ROOM);
    let (waiter, holder) = (table.join(), table.join());
    let tracer = Tracer::hold_with_semaphore(&table, &holder, 'h');
    let (key, to) = table.free_step(&waiter);
    waiter.send(key.to_string());
    waiter.wait_for("Waiting for player 2");
    assert_ne!(table.only(waiter.bit()), to, "it moved without the semaphore");

    drop(tracer);
    waiter.wait_to_see('1', to);
    waiter.wait_for_no("Waiting");
}

#[test]
fn a_stopped_holder_lets_others_quit_and_turns_newcomers_away_by_name() {
    let table = Table::new(ROOM);
    let (quitter, holder) = (table.join(), table.join());
    let tracer = Tracer::hold_with_semaphore(&table, &holder, 'h');
    quitter.send("j");
    quitter.wait_for("Waiting for player 2");
    quitter.quit();
    let mut newcomer = table.launch("");
    assert_eq!(newcomer.wait_for_exit().code(), Some(1));
    assert!(newcomer.stderr().contains("waiting for player 2"));

    drop(tracer);
    assert_recovered(&table, &holder);
}
