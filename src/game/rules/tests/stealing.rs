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
        matches!(game.events.last(), Some(Event::Stole { number, from }) if (*number, *from) == (thief, victim))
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

/// On a built-in map, Ann finds the gold so many steps from an exit, with Bob and Cy nearer to it.
fn find_at(steps: [u32; 3]) -> (MemoryGame, [PersonId; 3]) {
    let mut game =
        MemoryGame::new(&Level::find(Some("mine".as_ref())).unwrap(), Format::Chase, None, 1);
    let (people @ [ann, ..], field) = (sit_ready::<3>(&mut game), game.field().clone());
    let far = field.grid.floor().max_by_key(|&pos| field.to_exit().get(pos)).unwrap();
    let cell = |steps| field.to_exit().path(far).find(|&it| field.to_exit().get(it) == Some(steps));
    for (id, steps) in people.into_iter().zip([steps[0] + 1, steps[1], steps[2]]) {
        game.apply(Effect::Place(seat(&game, id), cell(steps)));
    }
    game.apply(Effect::HideFoolsGold(Vec::new()));
    game.apply(Effect::RealGold(RealGold::Lying(cell(steps[0]).unwrap())));
    assert!(matches!(step_out(&mut game, ann), Reply::Found(_, Gold::Real)));
    (game, people)
}

/// One step towards the nearest exit, or off the map.
fn step_out(game: &mut MemoryGame, id: PersonId) -> Reply {
    let (here, size) = (game.snapshot(Some(id)).here().unwrap(), game.settings().size);
    let next = game.field().to_exit().path(here).nth(1);
    step(game, id, next.map_or(size.way_off(here), |to| size.direction(here, to)).unwrap())
}

fn offside(game: &MemoryGame) -> Vec<PersonId> {
    game.snapshot(None).players.iter().filter(|it| it.is_offside).map(|it| it.id).collect()
}

#[test]
fn whoever_is_inside_the_line_at_the_find_cannot_steal_in_that_round() {
    let line = find_at([30, 0, 0]).0.snapshot(None).offside_line.unwrap();
    let (mut game, [ann, bob, cy]) = find_at([30, line, line + 1]);
    assert_eq!(offside(&game), [bob]);
    assert!(matches!(game.events[..], [.., Event::Found { .. }, Event::Offside { .. }]));
    while carrier(&game) == Some(ann) {
        step_out(&mut game, ann);
    }
    pass(&mut game, PROTECTION);
    while step_out(&mut game, cy) != Reply::Won {
        assert_eq!(carrier(&game), Some(cy));
    }
    assert_eq!(offside(&game), []);
}

#[test]
fn nobody_is_offside_for_gold_that_was_dropped_inside_the_line_or_on_a_small_map() {
    assert_eq!(offside(&find_at([5, 0, 1]).0), []);
    assert_eq!(scene(Format::Chase, None).0.snapshot(None).offside_line, None);
}
