//! Gold Chase as people play it: real processes, on pseudo-terminals, over real shared memory.

mod bots;
mod command_line;
mod deaths;
mod handout;
mod leaving;
mod map_files;
mod messages;
mod onlookers;
mod player;
mod races;
mod refusals;
mod rounds_screen;
mod screen;
mod sharing;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod tracer;
