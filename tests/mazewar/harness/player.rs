//! A `--headless` player, and what its JSON says.

use std::{process::Command, time::Instant};

use serde::Deserialize;

use super::Process;
use crate::support::{PATIENCE, happens};

#[derive(Clone, Debug, Deserialize)]
pub struct View {
    pub me: Me,
    pub others: Vec<Rat>,
    pub missile: Option<Cell>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Me {
    #[serde(flatten)]
    pub rat: Rat,
    pub shots: i32,
    pub tags: i32,
    pub tagged: i32,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rat {
    pub name: String,
    pub x: usize,
    pub y: usize,
    pub dir: char,
    pub score: i32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Cell {
    pub x: usize,
    pub y: usize,
}

impl View {
    /// Every line of every test is held to the rules that know no exception.
    fn parse(line: &str) -> Self {
        let view: Self = serde_json::from_str(line).unwrap();
        let Me { rat, shots, tags, tagged } = &view.me;
        assert_eq!(rat.score, 11 * tags - 5 * tagged - shots);
        let mut cells: Vec<_> = view.rats().iter().map(|rat| (rat.x, rat.y)).collect();
        cells.sort();
        assert!(cells.is_sorted_by(|one, next| one < next), "two rats in one cell: {line}");
        view
    }

    /// Ours among them, in an order that is the same for every player.
    pub fn rats(&self) -> Vec<&Rat> {
        let mut rats: Vec<_> = self.others.iter().chain([&self.me.rat]).collect();
        rats.sort();
        rats
    }

    pub fn names(&self) -> Vec<&str> {
        self.rats().into_iter().map(|rat| rat.name.as_str()).collect()
    }

    pub fn pose(&self) -> (usize, usize, char) {
        (self.me.rat.x, self.me.rat.y, self.me.rat.dir)
    }
}

pub struct Player {
    pub process: Process,
    /// The last line that was read.
    pub view: View,
}

impl Player {
    pub fn start(command: &mut Command) -> Self {
        Self::adopt(Process::spawn(command.arg("--headless")))
    }

    pub fn adopt(process: Process) -> Self {
        Self { view: View::parse(&process.next_line()), process }
    }

    /// Commands, with spaces between them.
    pub fn send(&mut self, commands: &str) {
        self.process.write(commands.replace(' ', "\n") + "\n");
    }

    pub fn catch_up(&mut self) -> &View {
        if let Some(line) = self.process.unread_lines().last() {
            self.view = View::parse(&line);
        }
        &self.view
    }

    /// Reads on, a line at a time, up to the first view of which the condition holds.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut condition: impl FnMut(&View) -> bool) -> &View {
        let deadline = Instant::now() + PATIENCE;
        while !condition(&self.view) {
            let left = deadline.checked_duration_since(Instant::now());
            let Some(line) = left.and_then(|left| self.process.line_within(left).ok()) else {
                panic!("never saw {what}\n{:?}\nstderr: {}", self.view, self.process.stderr());
            };
            self.view = View::parse(&line);
        }
        &self.view
    }

    #[track_caller]
    pub fn wait_for_score(&mut self, score: i32) -> &View {
        self.wait_until(&format!("a score of {score}"), |view| view.me.rat.score == score)
    }

    #[track_caller]
    pub fn wait_for_names(&mut self, names: &[&str]) -> &View {
        self.wait_until(&format!("exactly {names:?}"), |view| view.names() == names)
    }
}

/// Waits until each of these players sees all the others as they see themselves, and nobody else.
#[track_caller]
pub fn wait_for_agreement<'a>(players: impl IntoIterator<Item = &'a mut Player>) {
    let mut players: Vec<_> = players.into_iter().collect();
    let has_agreed = happens(|| {
        let views: Vec<_> = players.iter_mut().map(|player| player.catch_up()).collect();
        let mut truth: Vec<_> = views.iter().map(|view| &view.me.rat).collect();
        truth.sort();
        views.iter().all(|view| view.rats() == truth)
    });
    let views: Vec<_> = players.iter().map(|player| &player.view).collect();
    assert!(has_agreed, "they never agreed: {views:#?}");
}
