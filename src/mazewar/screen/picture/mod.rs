//! A small renderer: a corridor in perspective, sprites that stand in it, and how to show them.

mod blocks;
mod canvas;
pub mod corridor;
mod lens;
mod palette;
mod pixel;
mod sprites;

pub use canvas::Canvas;
pub use palette::Palette;
pub use pixel::{Coat, Material};
pub use sprites::{Heading, Sprite};
