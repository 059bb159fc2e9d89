//! The container, with a game whose whole state is the sum of the numbers in its lines.

use std::{
    fs,
    io::{self, Write},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use super::{
    BadLine, Game, RecordError, Recorder, Recording, State,
    cursor::Cursor,
    format::{BlockHeader, BlockKind, MAX_FILE_BYTES, MAX_SECTION_BYTES, WINDOW_LOG},
    headless::write_lines,
    reader::Problem,
    reader::ReplayError,
    stamp,
};
use crate::{
    grid::Dir,
    run::{Playback, ReplayScreen},
    ui::{Key, Surface, frame},
};

const ROUND: Duration = Duration::from_secs(25);

#[derive(Default)]
struct Sum(u64);

fn field(json: &str, name: &str) -> Result<u64, BadLine> {
    Ok(serde_json::from_str::<Value>(json)?[name].as_u64().ok_or("no number")?)
}

impl State for Sum {
    const MEMORY: Duration = Duration::from_secs(5);

    fn apply(&mut self, _: Duration, line: &str) -> Result<(), BadLine> {
        field(line, "add").map(|number| self.0 = self.0.wrapping_add(number))
    }

    fn restore(&mut self, _: Duration, snapshot: &str) -> Result<(), BadLine> {
        field(snapshot, "sum").map(|sum| self.0 = sum)
    }
}

impl Playback for Sum {
    fn draw(&mut self, _: Duration, _: &mut Surface) {}

    fn round_title(&self, _: Duration) -> String {
        String::new()
    }
}

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Adds 1 at each of the times, and returns what a spectator would have printed.
fn play(recorder: &mut Recorder, times: impl IntoIterator<Item = u64>) -> String {
    let start = (0, json!({"add": 0, "walls": "***"}));
    let moments = [start].into_iter().chain(times.into_iter().map(|it| (it, json!({"add": 1}))));
    let printed = moments.enumerate().map(|(sum, (time, line))| {
        let round = time / ROUND.as_millis() as u64;
        recorder.record(ms(time), round, [line.to_string()], || json!({"sum": sum}).to_string());
        stamp(ms(time), &line.to_string()) + "\n"
    });
    printed.collect()
}

fn record(times: impl IntoIterator<Item = u64>) -> (Vec<u8>, String) {
    let mut recorder = Recorder::in_memory(Game::Mazewar);
    let printed = play(&mut recorder, times);
    (recorder.into_bytes().unwrap(), printed)
}

/// A line every 100 ms.
fn record_seconds(seconds: u64) -> (Vec<u8>, String) {
    record((1..=seconds * 10).map(|tenths| tenths * 100))
}

fn open(bytes: &[u8]) -> Result<Recording, ReplayError> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Recording::open(file.path(), Game::Mazewar)
}

fn printed(recording: &Recording) -> Result<String, BadLine> {
    let mut text = Vec::new();
    write_lines(recording, &mut text).map(|()| String::from_utf8(text).unwrap())
}

/// A file with right checksums around any sections at all.
fn forge(sections: &[(u32, Vec<u8>)]) -> Vec<u8> {
    let mut file = b"MAZEREC\0\x01\x02".to_vec();
    for (time, text) in sections {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(WINDOW_LOG).unwrap();
        encoder.write_all(text).and_then(|()| encoder.flush()).unwrap();
        let (kind, payload) = (BlockKind::Round, encoder.get_ref());
        let (length, checksum) = (payload.len() as u32, crc32fast::hash(payload));
        file.extend(BlockHeader { kind, time: *time, length, checksum }.encode());
        file.extend(payload);
    }
    file
}

fn wait_until<T>(mut outcome: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(20);
    loop {
        match outcome() {
            Some(outcome) => return outcome,
            None => assert!(Instant::now() < deadline),
        }
        thread::sleep(ms(1));
    }
}

#[test]
fn a_line_gains_its_time_and_its_text_stays_text() {
    assert_eq!(stamp(ms(7), "{}"), r#"{"time_ms":7}"#);
    let stamped = stamp(ms(7), "{\"say\":\"é\u{9b}\u{9b}2J\u{202e}\"}");
    assert_eq!(stamped, r#"{"time_ms":7,"say":"é\u009b\u009b2J\u202e"}"#);
}

#[test]
fn a_file_is_never_overwritten_nor_left_empty() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("game");
    drop(Recorder::create(&path, Game::Mazewar).unwrap());
    assert!(!path.exists());

    let mut recorder = Recorder::create(&path, Game::Mazewar).unwrap();
    let expected = play(&mut recorder, [5, 40_000]);
    recorder.finish().unwrap();
    assert!(matches!(Recorder::create(&path, Game::Mazewar), Err(RecordError::Exists(_))));
    assert_eq!(printed(&Recording::open(&path, Game::Mazewar).unwrap()).unwrap(), expected);
}

#[test]
fn the_last_lines_before_a_lull_reach_the_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("game");
    let mut recorder = Recorder::create(&path, Game::Mazewar).unwrap();
    let expected = play(&mut recorder, [5]);
    let on_disk = || printed(&Recording::open(&path, Game::Mazewar).ok()?).ok();
    wait_until(|| on_disk().filter(|text| *text == expected));
}

