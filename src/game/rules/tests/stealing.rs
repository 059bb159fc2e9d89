//! Meetings with the carrier.

use super::*;

fn carrier(game: &MemoryGame) -> Option<PersonId> {
    Some(game.occupant(game.carrier()?)?.id)
}

#[test]
fn in_a_chase_a_step_onto_the_slower_carrier_steals_once_protection_ends() {
    let (mut game, ann, bob) = scene(Format::Chase, None);
    step(&mut game, bob, Dir::Left);
    step(&mut game, ann, Dir::Left);
    let seen = game.snapshot(Some(bob));
    assert_eq!((seen.carrier, seen.protection), (Some(seat(&game, ann)), Some(PROTECTION)));
    assert!(
        game.movable_at(ann).unwrap() > game.now + STEP && PROTECTION <= Duration::from_secs(2)
    );
    assert_eq!(step(&mut game, bob, Dir::Left), Reply::Moved(ROW[1]));

    step(&mut game, bob, Dir::Right);
    game.now += PROTECTION;
    assert_eq!(step(&mut game, bob, Dir::Left), Reply::Stole(ROW[1]));
    let seen = game.snapshot(None);
    assert_eq!((seen.carrier, seen.protection), (Some(seat(&game, bob)), Some(PROTECTION)));
}

#[test]
fn nobody_steals_outside_a_chase() {
    for format in [Format::Plain, Format::Rounds] {
        let (mut game, ann, bob) = scene(format, None);
        step(&mut game, ann, Dir::Left);
        game.now += PROTECTION;
        step(&mut game, bob, Dir::Left);
        assert_eq!(step(&mut game, bob, Dir::Left), Reply::Moved(ROW[1]));
    }
}

#[test]
fn a_carrier_who_steps_onto_a_rival_is_robbed_and_runs_at_full_speed_again() {
    let (mut game, ann, bob) = scene(Format::Chase, None);
    step(&mut game, ann, Dir::Left);
    step(&mut game, bob, Dir::Left);
    pass(&mut game, PROTECTION);
    assert_eq!(step(&mut game, ann, Dir::Right), Reply::Moved(ROW[2]));
    assert_eq!((carrier(&game), game.movable_at(ann)), (Some(bob), Some(game.now + STEP)));
    let (thief, victim) = (seat(&game, bob), seat(&game, ann));
    assert!(
        matches!(game.events.last(), Some(Event::Stole { who, from }) if (who.seat, from.seat) == (thief, victim))
    );
}

#[test]
fn two_who_change_places_meet_whoever_steps_first() {
    for is_carrier_first in [true, false] {
        let (mut game, ann, bob) = scene(Format::Chase, None);
        step(&mut game, ann, Dir::Left);
        step(&mut game, bob, Dir::Left);
        pass(&mut game, PROTECTION);
        let mut steps = [(bob, Dir::Left), (ann, Dir::Right)];
        steps.rotate_left(is_carrier_first.into());
        for (id, dir) in steps {
            step(&mut game, id, dir);
        }
        assert_eq!(carrier(&game), Some(bob));
    }
}

#[test]
fn a_meeting_that_outlasts_the_protection_is_one_steal() {
    let (mut game, ann, bob) = scene(Format::Chase, None);
    step(&mut game, ann, Dir::Left);
    let found = game.now;
    for _ in 0..2 {
        step(&mut game, bob, Dir::Left);
    }
    assert_eq!((carrier(&game), game.upkeep_due()), (Some(ann), Some(found + PROTECTION)));
    for _ in 0..3 {
        pass(&mut game, PROTECTION);
        assert_eq!(carrier(&game), Some(bob));
    }
}

#[test]
fn a_rival_who_is_away_steals_nothing() {
    let (mut game, ann, bob) = scene(Format::Chase, None);
    step(&mut game, ann, Dir::Left);
    step(&mut game, bob, Dir::Left);
    game.act(&Action::Play(bob, Command::Away(true))).unwrap();
    pass(&mut game, PROTECTION);
    step(&mut game, ann, Dir::Right);
    assert_eq!(carrier(&game), Some(ann));
}
