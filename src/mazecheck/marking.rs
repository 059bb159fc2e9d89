//! `--class`: builds and checks every submission, and adds up the reports.

use std::{cmp::Reverse, error::Error, fs, path::Path, sync::atomic::Ordering::Relaxed};

use serde_json::Value;

use super::{
    Subject,
    check::Check,
    cli::Cli,
    report::{Conclusion, LABELS, Report},
    runner,
};
use crate::{
    class::{Class, Submission, table},
    confinement::{SandboxFactory, shell_words},
    workers::{Workers, progress_bar},
};

const MOST_FAILED_SHOWN: usize = 10;

struct Mark {
    name: String,
    report: Report,
}

/// Returns the marks, ready to print.
pub fn run(
    cli: &Cli,
    class: &Class,
    checks: &[&'static Check],
    workers: &mut Workers,
) -> Result<(String, Conclusion), Box<dyn Error>> {
    if let Some(folder) = &cli.reports {
        prepare_folder(folder, class)
            .map_err(|why| format!("--reports {}: {why}", folder.display()))?;
    }
    let secrets = Vec::from_iter(cli.reports.iter().cloned().chain(class.secrets()));
    let sandboxes = SandboxFactory::new(&cli.sandbox, &[], &secrets);
    let bar = progress_bar(class.students.len(), "students");
    let marks = workers.map(&class.students, &bar, |student, is_stopped| {
        let report = match class.prepare(student, &sandboxes, is_stopped) {
            Ok(Submission { folder, command, sandbox }) => {
                let (words, options) = (shell_words(&command), cli.sandbox.clone());
                let subject = Subject { game: cli.game, words, folder, options, sandbox };
                runner::run(&subject, checks, is_stopped)
            }
            Err(why) => Report::of_unusable(checks, why),
        };
        let mark = Mark { name: student.name.clone(), report };
        if let Some(folder) = cli.reports.as_ref().filter(|_| !is_stopped.load(Relaxed)) {
            mark.save(folder, cli.json)?;
        }
        Ok(mark)
    })?;
    let text = match (cli.json, cli.csv) {
        (true, _) => format!("{:#}\n", Value::from_iter(marks.iter().map(Mark::gradescope))),
        (_, true) => spreadsheet(&marks, checks),
        _ => overview(&marks, checks),
    };
    Ok((text, marks.iter().map(|it| it.report.conclusion()).fold(Conclusion::Passed, Ord::max)))
}

fn prepare_folder(folder: &Path, class: &Class) -> Result<(), Box<dyn Error>> {
    if std::path::absolute(folder)?.starts_with(&class.folder) {
        return Err("it is inside the class's folder, where it would be taken for a student".into());
    }
    Ok(fs::create_dir_all(folder)?)
}

impl Mark {
    /// Gradescope's results file, with the student's name added.
    fn gradescope(&self) -> Value {
        let mut results = self.report.gradescope();
        results["name"] = self.name.as_str().into();
        results
    }

    fn save(&self, folder: &Path, is_json: bool) -> Result<(), String> {
        let (ending, text) = match is_json {
            true => ("json", format!("{:#}\n", self.gradescope())),
            false => ("txt", self.report.to_string()),
        };
        let file = folder.join(format!("{}.{ending}", self.name));
        fs::write(&file, text).map_err(|why| format!("{}: {why}", file.display()))
    }

    fn row(&self) -> [String; 5] {
        let [passed, failed, not_judged] =
            LABELS.map(|it| self.report.numbers(it).len().to_string());
        [self.name.clone(), passed, failed, not_judged, self.report.problem()]
    }
}

/// A row for each student, and a column for each check.
fn spreadsheet(marks: &[Mark], checks: &[&Check]) -> String {
    let heading = ["name", "passed", "failed", "not_judged", "problem"].map(String::from);
    // A spreadsheet would read a bare 18.10 as the number 18.1.
    let numbers = checks.iter().map(|check| format!("check {}", check.number));
    let rows = marks.iter().map(|mark| {
        let verdicts = mark.report.results.iter().map(|result| result.verdict.label().into());
        mark.row().into_iter().chain(verdicts).collect()
    });
    table::csv([Vec::from_iter(heading.into_iter().chain(numbers))].into_iter().chain(rows))
}

/// A row for each student, and then the checks that the class failed most.
fn overview(marks: &[Mark], checks: &[&Check]) -> String {
    let heading = ["name", "passed", "failed", "not judged", ""];
    let mut text = table::columns(heading, marks.iter().map(Mark::row));
    let failures = Vec::from_iter(marks.iter().flat_map(|mark| mark.report.numbers("failed")));
    let count = |check: &Check| failures.iter().filter(|&&it| it == check.number).count();
    let mut failed = Vec::from_iter(checks.iter().filter(|check| count(check) > 0));
    failed.sort_by_cached_key(|check| Reverse(count(check)));
    if !failed.is_empty() {
        text += "\nstudents  failed most\n";
    }
    for check in failed.into_iter().take(MOST_FAILED_SHOWN) {
        text += &format!("{:8}  {:<5} {}\n", count(check), check.number, check.sentence);
    }
    text
}
