//! The datagrams behind a failure, drawn as a sequence diagram in the words of `mazewar --sniff`.

use std::{collections::VecDeque, fmt, time::Duration};

use crate::mazewar::{Maze, explain, wire::State};

pub const SENT: &str = "|---->|";
pub const RECEIVED: &str = "|<----|";
pub const SENT_AND_LOST: &str = "|--x  |";
pub const RECEIVED_AND_LOST: &str = "|  x--|";
const MAX_ROWS: usize = 20;

/// The latest rows.
#[derive(Default)]
pub struct Diagram(VecDeque<Row>);

struct Row {
    time: Duration,
    arrow: &'static str,
    text: String,
    /// The state without its sequence number and ages, by which a repeat is known.
    content: Option<State>,
    repeats: usize,
}

impl Diagram {
    /// A state that says nothing new is only counted, in its sender's last row. Our own CLAIMs and
    /// VERDICTs are always drawn, since a script repeats them on purpose.
    pub fn add_datagram(&mut self, time: Duration, arrow: &'static str, bytes: &[u8]) {
        let maze = Maze::built_in();
        let mut content = State::decode_for(&maze, bytes).ok();
        if let Some(state) = &mut content {
            state.sequence = 0;
            state.shots.iter_mut().for_each(|shot| shot.age_ms = 0);
            let sender = |row: &Row| row.content.as_ref().map(|it| it.id);
            if let Some(row) = self.0.iter_mut().rfind(|row| sender(row) == Some(state.id))
                && (row.arrow, row.content.as_ref()) == (arrow, Some(state))
                && (arrow != SENT || state.claims.len() + state.verdicts.len() == 0)
            {
                return row.repeats += 1;
            }
        }
        let text = explain(&maze, bytes).replace(&format!(" maze {:08x}", maze.fingerprint()), "");
        self.push(Row { time, arrow, text, content, repeats: 0 });
    }

    pub fn add_typing(&mut self, time: Duration, keys: &str) {
        let text = format!("typed {keys:?}");
        self.push(Row { time, arrow: "|     |", text, content: None, repeats: 0 });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn push(&mut self, row: Row) {
        self.0.push_back(row);
        self.0.drain(..self.0.len().saturating_sub(MAX_ROWS));
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "   ms peers player")?;
        for Row { time, arrow, text, repeats, .. } in &self.0 {
            write!(out, "\n{:5}   {arrow} {text}", time.as_millis())?;
            if *repeats > 0 {
                write!(out, ", and {repeats} more like it")?;
            }
        }
        Ok(())
    }
}
