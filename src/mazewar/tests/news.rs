//! What players and spectators are told: chat, the feed, tallies and one-way links.

use std::{cell::RefCell, fmt, rc::Rc};

use super::{
    Lan, NORTH, SOUTH, Who, at,
    hostile::eve,
    ms,
    network::{Conditions, Delivery},
};
use crate::mazewar::{
    protocol::{
        node::{ChatBacklog, Spectator},
        wire::State,
    },
    rules::{Command, Tally},
    view::{ChatText, Event, Request},
};

/// For the stories to compare. The screen has words of its own, with names in colour.
impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tagged(victim) => write!(out, "You tagged {}", victim.name),
            Self::TaggedBy(hit) => write!(out, "Tagged by {}", hit.shooter.name),
            Self::Tag { shooter, victim } => write!(out, "{} tagged {}", shooter.name, victim.name),
            Self::Joined(player) => write!(out, "{} joined", player.name),
            Self::Found(player) => write!(out, "{} is here", player.name),
            Self::Left(player) => write!(out, "{} left", player.name),
            Self::LostContact(player) => write!(out, "Lost contact with {}", player.name),
            Self::Away(player) => write!(out, "{} is away", player.name),
            Self::Back(player) => write!(out, "{} is back", player.name),
            Self::Chat(line) => write!(out, "{}: {}", line.from.name, line.text),
            Self::MatchCalled { length } => write!(out, "A match of {length} is called"),
            Self::MatchStarted => write!(out, "The match is on"),
            Self::MatchOver => write!(out, "The match is over"),
        }
    }
}

impl Lan {
    pub(super) fn say(&mut self, who: Who, text: &str) -> Result<(), ChatBacklog> {
        let text = text.parse().unwrap();
        let outcome = self.hosts[who].host.handle_request(self.now, Request::Say(text));
        self.wake(who);
        outcome
    }

    fn chat(&self, who: Who) -> Vec<String> {
        let text = |event: &Event| match event {
            Event::Chat(line) => Some(line.text.to_string()),
            _ => None,
        };
        self.hosts[who].events.iter().filter_map(text).collect()
    }

    fn is_unheard(&self, who: Who) -> bool {
        self.hosts[who].host.player().unwrap().unheard_by().next().is_some()
    }
}

#[test]
fn every_line_arrives_once_and_in_order_through_loss_duplication_and_reordering() {
    let (mut lan, players) = Lan::with([at(1, NORTH), at(3, SOUTH), at(5, SOUTH)]);
    lan.net.conditions =
        Conditions { duplication: 0.3, max_delay: ms(60), ..Conditions::losing(0.3) };
    // Every line comes twice, and each burst is too much for one state.
    let lines: Vec<_> =
        (0..300).map(|n| format!("line {}", n / 2).repeat(1 + n / 2 % 20)).collect();
    for burst in lines.chunks(30) {
        for line in burst {
            lan.say(players[0], line).unwrap();
        }
        lan.run(ms(4000));
    }
    for who in players {
        assert_eq!(lan.chat(who), lines);
        let history = lan.view(who).chat;
        assert!(history.iter().map(|line| line.text.as_str()).eq(&lines[300 - 32..]));
    }
}

#[test]
fn a_line_outlasts_a_short_outage_and_then_costs_nothing() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.net.cut(&[ann], &[bob]);
    lan.say(ann, "hello").unwrap();
    lan.run(ms(3900));
    lan.net.heal();
    lan.run(ms(15_000));
    assert_eq!(lan.chat(bob), ["hello"]);

    let sent = lan.hosts[ann].bytes_sent;
    lan.run(ms(10_000));
    assert_eq!(lan.hosts[ann].bytes_sent - sent, 10 * (25 + "ann".len()));
}

#[test]
fn a_line_is_not_shown_again_when_its_forgotten_speaker_wakes_up() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    lan.say(ann, "back soon").unwrap();
    lan.suspend(ann);
    lan.run(ms(60_000));
    lan.resume(ann);
    lan.run(ms(1000));
    assert_eq!(lan.chat(bob), ["back soon"]);
}

#[test]
fn too_much_chat_is_refused_and_the_rest_is_sent_before_leaving() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    let line = "x".repeat(ChatText::MAX_BYTES);
    let accepted = (0..200).take_while(|_| lan.say(ann, &line).is_ok()).count();
    lan.quit(ann);
    lan.run(ms(100));
    assert_eq!((accepted, lan.view(bob).chat.last().unwrap().number), (128, 128));
    assert_eq!(lan.view(bob).others, []);
}

#[test]
fn last_words_arrive_under_loss() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.net.conditions = Conditions::losing(0.3);
    for _ in 0..200 {
        let visitor = lan.join("visitor", None);
        lan.say(visitor, "bye").unwrap();
        lan.quit(visitor);
        lan.run(ms(200));
    }
    assert_eq!(lan.chat(ann).len(), 200);
}

#[test]
fn the_feed_has_arrivals_tags_departures_and_lost_contact() {
    let (mut lan, [ann]) = Lan::with([at(30, NORTH)]);
    let [bob, cat] = [("bob", at(1, NORTH)), ("cat", at(2, SOUTH))]
        .map(|(name, pose)| lan.join(name, Some(pose)));
    lan.run(ms(600));
    lan.command(bob, Command::Fire);
    lan.run(ms(100));
    lan.quit(cat);
    lan.suspend(bob);
    lan.run(ms(6000));
    lan.resume(bob);
    lan.run(ms(100));
    let feed =
        "bob joined, cat joined, bob tagged cat, cat left, Lost contact with bob, bob is here";
    assert_eq!(lan.messages(ann).join(", "), feed);
}

