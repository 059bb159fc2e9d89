//! A player who joins through `--headless`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ExitStatus, Stdio},
    sync::mpsc::{Receiver, sync_channel},
    thread,
};

use goldchase::cell::G_GOLD;
use nix::unistd::Pid;
use serde_json::Value;

use crate::{
    game::{Cell, EXIT, TestGame},
    support::{PATIENCE, happens},
};

/// Dropping it kills the process.
pub struct Program {
    child: Child,
    /// A line is read from the pipe only when the test asks for it.
    lines: Receiver<String>,
    pub start: Value,
}

impl Program {
    pub fn join(game: &TestGame, arguments: &str) -> Self {
        let mut command = game.command(&format!("--headless {arguments}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (output, (sender, lines)) = (child.stdout.take().unwrap(), sync_channel(0));
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).all(|it| sender.send(it).is_ok())
        });
        let mut program = Self { child, lines, start: Value::Null };
        program.start = program.next();
        assert_eq!(program.start["event"], "start");
        program
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    pub fn number(&self) -> u64 {
        self.start["me"].as_u64().unwrap()
    }

    pub fn bit(&self) -> u8 {
        1 << (self.number() - 1)
    }

    pub fn send(&self, lines: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{lines}").unwrap();
    }

    /// Dropping it ends the input.
    pub fn take_input(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).expect("no line came")).unwrap()
    }

    /// The lines up to and including the next one of this kind.
    #[track_caller]
    pub fn lines_until(&self, event: &str) -> Vec<Value> {
        let mut lines = vec![self.next()];
        while lines[lines.len() - 1]["event"] != event {
            lines.push(self.next());
        }
        lines
    }

    #[track_caller]
    pub fn wait_for(&self, event: &str) -> Value {
        self.lines_until(event).pop().unwrap()
    }

    #[track_caller]
    pub fn ask(&self, command: &str) -> Value {
        self.send(command);
        self.wait_for("reply")
    }

    /// Walks up to the cell, touching no gold, and returns the command for the last step.
    pub fn approach(&self, game: &TestGame, to: Cell) -> &'static str {
        let keys = game.route(game.only(self.bit()), to);
        let mut commands: Vec<_> = keys.chars().map(command_for).collect();
        let last = commands.pop().unwrap();
        for command in commands {
            assert_eq!(self.ask(command)["result"], "moved");
        }
        last
    }

    /// Returns the last step's result.
    pub fn walk(&self, game: &TestGame, to: Cell) -> Value {
        self.ask(self.approach(game, to))["result"].take()
    }

    pub fn take_real_gold(&self, game: &TestGame) -> Cell {
        let gold = game.only(G_GOLD);
        game.skip_countdown();
        assert_eq!(self.walk(game, gold), "real_gold");
        gold
    }

    /// Takes the real gold to the exit of `ROOM`, from where `left` wins.
    pub fn prepare_to_win(&self, game: &TestGame) {
        if self.take_real_gold(game) != EXIT {
            self.walk(game, EXIT);
        }
    }

    pub fn win(&self, game: &TestGame) {
        self.prepare_to_win(game);
        assert_eq!(self.ask("left")["result"], "won");
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        assert!(happens(|| self.child.try_wait().unwrap().is_some()), "it is still running");
        self.child.wait().unwrap()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn command_for(key: char) -> &'static str {
    match key {
        'h' => "left",
        'j' => "down",
        'k' => "up",
        _ => "right",
    }
}

/// The cell that a line's `x` and `y` name.
pub fn cell_of(line: &Value) -> Cell {
    (line["y"].as_u64().unwrap() as usize, line["x"].as_u64().unwrap() as usize)
}

/// The cells of a line's `gold`.
pub fn gold_of(line: &Value) -> Vec<Cell> {
    let pairs: Vec<[usize; 2]> = serde_json::from_value(line["gold"].clone()).unwrap();
    pairs.into_iter().map(|[x, y]| (y, x)).collect()
}
