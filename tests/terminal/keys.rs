//! What keyboards, mice and pastes really send.

use std::{process::Command, thread, time::Duration};

use nix::sys::signal::Signal;

use crate::{
    game::{Game, Kind},
    support::{Terminal, happens},
};

/// Each would move, turn or quit in one game or both, if it were read as Esc and letters.
const UNKNOWN: &str = "\x1bOq\x1bOQ\x1b[H\x1b[1;5D\x1b[4~\x1b[15~\x1bj\x1bQ\x1ba\x1b[I\x1b[d\
                       \x1b[<66;4;5M\x1b[<128;4;5M";

#[test]
fn unknown_sequences_do_nothing_on_any_terminal() {
    for name in ["xterm-256color", "tmux-256color", "linux", "vt100"] {
        for game in Game::both() {
            let terminal = game.start_with(&[("TERM", name)]);
            game.assert_steps_right(&terminal, [UNKNOWN, game.keys_for_right().0].concat());
            game.quit(terminal);
        }
    }
}

#[test]
fn an_alt_key_that_looks_like_the_start_of_an_answer_does_not_deafen_the_keyboard() {
    for game in Game::both() {
        let (terminal, letter) = (game.start(), game.keys_for_right().0);
        game.assert_steps_right(&terminal, format!("\x1b]{letter}"));
        game.assert_steps_right(&terminal, format!("\x1bP{letter}"));

        // With a digit after it, only time can tell, and more keys must not prolong that.
        terminal.send("\x1b]1");
        let mut terminal = terminal;
        assert!(happens(|| {
            terminal.send(if game.kind == Kind::GoldChase { "Q" } else { "q" });
            thread::sleep(Duration::from_millis(50));
            terminal.has_exited()
        }));
    }
}

#[test]
fn a_user_who_is_back_gets_the_modes_and_the_whole_screen_again() {
    for game in Game::both() {
        let terminal = game.start();
        terminal.scribble("\x1b[?1049l\x1b[?2004l\x1b[?25h\x1b[H\x1b[Ja new login");
        terminal.wait_for("a new login");
        terminal.signal(Signal::SIGUSR2);
        terminal.wait_until("the game", |it| {
            let screen = it.screen();
            let has_modes =
                screen.alternate_screen() && screen.bracketed_paste() && screen.hide_cursor();
            has_modes && it.shows(" quit")
        });
        game.assert_steps_right(&terminal, game.keys_for_right().0);
        game.quit(terminal);
    }
}

#[test]
fn arrows_work_in_both_cursor_modes_and_letters_under_caps_lock() {
    for game in Game::both() {
        let (terminal, (letter, arrow)) = (game.start(), game.keys_for_right());
        for keys in [format!("\x1b[{arrow}"), format!("\x1bO{arrow}"), letter.to_uppercase()] {
            game.assert_steps_right(&terminal, keys);
        }
        game.quit(terminal);
    }
}

#[test]
fn a_lower_case_q_does_not_quit_gold_chase() {
    let game = Game::new(Kind::GoldChase);
    let terminal = game.start();
    game.assert_steps_right(&terminal, "ql");
    game.quit(terminal);
}

#[test]
fn escdelay_holds_a_split_arrow_together_and_holds_up_nothing_else() {
    for game in Game::both() {
        let mut terminal = game.start_with(&[("ESCDELAY", "600000")]);
        let (letter, arrow) = game.keys_for_right();
        game.assert_steps_right(&terminal, format!("{letter}\x1b"));
        // The usual delay would have ended long before.
        thread::sleep(Duration::from_millis(100));
        game.assert_steps_right(&terminal, format!("O{arrow}\x1b"));
        terminal.signal(Signal::SIGTERM);
        assert_eq!(terminal.wait_for_exit().code(), Some(143));
    }
}

#[test]
fn a_paste_is_not_played() {
    for game in Game::both() {
        let terminal = game.start();
        assert!(terminal.screen().bracketed_paste());
        let paste = "\x1b[200~Quite a\rjolly quest\x1b[201~";
        game.assert_steps_right(&terminal, [paste, game.keys_for_right().0].concat());
        game.quit(terminal);
    }
}