#[test]
fn a_bystander_hears_of_each_tag_once_under_loss() {
    let (mut lan, [ann, bob, cat]) = Lan::with([at(1, NORTH), at(2, SOUTH), at(30, SOUTH)]);
    lan.net.conditions = Conditions::losing(0.3);
    lan.run(ms(3000));
    for _ in 0..20 {
        lan.walk(bob, at(2, SOUTH).pos);
        lan.command(ann, Command::Fire);
        lan.run(ms(1500));
    }
    let tags = lan.messages(cat).iter().filter(|news| *news == "ann tagged bob").count();
    assert_eq!((tags, lan.view(ann).my_tally().tags), (20, 20));
}

#[test]
fn a_player_that_wakes_up_hears_nothing_of_those_who_came_and_went_meanwhile() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.suspend(ann);
    let bob = lan.join("bob", Some(at(2, SOUTH)));
    lan.command(bob, Command::Fire);
    lan.crash(bob);
    lan.run(ms(6000));
    lan.resume(ann);
    assert_eq!((lan.messages(ann), lan.view(ann).others), (vec![], vec![]));
}

#[test]
fn a_rat_knows_when_it_can_fire_again_and_from_where_it_was_tagged() {
    let (mut lan, [ann, bob]) = Lan::with([at(27, NORTH), at(29, NORTH)]);
    lan.command(ann, Command::Fire);
    assert_eq!(lan.view(ann).reload, ms(600));
    lan.run(ms(220));
    let hit = lan.view(bob).last_hit.unwrap();
    assert_eq!(
        (hit.shooter.name.as_str(), hit.origin, hit.victim),
        ("ann", at(27, NORTH), at(29, NORTH))
    );
    assert_eq!(lan.view(ann).reload, ms(0));
}

#[test]
fn a_tally_reaches_a_newcomer_and_a_player_that_missed_it() {
    let (mut lan, [ann, bob]) = Lan::with([at(30, NORTH), at(3, SOUTH)]);
    let tally = |lan: &Lan, who: Who| lan.view(who).others[0].tally;
    lan.net.cut(&[ann], &[bob]);
    lan.command(ann, Command::Fire);
    lan.net.heal();
    lan.run(ms(3000));
    assert_eq!(tally(&lan, bob), Some(Tally { shots: 1, tags: 0, tagged: 0 }));

    lan.run(ms(20_000));
    let cat = lan.join("cat", None);
    lan.run(ms(60));
    assert_eq!(tally(&lan, cat), tally(&lan, bob));
}

#[test]
fn a_player_without_extensions_has_no_tally_and_is_never_said_not_to_hear() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    for sequence in 0..10 {
        lan.inject(ann, &State { score: 9, ..eve(7, sequence) }.encode());
        lan.run(ms(1000));
    }
    assert_eq!((lan.view(ann).others[0].tally, lan.is_unheard(ann)), (None, false));
}

#[test]
fn a_link_that_is_one_way_from_the_start_or_later_is_found_out() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.net.cut(&[ann], &[ann + 1]);
    let bob = lan.join("bob", None);
    for limit in [ms(4000), ms(6000)] {
        assert!(lan.time_until(|lan| lan.is_unheard(ann)) <= limit);
        lan.run(ms(60_000));
        assert!(lan.is_unheard(ann) && !lan.is_unheard(bob));

        lan.net.heal();
        assert!(lan.time_until(|lan| !lan.is_unheard(ann)) <= ms(2000));
        lan.run(ms(20_000));
        lan.net.cut(&[ann], &[bob]);
    }
}

#[test]
fn loss_is_not_taken_for_a_one_way_link() {
    let mut lan = Lan::new(0);
    lan.net.conditions = Conditions::losing(0.3);
    let players = [(); 8].map(|()| lan.join("rat", None));
    for _ in 0..100 {
        lan.run(ms(200));
        assert!(!players.iter().any(|&who| lan.is_unheard(who)));
    }
}

#[test]
fn a_spectator_sees_what_the_players_see() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, SOUTH)]);
    let mut spectator = Spectator::new(lan.maze.clone(), lan.now);
    let overheard = Rc::new(RefCell::new(Vec::new()));
    let wire = Rc::clone(&overheard);
    lan.net.intercept(move |_, state| {
        wire.borrow_mut().push(state.encode());
        Delivery::Normal
    });
    let mut watch = |lan: &mut Lan, milliseconds| {
        for _ in 0..milliseconds {
            for datagram in overheard.take() {
                let state = State::decode_for(&lan.maze, &datagram).unwrap();
                spectator.handle_state(lan.now, lan.now, &Ok(state));
            }
            lan.run(ms(1));
        }
        spectator.handle_timeout(lan.now);
    };
    lan.command(bob, Command::Left);
    watch(&mut lan, 20);
    lan.command(ann, Command::Fire);
    watch(&mut lan, 300);
    lan.say(bob, "ouch").unwrap();
    lan.call_match(ann, "5s");
    watch(&mut lan, 3500);
    lan.command(ann, Command::Fire);
    watch(&mut lan, 20);

    let (seen, view) = (spectator.view(), lan.view(ann));
    assert_eq!(seen.others, [lan.rat(ann), lan.rat(bob)]);
    assert_eq!((seen.missiles.len(), seen.missiles), (1, view.missiles));
    assert_eq!(seen.current_match.unwrap().standings, view.current_match.unwrap().standings);
    let feed: Vec<_> = spectator.poll_moment().events.iter().map(|it| it.to_string()).collect();
    assert_eq!(
        feed,
        ["bob is here", "ann is here", "ann tagged bob", "bob: ouch", "The match is on"]
    );
}
