//! Lists what one program may read.
//!
//! Landlock can allow a whole folder, but cannot make an exception inside it. So a folder that
//! holds something secret is replaced by its other entries.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{
    Policy, ProgramFiles,
    installations::{self, around, entries, name_of},
};

/// A folder beside a program is searched for hidden files. If it has more entries than this, it is
/// hardly the program's, and none of it is readable.
const MAX_ENTRIES: usize = 20_000;

/// `secrets` need not exist yet.
pub fn policy(
    own: &ProgramFiles,
    allowed: &[PathBuf],
    rivals: &[ProgramFiles],
    secrets: &[PathBuf],
) -> Policy {
    let installed = resolved(installations::system().into_iter().chain(installations::languages()));
    // Our standard output and error may be files, and scratch folders appear later.
    let ours = ["/proc/self/fd/1".into(), "/proc/self/fd/2".into(), env::temp_dir().join(".new")];
    let secrets: Vec<_> = secrets.iter().chain(&ours).filter_map(|it| resolve(it)).collect();
    // A container may have its user's folders inside /usr.
    let users = resolved([env::current_dir().ok(), env::home_dir()].into_iter().flatten());
    let users: Vec<_> = users.into_iter().filter(|it| !installed.contains(it)).collect();
    // A command may name a program such as /usr/bin/env, which is nobody's own.
    let is_installed = |path: &Path| {
        path.parent().is_some_and(|folder| name_of(folder).ends_with("bin"))
            && installed.iter().any(|it| path.starts_with(it))
    };

    let theirs = rivals.iter().flat_map(|rival| &rival.named);
    let theirs = theirs.filter(|path| !own.named.contains(path) && !is_installed(path));
    let theirs: Vec<_> = theirs.cloned().collect();
    let mut search =
        Search { own: &own.named, theirs: &theirs, secrets: &secrets, policy: Policy::default() };

    let private = [&theirs[..], &secrets].concat();
    let exceptions = [&users[..], &private].concat();
    for path in installed.iter().chain(&resolved(own.whole.iter().cloned())) {
        if !search.policy.run.iter().any(|it| path.starts_with(it)) {
            allow_except(path, &exceptions, &mut search.policy);
        }
    }
    for path in allowed {
        allow_except(path, &private, &mut search.policy);
    }
    for path in own.named.iter().filter(|path| !is_installed(path)) {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        search.allow_beside(folder);
    }
    search.policy
}

fn resolved(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = paths.filter_map(|path| path.canonicalize().ok()).collect();
    paths.sort();
    paths.dedup();
    paths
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

struct Search<'a> {
    own: &'a [PathBuf],
    theirs: &'a [PathBuf],
    secrets: &'a [PathBuf],
    policy: Policy,
}

impl Search<'_> {
    fn allow_beside(&mut self, folder: &Path) {
        self.policy.list.push(folder.into());
        for entry in entries(folder) {
            let mut budget = MAX_ENTRIES;
            let readable = self.readable_parts(&entry, &mut budget);
            if budget > 0 {
                self.policy.run.extend(readable);
            }
        }
    }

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
