//! What a game with rounds looks like, and what its keys do.

use std::{collections::HashSet, fs};

use goldchase::cell::{G_FOOL, G_GOLD};
use nix::sys::signal::Signal;

use crate::{
    game::{EXIT, ROOM, TestGame, beside, open_map},
    player::{Player, board_rows, mark_at, place_on_screen, players_on},
    support::Terminal,
};

/// The players are named ann, bob and so on, and the first round has begun.
fn start<const COUNT: usize>(game: &TestGame, arguments: &str) -> [Player; COUNT] {
    let mut names = ["ann", "bob", "cy", "dee", "eve"].into_iter();
    let join = |()| game.join_with(&format!("{arguments} --name {}", names.next().unwrap()));
    let players = [(); COUNT].map(join);
    skip_countdown(game, &players);
    players
}

fn skip_countdown(game: &TestGame, players: &[Player]) {
    game.skip_countdown();
    for player in players {
        // Nothing announces the skip, so a key that does nothing wakes the screen.
        player.send(".");
        player.wait_for("find the real gold");
    }
}

/// Whether every wall and every `G` of `ROOM` is on the screen.
fn shows_whole_board(game: &TestGame, terminal: &Terminal) -> bool {
    let rows = board_rows(terminal).concat();
    rows.matches('█').count() == ROOM.matches('*').count()
        && rows.matches('G').count() == game.find(G_GOLD | G_FOOL).len()
}

#[test]
fn walls_are_solid_exits_are_open_and_the_board_grows_and_is_centred() {
    let game = TestGame::new(ROOM);
    let player = Player::seated(Terminal::spawn(&mut game.command("--rounds"), 55, 200));
    skip_countdown(&game, std::slice::from_ref(&player));
    player.wait_until("the board", |it| board_rows(it).first() == Some(&"█".repeat(32)));
    assert_eq!(mark_at(&player, (2 * EXIT.0, 1)), Some('◄'));
    assert_eq!(place_on_screen(&player, (0, 0)), Some(((55 - 16) / 2, (200 - 32) / 2)));
}

#[test]
fn floor_on_the_edge_that_nobody_can_reach_is_not_shown_as_an_exit() {
    let game = TestGame::new("1\n*********  \n        *  \n*       *  \n*********  \n");
    let watcher = game.launch("--watch --bots 1 --pace 600000");
    watcher.wait_for("★0");
    assert!(!"▲►▼".chars().any(|arrow| watcher.shows(&arrow.to_string())));
}

#[test]
fn a_footer_of_one_row_holds_both_the_goal_and_the_news() {
    let game = TestGame::new(ROOM);
    let ann = Player::seated(Terminal::spawn(&mut game.command("mine --rounds"), 23, 80));
    skip_countdown(&game, std::slice::from_ref(&ann));
    let _bob = game.join_with("--name bob");
    ann.wait_until("both", |it| it.shows("find the real gold") && it.shows("bob joined"));
}

#[test]
fn each_player_has_a_colour_and_only_your_own_digit_is_filled() {
    let game = TestGame::new(ROOM);
    let players = start::<4>(&game, "--rounds");
    for (variable, value, colours) in
        [("TERM", "xterm-256color", 5), ("TERM", "xterm", 5), ("NO_COLOR", "1", 1)]
    {
        let me = Player::seated(Terminal::spawn(game.command("").env(variable, value), 24, 80));
        me.wait_for_players("12345");
        let screen = me.screen();
        let cell_of = |player: &Player| {
            let (row, column) = place_on_screen(&me, game.only(player.bit())).unwrap();
            screen.cell(row as u16, column as u16).unwrap()
        };
        let cells: Vec<_> = players.iter().chain([&me]).map(cell_of).collect();
        let inks: HashSet<_> = cells.iter().map(|it| format!("{:?}", it.fgcolor())).collect();
        assert_eq!(inks.len(), colours, "{value}");
        let filled: Vec<_> = cells.iter().map(|it| it.inverse()).collect();
        assert_eq!(filled, [false, false, false, false, true], "{value}");
        me.quit();
    }
}

#[test]
fn without_unicode_everything_is_ascii() {
    let game = TestGame::new(ROOM);
    let player = Terminal::spawn(game.command("--chase --name ann").env("LC_ALL", "C"), 24, 80);
    player.wait_for("Press Enter");
    player.send("\r");
    player.wait_for(&"#".repeat(16));
    player.wait_for("1 ann *0");
    player.send("?");
    player.wait_for("steal it");
    assert!(player.output().is_ascii() && !player.lines().concat().contains("??"));
}

