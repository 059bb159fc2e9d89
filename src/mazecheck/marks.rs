//! A class's verdicts: a table, the checks that failed most, a spreadsheet, and each one's report.

use std::fmt::{self, Display};

use serde_json::{Value, json};

use super::{
    check::Check,
    report::{Report, Verdict},
};
use crate::{
    class::{Unusable, csv},
    plain_text::printable,
    ui::width,
};

const LABELS: [&str; 3] = ["passed", "failed", "not judged"];
const MOST_FAILED_SHOWN: usize = 10;

pub struct Marks<'a> {
    pub checks: &'a [&'static Check],
    pub students: Vec<Mark>,
}

pub struct Mark {
    pub name: String,
    pub outcome: Result<Report, Unusable>,
}

impl Mark {
    pub fn has_failed(&self) -> bool {
        self.outcome.as_ref().map_or_else(|why| why.is_students_fault, Report::has_failed)
    }

    /// What the student is handed back.
    pub fn report(&self) -> String {
        match &self.outcome {
            Ok(report) => report.to_string(),
            Err(why) => {
                let output =
                    why.output.lines().map(|line| printable(&line.replace('\t', "    ")) + "\n");
                format!(
                    "No check was run, because {}\n\n{}",
                    printable(&why.reason),
                    String::from_iter(output)
                )
            }
        }
    }

    /// Gradescope's results file, with the student's name added.
    pub fn gradescope(&self) -> Value {
        let mut results = match &self.outcome {
            Ok(report) => report.gradescope(),
            Err(_) => json!({ "score": 0, "output": self.report(), "tests": [] }),
        };
        results["name"] = self.name.as_str().into();
        results
    }

    /// The label of its verdict on each of the checks.
    fn labels(&self, checks: usize) -> Vec<&'static str> {
        match &self.outcome {
            Ok(report) => report.results.iter().map(|result| result.verdict.label()).collect(),
            Err(_) => vec![Verdict::NotJudged(String::new()).label(); checks],
        }
    }

    fn counts(&self, checks: usize) -> [usize; 3] {
        let labels = self.labels(checks);
        LABELS.map(|wanted| labels.iter().filter(|&&label| label == wanted).count())
    }

    /// Why it could not be run, or else what it failed.
    fn problem(&self) -> String {
        match &self.outcome {
            Err(why) => why.reason.clone(),
            Ok(report) => {
                let failed =
                    report.results.iter().filter(|it| matches!(it.verdict, Verdict::Failed(_)));
                let numbers = Vec::from_iter(failed.map(|result| result.number)).join(" ");
                if numbers.is_empty() { numbers } else { format!("fails {numbers}") }
            }
        }
    }
}

impl Marks<'_> {
    /// A row for each student, and a column for each check.
    pub fn csv(&self) -> String {
        let header = ["name", "passed", "failed", "not_judged", "problem"].map(String::from);
        // A spreadsheet would read a bare 18.10 as the number 18.1.
        let numbers = self.checks.iter().map(|check| format!("check {}", check.number));
        let row = |mark: &Mark| {
            let mut cells = vec![mark.name.clone()];
            cells.extend(mark.counts(self.checks.len()).map(|count| count.to_string()));
            cells.push(mark.problem());
            cells.extend(mark.labels(self.checks.len()).into_iter().map(String::from));
            cells
        };
        let header = Vec::from_iter(header.into_iter().chain(numbers));
        csv::table([header].into_iter().chain(self.students.iter().map(row)))
    }

    fn most_failed(&self) -> Vec<(usize, &Check)> {
        let labels = Vec::from_iter(self.students.iter().map(|it| it.labels(self.checks.len())));
        let failures =
            |index: usize| labels.iter().filter(|all| all.get(index) == Some(&"failed")).count();
        let counted =
            self.checks.iter().enumerate().map(|(index, &check)| (failures(index), check));
        let mut counted = Vec::from_iter(counted.filter(|&(count, _)| count > 0));
        counted.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        counted.truncate(MOST_FAILED_SHOWN);
        counted
    }
}

impl Display for Marks<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = Vec::from_iter(self.students.iter().map(|mark| printable(&mark.name)));
        let room = names.iter().map(|name| width(name)).fold("name".len(), usize::max);
        writeln!(out, "{:room$}  {}", "name", LABELS.join("  "))?;
        for (name, mark) in names.iter().zip(&self.students) {
            let [passed, failed, not_judged] = mark.counts(self.checks.len());
            let (padding, problem) = (" ".repeat(room - width(name)), printable(&mark.problem()));
            let row =
                format!("{name}{padding}  {passed:6}  {failed:6}  {not_judged:10}  {problem}");
            writeln!(out, "{}", row.trim_end())?;
        }
        for (place, (count, check)) in self.most_failed().into_iter().enumerate() {
            if place == 0 {
                writeln!(out, "\nstudents  failed most")?;
            }
            writeln!(out, "{count:8}  {:<5} {}", check.number, check.sentence)?;
        }
        Ok(())
    }
}
