//! Beginning together, the queue, stalls, and coming back.

use super::*;
use crate::game::rules::{
    stealing::MAX_RENEWALS,
    upkeep::{IDLE_GRACE, IDLE_LIMIT},
};

/// One after another, so that no two have the same time.
fn queue_up<const COUNT: usize>(game: &mut MemoryGame) -> [PersonId; COUNT] {
    [(); COUNT].map(|()| {
        pass(game, STEP);
        game.join(Kind::Human, None).unwrap()
    })
}

fn queue(game: &MemoryGame) -> Vec<PersonId> {
    game.queue().iter().map(|person| person.id).collect()
}

fn set_away(game: &mut MemoryGame, id: PersonId, is_away: bool) {
    game.act(&Action::Play(id, Command::Away(is_away))).unwrap();
}

#[test]
fn a_match_waits_for_its_people_but_nobody_holds_another_up_for_long() {
    let mut game = new_game(Format::Chase, Some(1), 1);
    let [ann, bob] = queue_up(&mut game);
    game.join(Kind::Opponent, None).unwrap();
    pass(&mut game, Duration::from_secs(600));
    let start = |game: &MemoryGame| (game.snapshot(None).phase, game.snapshot(None).starts_in);
    assert_eq!((start(&game), game.upkeep_due()), ((Phase::Gathering, None), None));
    get_ready(&mut game, &[ann]);
    assert_eq!(start(&game), (Phase::Gathering, Some(READY_LIMIT)));
    get_ready(&mut game, &[bob]);
    assert_eq!(start(&game), (Phase::Countdown, Some(COUNTDOWN)));

    win(&mut game, ann, bob);
    pass(&mut game, PODIUM);
    assert_eq!(start(&game), (Phase::Gathering, None));
    game.join(Kind::Program, None).unwrap();
    pass(&mut game, READY_LIMIT);
    assert_eq!(start(&game).0, Phase::Playing);
}

#[test]
fn the_first_in_the_queue_takes_a_freed_seat_and_bots_come_back_after_the_last() {
    let mut game = new_game(Format::Rounds, None, 1);
    let bot = game.join(Kind::Opponent, None).unwrap();
    let people = queue_up::<7>(&mut game);
    assert_eq!((queue(&game), game.seat_of(bot)), (people[5..].to_vec(), None));
    assert_eq!(game.snapshot(Some(people[6])).my_place(), Some(2));
    for (leaver, next) in [(0, people[5]), (1, people[6]), (2, bot)] {
        let freed = seat(&game, people[leaver]);
        game.act(&Action::Leave(people[leaver])).unwrap();
        assert_eq!(seat(&game, next), freed);
    }
}

#[test]
fn at_a_podium_the_last_placed_make_way_and_stay_in_the_standings() {
    let mut game = new_game(Format::Rounds, Some(2), 1);
    let [ann, bob, cy, dee, eve, waiting @ ..] = queue_up::<7>(&mut game);
    get_ready(&mut game, &[ann, bob, cy, dee, eve]);
    for winner in [ann, cy, eve, eve] {
        win(&mut game, winner, bob);
    }
    assert_eq!(queue(&game), [bob, dee]);
    assert!(waiting.iter().all(|&id| game.seat_of(id).is_some()));
    let wins = Vec::from_iter(game.snapshot(None).standings.iter().map(|it| it.wins));
    assert_eq!(wins, [1, 0, 1, 0, 2].map(Some));
}

#[test]
fn the_results_list_only_those_who_played() {
    let mut game = new_game(Format::Chase, Some(1), 1);
    let [ann] = queue_up(&mut game);
    let [.., displaced] = [(); 4].map(|()| game.join(Kind::Opponent, None).unwrap());
    let [bob, too_late] = [(); 2].map(|()| game.join(Kind::Human, None).unwrap());
    game.act(&Action::Leave(too_late)).unwrap();
    game.join(Kind::Human, None).unwrap();
    assert_eq!((game.seat_of(displaced), game.snapshot(None).standings), (None, vec![]));
    get_ready(&mut game, &[ann, bob]);
    win(&mut game, ann, bob);
    let standings = game.snapshot(None).standings;
    assert!(standings.len() == 5 && standings.iter().all(|it| it.seat.is_some()), "{standings:?}");
}

#[test]
fn without_matches_whoever_has_sat_longest_makes_way_every_third_round() {
    let mut game = new_game(Format::Rounds, None, 1);
    let people @ [ann, bob, .., sixth] = queue_up::<6>(&mut game);
    get_ready(&mut game, &people);
    for waiting in [sixth, sixth, bob] {
        win(&mut game, ann, bob);
        assert_eq!(queue(&game), [waiting]);
    }
}

#[test]
fn a_player_who_stands_idle_makes_way_only_if_somebody_waits() {
    let mut game = new_game(Format::Rounds, None, 1);
    let [ann, others @ ..] = sit_ready::<5>(&mut game);
    pass(&mut game, 2 * IDLE_LIMIT);
    for id in others {
        game.act(&Action::Play(id, Command::Wait)).unwrap();
    }
    queue_up::<1>(&mut game);
    assert_eq!(queue(&game), [ann]);
}

