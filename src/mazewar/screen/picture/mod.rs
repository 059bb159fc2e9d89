//! A small renderer: a corridor in perspective, sprites that stand in it, and how to show them.

mod canvas;
pub mod corridor;
mod lens;
mod palette;
mod sprites;

pub use canvas::{Canvas, Coat, Material};
pub use palette::Palette;
pub use sprites::{Heading, Sprite};
