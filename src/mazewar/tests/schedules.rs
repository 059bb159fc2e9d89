//! Particular orders of events that break a naive protocol, each told as a short story.

use std::collections::BTreeSet;

use super::{
    Lan, NORTH, SOUTH, at, ms,
    network::{Conditions, Delivery},
};
use crate::{grid::Pos, mazewar::rules::Command};

#[test]
fn a_second_victims_late_claim_scores_nothing() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(4, SOUTH)]);
    lan.net.intercept(move |link, state| match link {
        _ if link == (cat, ann) => Delivery::Delayed(ms(1500)),
        (_, to) if to == cat && state.shots.is_empty() => Delivery::Lost,
        _ => Delivery::Normal,
    });
    lan.command(ann, Command::Fire);
    lan.run(ms(1000));
    assert_eq!([lan.tag_news(bob), lan.tag_news(cat)], [["Tagged by ann"]; 2]);

    lan.net.heal();
    lan.run(ms(3000));
    assert_eq!([ann, bob, cat].map(|who| lan.score(who)), [10, -5, 0]);
    lan.assert_agreement();
}

#[test]
fn a_tag_awarded_just_before_a_long_partition_is_paid_after_it() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.command(ann, Command::Fire);
    lan.run(ms(100));
    lan.net.cut(&[ann], &[bob]);
    lan.time_until(|lan| lan.score(ann) == 10);
    lan.net.split(&[ann], &[bob]);
    lan.run(ms(120_000));
    assert_eq!((lan.view(ann).others, lan.view(bob).others), (vec![], vec![]));
    assert_eq!(lan.score(bob), 0);

    lan.net.heal();
    lan.run(ms(1100));
    assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
    lan.assert_agreement();
}

#[test]
fn the_victim_of_a_shooter_that_dies_plays_on_at_once() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.command(ann, Command::Fire);
    lan.crash(ann);
    assert!(lan.time_until(|lan| lan.pose(bob) != at(3, SOUTH)) <= ms(201));
    lan.command(bob, Command::About);

    lan.run(ms(11_000));
    assert_eq!(lan.score(bob), 0);
    let sent = lan.hosts[bob].datagrams_sent;
    lan.run(ms(10_000));
    assert_eq!(lan.hosts[bob].datagrams_sent - sent, 10, "it still repeats its claim");
}

#[test]
fn a_lost_claim_is_repeated_before_the_missile_reaches_the_rat_behind() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(4, SOUTH)]);
    let mut first_claim = None;
    lan.net.intercept(move |link, state| {
        let is_claim = !state.claims.is_empty();
        let is_first = is_claim && *first_claim.get_or_insert(state.sequence) == state.sequence;
        if is_first || link == (bob, ann) { Delivery::Lost } else { Delivery::Normal }
    });
    lan.command(ann, Command::Fire);
    lan.run(ms(1000));
    assert_eq!(lan.pose(cat), at(4, SOUTH), "cat overheard the claim, though ann did not");

    lan.net.heal();
    lan.run(ms(100));
    assert_eq!([ann, bob, cat].map(|who| lan.score(who)), [10, -5, 0]);
}

#[test]
fn a_point_blank_missile_tags_though_it_is_spent_before_anyone_hears_of_it() {
    let (mut lan, [ann, bob]) = Lan::with([at(29, NORTH), at(30, SOUTH)]);
    lan.net.cut(&[ann], &[bob]);
    lan.command(ann, Command::Fire);
    lan.run(ms(500));
    assert_eq!(lan.view(ann).my_missile(), None);

    lan.net.heal();
    lan.run(ms(600));
    assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
}

#[test]
fn a_rat_cannot_swap_cells_with_a_missile_that_it_has_yet_to_hear_of() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.net.cut(&[ann], &[bob]);
    lan.command(ann, Command::Fire);
    lan.run(ms(200));
    lan.command(bob, Command::Forward);
    lan.run(ms(300));
    assert_eq!(lan.pose(bob), at(2, SOUTH));

    lan.net.heal();
    lan.run(ms(600));
    assert_eq!([lan.score(ann), lan.score(bob)], [10, -5]);
}

#[test]
fn of_two_rats_that_enter_one_cell_one_steps_aside_even_with_its_way_back_blocked() {
    let (mut lan, [ann, bob, cat, dan]) =
        Lan::with([at(21, NORTH), at(23, SOUTH), at(20, NORTH), at(24, SOUTH)]);
    lan.net.split(&[ann, cat], &[bob, dan]);
    for who in [ann, bob, cat, dan] {
        lan.command(who, Command::Forward);
        lan.run(ms(1));
    }
    assert_eq!(lan.pose(ann).pos, lan.pose(bob).pos);

    lan.net.heal();
    lan.run(ms(1100));
    lan.assert_agreement();
    assert!([ann, bob].iter().any(|&who| lan.pose(who).pos == Pos::new(22, 6)));
}

