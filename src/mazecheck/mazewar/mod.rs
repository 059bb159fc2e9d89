//! The checks of a Mazewar player, numbered by the sections of `docs/mazewar-protocol.md`.
//!
//! Each starts the player afresh, and plays the part of its peers. Only the player's datagrams are
//! judged, so every rule is checked by what it makes the player send.

mod controls;
mod diagram;
mod fight;
mod harness;
mod hits;
mod network;
mod presence;
mod receiving;
mod redirect;
mod sending;
mod shots;

// What the scripts have in common.
use self::{
    controls::*,
    harness::*,
    hits::{has_claim, hit, shoot, verdict},
};
use super::check::{Check, Outcome, Unmet, not_judged};
use crate::{
    grid::{Dir, Pos},
    mazewar::{Id, Pose, clock, wire::*},
};

/// A row for each check: its number, the checks that it rests on, its script and its rule.
macro_rules! checks {
    ($($number:literal [$($rests_on:literal)*] $script:path: $sentence:literal)*) => {
        &[$(Check {
            number: $number,
            sentence: $sentence,
            rests_on: &[$($rests_on),*],
            run: |trial| harness::run(trial, $script),
        }),*]
    };
}

pub const CHECKS: &[Check] = checks! {
    "1.1" [] sending::multicasts: "The player starts, and multicasts to 224.1.1.1, port 5244"
    "3.1" ["1.1"] sending::valid_states: "Its datagrams are valid states of the default maze"
    "3.2" ["3.1"] sending::first_state: "It starts as NAME at X Y DIR, with a score of 0"
    "3.3" ["3.1"] sending::sequence: "Its sequence number goes up by 1 with each state"
    "3.4" ["3.2"] sending::fresh_id: "It draws a new id at each start"
    "4.1" ["3.2"] receiving::hears: "It hears its peers"
    "4.2" ["4.1"] receiving::invalid: "It discards invalid datagrams, and its own"
    "4.3" ["4.1"] receiving::old: "It discards old and repeated states"
    "4.4" ["4.1"] receiving::gaps: "It accepts a state after a gap, and when the numbers wrap round"
    "10.1" ["4.1"] receiving::extensions: "It skips unknown records, flags and extra bytes"
    "5.1" ["3.1"] presence::joins: "Its states carry JOIN for the first 500 ms, and no longer"
    "5.2" ["4.1" "5.1"] presence::answers: "It answers a JOIN"
    "5.3" ["4.1"] presence::leaves: "It says LEAVING when it quits"
    "2.1" ["4.1"] presence::blocked: "Its rat does not step into a wall or another rat"
    "6.1" ["4.1"] presence::yields: "It gives up its cell to a peer that ranks before it"
    "6.2" ["4.1" "5.1"] presence::stays: "It keeps its cell from a peer that ranks after it"
    "7.1" ["4.1"] hits::claims: "When it is hit, it sends a CLAIM"
    "7.2" ["7.1"] hits::reappears: "It reappears in another cell, and does not face a wall"
    "7.3" ["7.1"] hits::flight: "A missile flies straight, a cell in 200 ms, and stops at a wall"
    "7.4" ["7.1"] hits::late_news: "It is hit by a missile of which it hears late"
    "7.5" ["7.1"] hits::claimed: "It is not hit by a missile that another rat has claimed"
    "7.6" ["7.1"] hits::repeats: "It repeats its CLAIM until the VERDICT comes"
    "7.7" ["7.6"] hits::pays: "It pays 5 points, once, for each VERDICT that names it"
    "7.8" ["4.1"] shots::fires: "A shot costs 1 point, and is listed while it flies"
    "7.9" ["4.1"] shots::never_fired: "A CLAIM on a missile that it never fired tags nobody"
    "7.10" ["7.8" "7.9"] shots::awards: "It awards a missile once, and answers every CLAIM on it"
    "5.4" ["4.3" "7.6"] presence::peer_leaves: "It drops a peer that says LEAVING"
    "5.5" ["7.6"] presence::silence: "It drops a peer after 5 s of silence, and takes it back"
    "8.1" ["3.3" "5.1"] sending::heartbeat: "It sends its state at least once a second"
    "8.2" ["4.1" "5.1"] sending::rate: "While nothing changes, it sends at most 20 states a second"
    "8.3" ["6.1"] sending::changes: "It sends a change at once"
    "1.2" ["3.3" "4.4" "7.7" "10.1"] fight::as_victim: "Under 30% loss, it pays for each tag once"
    "1.3" ["1.2" "7.10"] fight::both_ways: "Under 30% loss, it trades tags and the scores agree"
};
