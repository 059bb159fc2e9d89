//! Works out what each program may read.
//!
//! Landlock can allow a whole folder, but cannot make an exception inside it. So a folder that
//! holds something secret is replaced by its other entries.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use super::{
    Policy, ProgramFiles, Sandbox, SandboxOptions,
    installations::{self, around, entries, name_of},
};

/// A folder beside a program is searched for hidden files. If it has more entries than this, it is
/// hardly the program's, and none of it is readable.
const MAX_ENTRIES: usize = 20_000;

/// Makes the sandboxes of one contest or class. It looks only once for what they have in common.
pub struct SandboxFactory {
    options: SandboxOptions,
    installed: BTreeSet<PathBuf>,
    /// The user's folders, which a container may have inside /usr.
    users: Vec<PathBuf>,
    /// The files that the programs' commands name.
    named: Vec<PathBuf>,
    secrets: Vec<PathBuf>,
}

impl SandboxFactory {
    /// No program can read another of the `programs`, nor the `secrets`, which need not exist yet.
    pub fn new(options: &SandboxOptions, programs: &[ProgramFiles], secrets: &[PathBuf]) -> Self {
        let installed = resolved(installations::system().chain(installations::languages()));
        let users = resolved([env::current_dir().ok(), env::home_dir()].into_iter().flatten());
        let named = programs.iter().flat_map(|program| program.named.clone());
        // Our standard output and error may be files, and scratch folders appear later.
        let ours =
            ["/proc/self/fd/1".into(), "/proc/self/fd/2".into(), env::temp_dir().join(".new")];
        Self {
            options: options.clone(),
            users: users.difference(&installed).cloned().collect(),
            named: named.filter(|path| !is_installed(path, &installed)).collect(),
            secrets: secrets.iter().chain(&ours).filter_map(|it| resolve(it)).collect(),
            installed,
        }
    }

    pub fn sandbox(&self, own: &ProgramFiles) -> Sandbox {
        let Self { options, installed, users, named, secrets } = self;
        if options.unconfined {
            return Sandbox(None);
        }
        let mut policy = Policy {
            read: ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat"].map(PathBuf::from).into(),
            write: ["/dev/tty", "/dev/zero"].map(PathBuf::from).into(),
            max_memory: Some(u64::from(options.memory) << 20),
            ..Policy::default()
        };
        let theirs = Vec::from_iter(named.iter().filter(|it| !own.named.contains(it)).cloned());
        let private = [&theirs[..], secrets].concat();
        let exceptions = [&users[..], &private].concat();
        for path in installed.iter().chain(&resolved(own.whole.iter().cloned())) {
            if !policy.run.iter().any(|it| path.starts_with(it)) {
                allow_except(path, &exceptions, &mut policy);
            }
        }
        options.allow.iter().for_each(|path| allow_except(path, &private, &mut policy));
        let search = Search { own: &own.named, theirs: &theirs, secrets };
        for path in own.named.iter().filter(|path| !is_installed(path, installed)) {
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            policy.list.push(folder.into());
            for entry in entries(folder) {
                let mut budget = MAX_ENTRIES;
                let readable = search.readable_parts(&entry, &mut budget);
                policy.run.extend(readable.into_iter().filter(|_| budget > 0));
            }
        }
        Sandbox(Some(policy))
    }
}

/// A command may name a program such as /usr/bin/env, which is nobody's own.
fn is_installed(path: &Path, installed: &BTreeSet<PathBuf>) -> bool {
    path.parent().is_some_and(|folder| name_of(folder).ends_with("bin"))
        && path.ancestors().any(|it| installed.contains(it))
}

/// Most languages share an installation, and most of its parts do not exist. Each is looked up once.
fn resolved(paths: impl Iterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
    let paths = BTreeSet::from_iter(paths);
    paths.iter().filter(|path| path.exists()).flat_map(fs::canonicalize).collect()
}

/// Like `canonicalize`, but the end of the path need not exist.
fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.canonicalize().ok().or_else(|| Some(resolve(path.parent()?)?.join(path.file_name()?)))
}

/// Allows all of a folder but the exceptions that lie strictly inside it.
fn allow_except(path: &Path, exceptions: &[PathBuf], policy: &mut Policy) {
    if !exceptions.iter().any(|it| it.starts_with(path) && it != path) {
        return policy.run.push(path.into());
    }
    policy.list.push(path.into());
    for entry in entries(path).filter(|it| !it.is_symlink() && !exceptions.contains(it)) {
        allow_except(&entry, exceptions, policy);
    }
}

/// Looks through what lies beside a program.
struct Search<'a> {
    own: &'a [PathBuf],
    theirs: &'a [PathBuf],
    secrets: &'a [PathBuf],
}

impl Search<'_> {
    /// The path itself if all of it is readable, or else the readable paths inside it.
    fn readable_parts(&self, path: &Path, budget: &mut usize) -> Vec<PathBuf> {
        *budget = budget.saturating_sub(1);
        let Ok(kind) = fs::symlink_metadata(path) else { return Vec::new() };
        if kind.is_dir() && path.join("pyvenv.cfg").is_file() {
            return around(&path.join("bin/python"));
        }
        if *budget == 0 || self.is_withheld(path) {
            return Vec::new();
        }
        if !kind.is_dir() || name_of(path) == "node_modules" {
            // A rule for a link would allow what it points to.
            return Vec::from_iter((kind.is_file() || kind.is_dir()).then(|| path.into()));
        }
        let mut is_whole = !self.secrets.iter().any(|secret| secret.starts_with(path));
        let mut parts = Vec::new();
        for entry in entries(path).filter(|entry| !entry.is_symlink()) {
            let inside = self.readable_parts(&entry, budget);
            is_whole &= inside == [entry];
            parts.extend(inside);
        }
        if is_whole { vec![path.into()] } else { parts }
    }

    fn is_withheld(&self, path: &Path) -> bool {
        // Bob.java and Bob$1.class belong with Bob.class, bob.cpp with bob, and
        // __pycache__/bob.pyc with bob.py.
        let folder = path.ancestors().skip(1).find(|it| name_of(it) != "__pycache__");
        let belongs_to = |files: &[PathBuf]| {
            let is_sibling = |it: &PathBuf| it.parent() == folder && stem(it) == stem(path);
            files.iter().any(|it| it.starts_with(path) || is_sibling(it))
        };
        if self.own.iter().any(|it| it.starts_with(path)) {
            return false;
        }
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        is_hidden
            || self.secrets.iter().chain(self.theirs).any(|it| it == path)
            || belongs_to(self.theirs) && !belongs_to(self.own)
    }
}

fn stem(path: &Path) -> &str {
    name_of(path).split(['.', '$']).next().unwrap_or_default()
}