#[test]
fn a_full_disk_ends_the_recording_with_one_message() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let mut recorder = Recorder::on_thread(full, Game::Mazewar, |_| Ok(())).unwrap();
    play(&mut recorder, [5]);
    let failure = wait_until(|| recorder.take_failure());
    assert!(failure.to_string().contains("No space left"), "{failure}");
    play(&mut recorder, [6]);
    assert!(recorder.take_failure().is_none() && recorder.finish().is_err());
}

#[test]
fn a_failure_of_the_last_write_or_of_the_close_fails_the_recording() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let over_quota = |_| Err(io::ErrorKind::QuotaExceeded.into());
    let recorders = [
        (Recorder::on_thread(full, Game::Mazewar, |_| Ok(())), "No space left"),
        (Recorder::on_thread(io::sink(), Game::Mazewar, over_quota), "quota exceeded"),
    ];
    for (recorder, cause) in recorders {
        let mut recorder = recorder.unwrap();
        recorder.record(ms(0), 0, ["{}".into()], || "{}".into());
        let failure = recorder.finish().unwrap_err().to_string();
        assert!(failure.contains(cause), "{failure}");
    }
}

#[test]
fn a_disk_that_hangs_costs_the_recording_and_not_the_game() {
    struct Hung(mpsc::Receiver<()>);
    impl Write for Hung {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            self.0.recv().map(|()| 0).map_err(io::Error::other)
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (_never, hung) = mpsc::channel();
    let mut recorder = Recorder::on_thread(Hung(hung), Game::Mazewar, |_| Ok(())).unwrap();
    for time in 0..80 {
        recorder.record(ms(time), 0, [" ".repeat(1 << 20)], || "{}".into());
    }
    assert!(recorder.take_failure().unwrap().to_string().contains("cannot keep up"));
}

#[test]
fn each_kind_of_wrong_file_is_named() {
    let problem = |bytes: &[u8]| open(bytes).err().unwrap().problem;
    assert!(matches!(problem(b"{\"event\":\"start\"}\n"), Problem::Foreign));
    assert!(matches!(problem(b""), Problem::Empty));
    assert!(matches!(problem(b"MAZEREC\0\x01\x01"), Problem::OtherGame(Game::Goldchase)));
    assert!(matches!(problem(b"MAZEREC\0\x02\x02"), Problem::OtherVersion(2)));
    let bomb = [&b"0 {"[..], &vec![b' '; MAX_SECTION_BYTES], b"}\n"].concat();
    assert!(matches!(problem(&forge(&[(0, bomb)])), Problem::Damaged(_)));
    assert!(matches!(problem(&forge(&[(0, b"0 {\x1b[2J}\n".into())])), Problem::Damaged(_)));

    let huge = NamedTempFile::new().unwrap();
    fs::write(&huge, record([]).0).unwrap();
    huge.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let problem = |path| Recording::open(path, Game::Mazewar).err().unwrap().problem;
    assert!(matches!(problem(huge.path()), Problem::TooLarge));
    assert!(matches!(problem("/dev/null".as_ref()), Problem::NotAFile));
}

#[test]
fn the_keys_move_the_clock_and_the_game_with_it() {
    let recording = open(&record_seconds(100).0).unwrap();
    let mut sum = Sum::default();
    let mut viewer = ReplayScreen::new(&recording, &mut sum).unwrap();
    let [left, right, up, down] = [Dir::Left, Dir::Right, Dir::Up, Dir::Down].map(Key::Arrow);
    let key = Key::Char;
    // Each key is followed by a second of the viewer's time.
    for (key, status, sum) in [
        (right, "Replay x1  0:06.0", 60),
        (key('+'), "Replay x2  0:08.0", 80),
        (key('.'), "Paused x2  0:08.1", 81),
        (key(','), "Paused x2  0:08.0", 80),
        (key(']'), "Paused x2  0:25.0", 250),
        (key(','), "Paused x2  0:24.9", 249),
        (up, "Paused x2  1:24.9", 849),
        (key('['), "Paused x2  1:15.0", 750),
        (key('['), "Paused x2  0:50.0", 500),
        (left, "Paused x2  0:45.0", 450),
        (down, "Paused x2  0:00.0", 0),
        (key('-'), "Paused x1  0:00.0", 0),
        (key('-'), "Paused x0.5  0:00.0", 0),
        (Key::End, "The end  1:40.0", 1000),
        (key(' '), "Replay x0.5  0:00.5", 5),
    ] {
        viewer.obey(key).and_then(|()| viewer.pass(ms(1000))).unwrap();
        let bar = frame::text(&viewer.status_bar(80));
        assert!(
            bar.starts_with(&format!(" {status} / 1:40.0")) && bar.len() <= 80,
            "{key:?}: {bar}"
        );
        assert_eq!(viewer.cursor.game.0, sum, "{key:?}");
    }
}

fn times() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![Just(0u64), 0..300u64, 0..15_000u64], 0..120).prop_map(
        |gaps| {
            let sums = gaps.into_iter().scan(0, |time, gap| {
                *time += gap;
                Some(*time)
            });
            sums.collect()
        },
    )
}

