//! The verdicts on one program, as text and as Gradescope's results file.

use std::fmt::{self, Display};

use serde_json::{Value, json};

use super::{
    check::{Check, Failure},
    trial::Notes,
};
use crate::{class::Unusable, plain_text::printable, ui::wrap};

pub const LABELS: [&str; 3] = ["passed", "failed", "not judged"];
const WIDTH: usize = 100;
/// The columns that a verdict and a number take before the check's sentence.
const MARGIN: usize = 18;
const LABEL_WIDTH: usize = 16;
const MAX_EXHIBIT_WIDTH: usize = 200;
/// A sound solution can leave a few checks unjudged, as when its rat cannot be steered. The checks
/// of Gold Chase's semaphore come to more than this, so no solution passes without them.
const MAX_PERCENT_NOT_JUDGED: usize = 20;

pub struct Report {
    pub results: Vec<CheckResult>,
    /// Whether `--only` left some checks out.
    pub is_partial: bool,
    /// Why a submission could not be run. None of its checks is then judged.
    pub unusable: Option<Unusable>,
}

pub struct CheckResult {
    pub check: &'static Check,
    pub verdict: Verdict,
    pub notes: Notes,
}

pub enum Verdict {
    Passed,
    /// Holds the text from [`describe`].
    Failed(String),
    NotJudged(String),
    /// Not judged, because the check with this number did not pass.
    RestsOn(&'static str),
}

/// What a whole report comes to. A class comes to the worst of its reports.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conclusion {
    Passed,
    /// Nothing failed, but too little was judged to call that a pass.
    Inconclusive,
    Failed,
}

impl Verdict {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed(_) => "failed",
            Self::NotJudged(_) | Self::RestsOn(_) => "not judged",
        }
    }
}

impl CheckResult {
    /// Unless it passed, the number of the check to mend first.
    pub fn root_cause(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Passed => None,
            Verdict::RestsOn(root) => Some(root),
            _ => Some(self.check.number),
        }
    }
}

impl Report {
    pub fn of_unusable(checks: &[&'static Check], why: Unusable) -> Self {
        let result = |&check| CheckResult {
            check,
            verdict: Verdict::NotJudged(String::new()),
            notes: Notes::default(),
        };
        Self {
            results: checks.iter().map(result).collect(),
            is_partial: false,
            unusable: Some(why),
        }
    }

    /// The numbers of the checks whose verdict has this [label](Verdict::label).
    pub fn numbers(&self, label: &str) -> Vec<&'static str> {
        let chosen = self.results.iter().filter(|result| result.verdict.label() == label);
        chosen.map(|result| result.check.number).collect()
    }

    pub fn conclusion(&self) -> Conclusion {
        let [_, failed, not_judged] = LABELS.map(|label| self.numbers(label).len());
        // With `--only`, the check that was not judged may be the very one that was asked for.
        let allowed = if self.is_partial { 0 } else { MAX_PERCENT_NOT_JUDGED };
        if failed > 0 || self.unusable.as_ref().is_some_and(|it| it.is_students_fault) {
            Conclusion::Failed
        } else if 100 * not_judged > allowed * self.results.len() {
            Conclusion::Inconclusive
        } else {
            Conclusion::Passed
        }
    }

    /// Why it is no pass, on one line. It is empty for a pass.
    pub fn problem(&self) -> String {
        let first_reason = self.results.iter().find_map(|result| match &result.verdict {
            Verdict::NotJudged(reason) => Some(format!("{}: {reason}", result.check.number)),
            _ => None,
        });
        match (&self.unusable, self.conclusion(), first_reason) {
            (Some(why), ..) => why.reason.clone(),
            (_, Conclusion::Failed, _) => format!("fails {}", self.numbers("failed").join(" ")),
            (_, Conclusion::Inconclusive, Some(why)) => format!("too little was judged. {why}"),
            _ => String::new(),
        }
    }

