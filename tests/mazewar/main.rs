//! Mazewar without its screen: real processes, driven through pipes, over real multicast.

mod command_line;
mod harness;
mod headless;
mod hostile;
mod hosts;
mod play;
#[allow(unused_imports, reason = "no test here needs a terminal")]
#[path = "../support/mod.rs"]
mod support;
mod watching;
