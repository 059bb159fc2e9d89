//! `--list` and `--sniff`, which look at a game without joining it.

use std::{collections::BTreeMap, io, process::ExitCode, time::Instant};

use super::{
    PROGRAM,
    links::Received,
    maze::Maze,
    net::{Endpoint, HEARD_WITHIN},
    notice::{Notice, Reporter},
    player::Id,
    wire::{Rejection, State},
    world::Stranger,
};
use crate::io::{Interest, LineWriter, Poller, print, warn};

const MAX_LISTED: usize = 256;
/// How many lines may wait for a slow reader. Datagrams beyond these are counted and not shown.
const MAX_BACKLOG: usize = 1024;
/// How much of an invalid datagram is shown.
const MAX_DUMPED: usize = 64;

/// Prints the score, id and name of each player, best first. All else goes to standard error.
pub fn list(endpoint: &mut Endpoint, maze: &Maze) -> io::Result<ExitCode> {
    let mut poller = Poller::new()?;
    let end = Instant::now() + HEARD_WITHIN;
    let mut heard = BTreeMap::<Id, Result<State, Stranger>>::new();
    while Instant::now() < end {
        let deadline = endpoint.next_deadline().map_or(end, |deadline| deadline.min(end));
        if let Some(stop) = poller.wait(endpoint.fds().map(Interest::Read), Some(deadline))?.stop {
            return Ok(stop.into());
        }
        for datagram in endpoint.pump() {
            let (id, player) = match State::decode_for(maze, &datagram.bytes) {
                Ok(state) => (state.id, Ok(state)),
                Err(rejection) => match rejection.stranger() {
                    Some((id, stranger)) => (id, Err(stranger)),
                    None => continue,
                },
            };
            let is_news = match (heard.get(&id), &player) {
                (Some(Ok(old)), Ok(new)) => new.sequence.wrapping_sub(old.sequence) as i32 > 0,
                (Some(_), _) => true,
                (None, _) => heard.len() < MAX_LISTED,
            };
            if is_news {
                heard.insert(id, player);
            }
        }
    }
    // From here on a signal ends the process at once, even if it is waiting for a slow reader.
    drop(poller);

    let mut players: Vec<_> = heard.values().flatten().filter(|state| !state.leaving).collect();
    players.sort_by(|one, other| (other.score, &one.name).cmp(&(one.score, &other.name)));
    for State { score, name, id, .. } in &players {
        print(&format!("{score:>6}  {id}  {name}\n"))?;
    }
    for stranger in heard.values().filter_map(|player| player.as_ref().err()) {
        warn(PROGRAM, stranger);
    }
    for notice in endpoint.notices() {
        if !matches!(notice, Notice::NobodyHeard(_)) {
            warn(PROGRAM, notice);
        }
    }
    if players.is_empty() {
        warn(PROGRAM, format_args!("nobody is playing on {}", endpoint.place()));
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints a line for each datagram: the time in seconds, the sender, the size and the meaning.
pub fn sniff(endpoint: &mut Endpoint, maze: &Maze) -> io::Result<ExitCode> {
    let (mut poller, started) = (Poller::new()?, Instant::now());
    let (mut output, mut reporter) = (LineWriter::default(), Reporter::default());
    // Both count the datagrams since the output was last drained.
    let (mut queued, mut skipped) = (0, 0_u64);
    warn(PROGRAM, format_args!("listening, for maze {:08x}", maze.fingerprint()));
    loop {
        for Received { sender, arrived, bytes, .. } in endpoint.pump() {
            if queued == MAX_BACKLOG {
                skipped += 1;
                continue;
            }
            let (seconds, size) = ((arrived - started).as_secs_f64(), bytes.len());
            output.queue(&format!("{seconds:8.3} {sender} {size:4} B  {}", explain(maze, &bytes)));
            queued += 1;
        }
        output.flush()?;
        if output.is_drained() {
            if skipped > 0 {
                warn(PROGRAM, format_args!("the reader fell behind, and missed {skipped} lines"));
            }
            (queued, skipped) = (0, 0);
        }
        reporter.report(endpoint.notices());

        let interests = endpoint.fds().map(Interest::Read).chain(output.interest());
        if let Some(stop) = poller.wait(interests, endpoint.next_deadline())?.stop {
            return Ok(stop.into());
        }
    }
}

fn explain(maze: &Maze, datagram: &[u8]) -> String {
    match (State::decode(datagram), State::decode_for(maze, datagram)) {
        (_, Ok(state)) => state.to_string(),
        (Ok(state), Err(Rejection::OtherMaze { .. })) => format!("{state} (another maze)"),
        (_, Err(rejection)) => {
            let hex = datagram.iter().take(MAX_DUMPED).map(|byte| format!(" {byte:02x}"));
            let more = if datagram.len() > MAX_DUMPED { " ..." } else { "" };
            format!("invalid: {rejection}:{}{more}", hex.collect::<String>())
        }
    }
}
