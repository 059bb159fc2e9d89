//! All that a player or an onlooker may be shown at one moment, as plain data.

use std::iter;

use super::{
    birds_eye::{MINE, Mark},
    controls::{Controls, Overlay, Peek},
    news::News,
    roster::Roster,
    scores::Scores,
    sight::Sight,
    status::{Clock, Status},
};
use crate::{
    grid::Pos,
    mazewar::{
        maze::Maze,
        notice::Notice,
        player::Id,
        rules::{self, Missile, Phase},
        world::{Match, Overview, Rat, Stranger, World},
    },
    term::{Colour, Style},
    ui::frame::Row,
};

/// It holds nothing of where a hidden rat is, so such a rat's moves cost no drawing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerScene {
    pub sight: Sight,
    pub marks: Vec<Mark>,
    pub spotlight: Option<Pos>,
    pub banners: Vec<Row>,
    /// The cells that our missile has yet to fly before we can fire again.
    pub reload_steps: usize,
    pub peek: Option<Peek>,
    /// The line of chat that is being typed.
    pub draft: Option<String>,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OnlookerScene {
    pub marks: Vec<Mark>,
    pub status: Status,
}

/// What a screen remembers from one scene to the next.
#[derive(Debug)]
pub struct Memory {
    pub roster: Roster,
    pub news: News,
}

impl Memory {
    pub fn new(roster: Roster) -> Self {
        Self { roster, news: News::default() }
    }

    pub fn player_scene(
        &mut self,
        maze: &Maze,
        world: &World,
        controls: &Controls,
        network: &[Notice],
    ) -> PlayerScene {
        let (me, peek) = (&world.me, controls.peek());
        let rats: Vec<_> = iter::once(me).chain(&world.others).collect();
        let mut status = self.status(&rats, Some(me.id), world.current_match.as_ref());
        status.overlay = controls.overlay();
        status.notices = notices(network, &world.strangers);

        let eye = peek.and_then(|peek| rules::peek(maze, me.pose, peek.side)).unwrap_or(me.pose);
        let corridor: Vec<_> = maze.corridor(eye).collect();
        for rat in world.others.iter().filter(|rat| corridor.contains(&rat.pose.pos)) {
            status.scores.highlight(rat.id);
        }
        PlayerScene {
            sight: Sight::new(maze, world, &self.roster, eye),
            marks: self.player_marks(maze, world),
            spotlight: self.news.has_spotlight().then_some(me.pose.pos),
            banners: self.news.banners(),
            reload_steps: world.reload.as_nanos().div_ceil(Missile::STEP.as_nanos()) as usize,
            peek,
            draft: controls.draft().map(String::from),
            status,
        }
    }

    pub fn onlooker_scene(
        &mut self,
        overview: &Overview,
        overlay: Option<Overlay>,
        network: &[Notice],
    ) -> OnlookerScene {
        let rats: Vec<_> = overview.rats.iter().collect();
        let mut status = self.status(&rats, None, overview.current_match.as_ref());
        status.overlay = overlay;
        status.notices = notices(network, &overview.strangers);

        let style = |id| self.roster.style(id);
        let missiles =
            overview.missiles.iter().map(|it| Mark::missile(it.pose.pos, style(it.owner)));
        let rats = rats.iter().map(|rat| Mark::rat(rat.pose, style(rat.id), rat.name.to_string()));
        OnlookerScene { marks: missiles.chain(rats).collect(), status }
    }

    /// The scores of the match if one is given, or else the running totals.
    pub fn scores(&mut self, rats: &[&Rat], me: Option<Id>, of_match: Option<&Match>) -> Scores {
        let in_match = of_match.iter().flat_map(|it| &it.standings).map(|it| (it.id, &it.name));
        self.roster.update(rats.iter().map(|rat| (rat.id, &rat.name)).chain(in_match));
        Scores::new(rats, me, of_match, &self.roster)
    }

    fn status(&mut self, rats: &[&Rat], me: Option<Id>, latest: Option<&Match>) -> Status {
        let phase = latest.map(|it| it.phase);
        let has_podium = phase == Some(Phase::Over) && self.news.has_podium();
        let shown_match = latest.filter(|_| has_podium || phase == Some(Phase::Playing));
        Status {
            scores: self.scores(rats, me, shown_match),
            clock: latest.and_then(Clock::of),
            has_podium,
            feed: self.news.feed.clone(),
            notices: Vec::new(),
            overlay: None,
        }
    }

    /// Our own rat and missile. Just after a hit, also the shot's path from the shooter to us.
    fn player_marks(&self, maze: &Maze, world: &World) -> Vec<Mark> {
        let mut marks = Vec::new();
        if let Some(hit) = self.news.hit() {
            let red = Style::new(Colour::RED, Colour::BLACK);
            let path = maze.corridor(hit.origin).take_while(|&pos| pos != hit.victim.pos);
            marks.extend(path.map(|pos| Mark::missile(pos, red)));
            marks.push(Mark::letter(hit.origin.pos, '!', red.standout()));
            marks.push(Mark::letter(hit.victim.pos, 'x', red));
        }
        let mine = Style::new(MINE, Colour::BLACK);
        marks.extend(world.my_missile().map(|missile| Mark::missile(missile.pos, mine)));
        marks.push(Mark::rat(world.me.pose, mine, String::new()));
        marks
    }
}

/// What is amiss with the network, and then with others on it.
fn notices(network: &[Notice], strangers: &[Stranger]) -> Vec<String> {
    network.iter().map(Notice::to_string).chain(strangers.iter().map(Stranger::to_string)).collect()
}