#[test]
fn a_message_takes_a_paste_as_one_line_and_both_forms_of_backspace() {
    for (game, chat_key) in Game::both().iter().zip(["b", "t"]) {
        let (reader, writer) = (game.start(), Terminal::spawn(&mut game.command(), 24, 80));
        writer.wait_for(" quit");
        writer.send(format!("{chat_key}\x1b[200~at\r\nnoon\x1b[201~xy\x08\x7f\x1b[A বাংলা!\x1bOM"));
        reader.wait_for("at noon ব");
    }
}

#[test]
fn a_message_is_edited_anywhere_in_its_line() {
    for (game, chat_key) in Game::both().iter().zip(["b", "t"]) {
        let (reader, writer) = (game.start(), Terminal::spawn(&mut game.command(), 24, 80));
        writer.wait_for(" quit");
        writer.send(format!("{chat_key}xehind me\x17yu\x1bODo\x1bOH\x1b[3~b\x1bOF🇳🇿\x7f!\r"));
        reader.wait_for("behind you!");
    }
}

#[test]
fn a_long_name_scrolls_in_the_prompt_and_is_then_shortened() {
    let game = Game::new(Kind::Mazewar);
    let terminal = Terminal::spawn(game.bare_command().env("LOGNAME", "me"), 24, 40);
    terminal.wait_for("Your name");
    terminal.send("antern.keeper@students.example.org");
    terminal.wait_for("Your name [me]: er@students.example.org");
    terminal.send("\x01l");
    terminal.wait_until("the start of the name, with the cursor in it", |it| {
        it.shows("Your name [me]: l") && it.screen().cell(1, 17).unwrap().inverse()
    });
    terminal.send("\r");
    terminal.wait_for(" quit");
    assert!(happens(|| {
        let list = game.bare_command().arg("--list").output().unwrap();
        String::from_utf8_lossy(&list.stdout).contains("lantern.keeper@students.example.\n")
    }));
}

#[test]
fn the_name_prompt_reads_keys_in_the_same_way() {
    let game = Game::new(Kind::Mazewar);
    let terminal = Terminal::spawn(&mut game.bare_command(), 24, 80);
    terminal.wait_for("Your name");
    terminal.send("oxy\x08\x7f\x1b[Dz\x05\x1b[200~e\rq\x1b[201~");
    terminal.wait_for(": zoe q");
    terminal.send("\x7f\x7f\r");
    terminal.wait_until("the name in the game", |it| it.shows(" quit") && it.shows("zoe "));
    game.quit(terminal);

    let mut terminal = Terminal::spawn(&mut game.bare_command(), 24, 80);
    terminal.wait_for("Your name");
    terminal.send("\x03");
    assert_eq!(terminal.wait_for_exit().code(), Some(130));
    terminal.wait_until("it restored", Terminal::is_restored);
}

#[test]
fn ctrl_l_repaints() {
    for game in Game::both() {
        let terminal = game.start();
        terminal.scribble("\x1b[H\x1b[Jfrom another program");
        terminal.wait_for("another program");
        terminal.send("\x0c");
        terminal.wait_until("the game", |it| it.shows(" quit") && !it.shows("another program"));
        game.quit(terminal);
    }
}

#[test]
fn an_endless_stream_of_keys_does_not_keep_a_signal_waiting() {
    for game in Game::both() {
        let player = game.start();
        let watcher = Terminal::spawn(game.bare_command().arg("--watch"), 24, 80);
        watcher.wait_for(" quit");
        for mut terminal in [watcher, player] {
            let mut typist =
                Command::new("cat").arg("/dev/zero").stdout(terminal.keyboard()).spawn().unwrap();
            terminal.wait_until("keys piling up", Terminal::has_unread_keys);
            terminal.signal(Signal::SIGTERM);
            let status = terminal.wait_for_exit();
            typist.kill().and_then(|()| typist.wait()).unwrap();
            assert_eq!(status.code(), Some(143));
        }
    }
}
