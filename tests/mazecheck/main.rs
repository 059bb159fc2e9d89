//! `mazecheck`, run on sound solutions and on faulty ones.

mod goldchase;
mod mazewar;
#[path = "../support/mod.rs"]
mod support;