#[test]
fn the_default_map_shows_whole_in_80x24_beside_the_longest_message() {
    let game = TestGame::new(ROOM);
    let [ann, bob] = start(&game, "mine --rounds");
    ann.wait_for_players("12");
    let board = board_rows(&ann);
    assert_eq!(board.len(), 21);
    bob.send(format!("bstart {}end\r", "word ".repeat(20)));
    ann.wait_until("all of it", |it| it.shows("bob: start") && it.shows("word end"));
    ann.send("bmine");
    ann.wait_for("To all: mine");
    assert_eq!(board_rows(&ann), board);
    assert!(ann.lines()[0].contains("1 ann ★0") && ann.lines()[0].contains("2 bob ★0"));
}

#[test]
fn news_goes_to_the_feed_and_neither_covers_the_board_nor_eats_a_key() {
    let game = TestGame::new(ROOM);
    let [ann] = start(&game, "--rounds");
    let plays_on_after = |news| {
        ann.wait_for(news);
        ann.wait_until("the whole board", |it| shows_whole_board(&game, it));
        game.assert_can_move(&ann);
    };
    let bob = game.join_with("--name bob");
    plays_on_after("bob joined");
    game.walk(&bob, game.find(G_FOOL)[0]);
    plays_on_after("bob found fool's gold");
    game.walk(&ann, game.find(G_FOOL)[0]);
    plays_on_after("You found fool's gold");
    bob.send("b100% %s \u{202e}Quick\r");
    plays_on_after("bob: 100% %s ?Quick");
    game.take_real_gold(&bob);
    ann.wait_for("bob found the real gold!");
    bob.quit();
    plays_on_after("bob left and dropped the gold");
}

#[test]
fn a_private_message_is_for_one_player_and_the_arrows_work_while_typing() {
    let game = TestGame::new(&open_map(30, 6));
    let [ann, bob, cy] = start(&game, "--rounds");
    ann.send("m");
    ann.wait_for("2 bob  3 cy");
    ann.send("3hjkl Q?");
    let (row, column) = game.only(ann.bit());
    let (arrow, wall) = if column > 1 { ("\x1b[D", 1) } else { ("\x1b[C", 28) };
    ann.send(arrow);
    ann.wait_to_see('1', (row, wall));
    ann.send("\rbpublic\r");
    cy.wait_for("ann to you: hjkl Q?");
    ann.wait_for("To cy: hjkl Q?");
    bob.wait_for("ann: public");
    assert!(!bob.shows("hjkl Q?"));
}

#[test]
fn a_countdown_points_to_you_and_its_last_key_is_the_first_step() {
    let game = TestGame::new(ROOM);
    let [ann] = start(&game, "--rounds");
    game.win(&ann);
    ann.wait_for("1 ann ★1");
    game.prolong_countdown();
    ann.send("jllq");
    ann.wait_for("press capital Q");
    ann.wait_for("You won round 1! Round 2 starts in");
    ann.wait_until("the pointer", |it| it.shows("1«") || it.shows("1G"));
    game.skip_countdown();
    ann.send(".");
    ann.wait_to_see('1', beside(EXIT, 'l'));
    ann.wait_for_no("«");
}

#[test]
fn a_countdown_ends_by_itself() {
    let game = TestGame::new(ROOM);
    let [ann] = start(&game, "--rounds");
    game.win(&ann);
    ann.wait_for("Round 2: find the real gold");
}

#[test]
fn a_match_ends_on_a_podium_and_another_begins() {
    let game = TestGame::new(ROOM);
    let players = start::<2>(&game, "--first-to 1");
    let [ann, bob] = &players;
    game.win(bob);
    ann.wait_for("Match over");
    ann.wait_until("the ranks", |it| it.shows("1st  bob     1") && it.shows("-  ann     0"));
    skip_countdown(&game, &players);
    ann.wait_until("the board", |it| shows_whole_board(&game, it) && it.shows("2 bob ★0/1"));
}

#[test]
fn leaving_prints_the_standings_on_the_restored_terminal() {
    let game = TestGame::new(ROOM);
    let [mut ann, mut bob] = start(&game, "--rounds");
    game.win(&bob);
    ann.send("Q");
    assert!(ann.wait_for_exit().success());
    ann.wait_for("-  ann     0  (you)");
    assert!(ann.is_restored() && ann.shows("1st  bob     1"));
    bob.signal(Signal::SIGINT);
    assert_eq!(bob.wait_for_exit().code(), Some(130));
    bob.wait_until("the same table", |it| it.shows("1st  bob     1  (you)") && it.shows("-  ann"));
}

#[test]
fn players_and_spectators_see_the_carrier_and_a_steal() {
    let game = TestGame::new(ROOM);
    let [ann, bob] = start(&game, "--chase");
    let watcher = game.launch("--watch");
    watcher.wait_for("Watching round 1");
    let gold = game.take_real_gold(&ann);
    for terminal in [&*bob, &watcher] {
        terminal.wait_for("ann found the real gold!");
        terminal.wait_until("the protection end", |it| {
            it.shows("$1 ann") && board_rows(it).concat().contains('$')
        });
    }
    game.walk(&bob, gold);
    watcher.wait_for("bob stole the gold from ann");
    ann.wait_for("bob stole the gold from you");
    watcher.wait_for("$2 bob");
}

