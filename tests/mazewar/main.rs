//! Mazewar without its screen: real processes, driven through pipes, over real multicast.

mod by_address;
mod command_line;
mod harness;
mod headless;
mod hostile;
mod hosts;
mod interop;
mod play;
mod sandbox;
#[path = "../support/mod.rs"]
mod support;
mod suspension;
mod watching;
