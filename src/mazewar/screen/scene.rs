//! All that a player or a spectator may be shown at one moment, as plain data.

use std::{collections::BTreeMap, iter};

use super::{
    birds_eye::{MINE, Mark},
    controls::{Controls, Overlay, Question},
    legend::Legend,
    news::News,
    pacer::Peek,
    scores::{Remark, Scores},
    sight::Sight,
    status::{Clock, Status},
};
use crate::{
    grid::Pos,
    mazewar::{
        net::notice::Notice,
        picture::Graphics,
        rules,
        rules::{Missile, Phase, maze::Maze, player::Id},
        view::{Match, Rat, Stranger, View},
    },
    term::{Charset, Colour, LineEditor, Style},
    ui::frame::Row,
};

/// The most players who are remembered for the standings after they have gone.
const MAX_SEEN: usize = 256;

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
    pub draft: Option<LineEditor>,
    pub question: Option<Question>,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpectatorScene {
    pub marks: Vec<Mark>,
    pub status: Status,
}

/// Makes scenes, and holds what a screen remembers from one to the next.
#[derive(Debug)]
pub struct SceneBuilder {
    pub legend: Legend,
    pub news: News,
    /// Each player as last shown, whether or not they are still here.
    seen: BTreeMap<Id, Rat>,
}

impl SceneBuilder {
    pub fn new(graphics: Graphics) -> Self {
        Self { legend: Legend::new(graphics), news: News::default(), seen: BTreeMap::new() }
    }

    pub fn player_scene(
        &mut self,
        maze: &Maze,
        world: &View,
        controls: &Controls,
        network: &[Notice],
    ) -> PlayerScene {
        let (me, peek) = (world.my_rat(), controls.peek());
        let rats: Vec<_> = iter::once(me).chain(&world.others).collect();
        let mut status = self.status(&rats, Some(me.id), world.current_match.as_ref());
        status.overlay = controls.overlay();
        status.notices = notices(network, &world.strangers);

        let eye = peek.and_then(|peek| rules::peek(maze, me.pose, peek.side)).unwrap_or(me.pose);
        let corridor: Vec<_> = maze.corridor(eye).collect();
        for rat in world.opponents().filter(|rat| corridor.contains(&rat.pose.pos)) {
            status.scores.highlight(rat.id);
        }
        PlayerScene {
            sight: Sight::new(maze, world, eye),
            marks: self.player_marks(maze, world),
            spotlight: self.news.has_spotlight().then_some(me.pose.pos),
            banners: self.news.banners(),
            reload_steps: world.reload.as_nanos().div_ceil(Missile::STEP.as_nanos()) as usize,
            peek,
            draft: controls.draft().cloned(),
            question: controls.question(),
            status,
        }
    }

    pub fn spectator_scene(
        &mut self,
        overview: &View,
        overlay: Option<Overlay>,
        network: &[Notice],
    ) -> SpectatorScene {
        let rats: Vec<_> = overview.others.iter().collect();
        let mut status = self.status(&rats, None, overview.current_match.as_ref());
        status.overlay = overlay;
        status.notices = notices(network, &overview.strangers);

        let style = |id| {
            let owner = rats.iter().find(|rat| rat.id == id);
            owner.map_or(Style::PLAIN, |rat| self.legend.style(rat.coat))
        };
        let missiles =
            overview.missiles.iter().map(|it| Mark::missile(it.pose.pos, style(it.owner)));
        let rats = rats
            .iter()
            .filter(|rat| !rat.away)
            .map(|rat| Mark::rat(rat.pose, style(rat.id), rat.name.to_string()));
        SpectatorScene { marks: missiles.chain(rats).collect(), status }
    }

    /// What to print on leaving: the running totals, with those who scored and have gone, and then
    /// the latest match's standings if there has been one.
    pub fn parting_text(
        &mut self,
        rats: &[&Rat],
        me: Option<Id>,
        latest: Option<&Match>,
        charset: Charset,
    ) -> String {
        let is_here = |id| rats.iter().any(|rat| rat.id == id);
        let gone = self.seen.values().filter(|rat| rat.score != 0 && !is_here(rat.id));
        let gone: Vec<_> = gone.cloned().collect();
        let everybody: Vec<_> = rats.iter().copied().chain(&gone).collect();
        let mut totals = self.scores(&everybody, me, None);
        for entry in totals.0.iter_mut().filter(|entry| !is_here(entry.id)) {
            entry.remark = Some(Remark::Left);
        }
        let totals = totals.standings();
        let text = match latest.filter(|it| it.phase != Phase::Countdown) {
            Some(latest) => {
                let which = if latest.phase == Phase::Over { "last match" } else { "match so far" };
                let in_match = self.scores(rats, me, Some(latest)).standings();
                format!("Running totals\n{totals}\nStandings in the {which}\n{in_match}")
            }
            None if everybody.is_empty() => String::new(),
            None => format!("Standings\n{totals}"),
        };
        text.lines().map(|line| charset.render(line) + "\n").collect()
    }

    /// The scores of the match if one is given, or else the running totals.
    fn scores(&mut self, rats: &[&Rat], me: Option<Id>, of_match: Option<&Match>) -> Scores {
        let in_match = of_match.iter().flat_map(|it| &it.standings).map(|it| (it.id, &it.name));
        self.legend.update(rats.iter().map(|rat| (rat.id, &rat.name)).chain(in_match));
        Scores::new(rats, me, of_match, &self.legend)
    }

    fn status(&mut self, rats: &[&Rat], me: Option<Id>, latest: Option<&Match>) -> Status {
        for &rat in rats {
            if self.seen.len() < MAX_SEEN || self.seen.contains_key(&rat.id) {
                self.seen.insert(rat.id, rat.clone());
            }
        }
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
    fn player_marks(&self, maze: &Maze, world: &View) -> Vec<Mark> {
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
        marks.push(Mark::rat(world.my_rat().pose, mine, String::new()));
        marks
    }
}

/// What is amiss with the network, and then with others on it.
fn notices(network: &[Notice], strangers: &[Stranger]) -> Vec<String> {
    network.iter().map(Notice::to_string).chain(strangers.iter().map(Stranger::to_string)).collect()
}