/// Sections that are nearly right, with any times.
fn forged_sections() -> impl Strategy<Value = Vec<(u32, Vec<u8>)>> {
    let line = prop_oneof![
        8 => "[0-9]{1,3} \\{\"add\":[0-9]{1,3}\\}\n",
        4 => "= \\{\"sum\":[0-9]\\}\n",
        1 => "[0-9=-]{0,11} ?\\{?(?s:.){0,6}\\}?\n?",
    ];
    let text = prop::collection::vec(line, 0..3).prop_map(|lines| lines.concat().into_bytes());
    let section = (prop_oneof![9 => 0..9000u32, 1 => any::<u32>()], text);
    prop::collection::vec(section, 0..5).prop_map(|mut sections| {
        sections.sort();
        sections
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_jump_anywhere_finds_what_playing_would_have(
        times in times(),
        targets in prop::collection::vec((any::<prop::sample::Index>(), 0..2u64), 8),
    ) {
        let (bytes, expected) = record(times.clone());
        let (recording, mut sum) = (open(&bytes).unwrap(), Sum::default());
        prop_assert_eq!(printed(&recording).unwrap(), expected);
        let mut cursor = Cursor::new(&recording, &mut sum).unwrap();
        for (index, early) in targets.into_iter().filter(|_| !times.is_empty()) {
            let target = index.get(&times).saturating_sub(early);
            let until = |end| times.iter().filter(|&&time| time <= end).count() as u64;
            cursor.jump_to(ms(target)).unwrap();
            prop_assert_eq!(cursor.game.0, until(target));
            cursor.play_to(ms(target + 20_000)).unwrap();
            prop_assert_eq!(cursor.game.0, until(target + 20_000));
        }
    }

    #[test]
    fn a_cut_file_plays_up_to_the_cut(cut in any::<prop::sample::Index>()) {
        let (bytes, whole) = record_seconds(30);
        let length = cut.index(bytes.len());
        match open(&bytes[..length]) {
            Ok(recording) => {
                prop_assert!(whole.starts_with(&printed(&recording).unwrap()));
                // Each second takes about as many bytes as any other.
                let expected = 30.0 * length as f64 / bytes.len() as f64;
                prop_assert!(recording.duration().as_secs_f64() > expected - 5.0);
                Cursor::new(&recording, &mut Sum::default()).unwrap().next_round().unwrap();
            }
            Err(why) => prop_assert!(matches!(why.problem, Problem::Empty) && length < 100),
        }
    }

    #[test]
    fn any_changed_byte_is_refused(place in any::<prop::sample::Index>(), flip in 1..=u8::MAX) {
        let mut bytes = record_seconds(12).0;
        *place.get_mut(&mut bytes) ^= flip;
        prop_assert!(open(&bytes).is_err());
    }

    #[test]
    fn a_forged_file_gives_errors_or_json_and_never_a_panic(
        sections in forged_sections(),
        keys in "[\\[\\],. ]{12}",
    ) {
        let Ok(recording) = open(&forge(&sections)) else { return Ok(()) };
        for line in printed(&recording).unwrap_or_default().lines() {
            prop_assert!(field(line, "time_ms").is_ok() && !line.contains(char::is_control));
        }
        let mut sum = Sum::default();
        let _ = ReplayScreen::new(&recording, &mut sum).and_then(|mut viewer| {
            keys.chars().try_for_each(|key| viewer.obey(Key::Char(key)).and_then(|()| viewer.pass(ms(500))))
        });
    }
}
