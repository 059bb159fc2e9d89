//! A check, and the ways in which it can end.

use std::{fmt::Display, io};

use nix::errno::Errno;
use serde::{Deserialize, Serialize};

use super::trial::Trial;

pub struct Check {
    /// The rule or section, a dot, and a serial number.
    pub number: &'static str,
    /// The rule, as the student reads it.
    pub sentence: &'static str,
    /// Checks that come earlier in the list. Unless they pass, this one is not judged.
    pub rests_on: &'static [&'static str],
    pub run: fn(&Trial) -> Outcome,
}

/// `Ok` passes.
pub type Outcome<T = ()> = Result<T, Unmet>;

#[derive(Debug, Serialize, Deserialize)]
pub enum Unmet {
    Failed(Box<Failure>),
    /// Says why the checker cannot tell.
    NotJudged(String),
    /// Runs the check again in a new sandbox, as when a random placement is of no use.
    Again,
    /// Like `Again`, with a sentence that stays among the steps in the report.
    Tried(String),
}

pub fn not_judged<T>(reason: impl Display) -> Outcome<T> {
    Err(Unmet::NotJudged(reason.to_string()))
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub expected: String,
    pub happened: String,
    pub cause: String,
    /// Screens, bytes and diagrams, each after its title.
    pub exhibits: Vec<(String, String)>,
}

impl Failure {
    pub fn new(expected: impl Display, happened: impl Display, cause: &str) -> Self {
        let (expected, happened) = (expected.to_string(), happened.to_string());
        Self { expected, happened, cause: cause.into(), exhibits: Vec::new() }
    }

    pub fn showing(mut self, title: impl Display, text: impl Display) -> Self {
        self.exhibits.push((title.to_string(), text.to_string()));
        self
    }
}

impl From<Failure> for Unmet {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

/// A system call of ours that fails is never the student's fault.
impl From<io::Error> for Unmet {
    fn from(error: io::Error) -> Self {
        Self::NotJudged(format!("The checker could not go on: {error}."))
    }
}

impl From<Errno> for Unmet {
    fn from(error: Errno) -> Self {
        io::Error::from(error).into()
    }
}
