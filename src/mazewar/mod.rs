//! Mazewar: a first-person maze game with no server.

mod maze;
mod node;
mod player;
mod robot;
mod rules;
mod session;
mod socket;
mod wire;
mod world;