#[test]
fn a_new_round_does_not_excuse_an_idle_player() {
    let mut game = new_game(Format::Rounds, None, 1);
    let [ann, others @ ..] = sit_ready::<5>(&mut game);
    pass(&mut game, 2 * IDLE_LIMIT);
    game.apply(Effect::Round(Round { number: 2, starts_at: Some(game.now), ..game.round() }));
    for id in others {
        game.act(&Action::Play(id, Command::Wait)).unwrap();
    }
    let [sixth] = queue_up(&mut game);
    assert_eq!(queue(&game), [sixth]);
    pass(&mut game, IDLE_GRACE);
    assert_eq!(queue(&game), [ann]);
}

#[test]
fn opponents_do_not_start_without_the_only_person_whose_link_is_lost() {
    let mut game = new_game(Format::Chase, Some(1), 1);
    let [ann] = queue_up(&mut game);
    game.join(Kind::Opponent, None).unwrap();
    set_away(&mut game, ann, true);
    pass(&mut game, 2 * READY_LIMIT);
    assert_eq!(game.snapshot(None).phase, Phase::Gathering);
}

#[test]
fn a_death_after_the_last_win_of_a_match_is_scored_still_leads_to_the_podium() {
    let (game, _, _) = scene(Format::Rounds, Some(1));
    game.change_score(0, |score| score.wins = 1);
    // The second time, the death came after the next match was written.
    for _ in 0..2 {
        game.apply(Effect::RealGold(RealGold::Gone));
        game.writer(game.now).repair();
        let snapshot = game.snapshot(None);
        assert_eq!((snapshot.phase, snapshot.starts_in), (Phase::Podium(PODIUM), None));
        assert_eq!(game.round().match_number, 2);
    }
}

#[test]
fn a_carrier_who_stands_still_or_goes_to_and_fro_loses_the_gold() {
    for (format, steps) in [(Format::Rounds, 0), (Format::Rounds, 100), (Format::Chase, 100)] {
        let (mut game, ann, _) = scene(format, None);
        step(&mut game, ann, Dir::Left);
        let found = game.now;
        for dir in [Dir::Right, Dir::Left].into_iter().cycle().take(steps) {
            step(&mut game, ann, dir);
        }
        assert_eq!(game.upkeep_due(), Some(found + CARRY_LIMIT));
        pass(&mut game, CARRY_LIMIT);
        assert!(matches!(game.events.last(), Some(Event::Dropped { dropped: None, .. })));
        assert_eq!((game.snapshot(None).carrier, game.gold().len()), (None, 3));
    }
}

#[test]
fn two_players_who_rob_each_other_lose_the_gold_in_the_end() {
    let (mut game, ann, bob) = scene(Format::Chase, None);
    step(&mut game, ann, Dir::Left);
    step(&mut game, bob, Dir::Left);
    for (steals, thief) in (1..MAX_RENEWALS + 3).zip([bob, ann].into_iter().cycle()) {
        let limit = game.upkeep_due();
        pass(&mut game, PROTECTION);
        game.apply(Effect::Place(seat(&game, thief), Some(ROW[2])));
        assert_eq!(step(&mut game, thief, Dir::Left), Reply::Stole(ROW[1]));
        assert_eq!(game.upkeep_due() > limit, steals <= MAX_RENEWALS, "steal {steals}");
    }
    let left = game.upkeep_due().unwrap() - game.now;
    assert!(left < CARRY_LIMIT - PROTECTION);
    pass(&mut game, left);
    assert!(matches!(game.events.last(), Some(Event::Dropped { dropped: None, .. })));
}

#[test]
fn a_carrier_who_gets_nearer_to_an_exit_wins_time() {
    let (mut game, ann, _) = scene(Format::Rounds, None);
    step(&mut game, ann, Dir::Left);
    let limit = game.upkeep_due();
    pass(&mut game, CARRY_LIMIT / 2);
    step(&mut game, ann, Dir::Left);
    assert!(game.upkeep_due() > limit);
}

#[test]
fn a_player_who_is_away_drops_the_gold_gives_way_and_keeps_their_score() {
    let (mut game, ann, bob) = scene(Format::Rounds, None);
    win(&mut game, ann, bob);
    set_up(&mut game, ann, bob);
    step(&mut game, ann, Dir::Left);
    set_away(&mut game, ann, true);
    assert_eq!(game.real_gold(), RealGold::Lying(ROW[1]));
    assert!(game.snapshot(Some(ann)).my_piece().unwrap().is_away);

    let [.., sixth, seventh] = queue_up::<5>(&mut game);
    assert_eq!((seat(&game, sixth).number(), queue(&game)), (1, vec![seventh]));
    set_away(&mut game, ann, false);
    assert_eq!(queue(&game), [ann, seventh]);
    game.act(&Action::Leave(bob)).unwrap();
    assert_eq!(game.snapshot(Some(ann)).my_piece().unwrap().wins, 1);
}

#[test]
fn a_full_table_of_people_refuses_a_newcomer_until_somebody_has_left() {
    let mut game = new_game(Format::Rounds, None, 1);
    let [first, ..] = queue_up::<MAX_PEOPLE>(&mut game);
    assert_eq!(game.join(Kind::Human, None), Err(Refusal::Full));
    game.act(&Action::Leave(first)).unwrap();
    assert!(game.join(Kind::Human, None).is_ok());
}
