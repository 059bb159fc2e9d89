//! A machine or a segment that cannot be played on: a clear message, and nothing left behind.

use std::{fs, os::unix::fs::FileExt, process::Command};

use nix::fcntl::{FcntlArg, fcntl};

use crate::{
    game::{BINARY, ROOM, TestGame, text},
    program::Program,
    support::Terminal,
    tracer::Tracer,
};

const VERSION_OFFSET: u64 = 8;
const WIDTH_OFFSET: u64 = 32;

#[track_caller]
fn assert_refused(mut terminal: Terminal, cause: &str) {
    assert_eq!(terminal.wait_for_exit().code(), Some(1), "{}", terminal.stderr());
    assert!(terminal.stderr().contains(cause), "{}", terminal.stderr());
    terminal.wait_until("it restored", Terminal::is_restored);
}

fn open_segment(game: &TestGame) -> fs::File {
    fs::File::options().write(true).open(game.segment()).unwrap()
}

#[test]
fn a_running_game_with_a_header_we_cannot_read_is_left_alone() {
    for (offset, cause) in
        [(VERSION_OFFSET, "layout version"), (0, "corrupt"), (WIDTH_OFFSET, "corrupt")]
    {
        let game = TestGame::new(ROOM);
        let player = game.join();
        open_segment(&game).write_all_at(&[9], offset).unwrap();
        assert_refused(game.launch(""), cause);
        assert_refused(game.launch("--watch"), cause);
        game.assert_can_move(&player);
        player.quit();
        assert!(game.files().is_empty());
    }
}

#[test]
fn a_running_game_of_layout_1_is_refused_by_its_version_although_its_segment_is_shorter() {
    let game = TestGame::new(ROOM);
    // As layout 1 holds the first seat. The lock comes first, or the file would be a dead game's.
    let seat =
        libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start: 10, l_len: 1, l_pid: 0 };
    let draft = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    fcntl(draft.as_file(), FcntlArg::F_OFD_SETLK(&seat)).unwrap();
    fs::write(&draft, [&b"GOLDCHAS"[..], &1u32.to_ne_bytes(), &[0; 18_228]].concat()).unwrap();
    let _segment = draft.persist(game.segment()).unwrap();
    assert_refused(game.launch(""), "uses layout version 1 and this program version 5");
    assert_eq!(game.files(), [game.segment()]);
}

#[test]
fn rubbish_that_nobody_is_using_is_replaced() {
    for rubbish in [&[][..], &[0xff; 7], &[0xff; 53_200]] {
        let game = TestGame::new(ROOM);
        fs::write(game.segment(), rubbish).unwrap();
        fs::write(game.semaphore(), rubbish).unwrap();
        let player = game.join();
        game.assert_can_move(&player);
        player.quit();
        assert!(game.files().is_empty());
    }
}

#[test]
fn a_segment_cut_short_ends_the_game_with_a_message() {
    let game = TestGame::new(ROOM);
    let mut player = game.join();
    let tracer = Tracer::hold_asleep(&player);
    open_segment(&game).set_len(0).unwrap();
    drop(tracer);
    assert_eq!(player.wait_for_exit().code(), Some(1));
    assert!(player.stderr().contains("corrupt"));
    assert!(game.files().is_empty());
}

#[test]
#[ignore = "needs root"]
fn a_full_dev_shm() {
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c"]);
        command
    };
    // Too small for the segment, then just too small for the semaphore as well.
    let game = TestGame::new(ROOM);
    let _creator = Program::join(&game, "mine");
    for size in [8192, fs::metadata(game.segment()).unwrap().len()] {
        let script = format!(
            r#"mount -t tmpfs -o size={size} none /dev/shm; "$0" mine; status=$?
               [ -z "$(ls -A /dev/shm)" ] && exit $status; exit 99"#
        );
        let terminal = Terminal::spawn(unshare().args([&script, BINARY]), 24, 80);
        assert_refused(terminal, "in /dev/shm: No space left on device");
    }
}

#[test]
fn no_terminal() {
    let game = TestGame::new(ROOM);
    let output = game.output("");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("needs a terminal"));
    assert!(output.stdout.is_empty() && game.files().is_empty());
}

#[test]
fn a_terminal_type_that_is_unknown_or_too_simple() {
    for (name, cause) in [("nonesuch", "unknown terminal type"), ("dumb", "cannot move its cursor")]
    {
        let game = TestGame::new(ROOM);
        assert_refused(Terminal::spawn(game.command("").env("TERM", name), 24, 80), cause);
        assert!(game.files().is_empty());
    }
}

#[test]
fn a_bad_map_does_not_touch_the_running_game() {
    let game = TestGame::new(ROOM);
    let player = game.join();
    let before = game.cells();
    fs::write(game.folder.path().join("bad.txt"), "1\n*\x1b*\n").unwrap();
    assert_refused(game.launch("bad.txt"), "bad.txt: line 2, column 2");
    assert_eq!(game.cells(), before);
    game.assert_can_move(&player);
}
