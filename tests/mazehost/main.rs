//! mazehost with the real OpenSSH client, on loopback.

#[path = "../support/mod.rs"]
mod support;

mod confinement;
mod guests;
mod harness;
mod limits;
mod links;
mod logins;
mod starting_and_stopping;
