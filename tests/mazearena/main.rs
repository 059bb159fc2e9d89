//! `mazearena` with real bots: honest, broken and nosy ones.

mod arena;
mod class;
mod clock;
mod confinement;
mod contests;
mod forfeits;
mod manners;
mod recordings;
#[path = "../support/mod.rs"]
mod support;