#[test]
fn a_newcomer_yields_its_cell_to_a_player_and_to_an_earlier_newcomer() {
    for (seed, head_start) in (0..8).zip([ms(100), ms(2000)].into_iter().cycle()) {
        let mut lan = Lan::new(seed);
        let ann = lan.join("ann", Some(at(5, NORTH)));
        lan.run(head_start);
        let bob = lan.join("bob", Some(at(5, SOUTH)));
        lan.run(ms(60));
        assert_eq!([lan.pose(ann), lan.pose(bob)], [at(5, NORTH), at(6, SOUTH)]);
    }
}

#[test]
fn a_late_duplicate_does_not_bring_back_a_rat_that_left() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.net.intercept(
        |_, state| if state.leaving { Delivery::Normal } else { Delivery::Duplicated(ms(300)) },
    );
    lan.command(bob, Command::Left);
    lan.quit(bob);
    lan.run(ms(1));
    for _ in 0..50 {
        assert_eq!(lan.view(ann).others, []);
        lan.run(ms(10));
    }
}

#[test]
fn a_newcomer_whose_first_answer_is_lost_gets_another() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.net.cut(&[ann], &[ann + 1]);
    let bob = lan.join("bob", None);
    lan.run(ms(10));
    assert_eq!(lan.view(bob).others, []);
    lan.net.heal();
    assert!(lan.time_until(|lan| lan.survivors_agree().is_ok()) <= ms(50));
}

#[test]
fn a_mass_start_costs_each_player_the_same_few_datagrams() {
    let mut lan = Lan::new(0);
    for _ in 0..24 {
        lan.join("rat", None);
    }
    lan.run(ms(1000));
    lan.assert_agreement();
    assert!(lan.hosts.iter().all(|host| host.datagrams_sent <= 13));
}

#[test]
fn steady_loss_drops_no_live_player() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.net.conditions = Conditions::losing(0.5);
    for _ in 0..6000 {
        lan.run(ms(100));
        assert_eq!([ann, bob].map(|who| lan.view(who).others.len()), [1, 1]);
    }
}

#[test]
fn players_who_start_at_the_same_instant_with_the_same_name_are_told_apart() {
    let mut lan = Lan::new(0);
    let twins = [(); 2].map(|()| lan.join("ann", Some(at(5, NORTH))));
    lan.run(ms(100));
    lan.assert_agreement();
    assert_eq!(BTreeSet::from(twins.map(|who| lan.rat(who).id)).len(), 2);
}

#[test]
fn a_restarted_player_is_a_new_one_and_its_old_self_fades() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.crash(bob);
    lan.join("bob", Some(at(9, SOUTH)));
    lan.run(ms(2500));
    let bobs: BTreeSet<_> = lan.view(ann).others.iter().map(|rat| rat.lagging).collect();
    assert_eq!(bobs, [false, true].into());
    lan.run(ms(2500));
    lan.assert_agreement();
}

#[test]
fn a_suspended_rat_is_tagged_only_if_it_wakes_while_the_missile_is_still_announced() {
    for (sleep, scores) in [(3000, [10, -5]), (8000, [-1, 0])] {
        let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
        lan.suspend(bob);
        lan.command(ann, Command::Fire);
        lan.run(ms(sleep));

        lan.resume(bob);
        lan.run(ms(100));
        assert_eq!([lan.score(ann), lan.score(bob)], scores);
        lan.assert_agreement();
    }
}

#[test]
fn one_missile_cannot_hit_a_rat_twice_across_a_drop() {
    // The missile flies for longer than it takes to drop its owner.
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(2, SOUTH)]);
    lan.net.cut(&[bob], &[ann]);
    lan.command(ann, Command::Fire);
    lan.run(ms(10));
    lan.net.cut(&[ann], &[bob]);
    lan.run(ms(5010));
    lan.walk(bob, Pos::new(30, 6));
    lan.net.heal();
    lan.net.cut(&[bob], &[ann]);
    lan.run(ms(1500));
    assert_eq!(lan.tag_news(bob), ["Tagged by ann"]);
}

#[test]
fn the_game_calms_down_once_the_loss_is_over() {
    let (mut lan, _) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, SOUTH)]);
    lan.net.conditions = Conditions::losing(0.3);
    lan.run(ms(10_000));
    lan.net.conditions = Conditions::default();
    lan.run(ms(12_000));

    let sent = lan.hosts[0].datagrams_sent;
    lan.run(ms(5000));
    assert_eq!(lan.hosts[0].datagrams_sent - sent, 5);
}
