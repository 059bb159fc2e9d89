//! The verdicts on one program, as text and as Gradescope's results file.

use std::fmt::{self, Display, Write};

use serde_json::{Value, json};

use super::{Subject, check::Failure};
use crate::{plain_text::printable, ui::wrap};

const WIDTH: usize = 100;
/// The columns that a verdict and a number take before the check's sentence.
const MARGIN: usize = 18;
const LABEL_WIDTH: usize = 16;
const MAX_EXHIBIT_WIDTH: usize = 200;

pub struct Report {
    pub subject: Subject,
    pub results: Vec<CheckResult>,
}

pub struct CheckResult {
    pub number: &'static str,
    pub sentence: &'static str,
    pub verdict: Verdict,
    pub advice: Vec<String>,
    pub steps: Vec<String>,
}

pub enum Verdict {
    Passed,
    Failed(Failure),
    NotJudged(String),
    /// Not judged, because the check with this number did not pass.
    RestsOn(&'static str),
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

impl Report {
    /// How many checks have a verdict with this [label](Verdict::label).
    pub fn count(&self, label: &str) -> usize {
        self.results.iter().filter(|result| result.verdict.label() == label).count()
    }

    pub fn has_failed(&self) -> bool {
        self.count("failed") > 0
    }

    pub fn summary(&self) -> String {
        ["passed", "failed", "not judged"].map(|it| format!("{} {it}", self.count(it))).join(", ")
    }

    /// A check is worth a point. One that is not judged is worth none, so that it does not show as
    /// failed.
    pub fn gradescope(&self) -> Value {
        let test = |result: &CheckResult| {
            let (mut output, status) = (String::new(), result.verdict.label());
            match &result.verdict {
                Verdict::Passed => {}
                Verdict::Failed(failure) => output = self.details(result, failure),
                Verdict::NotJudged(reason) => {
                    output = format!("Not judged. {}\n", printable(reason))
                }
                Verdict::RestsOn(root) => output = format!("Not judged. It rests on {root}.\n"),
            }
            output.extend(result.advice.iter().map(|it| format!("Advice: {}\n", printable(it))));
            let (score, is_judged) = (u8::from(status == "passed"), status != "not judged");
            let mut test = json!({
                "number": result.number, "name": result.sentence, "output": output,
                "score": score, "max_score": u8::from(is_judged),
            });
            if is_judged {
                test["status"] = status.into();
            }
            test
        };
        let tests = Vec::from_iter(self.results.iter().map(test));
        json!({ "score": self.count("passed"), "output": self.summary(), "tests": tests })
    }

    fn details(&self, result: &CheckResult, failure: &Failure) -> String {
        let mut text = String::new();
        let steps = result.steps.iter().enumerate();
        let steps = steps.map(|(index, step)| (if index == 0 { "Done:" } else { "" }, step));
        let Failure { expected, happened, cause, exhibits } = failure;
        let parts = [("Expected:", expected), ("Happened:", happened), ("Likely cause:", cause)];
        for (label, part) in steps.chain(parts) {
            text += &hang(&format!("  {label}"), LABEL_WIDTH, part);
        }
        for (title, exhibit) in exhibits {
            let _ = writeln!(text, "  {}:", printable(title));
            for line in exhibit.replace('\t', " ").lines() {
                let line = String::from_iter(printable(line).chars().take(MAX_EXHIBIT_WIDTH));
                let _ = writeln!(text, "{}", format!("      {line}").trim_end());
            }
        }
        let command = printable(&self.subject.command_for(result.number));
        text + &format!("{:LABEL_WIDTH$}{command}\n", "  Run it alone:")
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for CheckResult { number, sentence, verdict, advice, .. } in &self.results {
            let (label, sentence) = match verdict {
                Verdict::Failed(_) => ("FAILED", sentence.to_string()),
                Verdict::RestsOn(root) => {
                    (verdict.label(), format!("{sentence} (rests on {root})"))
                }
                _ => (verdict.label(), sentence.to_string()),
            };
            out.write_str(&hang(&format!("{label:<11} {number}"), MARGIN, &sentence))?;
            if let Verdict::NotJudged(reason) = verdict {
                out.write_str(&hang("", MARGIN, reason))?;
            }
            for advice in advice {
                out.write_str(&hang("", MARGIN, &format!("Advice: {advice}")))?;
            }
        }
        for result in &self.results {
            if let Verdict::Failed(failure) = &result.verdict {
                let heading =
                    hang(&format!("FAILED {}", result.number), LABEL_WIDTH, result.sentence);
                write!(out, "\n{heading}{}", self.details(result, failure))?;
            }
        }
        writeln!(out, "\n{}", self.summary())
    }
}

/// A paragraph with a hanging indent, in which the label stands.
fn hang(label: &str, indent: usize, text: &str) -> String {
    let text = printable(text);
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    let lines = labels.zip(wrap(&text, WIDTH - indent));
    lines.map(|(label, line)| format!("{label:indent$}{line}\n")).collect()
}
