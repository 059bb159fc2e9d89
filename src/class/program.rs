//! Finds where a submission's project is, how it is built and how it is started.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Unusable, build::our_crate, files::*};

/// Where there are several programs, the one with such a name is meant.
const USUAL_NAMES: [&str; 5] = ["bot", "goldchase", "main", "mazewar", "player"];

/// The shallowest folder with something to build or run, since an archive adds folders around it.
pub fn project_folder(copy: &Path) -> Result<PathBuf, Unusable> {
    let files = files_beneath(copy);
    let is_entry_point = |file: &Path| is_makefile(file) || is_run_script(file);
    let is_code = |file: &&PathBuf| {
        let is_runnable = FileKind::of(file) != FileKind::Other;
        is_entry_point(file) || is_runnable || is_source(file) || ending(file) == "toml"
    };
    let mut code = shallowest(files.iter().filter(is_code));
    prefer(&mut code, is_entry_point);
    let mut folders: Vec<_> = code.iter().filter_map(|file| file.parent()).collect();
    folders.dedup();
    match folders[..] {
        [folder] => Ok(folder.into()),
        _ if code.is_empty() && files.iter().any(|file| is_archive(file)) => {
            Err(Unusable::not_judged("it holds an archive and no code: unpack it"))
        }
        _ if files.is_empty() => Err(Unusable::new("its folder is empty")),
        _ => Ok(copy.into()),
    }
}

pub fn usual_build(folder: &Path) -> Option<String> {
    let files = files_in(folder);
    if let Some(makefile) = files.iter().find(|file| is_makefile(file)) {
        return Some(format!("make -f {}", name(makefile)));
    }
    if let Ok(manifest) = fs::read_to_string(folder.join("Cargo.toml")) {
        // The student's own path to `Map`, and the versions that they locked, are not on this machine.
        let ours = our_crate().filter(|_| manifest.contains("\ngoldchase"));
        let add = |ours: PathBuf| {
            format!("cargo add goldchase --path {} && ", quote(&ours.to_string_lossy()))
        };
        return Some(format!(
            "rm -f Cargo.lock && {}cargo build",
            ours.map(add).unwrap_or_default()
        ));
    }
    // `java Bot.java` would compile it again for every game.
    let has_java = files.iter().any(|file| ending(file) == "java");
    (has_java && !files.iter().any(|file| is_run_script(file)))
        .then(|| "javac -encoding UTF-8 -d . ./*.java".into())
}

/// Its `run` script, or else its one compiled program, or else its one script.
pub fn command(folder: &Path) -> Result<String, Unusable> {
    let (top, all) = (files_in(folder), files_beneath(folder));
    let is_script = |file: &&PathBuf| {
        FileKind::of(file) == FileKind::Script || has_ending(file, &["java", "js", "py"])
    };
    let choices = [
        top.iter().filter(|file| is_run_script(file)).take(1).collect(),
        shallowest(all.iter().filter(|file| FileKind::of(file) == FileKind::Program)),
        top.iter().filter(is_script).collect(),
    ];
    let Some(mut programs) = choices.into_iter().find(|programs| !programs.is_empty()) else {
        let is_foreign = all.iter().any(|file| FileKind::of(file) == FileKind::ForeignProgram);
        let built = if is_foreign { "program for Linux" } else { "program" };
        let reason = format!("it has no {built}: it needs a Makefile or a `run` script");
        return Err(Unusable::new(reason));
    };
    // The course's own Makefile builds `test_prg` too.
    prefer(&mut programs, |file| !stem(file).to_lowercase().contains("test"));
    prefer(&mut programs, |file| ending(file) != "sh");
    prefer(&mut programs, |file| USUAL_NAMES.contains(&&*stem(file).to_lowercase()));
    if let [program] = programs[..] {
        return Ok(start(program, folder));
    }
    let names = Vec::from_iter(programs.iter().take(5).map(|file| name(file))).join(", ");
    let reason = format!("it has several programs ({names}): add a `run` script, or give --run");
    Err(Unusable::not_judged(reason))
}

/// Keeps only the files that are preferred, if any is.
fn prefer(files: &mut Vec<&PathBuf>, is_preferred: impl Fn(&Path) -> bool) {
    if files.iter().any(|file| is_preferred(file)) {
        files.retain(|file| is_preferred(file));
    }
}

fn start(program: &Path, folder: &Path) -> String {
    let path = quote(&format!("./{}", program.strip_prefix(folder).unwrap_or(program).display()));
    // A script's first line may name a place that only its author's machine has.
    match (&*ending(program), FileKind::of(program)) {
        ("py", _) => format!("python3 {path}"),
        ("js", _) => format!("node {path}"),
        ("java", _) => {
            let source = fs::read(program).unwrap_or_default();
            let source = String::from_utf8_lossy(&source);
            let package =
                source.lines().find_map(|it| it.trim().strip_prefix("package ")?.split(';').next());
            let class =
                package.map_or(stem(program), |it| format!("{}.{}", it.trim(), stem(program)));
            format!("java -cp . {}", quote(class.trim_start_matches(['-', '@'])))
        }
        (_, FileKind::Other) => format!("sh {path}"),
        _ => path,
    }
}

/// Of files that come shallowest first, those as deep as the first.
fn shallowest<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
    let mut files = files.peekable();
    let depth = files.peek().map(|file| file.components().count());
    files.take_while(|file| Some(file.components().count()) == depth).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    files_beneath(folder).into_iter().take_while(|file| file.parent() == Some(folder)).collect()
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).map(String::from).unwrap_or_default()
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
