//! C++ programs linked against libmap.a with the course's own line, on pseudo-terminals.

mod client;
mod defects;
mod hosts;
mod methods;
#[path = "../support/mod.rs"]
mod support;
