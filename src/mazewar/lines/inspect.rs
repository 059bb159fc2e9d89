//! `--list` and `--sniff`, which look at a game without joining it.

use std::time::Instant;

use super::live::Reporter;
use crate::{
    io::warn,
    mazewar::{
        PROGRAM,
        drivers::live::Session,
        net::{Endpoint, HEARD_WITHIN, clock},
        protocol::{
            links::{Received, is_sealed},
            wire::{DecodeError, State},
        },
        rules::Maze,
        view::{Rat, View},
    },
    run::{self, Context, LineApplication, Lines, Outcome, Step},
};

/// How many lines may wait for a slow reader. Datagrams beyond these are counted and not shown.
const MAX_BACKLOG: usize = 1024;
/// How much of an invalid datagram is shown.
const MAX_DUMPED: usize = 64;

/// Prints the score, id and name of each player, best first. All else goes to standard error.
pub fn list(session: Session) -> Outcome {
    run::on_lines(PROGRAM, session, Lister { listens_until: Instant::now() + HEARD_WITHIN })
}

/// Prints a line for each datagram that a node would be given: the time in seconds, the sender, the
/// size and the meaning.
pub fn sniff(mut endpoint: Endpoint, maze: &Maze) -> Outcome {
    endpoint.links.become_spectator();
    let (started, reporter, queued, skipped) = Default::default();
    let sniffer = Sniffer { maze, started, reporter, queued, skipped };
    let outcome = run::on_lines(PROGRAM, &mut endpoint, sniffer);
    endpoint.leave();
    outcome
}

struct Lister {
    listens_until: Instant,
}

impl LineApplication<Session> for Lister {
    fn update(&mut self, session: &mut Session, lines: &mut Lines, cx: &mut Context) -> Step {
        if cx.now < self.listens_until {
            cx.wake_at(Some(self.listens_until));
            return Ok(());
        }
        let View { others: mut rats, strangers, .. } = session.moment().view;
        rats.sort_by(|one, other| (other.score, &one.name).cmp(&(one.score, &other.name)));
        for Rat { score, name, id, .. } in &rats {
            lines.print(&format!("{score:>6}  {id}  {name}"));
        }
        Reporter::default().report(session.network_notices(false), &strangers);
        if rats.is_empty() {
            warn(PROGRAM, format_args!("nobody is playing on {}", session.sockets.place()));
        }
        cx.quit();
        Ok(())
    }
}

struct Sniffer<'a> {
    maze: &'a Maze,
    started: Option<Instant>,
    reporter: Reporter,
    /// Both count the datagrams since the reader last took all the lines.
    queued: usize,
    skipped: u64,
}

impl LineApplication<&mut Endpoint> for Sniffer<'_> {
    fn update(&mut self, endpoint: &mut &mut Endpoint, lines: &mut Lines, _: &mut Context) -> Step {
        let started = *self.started.get_or_insert_with(|| {
            warn(PROGRAM, format_args!("listening, for maze {:08x}", self.maze.fingerprint()));
            clock::now()
        });
        if lines.is_drained() {
            if let skipped @ 1.. = self.skipped {
                warn(PROGRAM, format_args!("the reader fell behind, and missed {skipped} lines"));
            }
            (self.queued, self.skipped) = (0, 0);
        }
        for Received { sender, arrived, bytes, .. } in endpoint.take_states() {
            if self.queued == MAX_BACKLOG {
                self.skipped += 1;
                continue;
            }
            let (seconds, size) = ((arrived - started).as_secs_f64(), bytes.len());
            let meaning = explain(self.maze, &bytes);
            lines.print(&format!("{seconds:8.3} {sender} {size:4} B  {meaning}"));
            self.queued += 1;
        }
        self.reporter.report(endpoint.sockets.notices(&endpoint.links, true), &[]);
        Ok(())
    }
}

/// What a datagram means, or why it is invalid.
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
