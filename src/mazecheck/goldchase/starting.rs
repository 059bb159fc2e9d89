//! How a solution starts, and what it makes in shared memory: rules 7, 9, 10 and 13.

use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

use super::{
    maps::Shape,
    not_judged, screen,
    session::{FIRST_COMMAND, LATER_COMMAND, Session},
};
use crate::{
    cell::{G_ANYP, G_WALL},
    mazecheck::{
        check::{Failure, Outcome, Unmet},
        trial::Trial,
    },
};

/// The usual arguments. A number comes first, because a solution that wants one may start with
/// any word in its place.
const ARGUMENTS: [&str; 5] =
    ["", "\0{player}", "\0{map}", "\0{map}\0{player}", "\0{player}\0{map}"];
const IGNORES_THE_MAP: &str = "ignores the map";

/// Tries each way to start, until one reads our map and shows a board. Failing that, it goes back
/// to the first that did either.
pub fn starts(trial: &Trial) -> Outcome {
    let typed = trial.words().join("\0");
    let is_complete = typed.contains("{map}") || typed.contains("{player}");
    let ways = if is_complete { &ARGUMENTS[..1] } else { &ARGUMENTS };
    let way = ways.get(trial.attempt()).map(|arguments| format!("{typed}{arguments}"));
    let command = way.clone().or(trial.recall("best command")).unwrap_or(typed);
    trial.remember(FIRST_COMMAND, &command);

    let mut session = Session::new(trial, 3, Shape::Room)?;
    let folder = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC)?;
    folder.add_watch(trial.scratch(), AddWatchFlags::IN_OPEN)?;
    session.launch()?;
    let events = std::iter::from_fn(|| folder.read_events().ok()).take(100).flatten();
    let has_read = events.filter_map(|it| it.name).any(|name| session.map_files.contains(&name));
    let board = session.require_a_board(0);
    if way.is_none() || (has_read && board.is_ok()) {
        trial.remember(IGNORES_THE_MAP, !has_read);
        return board;
    }
    if (has_read || board.is_ok()) && trial.recall("best command").is_none() {
        trial.remember("best command", &command);
    }
    Err(another_way(&session, 0, &command))
}

fn another_way(session: &Session, who: usize, command: &str) -> Unmet {
    let ending = session.program(who).ending().unwrap_or("did not show the checker's map".into());
    Unmet::Again(format!(
        "Tried {} as process {}, which {ending}.",
        command.replace('\0', " "),
        who + 1
    ))
}

fn first_process(trial: &Trial) -> Outcome<Session<'_>> {
    let mut session = Session::new(trial, 3, Shape::Room)?;
    session.launch()?;
    session.require_a_board(0)?;
    Ok(session)
}

fn require_our_map(trial: &Trial) -> Outcome {
    match trial.recall(IGNORES_THE_MAP).is_some_and(|it| it == "true") {
        true => not_judged(
            "It never opened the checker's map. It must read mymap.txt in the \
                            current folder, or the file for which {map} stands in the command.",
        ),
        false => Ok(()),
    }
}

/// Whether a solution uses the older kind of `shm` or `sem`, which the checker cannot follow.
pub fn uses_system_v(trial: &Trial, kind: &str) -> bool {
    let table = std::fs::read_to_string(format!("/proc/sysvipc/{kind}")).unwrap_or_default();
    trial.is_isolated() && table.lines().count() > 1
}

pub fn creates_a_segment(trial: &Trial) -> Outcome {
    let session = first_process(trial)?;
    if session.memory.segments().next().is_some() {
        return Ok(());
    } else if uses_system_v(trial, "shm") {
        return not_judged("It uses shmget, and the checker knows only shm_open.");
    }
    let cause = "It does not call shm_open with O_CREAT, or it unlinks the segment at once.";
    Err(session.fail(0, "A segment appears in /dev/shm.", "There is none.", cause))
}

