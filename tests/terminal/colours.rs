//! Colours and character sets.

use std::{fs, process::Command};

use nix::sys::signal::Signal;
use tempfile::TempDir;
use vt100::Color;

use crate::{
    game::{Game, Kind},
    support::Terminal,
};

/// The ink and the paper of every cell.
fn colours(terminal: &Terminal) -> Vec<Color> {
    let screen = terminal.screen();
    let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
    let cells = cells.filter_map(|(row, column)| screen.cell(row, column));
    cells.flat_map(|cell| [cell.fgcolor(), cell.bgcolor()]).collect()
}

#[test]
fn no_color_turns_colours_off_unless_it_is_empty() {
    for (value, has_colours) in [("1", false), ("", true)] {
        for game in Game::both() {
            let terminal = game.start_with(&[("NO_COLOR", value)]);
            game.assert_steps_right(&terminal, game.keys_for_right().0);
            assert_eq!(colours(&terminal).iter().any(|&it| it != Color::Default), has_colours);
            game.quit(terminal);
        }
    }
}

#[test]
fn the_users_own_palette_is_never_reset() {
    for game in Game::both() {
        let terminal = game.start();
        terminal.signal(Signal::SIGCONT);
        game.assert_steps_right(&terminal, game.keys_for_right().0);
        terminal.signal(Signal::SIGTERM);
        terminal.wait_until("it restored", Terminal::is_restored);
        assert!(!String::from_utf8_lossy(&terminal.output()).contains("\x1b]104"));
    }
}

#[test]
fn a_direct_colour_terminal_gets_the_palettes_colours() {
    let select = |layer| {
        let rgb = "%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d";
        format!("\\E[%?%p1%{{8}}%<%t{layer}%p1%d%e{layer}8;2;{rgb}%;m")
    };
    let entry = format!(
        "direct|direct colour,\n RGB, colors#0x1000000, setaf={}, setab={}, use=xterm-256color,\n",
        select(3),
        select(4)
    );
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("source"), entry).unwrap();
    let compiled = Command::new("tic").args(["-xo", ".", "source"]).current_dir(&folder).status();
    assert!(compiled.unwrap().success());

    let indexed = colours(&Game::new(Kind::Mazewar).start());
    let variables = [("TERM", "direct"), ("TERMINFO", folder.path().to_str().unwrap())];
    let direct = colours(&Game::new(Kind::Mazewar).start_with(&variables));
    // The top of the view, which holds only the picture. Entries from 232 up are greys.
    let pairs = indexed.into_iter().zip(direct).take(2 * 80 * 10);
    let greys: Vec<_> = pairs.filter(|pair| matches!(pair.0, Color::Idx(232..))).collect();
    assert!(!greys.is_empty());
    for (indexed, direct) in greys {
        let Color::Idx(index) = indexed else { unreachable!() };
        let level = 8 + 10 * (index - 232);
        assert_eq!(direct, Color::Rgb(level, level, level));
    }
}

#[test]
fn a_utf_8_locale_means_unicode_even_if_it_is_not_installed() {
    let locales: [&[_]; 3] = [
        &[("LC_ALL", "C.UTF-8")],
        &[("LC_ALL", "xx_XX.utf8")],
        &[("LC_ALL", ""), ("LC_CTYPE", "UTF-8"), ("LANG", "C")],
    ];
    for variables in locales {
        for game in Game::both() {
            let terminal = game.start_with(variables);
            let output = String::from_utf8_lossy(&terminal.output()).into_owned();
            assert!(!output.is_ascii() && !output.contains("\x1b(0"), "{variables:?}");
            game.quit(terminal);
        }
    }
}
