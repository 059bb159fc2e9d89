//! Mazewar as people play it: real processes on pseudo-terminals, over multicast on loopback.

mod arena;
mod controls;
mod lifecycle;
mod matches;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod terminals;
mod watching;
