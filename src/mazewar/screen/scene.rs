//! What a player may see at one moment, and how it is shared out among the views.

use std::cmp::Reverse;

use super::{
    birds_eye,
    controls::Peek,
    frame::Frame,
    layout::{Area, Layout},
    picture::{Coat, Heading, Palette, Sprite},
    rats_eye, status,
};
use crate::{
    grid::{Pos, Size},
    mazewar::{
        maze::Maze,
        player::Name,
        rules::{self, Pose, distance_in_view},
        world::{Event, Rat, World},
    },
};

/// The world less all that walls hide. So no view can give a hidden rat away, and its moves
/// cost no drawing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub me: Rat,
    pub my_missile: Option<Pos>,
    pub peek: Option<Peek>,
    /// Where the player looks from, which is not where the rat is during a peek.
    pub eye: Pose,
    /// What is in view, each with its distance, farthest first.
    pub sprites: Vec<(usize, Sprite)>,
    /// From the leader down.
    pub opponents: Vec<Opponent>,
    /// The latest tags, oldest first.
    pub news: Vec<Event>,
    /// What is amiss with the network, or with others on it.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opponent {
    pub name: Name,
    pub score: i32,
    pub is_in_view: bool,
    pub is_lagging: bool,
}

impl Scene {
    pub fn new(maze: &Maze, world: &World, peek: Option<Peek>) -> Self {
        let me = world.me.clone();
        let eye = peek.and_then(|peek| rules::peek(maze, me.pose, peek.side)).unwrap_or(me.pose);
        Self {
            me,
            my_missile: world.my_missile().map(|pose| pose.pos),
            peek,
            eye,
            sprites: sprites(maze, world, eye),
            opponents: opponents(maze, world, eye),
            news: Vec::new(),
            notices: world.strangers.iter().map(ToString::to_string).collect(),
        }
    }

    /// The views that have room on this terminal. A later one may cover an earlier one.
    pub fn views(
        &self,
        maze: &Maze,
        terminal: Size,
        palette: Palette,
    ) -> impl Iterator<Item = (Area, Frame)> + use<> {
        let footer = status::footer(self, terminal.width);
        let layout = Layout::new(terminal, Maze::SIZE, footer.rows.len());
        let banner = rats_eye::banner(&self.news, layout.rats_eye.size.width);
        [
            (layout.rats_eye, rats_eye::view(self, maze, layout.rats_eye.size, palette)),
            (layout.birds_eye, birds_eye::view(self, maze, layout.birds_eye.size, palette)),
            (layout.scores, status::scores(self, layout.scores.size, palette)),
            (layout.footer, footer),
            (layout.rats_eye.centre(banner.size()), banner),
        ]
        .into_iter()
        .filter(|(area, _)| area.size.area() > 0)
    }
}

fn sprites(maze: &Maze, world: &World, eye: Pose) -> Vec<(usize, Sprite)> {
    let heading = |pose: Pose| Heading::new(pose.dir, eye.dir);
    let rats = world
        .others
        .iter()
        .map(|rat| (rat.pose.pos, Sprite::Rat(heading(rat.pose), Coat::of(rat.name.as_str()))));
    let missiles = world.missiles.iter().map(|missile| {
        let is_threat = missile.owner != world.me.id && heading(missile.pose) == Heading::Towards;
        (missile.pose.pos, if is_threat { Sprite::Fireball } else { Sprite::Spark })
    });
    let mut in_view: Vec<_> = rats
        .chain(missiles)
        .filter_map(|(pos, sprite)| Some((distance_in_view(maze, eye, pos)?, sprite)))
        .collect();
    in_view.sort_by_key(|&(distance, _)| Reverse(distance));
    in_view
}

fn opponents(maze: &Maze, world: &World, eye: Pose) -> Vec<Opponent> {
    let opponent = |rat: &Rat| Opponent {
        name: rat.name.clone(),
        score: rat.score,
        is_in_view: distance_in_view(maze, eye, rat.pose.pos).is_some(),
        is_lagging: rat.lagging,
    };
    let mut opponents: Vec<_> = world.others.iter().map(opponent).collect();
    opponents.sort_by_key(|opponent| Reverse(opponent.score));
    opponents
}
