//! How a solution starts, and what it makes in shared memory: rules 7, 9, 10 and 13.

use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

use super::*;

/// The usual arguments. A number comes first, because a solution that wants one may start with
/// any word in its place.
const ARGUMENTS: [&[&str]; 5] =
    [&[], &["{player}"], &["{map}"], &["{map}", "{player}"], &["{player}", "{map}"]];
const IGNORES_THE_MAP: &str = "ignores the map";
const BEST_COMMAND: &str = "best command";

/// Tries each way to start, until one reads our map and shows a board. Failing that, it goes back
/// to the first that did either.
pub fn starts(trial: &Trial) -> Outcome {
    let typed = &trial.subject.words;
    let is_complete = typed.iter().any(|it| it.contains("{map}") || it.contains("{player}"));
    let ways = if is_complete { &ARGUMENTS[..1] } else { &ARGUMENTS };
    let (way, best) = (ways.get(trial.attempt), trial.recall::<Option<Vec<String>>>(BEST_COMMAND));
    let mut command = best.clone().filter(|_| way.is_none()).unwrap_or(typed.clone());
    command.extend(way.into_iter().copied().flatten().map(|word| word.to_string()));
    trial.remember(FIRST_COMMAND, &command);

    let mut session = Session::new(trial, 3, Shape::Room)?;
    let folder = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC)?;
    folder.add_watch(&trial.scratch, AddWatchFlags::IN_OPEN)?;
    session.launch()?;
    let events = std::iter::from_fn(|| folder.read_events().ok()).take(100).flatten();
    let has_read = events.filter_map(|it| it.name).any(|name| session.map_files.contains(&name));
    let board = session.require_a_board(0);
    if way.is_none() || (has_read && board.is_ok()) {
        trial.remember(IGNORES_THE_MAP, !has_read);
        return board;
    }
    if (has_read || board.is_ok()) && best.is_none() {
        trial.remember(BEST_COMMAND, &command);
    }
    Err(another_way(&session, 0, &command))
}

fn another_way(session: &Session, who: usize, command: &[String]) -> Unmet {
    let ending = session.program(who).ending().unwrap_or("did not show the checker's map".into());
    Unmet::Tried(format!("Tried {} as process {}, which {ending}.", command.join(" "), who + 1))
}

fn first_process(trial: &Trial) -> Outcome<Session<'_>> {
    Session::with_board(trial, 3, Shape::Room)
}

fn require_our_map(trial: &Trial) -> Outcome {
    let why = "It never opened the checker's map. It must read mymap.txt in the current folder, or \
               the file for which {map} stands in the command.";
    if trial.recall(IGNORES_THE_MAP) { not_judged(why) } else { Ok(()) }
}

/// Whether a solution uses the older kind of `shm` or `sem`, which the checker cannot follow.
pub fn uses_system_v(trial: &Trial, kind: &str) -> bool {
    let table = std::fs::read_to_string(format!("/proc/sysvipc/{kind}")).unwrap_or_default();
    trial.is_isolated() && table.lines().count() > 1
}

pub fn creates_a_segment(trial: &Trial) -> Outcome {
    let session = first_process(trial)?;
    let has_one = session.memory.segments().next().is_some();
    if !has_one && uses_system_v(trial, "shm") {
        return not_judged("It uses shmget, and the checker knows only shm_open.");
    }
    let cause = "It does not call shm_open with O_CREAT, or it unlinks the segment at once.";
    session.require(has_one, 0, ["A segment appears in /dev/shm.", "There is none.", cause])
}

pub fn holds_the_map(trial: &Trial) -> Outcome {
    require_our_map(trial)?;
    let session = first_process(trial)?;
    if let Some(at) = session.location {
        let (length, size) = (session.memory.objects[at.object].length, session.grid.size());
        if at.offset + at.stride * (size.height - 1) + size.width > length {
            let advice = "The map ends past the end of the segment, which works only until it \
                          crosses a page. Give ftruncate the size of the header too.";
            trial.advise(advice);
        }
        return Ok(());
    } else if screen::shows_map(session.program(0), &session.grid) == Some(false) {
        return not_judged("The map is not loaded as it was written. See rule 7.");
    }
    let expected = "The map's rows stand in the segment, one byte a cell.";
    let cause = "The segment holds only a pointer to the map, or it is mapped with MAP_PRIVATE, or \
                 its cells are wider than a byte.";
    Err(with_bytes(&session, 0, Failure::new(expected, "No segment holds them.", cause)))
}

