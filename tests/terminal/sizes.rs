//! Windows of any size.
//!
//! A write past a window's edge may pass unnoticed, so after changing how panels are drawn, run
//! this with `TEST_WRAPPER="valgrind -q --error-exitcode=9"`.

use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    game::{Game, Kind},
    support::Terminal,
};

#[test]
fn the_real_size_beats_stale_variables() {
    for (lines, columns) in [("50", "132"), ("5", "10")] {
        for game in Game::both() {
            let terminal = game.start_with(&[("LINES", lines), ("COLUMNS", columns)]);
            let usual = Game::new(game.kind);
            assert_eq!(game.place(&terminal), usual.place(&usual.start()));
            game.quit(terminal);
        }
    }
}

/// Mostly the smallest, where things go wrong.
fn side() -> impl Strategy<Value = u16> {
    prop_oneof![1..4u16, 1..16u16, 1..140u16]
}

/// The keys that open each dialog, and those that close it.
fn dialog() -> impl Strategy<Value = (Kind, &'static str, &'static str)> {
    prop::sample::select(vec![
        (Kind::GoldChase, "", ""),
        (Kind::GoldChase, "?", " "),
        (Kind::GoldChase, "m", "\x7f"),
        (Kind::GoldChase, "bwide 金金金 words", "\x15\r"),
        (Kind::Mazewar, "", ""),
        (Kind::Mazewar, "?", "?"),
        (Kind::Mazewar, "\t", "\t"),
        (Kind::Mazewar, "twide 金金金 words", "\x15\r"),
    ])
}

fn resize(terminal: &Terminal, (rows, columns): (u16, u16)) {
    let before = terminal.output().len();
    terminal.resize(rows, columns);
    terminal.wait_until("a frame", |it| it.output().len() > before);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_size_does_harm_whatever_is_open(
        (kind, opening, closing) in dialog(),
        mut sizes in prop::collection::vec((side(), side()), 1..12),
    ) {
        let game = Game::new(kind);
        let terminal = game.start();
        // Gold Chase's message boxes need somebody to write to.
        let other = (kind == Kind::GoldChase).then(|| game.start());
        let place = game.place(&terminal);
        terminal.send(opening);
        sizes.insert(0, (24, 80));
        sizes.push((24, 80));
        sizes.dedup();
        for &size in &sizes[1..] {
            resize(&terminal, size);
        }
        terminal.send([closing, game.keys_for_right().0].concat());
        game.wait_for_step(&terminal, place, "resizing");
        game.quit(terminal);
        if let Some(other) = other {
            game.quit(other);
        }
    }
}
