//! The SSH protocol, on top of russh: a client's requests, its connection, and the link to it.

pub mod connection;
mod flow;
pub mod handler;
pub mod host_key;
pub mod link;
