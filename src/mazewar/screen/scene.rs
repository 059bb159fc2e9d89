//! Everything that the screen shows at one moment, and how it is shared among the views.

use super::{
    birds_eye,
    controls::Peek,
    frame::{self, Frame},
    layout::{Area, Layout},
    picture::Palette,
    rats_eye, status,
};
use crate::{
    grid::Size,
    mazewar::{
        maze::Maze,
        rules::{self, Pose},
        world::{Event, World},
    },
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub world: World,
    pub peek: Option<Peek>,
    /// The latest tags, oldest first.
    pub news: Vec<Event>,
    /// What the player should know about the network.
    pub note: Option<&'static str>,
}

impl Scene {
    /// The views that have room on this terminal, from the bottom one up.
    pub fn views(
        &self,
        maze: &Maze,
        terminal: Size,
        palette: Palette,
    ) -> impl Iterator<Item = (Area, Frame)> {
        let (world, eye) = (&self.world, self.eye(maze));
        let footer = status::footer(self, terminal.width);
        let layout = Layout::new(terminal, Maze::SIZE, footer.rows.len());
        let banner = rats_eye::banner(&self.news, layout.rats_eye.size.width);
        let banner_width = banner.rows.first().map_or(0, |row| frame::width(row));
        [
            (layout.rats_eye, rats_eye::view(maze, world, eye, layout.rats_eye.size, palette)),
            (layout.birds_eye, birds_eye::view(maze, world, layout.birds_eye.size, palette)),
            (layout.scores, status::scores(maze, world, eye, layout.scores.size, palette)),
            (layout.footer, footer),
            (layout.rats_eye.centre(Size::new(banner_width, banner.rows.len())), banner),
        ]
        .into_iter()
        .filter(|(area, _)| area.size.area() > 0)
    }

    /// Where the player looks from.
    fn eye(&self, maze: &Maze) -> Pose {
        let pose = self.world.me.pose;
        self.peek.and_then(|peek| rules::peek(maze, pose, peek.side)).unwrap_or(pose)
    }
}
