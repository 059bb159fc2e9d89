//! Leaving a match and coming back, as the guests of a host and its robots do.

use super::{Lan, Lineup, NORTH, SOUTH, Who, at, lineup, maze_of, ms};
use crate::{
    grid::Pos,
    mazewar::{
        rules::{Command, Id, Pose},
        view::Request,
    },
};

impl Lan {
    fn join_as_guest(&mut self, name: &str, id: u32) -> Who {
        let who = self.add_process(Lineup { id: Some(Id(id)), ..lineup(name, None, 0) });
        self.wake(who);
        self.run(ms(600));
        who
    }

    fn names(&self, who: Who) -> String {
        let names: Vec<_> = self.view(who).others.iter().map(|rat| rat.name.to_string()).collect();
        names.join(" ")
    }
}

#[test]
fn a_guest_comes_back_with_the_same_score_and_side_and_can_tag_and_chat() {
    for absence in [100, 60_000] {
        let mut lan = Lan::new(0);
        let [ann, bob] = [("ann", 1), ("bob", 2)].map(|(name, id)| lan.join_as_guest(name, id));
        lan.start_team_match(ann, "5m");
        lan.tag(ann, bob);
        lan.say(bob, "bye").unwrap();
        let side = lan.team(bob);
        lan.quit(bob);
        lan.run(ms(absence));

        let bob = lan.join_as_guest("bob", 2);
        assert_eq!([lan.podium(ann), lan.podium(bob)], ["ann 10, bob -5"; 2]);
        assert_eq!((lan.score(bob), lan.team(bob)), (-5, side));
        lan.walk(ann, at(20, NORTH).pos);
        lan.run(ms(20));
        lan.tag(bob, ann);
        lan.say(bob, "hello").unwrap();
        lan.run(ms(100));
        assert_eq!([lan.podium(ann), lan.podium(bob)], ["ann 5, bob 5"; 2]);
        assert_eq!(lan.view(ann).chat.len(), 2);
    }
}

#[test]
fn bots_give_way_to_people_and_come_back_with_their_scores() {
    let mut lan = Lan::new(0);
    // The simulator looks at every process through a player, so the first person brings the bots.
    let ann = lan.add_process(Lineup { bots_give_way: true, ..lineup("ann", None, 3) });
    lan.hosts[ann].host.local.add_spectator(lan.now);
    lan.wake(ann);
    let bob = lan.join_as_guest("bob", 1);
    lan.start_team_match(ann, "5m");
    lan.run(ms(60_000));
    assert_eq!(lan.names(bob), "ann bot1 bot2 bot3");

    let late = [("cat", 2), ("dan", 3)].map(|(name, id)| lan.join_as_guest(name, id));
    assert_eq!((lan.view(bob).others.len(), lan.sides(bob)), (4, [3, 2]));
    let before = lan.view(bob).current_match.unwrap().standings;
    let displaced: Vec<_> = before.iter().filter(|row| row.has_left).collect();
    assert_eq!(displaced.len(), 2);

    for who in late {
        lan.quit(who);
        lan.run(ms(600));
        assert_eq!(lan.sides(bob), [3, 2]);
    }
    assert_eq!(lan.names(bob), "ann bot1 bot2 bot3");
    for row in displaced {
        let bot = lan.view(bob).others.into_iter().find(|rat| rat.id == row.id).unwrap();
        assert!(bot.tally.unwrap().total() >= row.tally.total());
    }
}

#[test]
fn a_player_who_left_without_playing_is_not_in_the_standings() {
    let (mut lan, [ann, bob]) = Lan::with([at(1, NORTH), at(3, NORTH)]);
    lan.call_match(ann, "1s");
    lan.run(ms(1000));
    lan.quit(bob);
    lan.run(ms(4000));
    assert_eq!(lan.podium(ann), "ann 0");
}

#[test]
fn nobody_reappears_in_the_path_of_a_missile() {
    for seed in 0..20 {
        let mut lan = Lan::in_maze(maze_of(|Pos { x, y }| y == 6 || (x == 0 && y > 3)), seed);
        let [ann, bob, cat, dan] =
            [at(1, NORTH), Pose::new(0, 15, NORTH), Pose::new(0, 14, NORTH), at(9, SOUTH)]
                .map(|pose| lan.join("rat", Some(pose)));
        lan.run(ms(600));
        lan.hosts[dan].host.handle_request(lan.now, Request::SetAway(true)).unwrap();
        lan.command(ann, Command::Fire);
        lan.command(bob, Command::Left);
        lan.command(bob, Command::Fire);
        lan.run(ms(50));
        lan.hosts[dan].host.handle_request(lan.now, Request::SetAway(false)).unwrap();
        assert_eq!(lan.score(cat), -5);
        assert_eq!([cat, dan].map(|who| lan.pose(who).pos.x), [0, 0]);
    }
}