    fn summary(&self) -> String {
        let counts = LABELS.map(|it| format!("{} {it}", self.numbers(it).len())).join(", ");
        let problem = printable(&self.problem());
        match (&self.unusable, self.conclusion()) {
            (Some(why), _) => format!("No check was run, because {problem}\n\n{}", why.output),
            (_, Conclusion::Inconclusive) => {
                format!("{}{counts}", hang("NOT A PASS:", "NOT A PASS: ".len(), &problem))
            }
            _ => counts,
        }
    }

    /// A check is worth a point. One that is not judged is worth none, so that it does not show as
    /// failed, unless that would give full marks to a run in which too little was judged.
    pub fn gradescope(&self) -> Value {
        let is_inconclusive = self.conclusion() == Conclusion::Inconclusive;
        let test = |CheckResult { check, verdict, notes }: &CheckResult| {
            let mut output = match verdict {
                Verdict::Passed => String::new(),
                Verdict::Failed(details) => details.clone(),
                Verdict::NotJudged(reason) => format!("Not judged. {}\n", printable(reason)),
                Verdict::RestsOn(root) => format!("Not judged. It rests on {root}.\n"),
            };
            output.extend(notes.advice.iter().map(|it| format!("Advice: {}\n", printable(it))));
            let status = verdict.label();
            let (score, is_judged) = (u8::from(status == "passed"), status != "not judged");
            let mut test = json!({
                "number": check.number, "name": check.sentence, "output": output,
                "score": score, "max_score": u8::from(is_judged || is_inconclusive),
            });
            if is_judged {
                test["status"] = status.into();
            }
            test
        };
        let tests = self.results.iter().filter(|_| self.unusable.is_none()).map(test);
        let (score, tests) = (self.numbers("passed").len(), Vec::from_iter(tests));
        json!({ "score": score, "output": self.summary(), "tests": tests })
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.unusable.is_some() {
            return out.write_str(&self.summary());
        }
        let mut failures = String::new();
        for CheckResult { check: Check { number, sentence, .. }, verdict, notes } in &self.results {
            let row = |label, text: &str| hang(&format!("{label:<11} {number}"), MARGIN, text);
            let label = verdict.label();
            out.write_str(&match verdict {
                Verdict::Passed => row(label, sentence),
                Verdict::NotJudged(reason) => row(label, sentence) + &hang("", MARGIN, reason),
                Verdict::RestsOn(root) => row(label, &format!("{sentence} (rests on {root})")),
                Verdict::Failed(details) => {
                    let heading = hang(&format!("FAILED {number}"), LABEL_WIDTH, sentence);
                    failures += &format!("\n{heading}{details}");
                    row("FAILED", sentence)
                }
            })?;
            for advice in &notes.advice {
                out.write_str(&hang("", MARGIN, &format!("Advice: {advice}")))?;
            }
        }
        writeln!(out, "{failures}\n{}", self.summary())
    }
}

/// A failure in full, with what was done before it and the command that runs its check alone.
pub fn describe(failure: &Failure, steps: &[String], command: &str) -> String {
    let Failure { expected, happened, cause, exhibits } = failure;
    let steps = ["Done:"].into_iter().chain(std::iter::repeat("")).zip(steps);
    let parts = [("Expected:", expected), ("Happened:", happened), ("Likely cause:", cause)];
    let mut text = String::new();
    for (label, part) in steps.chain(parts) {
        text += &hang(&format!("  {label}"), LABEL_WIDTH, part);
    }
    for (title, exhibit) in exhibits {
        text += &format!("  {}:\n", printable(title));
        for line in exhibit.replace('\t', " ").lines() {
            let line = String::from_iter(printable(line).chars().take(MAX_EXHIBIT_WIDTH));
            text += &format!("{}\n", format!("      {line}").trim_end());
        }
    }
    text + &format!("{:LABEL_WIDTH$}{}\n", "  Run it alone:", printable(command))
}

/// A paragraph with a hanging indent, in which the label stands.
fn hang(label: &str, indent: usize, text: &str) -> String {
    let text = printable(text);
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    let lines = labels.zip(wrap(&text, WIDTH - indent));
    lines.map(|(label, line)| format!("{label:indent$}{line}\n")).collect()
}
