//! Mazewar: a first-person maze game with no server.
