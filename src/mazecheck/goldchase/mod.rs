//! The checks of a Gold Chase solution, in an order in which one can be built.
//!
//! A `Session` plays the solution on the checker's `maps`, and reads its `screen` and its `memory`.
//! The other files hold the checks. They ask only what the handout asks.

mod leaving;
mod maps;
mod memory;
mod moves;
mod placement;
mod races;
mod screen;
mod semaphore;
mod session;
mod starting;
mod watching;

// What the checks have in common.
use self::{maps::Shape, session::*, watching::Watch};
use super::{
    check::{Check, Failure, Outcome, Unmet, not_judged},
    trial::Trial,
    waiting,
};
use crate::{cell::*, grid::Dir};

#[rustfmt::skip]
pub const CHECKS: &[Check] = &[
    check("10.1", &[], starting::starts, "The first process starts a game and shows it."),
    check("10.2", &["10.1"], starting::creates_a_segment, "The first process creates a shared memory segment."),
    check("9.1", &["10.2"], starting::holds_the_map, "The segment holds the map, one byte a cell."),
    check("13.1", &["9.1"], starting::uses_bits, "The bytes are the bits of goldchase.h, not ASCII."),
    check("7.1", &["10.1"], starting::loads_the_whole_map, "The whole map file is loaded and shown."),
    check("8.1", &["13.1"], placement::counts_the_gold, "A first line of n places one real gold and n - 1 fool's gold."),
    check("8.2", &["13.1"], placement::gold_is_random, "The gold is placed at random."),
    check("12.1", &["13.1"], placement::first_lands, "The first player is dropped on the floor."),
    check("1.1", &["12.1"], moves::steps, "h, j, k and l move the player left, down, up and right."),
    check("1.2", &["1.1"], moves::shows_steps, "A player's screen shows their own moves."),
    check("3.1", &["1.1"], moves::walls, "A move into a wall is silently ignored."),
    check("3.2", &["1.1", "7.1"], moves::edges, "A move off the edge is silently ignored."),
    check("2.1", &["1.1"], |it| moves::announces(it, G_FOOL), "Landing on fool's gold posts a message."),
    check("2.2", &["1.1"], |it| moves::announces(it, G_GOLD), "Landing on the real gold posts a message."),
    check("2.3", &["2.1", "2.2"], moves::messages_differ, "The message says which gold it is."),
    check("5.1", &["2.2"], moves::reaching_the_edge, "A player with the real gold plays on until they move off the map."),
    check("5.2", &["5.1", "7.1"], moves::wins, "Moving off any side with the real gold wins, and says so."),
    check("5.3", &["5.2", "2.1"], moves::only_real_gold_wins, "Nobody wins with fool's gold, or with none."),
    check("6.1", &["12.1"], leaving::quits, "Q quits."),
    check("6.2", &["6.1", "5.1"], leaving::quits_with_gold, "Q quits after the real gold is found too."),
    check("10.3", &["12.1"], starting::joins, "A later process joins the game that is in shared memory."),
    check("12.2", &["10.3"], placement::others_land, "Later players are dropped on the floor."),
    check("12.3", &["12.2"], placement::players_are_random, "Each player is dropped at random."),
    check("12.4", &["12.2"], placement::others_erase_nothing, "A later player erases nothing as it lands."),
    check("11.1", &["12.2"], placement::first_two_numbers, "The first process is player 1, and the next is player 2."),
    check("11.2", &["11.1", "1.1"], placement::five_numbers, "Five can play, and each moves their own number."),
    check("11.3", &["11.1"], placement::no_sixth, "A sixth process gets no number, and leaves the game as it was."),
    check("4.1", &["11.1", "1.1"], moves::passing, "One player can move over and through another."),
    check("5.4", &["5.3", "11.1"], moves::only_the_finder_wins, "Only the player who found the real gold can win."),
    check("6.3", &["6.1", "11.1"], leaving::leaves_the_map, "A player who quits disappears from the map."),
    check("6.4", &["6.3", "4.1"], leaving::leaves_a_shared_cell, "A player who quits on another's cell leaves the other there."),
    check("10.4", &["6.1", "11.1"], leaving::keeps_the_game, "Nothing is unlinked while somebody still plays."),
    check("10.5", &["10.4"], leaving::last_unlinks, "The last process to quit unlinks the segment, and a new game can start."),
    check("10.6", &["10.5", "5.2"], leaving::winner_unlinks, "A winner who is the last to leave unlinks it too."),
    check("5.5", &["5.2", "6.3", "10.4"], leaving::winner_leaves, "A winner who exits leaves the map, and the game goes on for the others."),
    check("11.4", &["6.3", "10.4"], leaving::lowest_free_number, "A newcomer takes the lowest number that is free."),
    check("18.1", &["10.2"], semaphore::exists, "The first process creates a semaphore."),
    check("18.2", &["18.1", "1.1"], |it| semaphore::of_first_player(it, Watch::Taken), "The semaphore is free while the first player waits for a key."),
    check("18.3", &["18.1", "1.1"], |it| semaphore::of_first_player(it, Watch::AboveOne), "The semaphore's value never rises above 1 as the first player plays."),
    check("18.4", &["18.2", "18.3", "11.1"], |it| semaphore::of_second_player(it, Watch::NotOne), "The semaphore's value is 1 between a later player's moves."),
    check("18.5", &["18.2", "11.1"], semaphore::is_free_during_notices, "The semaphore is free while a notice waits to be dismissed."),
    check("18.6", &["18.2"], |it| semaphore::of_first_player(it, Watch::Writes), "The first player's moves write only while it holds the semaphore."),
    check("18.7", &["18.6", "11.1"], |it| semaphore::of_second_player(it, Watch::Writes), "A later player's moves write only while it holds the semaphore."),
    check("18.8", &["18.2", "11.1"], semaphore::guards_joining, "A player who joins writes only while it holds the semaphore."),
    check("18.9", &["18.2", "11.1", "6.1"], semaphore::guards_leaving, "A player who leaves writes only while it holds the semaphore."),
    check("18.10", &["18.4", "6.1"], semaphore::is_one_after_leaving, "The semaphore's value is 1 after a player has left."),
    check("18.11", &["18.4", "11.3"], semaphore::is_one_after_a_refusal, "The semaphore's value is 1 after a sixth player is refused."),
    check("18.12", &["18.4", "18.8"], races::two_join_at_once, "Two who join at once get different numbers."),
    check("18.13", &["18.8"], races::guards_loading, "The first process fills the segment only while it keeps the others out."),
    check("10.7", &["11.1", "8.1"], races::two_start_at_once, "A process that starts while the first loads the map joins the same game."),
];

const fn check(
    number: &'static str,
    rests_on: &'static [&'static str],
    run: fn(&Trial) -> Outcome,
    sentence: &'static str,
) -> Check {
    Check { number, sentence, rests_on, run }
}

/// Tries each case in a sandbox of its own, until one does not pass.
fn each<Case: Copy>(trial: &Trial, cases: &[Case], run: impl FnOnce(Case) -> Outcome) -> Outcome {
    let index: usize = trial.recall("case");
    run(cases[index])?;
    trial.remember("case", (index + 1) % cases.len());
    if index + 1 < cases.len() { Err(Unmet::Again) } else { Ok(()) }
}
