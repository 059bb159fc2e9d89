//! Gold Chase as people play it: real processes, on pseudo-terminals, over real shared memory.

mod bots;
mod command_line;
mod deaths;
mod game;
mod handout;
mod headless;
mod inspector;
mod leaving;
mod map_files;
mod messages;
mod player;
mod program;
mod races;
mod recordings;
mod refusals;
mod rounds;
mod rounds_screen;
mod screen;
mod sharing;
mod spectators;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod tracer;
mod turns;
