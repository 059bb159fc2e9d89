//! Which files are a program's own, judging by the command that starts it.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use super::installations::{around, is_language, on_path};

/// `java Bot` names Bot.class, `python3 -m bot` bot.py, and `node bot` bot.js.
const IMPLIED_ENDINGS: [&str; 4] = ["", ".class", ".py", ".js"];

#[derive(Default)]
pub struct ProgramFiles {
    /// The files and folders that the command names, without links in their paths.
    pub(super) named: Vec<PathBuf>,
    /// What it may read whole: the programs that it uses with their installations, or a submission.
    pub whole: Vec<PathBuf>,
}

impl ProgramFiles {
    /// For a command that the user typed, and that runs in `folder`.
    pub fn named_by(command_line: &str, folder: &Path) -> Self {
        let mut files = Self::default();
        let mut folders = vec![folder.to_owned()];
        for word in words(command_line) {
            let names = IMPLIED_ENDINGS.map(|ending| format!("{word}{ending}"));
            let mut paths =
                names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name)));
            let Some(path) = paths.find(|path| path.is_file() || path.is_dir()) else {
                files.add_program(&word);
                continue;
            };
            if path.is_file() && is_language(&path) {
                files.whole.extend(around(&path));
                continue;
            }
            if path.is_dir() {
                // It may follow `cd` or `-cp`, and then later words name files inside it.
                folders.insert(0, path.clone());
            }
            for interpreter in words(&first_line_of_script(&path)) {
                files.add_program(&interpreter);
            }
            files.named.extend(path.canonicalize());
        }
        // pyenv and its kin choose a version by the nearest such file.
        let choices = [".python-version", ".tool-versions"];
        files.whole.extend(folder.ancestors().flat_map(|above| choices.map(|it| above.join(it))));
        files
    }

    /// For a submission, whose author could name any file through a link or a script's first line.
    pub fn submitted(command_line: &str, folder: &Path) -> Self {
        let mut files = Self { named: Vec::new(), whole: vec![folder.into()] };
        for word in words(command_line).iter().filter(|word| !word.starts_with('.')) {
            if is_language(Path::new(word)) && !Path::new(word).starts_with(folder) {
                files.add_program(word);
            }
        }
        files
    }

    fn add_program(&mut self, word: &str) {
        let programs = if word.starts_with('/') {
            Vec::from_iter(Some(PathBuf::from(word)).filter(|it| it.is_file() && is_language(it)))
        } else if word.contains('/') {
            Vec::new()
        } else {
            on_path(word)
        };
        self.whole.extend(programs.iter().flat_map(|program| around(program)));
    }
}

/// Whatever in a shell command could be a path: each word, and the parts of one such as
/// `--book=a.txt`, `lib:.` or `'cd ann; ./bot'`.
fn words(command_line: &str) -> Vec<String> {
    let home = std::env::home_dir().unwrap_or_default().display().to_string();
    let expand = |word: &str| {
        let rest = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|it| word.strip_prefix(it));
        rest.map_or(word.to_owned(), |rest| format!("{home}/{rest}"))
    };
    let mut words = Vec::new();
    for word in shlex::split(command_line).unwrap_or_default() {
        words.push(expand(&word));
        let is_code = word.contains(['(', '"', '\'']) && word.contains(' ');
        if !is_code && !Path::new(&word).exists() {
            let parts = word.split(['=', ':', ';', '&', '|', '(', ')', ' ']);
            words.extend(parts.filter(|part| *part != word).map(expand));
        }
    }
    words.retain(|word| !word.is_empty() && word != "/");
    words
}

/// What follows `#!`, if the file begins with it.
fn first_line_of_script(path: &Path) -> String {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    start.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default().to_owned()
}
