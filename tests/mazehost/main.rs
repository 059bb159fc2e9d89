//! mazehost with the real OpenSSH client, on loopback.

#[path = "../support/mod.rs"]
mod support;

mod coming_back;
mod commands;
mod evening;
mod guests;
mod harness;
mod limits;
mod links;
mod lobby;
mod logins;
mod requests;
mod sandbox;
mod starting_and_stopping;
mod tables;
