//! Coats, being away, chatter and the top speed: what keeps a party fair and easy to follow.

use std::collections::BTreeSet;

use super::{Lan, NORTH, SOUTH, Who, at, ms, network::Conditions};
use crate::mazewar::{
    rules::{Coat, Command, STEP_TIME},
    view::Request,
};

impl Lan {
    fn set_away(&mut self, who: Who, is_away: bool) {
        self.hosts[who].host.handle_request(self.now, Request::SetAway(is_away)).unwrap();
        self.wake(who);
        self.run(ms(100));
    }

    fn coats(&self, who: Who) -> BTreeSet<(String, Coat)> {
        let (me, others) = (self.rat(who), self.view(who).others);
        others.iter().chain([&me]).map(|rat| (rat.name.to_string(), rat.coat)).collect()
    }
}

#[test]
fn coats_differ_while_they_last_are_the_same_for_all_and_never_change() {
    for seed in 0..10 {
        let mut lan = Lan::new(seed);
        lan.net.conditions = Conditions::losing(0.1);
        let ann = lan.join_with_bots("ann", None, 2);
        let [bob, _, _] = ["bob", "cat", "dan"].map(|name| lan.join(name, None));
        lan.run(ms(2000));
        let first = lan.coats(ann);
        let numbers = BTreeSet::from_iter(first.iter().map(|(_, coat)| coat.number()));
        assert!(numbers.into_iter().eq(0..Coat::BASIC as u8), "seed {seed}: {first:?}");

        let eve = lan.join_with_bots("eve", None, 5);
        lan.run(ms(2000));
        let all = lan.coats(eve);
        assert!(first.is_subset(&all) && [ann, bob].iter().all(|&who| lan.coats(who) == all));
        assert_eq!(BTreeSet::from_iter(all.iter().map(|&(_, coat)| coat)).len(), Coat::COUNT);
    }
}

#[test]
fn a_rat_that_is_away_is_not_hit_keeps_its_score_and_comes_back_where_it_was() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, NORTH)]);
    lan.command(bob, Command::Fire);
    lan.set_away(bob, true);
    lan.command(ann, Command::Fire);
    lan.run(ms(120_000));
    assert_eq!((lan.view(ann).opponents().count(), lan.view(ann).others[0].score), (0, -1));

    lan.set_away(bob, false);
    assert_eq!(lan.view(ann).opponents().next(), Some(&lan.rat(bob)));
    assert_eq!((lan.pose(bob), lan.score(bob)), (at(3, NORTH), -1));
    assert_eq!(lan.messages(ann)[1..], ["bob is away", "bob is back"]);
    lan.command(ann, Command::Fire);
    lan.time_until(|lan| lan.score(bob) == -6);
}

#[test]
fn a_rat_that_is_away_blocks_nobody_and_yields_its_cell_on_return() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(2, SOUTH)]);
    lan.set_away(bob, true);
    lan.command(ann, Command::Forward);
    lan.run(ms(100));
    lan.set_away(bob, false);
    assert_eq!(lan.pose(ann), at(2, NORTH));
    assert_eq!(lan.survivors_agree(), Ok(()));
}

#[test]
fn chatter_costs_a_suspended_player_no_other_event_and_nobody_elses_line() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, SOUTH)]);
    lan.suspend(ann);
    lan.say(cat, "bye").unwrap();
    lan.quit(cat);
    for _ in 0..128 {
        lan.say(bob, "spam").unwrap();
    }
    lan.quit(bob);
    lan.run(ms(100));
    lan.resume(ann);
    let told = lan.messages(ann);
    assert!(["cat: bye", "cat left", "bob left"].iter().all(|it| told.contains(&it.to_string())));
    assert_eq!(lan.view(ann).chat[0].text.as_str(), "bye");
}

#[test]
fn in_a_match_the_quickest_robot_keeps_to_the_top_speed() {
    let mut lan = Lan::new(0);
    let ann = lan.join("ann", None);
    lan.automate(ann, ms(1));
    lan.call_match(ann, "10s");
    lan.run(ms(3600));
    let time_to_next_step = |_| {
        let from = lan.pose(ann).pos;
        lan.time_until(|lan| lan.pose(ann).pos != from)
    };
    let times: Vec<_> = (0..40).map(time_to_next_step).collect();
    // It sometimes stops to look round, so only its quickest steps are at the top speed.
    assert_eq!(times[1..].iter().min(), Some(&STEP_TIME));
}

#[test]
fn steering_along_with_a_robot_is_no_faster() {
    let mut lan = Lan::new(0);
    let ann = lan.join("ann", None);
    lan.automate(ann, ms(1));
    lan.call_match(ann, "10s");
    lan.run(ms(3600));
    let mut steps = 0;
    for _ in 0..100 {
        let from = lan.pose(ann).pos;
        lan.command(ann, Command::Back);
        lan.run(ms(20));
        steps += usize::from(lan.pose(ann).pos != from);
    }
    assert!((1..=11).contains(&steps), "{steps} steps in 2 s");
}
