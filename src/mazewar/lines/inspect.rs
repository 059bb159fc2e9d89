//! `--list` and `--sniff`, which look at a game without joining it.

use std::{io, process::ExitCode, time::Instant};

use crate::{
    io::{Interest, LineWriter, Poller, warn},
    mazewar::{
        PROGRAM,
        net::{
            Endpoint, HEARD_WITHIN, clock,
            notice::{Notice, Reporter},
        },
        protocol::{
            links::{Received, is_sealed},
            node::Spectator,
            wire::{DecodeError, State},
        },
        rules::maze::Maze,
        view::{Rat, View},
    },
};

/// How many lines may wait for a slow reader. Datagrams beyond these are counted and not shown.
const MAX_BACKLOG: usize = 1024;
/// How much of an invalid datagram is shown.
const MAX_DUMPED: usize = 64;

/// Prints the score, id and name of each player, best first. All else goes to standard error.
pub fn list(endpoint: &mut Endpoint, maze: &Maze) -> io::Result<ExitCode> {
    let mut poller = Poller::new()?;
    let end = Instant::now() + HEARD_WITHIN;
    let mut spectator = Spectator::new(maze.clone(), clock::now());
    while Instant::now() < end {
        let deadline = endpoint.next_deadline().map_or(end, |deadline| deadline.min(end));
        if let Some(stop) = poller.wait(endpoint.fds().map(Interest::Read), Some(deadline))?.stop {
            return Ok(stop.into());
        }
        for Received { arrived, bytes, .. } in endpoint.pump() {
            // An invalid datagram names no player. `--sniff` explains it.
            spectator.handle_state(clock::now(), arrived, &State::decode_for(maze, &bytes));
        }
        spectator.handle_timeout(clock::now());
    }

    let View { others: mut rats, strangers, .. } = spectator.view();
    rats.sort_by(|one, other| (other.score, &one.name).cmp(&(one.score, &other.name)));
    let mut output = LineWriter::default();
    for Rat { score, name, id, .. } in &rats {
        output.queue(&format!("{score:>6}  {id}  {name}"));
    }
    while let Some(room) = output.interest() {
        if let Some(stop) = poller.wait([room], None)?.stop {
            return Ok(stop.into());
        }
        output.flush()?;
    }

    for stranger in strangers {
        warn(PROGRAM, stranger);
    }
    for notice in endpoint.notices() {
        if !matches!(notice, Notice::NobodyHeard(_)) {
            warn(PROGRAM, notice);
        }
    }
    if rats.is_empty() {
        warn(PROGRAM, format_args!("nobody is playing on {}", endpoint.place()));
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints a line for each datagram that a node would be given: the time in seconds, the sender, the
/// size and the meaning.
pub fn sniff(endpoint: &mut Endpoint, maze: &Maze) -> io::Result<ExitCode> {
    let (mut poller, started) = (Poller::new()?, clock::now());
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

/// What `--sniff` says of a datagram.
pub fn explain(maze: &Maze, datagram: &[u8]) -> String {
    match (State::decode(datagram), State::decode_for(maze, datagram)) {
        (_, Ok(state)) => state.to_string(),
        (Ok(state), Err(DecodeError::OtherMaze { .. })) => format!("{state} (another maze)"),
        _ if is_sealed(datagram) => "sealed: it belongs to a private game".into(),
        (_, Err(error)) => {
            let hex = datagram.iter().take(MAX_DUMPED).map(|byte| format!(" {byte:02x}"));
            let more = if datagram.len() > MAX_DUMPED { " ..." } else { "" };
            format!("invalid: {error}:{}{more}", hex.collect::<String>())
        }
    }
}
