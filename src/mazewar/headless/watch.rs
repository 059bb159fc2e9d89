//! Looks at a game from outside. Nothing here sends a datagram.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    os::fd::AsFd,
    process::ExitCode,
    time::{Duration, Instant},
};

use crate::{
    io::{Interest, LineWriter, Poller, warn},
    mazewar::{
        PROGRAM,
        maze::Maze,
        player::Id,
        socket::Socket,
        wire::{Rejection, State},
        world::Stranger,
    },
};

/// Every player speaks at least once a second.
const LISTEN_FOR: Duration = Duration::from_millis(1250);
const MAX_LISTED: usize = 256;
/// How much of an invalid datagram is shown.
const MAX_DUMPED: usize = 64;

/// Prints the score, id and name of each player, best first. All else goes to standard error.
pub fn list(socket: &Socket, maze: &Maze) -> io::Result<ExitCode> {
    let mut poller = Poller::new()?;
    let end = Instant::now() + LISTEN_FOR;
    let mut heard = BTreeMap::<Id, Result<State, Stranger>>::new();
    while Instant::now() < end {
        if let Some(stop) = poller.wait([Interest::Read(socket.as_fd())], Some(end))?.stop {
            return Ok(stop.into());
        }
        socket.receive(|datagram, _| {
            let (id, player) = match State::decode_for(maze, datagram) {
                Ok(state) => (state.id, Ok(state)),
                Err(rejection) => match rejection.stranger() {
                    Some((id, stranger)) => (id, Err(stranger)),
                    None => return,
                },
            };
            if heard.len() < MAX_LISTED || heard.contains_key(&id) {
                heard.insert(id, player);
            }
        });
    }

    drop(poller);
    let mut players: Vec<_> = heard.values().flatten().filter(|state| !state.leaving).collect();
    players.sort_by(|one, other| (other.score, &one.name).cmp(&(one.score, &other.name)));
    for State { score, name, id, .. } in &players {
        writeln!(io::stdout(), "{score:>6}  {id}  {name}")?;
    }
    for stranger in heard.values().filter_map(|player| player.as_ref().err()) {
        warn(PROGRAM, stranger);
    }
    if players.is_empty() {
        warn(PROGRAM, "nobody is playing");
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints a line for each datagram: the time in seconds, the sender, the size and the meaning.
pub fn sniff(socket: &Socket, maze: &Maze) -> io::Result<ExitCode> {
    let (mut poller, started, mut output) = (Poller::new()?, Instant::now(), LineWriter::default());
    warn(PROGRAM, format_args!("listening, for maze {:08x}", maze.fingerprint()));
    loop {
        let ready =
            poller.wait([output.interest().unwrap_or(Interest::Read(socket.as_fd()))], None)?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        let mut lines = Vec::new();
        if ready.has(socket) {
            socket.receive(|datagram, sender| {
                let (seconds, size) = (started.elapsed().as_secs_f64(), datagram.len());
                lines.push(format!(
                    "{seconds:8.3} {sender} {size:4} B  {}",
                    explain(maze, datagram)
                ));
            });
        }
        output.flush()?;
        lines.iter().try_for_each(|line| output.print(line))?;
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