#[test]
fn a_spectator_of_bots_sees_a_person_take_a_seat_and_gets_the_standings() {
    let game = TestGame::new(ROOM);
    let mut watcher = game.launch("--watch --bots 4 --pace 600000");
    watcher.wait_until("the bots", |it| players_on(it) == "1234");
    let _people = ["ann", "bob"].map(|name| game.join_with(&format!("--name {name}")));
    watcher.wait_until("the change", |it| it.shows("made way") && it.shows("bob joined"));
    watcher.send("Q");
    assert!(watcher.wait_for_exit().success());
    watcher.wait_for("Gold Chase standings");
}

#[test]
fn marks_on_the_frame_point_to_the_exit_the_gold_and_the_carrier() {
    let game = TestGame::new(&open_map(20, 9));
    let [ann] = start(&game, "--rounds");
    // It has room for two cells of the board.
    let tiny = Terminal::spawn(&mut game.command("--watch"), 5, 4);
    let marks = |terminal: &Terminal| terminal.lines()[1..4].concat();
    tiny.wait_until("g and E", |it| marks(it).contains('g') && marks(it).contains('E'));

    let bob = game.join_with("--name bob");
    game.take_real_gold(&bob);
    game.walk(&ann, (4, 10));
    game.walk(&bob, (4, 16));
    tiny.send("1");
    tiny.wait_until("the carrier on the right", |it| it.lines()[2].ends_with("1$"));
    assert!(!marks(&tiny).contains('g'));
    game.walk(&bob, (4, 5));
    tiny.wait_until("it on the left", |it| {
        it.lines()[2].starts_with('$') && marks(it).matches('$').count() == 1
    });
}

#[test]
fn a_held_key_is_not_played_out_afterwards() {
    let game = TestGame::new(&open_map(200, 5));
    let [ann] = start(&game, "--rounds");
    let start = game.only(ann.bit());
    let key = if start.1 < 100 { "l" } else { "h" };
    // A step to another row comes after all that is left of the run.
    let aside = if start.0 == 1 { "j" } else { "k" };
    ann.send(key.repeat(70) + aside);
    ann.wait_until("the step aside", |_| game.find(ann.bit()).iter().any(|at| at.0 != start.0));
    assert_eq!(game.only(ann.bit()).1.abs_diff(start.1), 3);
}

#[test]
fn a_run_goes_on_until_space_and_t_chats_and_q_says_how_to_quit() {
    let game = TestGame::new(&open_map(200, 5));
    let [ann] = start(&game, "--rounds");
    let start = game.only(ann.bit());
    ann.send(if start.1 < 100 { "L" } else { "H" });
    ann.wait_until("a run", |_| game.find(ann.bit()).iter().any(|at| at.1.abs_diff(start.1) >= 5));
    ann.send(" q");
    ann.wait_for("press capital Q");
    let stopped = game.only(ann.bit());
    ann.send("tstill here\r");
    ann.wait_for("You: still here");
    assert_eq!(game.only(ann.bit()), stopped);
}

#[test]
fn taps_that_arrive_together_all_count() {
    let game = TestGame::new(&open_map(200, 5));
    let [ann] = start(&game, "--rounds");
    let (row, column) = game.only(ann.bit());
    let (keys, to) = if column < 100 { ("lll", column + 3) } else { ("hhh", column - 3) };
    ann.send(keys);
    ann.wait_until("three steps", |_| game.find(ann.bit()) == [(row, to)]);
}

#[test]
fn a_step_sends_few_bytes_and_a_quiet_game_sleeps() {
    let game = TestGame::new(ROOM);
    let [ann] = start(&game, "--rounds");
    game.assert_can_move(&ann);
    let before = ann.output().len();
    game.assert_can_move(&ann);
    assert!(ann.output().len() - before < 120, "{:?}", &ann.output()[before..]);

    // The kernel gives the number of the call that a process sleeps in, and then its arguments.
    ann.wait_until("it in a poll with no timeout", |_| {
        let call = fs::read_to_string(format!("/proc/{}/syscall", ann.pid())).unwrap();
        let call = Vec::from_iter(call.split(' '));
        call[0] == libc::SYS_ppoll.to_string() && call[3] == "0x0"
    });
}

#[test]
fn no_size_loses_a_half_typed_message() {
    let game = TestGame::new(ROOM);
    let [ann] = start(&game, "--chase");
    ann.send("bhalf");
    ann.wait_for("To all: half");
    let before = ann.lines();
    for (rows, columns) in [(1, 1), (2, 200), (60, 3), (5, 17)] {
        ann.resize(rows, columns);
        let drawn = ann.output().len();
        ann.send("\x0c");
        ann.wait_until("a frame", |it| it.output().len() > drawn);
    }
    ann.resize(24, 80);
    ann.wait_until("the same screen", |it| it.lines() == before);
    assert_eq!(players_on(&ann), "1");
}
