//! `mazecheck`, run on sound solutions and on faulty ones.

mod class;
mod goldchase;
mod mazewar;
#[path = "../support/mod.rs"]
mod support;
