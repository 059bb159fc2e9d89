//! The rules' invariants, under any play and any death.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::cell::{G_FOOL, G_GOLD};

/// Something that happens to the player with this index, or to a newcomer.
#[derive(Clone, Debug)]
enum Input {
    Join(Kind),
    Leave(usize),
    Move(usize, Dir),
    Ready(usize),
    Away(usize, bool),
    Wait(u64),
}

fn input() -> impl Strategy<Value = Input> {
    prop_oneof![
        3 => select(&Kind::ALL[..]).prop_map(Input::Join),
        1 => (0..5usize).prop_map(Input::Leave),
        40 => (0..5usize, select(&Dir::ALL[..])).prop_map(|(who, dir)| Input::Move(who, dir)),
        4 => (0..5usize).prop_map(Input::Ready),
        1 => (0..5usize, any::<bool>()).prop_map(|(who, is_away)| Input::Away(who, is_away)),
        15 => (0..2000u64).prop_map(Input::Wait),
    ]
}

/// The real gold exists once unless a plain game is won, and everything is within the field.
fn assert_sound(game: &MemoryGame) {
    let mut places: Vec<_> = game.snapshot(None).players.iter().map(|it| it.pos).collect();
    match game.real_gold() {
        RealGold::Lying(pos) => places.push(pos),
        RealGold::Carried(seat) => assert!(game.player(seat).is_some()),
        RealGold::Gone => assert!(!game.settings().format.has_rounds()),
    }
    let cells = game.settings().size.positions().map(|pos| (pos, game.cell(pos)));
    let fools = Vec::from_iter(cells.filter(|(_, cell)| cell & G_FOOL != 0));
    places.extend(fools.iter().map(|(pos, _)| pos));
    assert!(places.iter().all(|&pos| game.field().grid.is_floor(pos)));
    assert!(fools.len() < game.settings().gold && fools.iter().all(|(_, cell)| cell & G_GOLD == 0));
}

/// Applies only the first so many effects, and then does what the survivors would.
fn assert_survives_a_kill(game: &mut MemoryGame, action: &Action, effects: &[Effect]) {
    let before = game.queue();
    for effect in effects {
        game.apply(effect.clone());
    }
    // Those who waited are still in their order, unless they have been seated.
    let waiting = before.iter().map(|it| it.id).filter(|&id| game.seat_of(id).is_none());
    let waiting: Vec<_> = waiting.collect();
    let queue = game.queue().into_iter().map(|it| it.id);
    assert_eq!(Vec::from_iter(queue.filter(|id| waiting.contains(id))), waiting);

    game.writer(game.now).repair();
    if let Action::Play(victim, _) | Action::Leave(victim) = *action {
        let _ = game.act(&Action::Leave(victim));
    }
    assert_sound(game);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn any_game_stays_sound_even_if_killed_between_any_two_effects(
        seed: u64,
        format in select(&Format::ALL[..]),
        inputs in vec(input(), 500),
    ) {
        let [mut game, mut killed] = [(); 2].map(|()| new_game(format, Some(2), seed));
        for input in inputs {
            let id = |who: usize| Some(game.occupant(Seat::all().nth(who)?)?.id);
            let action = match input {
                Input::Join(kind) => Some(Action::Join(game.newcomer(kind))),
                Input::Leave(who) => id(who).map(Action::Leave),
                Input::Move(who, dir) => id(who).map(|id| Action::Play(id, Command::Move(dir))),
                Input::Ready(who) => id(who).map(|id| Action::Play(id, Command::Ready)),
                Input::Away(who, it) => id(who).map(|id| Action::Play(id, Command::Away(it))),
                Input::Wait(ms) => {
                    game.now += Duration::from_millis(ms);
                    Some(Action::Upkeep)
                }
            };
            let Some(action) = action else { continue };
            // A death may come in the action, or in any of the upkeep that follows it.
            let (mut next, had_gold, mut has_won) = (action, game.real_gold() != RealGold::Gone, false);
            while let Ok(Decision { effects, reply, .. }) = game.writer(game.now).decide(&next) {
                for applied in 0..effects.len() {
                    killed.copy_board(&game);
                    killed.now = game.now;
                    assert_survives_a_kill(&mut killed, &next, &effects[..applied]);
                }
                for effect in effects {
                    game.apply(effect);
                }
                has_won |= reply == Some(Reply::Won);
                next = Action::Upkeep;
            }
            assert_sound(&game);
            prop_assert!(game.real_gold() != RealGold::Gone || !had_gold || has_won);
        }
    }
}
