//! Matches in teams, each told as a short story.

use super::{Lan, NORTH, SOUTH, Who, at, hostile::eve, ms};
use crate::{
    mazewar::{
        protocol::wire::{MatchReport, Shot, State},
        robot::RobotSettings,
        rules::{Command, MatchTerms, Schedule, Tally, Team},
    },
    strength::Strength,
};

impl Lan {
    pub(super) fn start_team_match(&mut self, caller: Who, length: &str) {
        self.call(caller, MatchTerms { length: length.parse().unwrap(), has_teams: true });
        self.run(Schedule::COUNTDOWN + ms(600));
    }

    /// How many rats this player sees on each side, its own included.
    pub(super) fn sides(&self, who: Who) -> [usize; 2] {
        let view = self.view(who);
        Team::BOTH.map(|team| view.rats().filter(|rat| rat.team == Some(team)).count())
    }

    pub(super) fn team(&self, who: Who) -> Option<Team> {
        self.view(who).my_rat().team
    }
}

#[test]
fn the_sides_are_even_and_so_are_the_people_among_them() {
    for seed in 0..10 {
        let mut lan = Lan::new(seed);
        let [ann, bob] =
            [("ann", 4), ("bob", 0)].map(|(name, bots)| lan.join_with_bots(name, None, bots));
        lan.start_team_match(ann, "1m");
        assert_eq!([lan.sides(ann), lan.sides(bob)], [[3, 3]; 2]);
        assert_ne!(lan.team(ann), lan.team(bob));
    }
}

#[test]
fn latecomers_join_the_smaller_side_even_if_they_come_together() {
    let mut lan = Lan::new(0);
    let players = [(); 6].map(|()| lan.join("rat", None));
    lan.start_team_match(players[0], "1m");
    let (red, blue): (Vec<_>, Vec<_>) =
        players.iter().partition(|&&who| lan.team(who) == Some(Team::Red));
    blue[1..].iter().for_each(|&who| lan.quit(who));
    lan.run(ms(20));
    assert_eq!(lan.sides(red[0]), [3, 1]);

    let late = [(); 4].map(|()| lan.join("late", None));
    lan.run(ms(600));
    assert_eq!([lan.sides(red[0]), lan.sides(late[3])], [[4, 4]; 2]);
}

#[test]
fn a_missile_passes_through_a_team_mate_until_the_match_is_over() {
    let (mut lan, players) = Lan::with([at(1, NORTH), at(3, NORTH), at(5, NORTH)]);
    lan.start_team_match(players[0], "5s");
    let (red, blue): (Vec<_>, Vec<_>) =
        players.iter().partition(|&&who| lan.team(who) == Some(Team::Red));
    let (shooter, mate, rival) = (red[0], red[1], blue[0]);
    for (who, x) in [(rival, 13), (mate, 12), (shooter, 11)] {
        lan.walk(who, at(x, NORTH).pos);
        lan.run(ms(20));
    }
    while lan.pose(shooter).dir != NORTH {
        lan.command(shooter, Command::Right);
    }
    lan.command(shooter, Command::Fire);
    lan.run(ms(5000));
    assert_eq!([shooter, mate, rival].map(|who| lan.score(who)), [10, 0, -5]);

    assert_eq!(lan.sides(mate), [0, 0]);
    let standings = lan.view(mate).current_match.unwrap().standings;
    let sides: Vec<_> = standings.iter().map(|row| row.team.unwrap()).collect();
    assert_eq!(sides, [Team::Red, Team::Red, Team::Blue]);
    lan.command(shooter, Command::Fire);
    lan.run(ms(100));
    assert_eq!(lan.score(mate), -5);
}

#[test]
fn a_player_that_knows_nothing_of_teams_is_on_no_side_and_can_tag_anybody() {
    let (mut lan, [ann]) = Lan::with([at(1, NORTH)]);
    lan.start_team_match(ann, "1m");
    lan.walk(ann, at(19, NORTH).pos);
    let shots = vec![Shot { number: 1, origin: at(20, SOUTH), age_ms: 0 }];
    lan.inject(ann, &State { shots, ..eve(7, 1) }.encode());
    assert_eq!(lan.tag_news(ann).len(), 1);
    assert_eq!(lan.sides(ann), [1, 0]);
}

#[test]
fn players_agree_on_the_side_of_one_who_changed_it_and_crashed() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, NORTH)]);
    lan.start_team_match(ann, "1m");
    let ticket = lan.audit.matches.ticket(&lan.view(ann));
    for (who, team) in [(ann, Team::Red), (bob, Team::Blue)] {
        let mut state = eve(7, 1);
        state.extensions.teams = vec![(state.id, team)];
        state.extensions.match_report = ticket.map(|ticket| MatchReport {
            ticket,
            length: "1m".parse().unwrap(),
            age_ms: 0,
            tally: Tally::default(),
            checksum: 0,
        });
        lan.inject(who, &state.encode());
    }
    lan.run(ms(8000));
    assert_eq!(lan.podium(ann), "ann 0, bob 0, eve 0 (left)");
    lan.assert_matches_agree();
}

#[test]
fn robots_hold_their_fire_for_team_mates() {
    let mut lan = Lan::new(0);
    let players = [(); 3].map(|()| lan.join("rat", None));
    lan.start_team_match(players[0], "5m");
    let (red, blue): (Vec<_>, Vec<_>) =
        players.iter().partition(|&&who| lan.team(who) == Some(Team::Red));
    lan.quit(blue[0]);
    let expert = RobotSettings { strength: Strength::Expert, interval: None };
    red.iter().for_each(|&who| lan.automate_with(who, expert));
    lan.run(ms(120_000));
    assert_eq!([lan.score(red[0]), lan.score(red[1])], [0, 0]);
}
