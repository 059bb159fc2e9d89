//! Times `mazecheck` on sound solutions, and on a class of them.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{fs, path::Path, process::Command, time::Instant};

use support::{namespaces::forbid_namespaces, solutions::link_with_libmap};
use tempfile::TempDir;

const REPEATS: usize = 5;
const STUDENTS: usize = 60;

fn main() {
    let folder = TempDir::new().unwrap();
    let checker = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mazecheck"));
        command.current_dir(&folder);
        command
    };
    let solution = link_with_libmap("examples/handout.cpp", "handout-cpp", "-Ivendor/libmap");
    let mut goldchase = checker();
    goldchase.arg("goldchase").arg(&solution);
    println!("a sound Gold Chase: {:.1} s (target 3)", median(&mut goldchase));
    println!("the same without namespaces: {:.1} s", median(forbid_namespaces(&mut goldchase)));
    let mazewar = median(checker().args(["mazewar", env!("CARGO_BIN_EXE_mazewar"), "--headless"]));
    println!("a sound Mazewar: {mazewar:.1} s (target 12)");

    for student in 0..STUDENTS {
        let submission = folder.path().join(Path::new("class").join(student.to_string()));
        fs::create_dir_all(&submission).unwrap();
        fs::copy(&solution, submission.join("game")).unwrap();
    }
    let class = seconds(checker().args(["--class", "class", "--csv", "goldchase"]));
    println!("{STUDENTS} built Gold Chases: {class:.0} s (target 90 on two cores)");
}

fn median(command: &mut Command) -> f64 {
    let mut times = [(); REPEATS].map(|()| seconds(command));
    times.sort_by(f64::total_cmp);
    times[REPEATS / 2]
}

/// A run in which a check failed or was skipped would be quick for the wrong reason.
fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !report.contains("rests on"), "{report}");
    start.elapsed().as_secs_f64()
}
