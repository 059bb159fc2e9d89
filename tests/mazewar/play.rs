//! Games between processes.

use std::collections::BTreeSet;

use nix::sys::signal::Signal;

use crate::harness::{Game, Process, corridor, wait_for_agreement};

#[test]
fn a_tag_scores_on_both_sides_and_the_victim_reappears_elsewhere() {
    let game = Game::new();
    let [mut ann, mut bob, mut cat] = game.with(["ann 12 6 n", "bob 14 6 s", "cat 3 1 n"]);
    ann.send("fire");
    assert!(ann.wait_for_score(10).missile.is_none());
    let (x, y, _) = bob.wait_for_score(-5).pose();
    assert_ne!((x, y), (14, 6));
    wait_for_agreement([&mut ann, &mut bob, &mut cat]);
    assert_eq!(cat.view.rats().iter().map(|rat| rat.score).collect::<Vec<_>>(), [10, -5, 0]);
}

#[test]
fn a_missile_flies_to_the_wall_and_only_then_can_the_rat_fire_again() {
    let mut ann = Game::new().join("ann 26 6 n");
    ann.send("fire fire");
    ann.wait_until("it fly", |view| view.missile.is_some_and(|cell| cell.x > 27 && cell.y == 6));
    assert_eq!(ann.wait_until("it land", |view| view.missile.is_none()).me.shots, 1);
    ann.send("fire");
    ann.wait_for_score(-2);
}

#[test]
fn a_rat_blocks_the_way() {
    let [mut ann, _bob] = Game::new().with(["ann 12 6 n", "bob 13 6 s"]);
    ann.send("forward about");
    assert_eq!(ann.wait_until("her turn", |view| view.me.rat.dir == 's').pose(), (12, 6, 's'));
}

#[test]
fn twins_started_in_one_cell_are_told_apart_and_the_later_steps_aside() {
    let [first, second] = Game::new().with(["ann 21 6 n", "ann 21 6 n"]);
    assert_eq!([first.view.pose(), second.view.pose()], [(21, 6, 'n'), (22, 6, 'n')]);
}

#[test]
fn a_latecomer_learns_the_scores_and_the_game_outlives_its_founder() {
    let game = Game::new();
    let [mut ann, mut bob] = game.with(["ann 12 6 n", "bob 13 6 s"]);
    ann.send("fire");
    bob.wait_for_score(-5);
    ann.send("quit");
    assert_eq!(ann.process.finish().0, 0);

    let mut cat = game.join("cat");
    wait_for_agreement([&mut bob, &mut cat]);
    assert_eq!(cat.view.others[0].score, -5);
}

#[test]
fn a_stopped_player_is_dropped_and_comes_back_unharmed_by_a_missile_that_is_long_gone() {
    let [mut ann, mut bob] = Game::new().with(["ann 28 6 n", "bob 30 6 s"]);
    bob.process.signal(Signal::SIGSTOP);
    ann.send("fire");
    ann.wait_for_names(&["ann"]);

    bob.process.signal(Signal::SIGCONT);
    wait_for_agreement([&mut ann, &mut bob]);
    assert_eq!((bob.view.pose(), ann.view.me.rat.score), ((30, 6, 's'), -1));
}

#[test]
fn another_port_or_group_is_another_game() {
    let game = Game::new();
    let _elsewhere = [Game::new().join("cat"), game.join("dan --group 239.1.2.3")];
    let [mut ann, _bob] = game.with(["ann 27 6 n", "bob 3 1 n"]);
    // The flight outlasts the others' joining, when they talk the most.
    ann.send("fire");
    ann.wait_until("the missile land", |view| {
        assert_eq!(view.names(), ["ann", "bob"]);
        view.me.shots == 1 && view.missile.is_none()
    });
}

#[test]
fn the_sixty_fifth_player_is_told_that_the_game_is_full() {
    let game = Game::new();
    let mut ann = game.join("ann --bots 63 --time-interval 3600000");
    ann.wait_until("a full game", |view| view.others.len() == 63);
    game.wait_for_end_of_joining();

    let mut late = Process::spawn(&mut game.command("late --headless"));
    assert_eq!(late.finish().0, 1);
    assert_eq!(late.stderr(), "mazewar: the game is full: it has 64 players\n");
}

#[test]
fn bots_are_ordinary_peers_that_play_and_leave_with_their_host() {
    let game = Game::in_maze(corridor(8));
    let mut ann = game.join("ann");
    let mut bob = game.join("bob --bots 2 -time_interval 10");
    ann.wait_for_names(&["ann", "bob", "bot1", "bot2"]);
    ann.wait_until("a bot tag her", |view| view.me.tagged > 0);

    let sniffer = game.sniff();
    bob.send("quit");
    let mut farewells = BTreeSet::new();
    while farewells.len() < 3 {
        let line = sniffer.next_line();
        if line.contains("LEAVING") {
            farewells.insert(line.split('"').nth(1).unwrap().to_owned());
        }
    }
    assert_eq!(Vec::from_iter(farewells), ["bob", "bot1", "bot2"]);
    ann.wait_for_names(&["ann"]);
}

#[test]
fn a_robot_outlives_its_input_and_tags_a_rat_that_it_sees() {
    let game = Game::in_maze(corridor(4));
    let mut ann = game.join("ann 4 1 s");
    let mut robot = game.join("-robot -time_interval 20 rob 1 1 s");
    robot.process.close_input();
    robot.wait_until("a tag", |view| view.me.tags > 0);
    ann.wait_until("her loss", |view| view.me.tagged > 0);
}
