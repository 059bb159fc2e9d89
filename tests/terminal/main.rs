//! Both games on terminals as people really have them: odd keys, sizes, colours and stalls.

mod colours;
mod game;
mod keys;
mod linking;
mod sizes;
mod stalls;
#[path = "../support/mod.rs"]
mod support;
