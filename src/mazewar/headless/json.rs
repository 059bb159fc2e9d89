//! The line that `--headless` prints. Scripts rely on these names, so they never change.

use serde::Serialize;

use crate::{
    grid::Pos,
    mazewar::{
        rules::{Tally, compass},
        world::{self, World},
    },
};

#[derive(Serialize)]
struct Line<'world> {
    me: Me<'world>,
    others: Vec<Rat<'world>>,
    missile: Option<Cell>,
}

#[derive(Serialize)]
struct Me<'world> {
    #[serde(flatten)]
    rat: Rat<'world>,
    shots: u32,
    tags: u32,
    tagged: u32,
}

#[derive(Serialize)]
struct Rat<'world> {
    name: &'world str,
    x: usize,
    y: usize,
    dir: char,
    score: i32,
}

#[derive(Serialize)]
struct Cell {
    x: usize,
    y: usize,
}

pub fn line(world: &World) -> serde_json::Result<String> {
    let Tally { shots, tags, tagged } = world.tally;
    serde_json::to_string(&Line {
        me: Me { rat: rat(&world.me), shots, tags, tagged },
        others: world.others.iter().map(rat).collect(),
        missile: world.my_missile().map(|pose| Cell { x: pose.pos.x, y: pose.pos.y }),
    })
}

fn rat(rat: &world::Rat) -> Rat<'_> {
    let Pos { x, y } = rat.pose.pos;
    Rat { name: rat.name.as_str(), x, y, dir: compass(rat.pose.dir), score: rat.score }
}
