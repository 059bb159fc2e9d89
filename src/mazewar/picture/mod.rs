//! A small renderer: a corridor in perspective, sprites that stand in it, and how to show them.

mod blocks;
mod canvas;
pub mod corridor;
mod graphics;
mod lens;
mod pixel;
mod sprites;

pub use canvas::Canvas;
pub use graphics::Graphics;
pub use pixel::{Fur, Material};
pub use sprites::{Heading, Sprite};