pub fn uses_bits(trial: &Trial) -> Outcome {
    let session = first_process(trial)?;
    let Some(at) = session.location.filter(|it| it.wall != G_WALL) else { return Ok(()) };
    let expected = "A wall is G_WALL, 0x20, and empty floor is 0.";
    let happened = format!("A wall is {:#04x}.", at.wall);
    let cause = "The file's characters are copied into the segment without being translated.";
    Err(with_bytes(&session, at.offset, Failure::new(expected, happened, cause)))
}

fn with_bytes(session: &Session, offset: usize, mut failure: Failure) -> Unmet {
    for segment in session.memory.segments() {
        let bytes = segment.bytes();
        let bytes = bytes[..segment.length].get(offset..).unwrap_or_default();
        let hex = |line| format!("{line:02x?}\n").replace(['[', ',', ']'], "");
        let title =
            format!("/dev/shm/{}, of {} bytes, from byte {offset}", segment.name, segment.length);
        failure = failure.showing(title, String::from_iter(bytes.chunks(16).take(6).map(hex)));
    }
    session.illustrate(0, failure)
}

pub fn loads_the_whole_map(trial: &Trial) -> Outcome {
    require_our_map(trial)?;
    let session = first_process(trial)?;
    if session.location.is_some_and(|it| it.wall != G_WALL) {
        return not_judged("The map is not stored as bits. See rule 13.");
    }
    if is_whole(&session) {
        return Ok(());
    }
    let size =
        screen::board(session.program(0)).map(|it| (it.len(), it.first().map_or(0, Vec::len)));
    let happened = size.map_or("The map in the segment differs.".into(), |(rows, columns)| {
        format!("The board differs, and has {rows} rows and {columns} columns.")
    });
    let cause =
        "The rows or columns are miscounted, or the first line or a newline is taken for cells.";
    let failure = Failure::new("The board has the file's size and walls.", happened, cause);
    Err(session.illustrate(0, failure.showing("The map file, after its first line", &session.grid)))
}

/// Whether the screen and the segment have the map's walls, as far as either can be read.
pub fn is_whole(session: &Session) -> bool {
    let mut cells = session.grid.size().positions().zip(session.cells());
    let is_stored = cells
        .all(|(pos, cell)| if session.grid.is_floor(pos) { cell & G_WALL == 0 } else { cell != 0 });
    let is_shown = || screen::shows_map(session.program(0), &session.grid) != Some(false);
    (is_stored || session.location.is_none()) && session.soon(is_shown)
}

/// Many solutions take the map only when they create the game, so fewer arguments come first.
pub fn joins(trial: &Trial) -> Outcome {
    let first: Vec<String> = trial.recall(FIRST_COMMAND);
    let without = |gone: &[&str]| {
        Vec::from_iter(first.iter().filter(|it| !gone.contains(&it.as_str())).cloned())
    };
    let mut ways = vec![without(&["{map}", "{player}"]), without(&["{map}"]), first.clone()];
    // What the user typed is meant for every process.
    if first == trial.subject.words {
        ways = vec![first.clone(), without(&["{map}"])];
    }
    ways.dedup();
    let way: usize = trial.recall("way to join");
    let command = &ways[way];
    trial.remember(LATER_COMMAND, command);

    let mut session = Session::open(trial, 5, Shape::Room, 1)?;
    let before = session.cells();
    session.launch()?;
    match session.require_a_board(1) {
        Err(Unmet::Failed(_)) if way + 1 < ways.len() => {
            trial.remember("way to join", way + 1);
            return Err(another_way(&session, 1, command));
        }
        board => board?,
    }
    let expected =
        "Process 2 adds its player to the map that process 1 made, and changes nothing else.";
    let cause =
        "Every process loads the map, or makes a segment of its own. Only the first should.";
    session.find_player(1, &before).map_err(|unmet| match unmet {
        Unmet::Failed(_) => session.fail(1, expected, "No new player appeared there.", cause),
        other => other,
    })?;
    // What the newcomer lands on is for rule 12 to judge.
    let (size, bit) = (session.grid.size(), session.players[1].bit);
    let arrival = session.find(bit).into_iter().find(|&pos| before[size.index(pos)] & bit == 0);
    let free = |pos| if arrival == Some(pos) { !G_ANYP | bit } else { 0 };
    session.expect_map(1, &before, free, expected, cause)
}
