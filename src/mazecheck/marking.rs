//! `--class`: builds and checks every submission.

use std::{
    error::Error,
    fs,
    path::Path,
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use serde_json::Value;

use super::{
    Subject,
    check::Check,
    cli::Cli,
    marks::{Mark, Marks},
    report::Report,
    runner,
};
use crate::{
    class::{Class, Student, Unusable},
    confinement::Sandbox,
    io,
    workers::{Workers, progress_bar},
};

/// Prints the marks, unless it is interrupted: a list with students missing could pass for whole.
pub fn run(
    cli: &Cli,
    class: &Class,
    checks: &[&'static Check],
    workers: &mut Workers,
) -> Result<ExitCode, Box<dyn Error>> {
    if let Some(folder) = &cli.reports {
        prepare_folder(folder, class)
            .map_err(|why| format!("--reports {}: {why}", folder.display()))?;
    }
    let bar = progress_bar(class.students.len(), "students");
    let students = workers.map(&class.students, &bar, |student, is_stopped| {
        let outcome = check(cli, class, student, checks, is_stopped);
        let mark = Mark { name: student.name.clone(), outcome };
        if let Some(folder) = cli.reports.as_ref().filter(|_| !is_stopped.load(Relaxed)) {
            let (ending, text) = if cli.json {
                ("json", format!("{:#}\n", mark.gradescope()))
            } else {
                ("txt", mark.report())
            };
            let file = folder.join(format!("{}.{ending}", mark.name));
            fs::write(&file, text).map_err(|why| format!("{}: {why}", file.display()))?;
        }
        Ok(mark)
    })?;
    if let Some(interruption) = workers.interruption.take() {
        return interruption.into_ending();
    }
    let has_failed = students.iter().any(Mark::has_failed);
    let marks = Marks { checks, students };
    io::print(&match (cli.json, cli.csv) {
        (true, _) => {
            format!("{:#}\n", Value::from_iter(marks.students.iter().map(Mark::gradescope)))
        }
        (_, true) => marks.csv(),
        _ => marks.to_string(),
    })?;
    Ok(ExitCode::from(u8::from(has_failed)))
}

fn prepare_folder(folder: &Path, class: &Class) -> Result<(), Box<dyn Error>> {
    if std::path::absolute(folder)?.starts_with(&class.folder) {
        return Err("it is inside the class's folder, where it would be taken for a student".into());
    }
    Ok(fs::create_dir_all(folder)?)
}

fn check(
    cli: &Cli,
    class: &Class,
    student: &Student,
    checks: &[&'static Check],
    is_stopped: &AtomicBool,
) -> Result<Report, Unusable> {
    let submission = class.prepare(student, &cli.sandbox, is_stopped)?;
    let secrets = Vec::from_iter(cli.reports.iter().cloned().chain(class.secrets()));
    let subject = Subject {
        game: cli.game,
        words: words(&submission.command),
        sandbox: Sandbox::new(&cli.sandbox, &submission.files, &[], &secrets)?,
        folder: submission.folder,
        options: cli.sandbox.clone(),
    };
    Ok(runner::run(&subject, checks, is_stopped))
}

/// A command for the shell, as words to which a check can add arguments.
fn words(command: &str) -> Vec<String> {
    let has_variable = command.split_whitespace().next().is_some_and(|first| first.contains('='));
    let is_simple =
        !has_variable && !command.contains([';', '&', '|', '<', '>', '*', '$', '(', '~']);
    let simple = shlex::split(command).filter(|words| is_simple && !words.is_empty());
    simple.unwrap_or_else(|| {
        ["sh", "-c", &format!("{command} \"$@\""), "sh"].map(String::from).into()
    })
}