pub fn holds_the_map(trial: &Trial) -> Outcome {
    require_our_map(trial)?;
    let session = first_process(trial)?;
    if let Some(at) = session.location {
        let (length, size) = (session.memory.objects[at.object].length, session.grid.size());
        if at.offset + at.stride * (size.height - 1) + size.width > length {
            trial.advise(
                "The map ends past the end of the segment, which works only until it \
                          crosses a page. Give ftruncate the size of the header too.",
            );
        }
        return Ok(());
    }
    if screen::board(session.program(0))
        .is_some_and(|it| !screen::is_picture_of(&it, &session.grid))
    {
        return not_judged("The map is not loaded as it was written. See rule 7.");
    }
    let failure = Failure::new(
        "The map's rows stand in the segment, one byte a cell.",
        "No segment holds them.",
    )
    .because(
        "The segment holds only a pointer to the map, or it is mapped with MAP_PRIVATE, or \
                  its cells are wider than a byte.",
    );
    Err(with_bytes(&session, 0, failure))
}

pub fn uses_bits(trial: &Trial) -> Outcome {
    let session = first_process(trial)?;
    let Some(at) = session.location.filter(|it| it.wall != G_WALL) else { return Ok(()) };
    let failure = Failure::new(
        "A wall is G_WALL, 0x20, and empty floor is 0.",
        format!("A wall is {:#04x}.", at.wall),
    )
    .because("The file's characters are copied into the segment without being translated.");
    Err(with_bytes(&session, at.offset, failure))
}

fn with_bytes(session: &Session, offset: usize, mut failure: Failure) -> Unmet {
    for segment in session.memory.segments() {
        let bytes = segment.bytes();
        let bytes = bytes[..segment.length].get(offset..).unwrap_or_default();
        let lines = bytes
            .chunks(16)
            .take(6)
            .map(|line| format!("{line:02x?}\n").replace(['[', ',', ']'], ""));
        let title =
            format!("/dev/shm/{}, of {} bytes, from byte {offset}", segment.name, segment.length);
        failure = failure.showing(title, String::from_iter(lines));
    }
    session.illustrate(0, failure).into()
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
    let happened = match screen::board(session.program(0)) {
        Some(rows) => format!(
            "The board differs, and has {} rows and {} columns.",
            rows.len(),
            rows.first().map_or(0, Vec::len)
        ),
        None => "The map in the segment differs.".into(),
    };
    let failure = Failure::new("The board has the file's size and walls.", happened)
        .because("The rows or columns are miscounted, or the first line or a newline is taken for cells.")
        .showing("The map file, after its first line", &session.grid);
    Err(session.illustrate(0, failure).into())
}

/// Whether the screen and the segment have the map's walls, as far as either can be read.
pub fn is_whole(session: &Session) -> bool {
    let mut cells = session.grid.size().positions().zip(session.cells());
    let is_stored = cells
        .all(|(pos, cell)| if session.grid.is_floor(pos) { cell & G_WALL == 0 } else { cell != 0 });
    let is_shown = || {
        screen::board(session.program(0)).is_none_or(|it| screen::is_picture_of(&it, &session.grid))
    };
    (is_stored || session.location.is_none()) && session.soon(is_shown)
}

/// Many solutions take the map only when they create the game, so fewer arguments come first.
pub fn joins(trial: &Trial) -> Outcome {
    let first = trial.recall(FIRST_COMMAND).unwrap_or_default();
    let without = |gone: &[&str]| {
        let kept = first.split('\0').filter(|word| !gone.contains(word));
        Vec::from_iter(kept).join("\0")
    };
    let mut ways = vec![without(&["{map}", "{player}"]), without(&["{map}"]), first.clone()];
    // What the user typed is meant for every process.
    if first == trial.words().join("\0") {
        ways = vec![first.clone(), without(&["{map}"])];
    }
    ways.dedup();
    let way = trial.recall("way to join").and_then(|it| it.parse().ok()).unwrap_or(0);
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
    let (size, arrivals) = (session.grid.size(), session.find(session.players[1].bit));
    let free = |pos| {
        if arrivals.contains(&pos) && before[size.index(pos)] & session.players[1].bit == 0 {
            !G_ANYP | session.players[1].bit
        } else {
            0
        }
    };
    session.expect_map(1, &before, free, expected, cause)
}
