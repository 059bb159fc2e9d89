//! What the plain game looks like, in terminals of every size and kind.

use std::fs;

use crate::{
    game::{ROOM, TestGame, open_map},
    player::{Player, players_on},
    support::Terminal,
};

#[test]
fn lines_are_lines_in_every_terminal_and_locale() {
    for name in ["xterm-256color", "tmux-256color", "screen", "linux", "vt100"] {
        for locale in ["C", "C.UTF-8", "xx_XX.UTF-8"] {
            let game = TestGame::new(ROOM);
            let mut command = game.command("");
            let player = Player::seated(Terminal::spawn(
                command.env("TERM", name).env("LC_ALL", locale),
                24,
                80,
            ));
            let top = ["┌────────────────┐", "│┼┴┴┴┴┴┴┴┴┴┴┴┴┴┴┼│"];
            assert_eq!(player.lines()[..2], top, "TERM={name} LC_ALL={locale}");
        }
    }
}

#[test]
fn the_default_map_fits_80x24_with_its_status_line() {
    let game = TestGame::new(ROOM);
    fs::remove_file(game.folder.path().join("mymap.txt")).unwrap();
    let player = game.join();
    player.wait_for("Q quit");
    let lines = player.lines();
    assert!(lines[22].starts_with('└') && lines[23].starts_with("Player 1 | no gold yet"));
    assert!(!lines.concat().contains(['←', '→', '↑', '↓']));
}

#[test]
fn a_joiner_needs_no_map_and_is_told_when_theirs_is_not_in_use() {
    let game = TestGame::new(ROOM);
    let _creator = game.join();
    assert!(!game.join_with("mymap.txt").shows("running game's map"));
    game.join_with("castle").wait_for("using the running game's map");
    fs::write(game.folder.path().join("mymap.txt"), "not a map").unwrap();
    game.assert_can_move(&game.join());
}

#[test]
fn the_screen_says_how_to_join_a_shared_game_of_the_same_name() {
    for mode in ["", "--rounds"] {
        let game = TestGame::new(ROOM);
        let _creators = (game.join_with(mode), game.join_with("--shared"));
        game.join().wait_for("--shared joins a running game");
    }
}

#[test]
fn a_map_with_no_exit_plays_with_a_warning() {
    let game = TestGame::new(&open_map(9, 5).replacen("* ", "**", 1));
    let mut player = game.join();
    player.wait_for("no exit!");
    player.send("QQ");
    assert!(player.wait_for_exit().success());
    assert!(player.stderr().contains("warning: no exit"));
}

#[test]
fn a_large_map_scrolls_and_points_to_the_rest() {
    let game = TestGame::new(&open_map(200, 60));
    let player = game.join();
    for (corner, arrows) in [((1, 1), "→↓"), ((58, 198), "←↑"), ((30, 100), "←↑→↓")]
    {
        game.walk(&player, corner);
        player.wait_until(arrows, |it| {
            let screen = it.lines().concat();
            let shown: String = "←↑→↓".chars().filter(|&arrow| screen.contains(arrow)).collect();
            shown == arrows && players_on(it) == "1"
        });
    }
    assert!(player.lines()[23].starts_with("Player 1"));
}

#[test]
fn what_changed_out_of_view_is_right_when_it_scrolls_in() {
    let game = TestGame::new(&open_map(200, 10));
    let (traveller, other) = (game.join(), game.join());
    game.walk(&other, (1, 2));
    game.walk(&traveller, (2, 1));
    traveller.wait_to_see('2', (1, 2));
    game.walk(&traveller, (2, 198));
    traveller.wait_for_players("1");
    game.walk(&other, (5, 3));
    game.walk(&traveller, (2, 1));
    traveller.wait_to_see('2', (5, 3));
    traveller.wait_for_players("12");
}

#[test]
fn shrinking_to_nothing_and_growing_back_loses_nothing() {
    let game = TestGame::new(ROOM);
    let player = game.join();
    player.send("m");
    player.wait_for("There is nobody to tell.");
    player.wait_for("┘");
    let before = player.lines();
    for (rows, columns) in [(1, 1), (3, 200), (60, 4), (2, 2)] {
        player.resize(rows, columns);
    }
    player.resize(7, 14);
    player.wait_until("the notice wrapped", |it| {
        it.shows("nobody to") && !it.shows("nobody to tell")
    });
    player.resize(24, 80);
    player.wait_until("the same screen", |it| it.lines() == before);
    player.dismiss("nobody to tell");
    game.assert_can_move(&player);
}

#[test]
fn a_board_that_just_fits_keeps_every_row_and_underlines_your_digit() {
    let game = TestGame::new(ROOM);
    let other = game.join();
    let me = Terminal::spawn(&mut game.command(""), 10, 18);
    me.wait_until("the frame", |it| {
        it.lines()[9] == "└────────────────┘" && players_on(it) == "12"
    });
    let is_underlined = |bit| {
        let (row, column) = game.only(bit);
        me.screen().cell(row as u16 + 1, column as u16 + 1).unwrap().underline()
    };
    assert!(is_underlined(other.bit() << 1) && !is_underlined(other.bit()));
}

#[test]
fn dialogs_open_over_the_board_in_a_large_window() {
    let game = TestGame::new(&open_map(78, 21));
    let player = Player::seated(Terminal::spawn(&mut game.command(""), 55, 200));
    player.send("Q");
    player.wait_for("Press spacebar");
    let lines = player.lines();
    let row = lines.iter().position(|line| line.contains("Press spacebar")).unwrap();
    let column = lines[row].split("Press spacebar").next().unwrap().chars().count();
    // The footer is 25 columns wide, and the frame is 80 by 23.
    assert_eq!((row, column), (11, 28));
}

#[test]
fn help_opens_in_every_mode_and_the_key_that_closes_it_still_counts() {
    for (mode, rule) in [("", "underlined"), ("--rounds", "wins the round"), ("--chase", "steal")] {
        let game = TestGame::new(ROOM);
        let (player, watcher) = (game.join_with(mode), game.launch("--watch"));
        game.skip_countdown();
        watcher.wait_until("the board", |it| players_on(it) == "1");
        watcher.send("?");
        watcher.wait_until("its help", |it| it.shows("only one is real") && it.shows("1-5"));
        watcher.send("?");
        watcher.wait_for_no("only one is real");

        player.send("?");
        player.wait_until("the help", |it| it.shows(rule) && it.shows("h j k l"));
        game.assert_can_move(&player);
        player.wait_for_no("h j k l");
    }
}
