//! `mazearena` with real bots: honest, broken and nosy ones.

mod arena;
mod confinement;
mod contests;
mod forfeits;
mod recordings;
#[path = "../support/mod.rs"]
mod support;
