//! Imports point one way. It reads the source, leaving out comments and tests.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

const PROGRAMS_ABOVE_GAMES: [&str; 3] = ["mazehost", "mazearena", "mazecheck"];
const GAMES: [&str; 2] = ["game", "mazewar"];
/// Code that knows nothing of terminals, descriptors or loops.
const PURE: [&str; 6] =
    ["ui/", "grid/geometry", "game/rules/", "game/bot/", "mazewar/rules/", "mazewar/protocol/"];

/// Each file's path under `src`, and its code.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut paths, mut sources): (Vec<PathBuf>, _) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.file_stem().is_some_and(|name| name == "tests") {
            continue;
        }
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>();
            sources
                .push((path.strip_prefix(&root).unwrap().display().to_string(), code.join("\n")));
        }
    }
    sources
}

/// The first name of each path after `crate::`, in groups too.
fn imports(code: &str) -> BTreeSet<String> {
    let name = |text: &str| {
        text.trim().chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect()
    };
    let mut names = BTreeSet::new();
    for rest in code.split("crate::").skip(1) {
        names.insert(name(rest));
        let mut depth = 0;
        for (index, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, '{' | ',') => _ = names.insert(name(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

fn module(path: &str) -> &str {
    path.split(['/', '.']).next().unwrap()
}

#[test]
fn imports_are_found_in_groups() {
    let code = "use crate::{\n a::{b, c},\n d,\n};\nfn f() { crate::e::g(h, i) }";
    assert_eq!(Vec::from_iter(imports(code)), ["a", "d", "e"]);
}

#[test]
fn no_modules_import_each_other() {
    let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
    for (path, code) in sources() {
        let others = imports(&code).into_iter().filter(|name| name != module(&path));
        graph.entry(module(&path).into()).or_default().extend(others);
    }
    assert!(graph["game"].contains("run") && graph["run"].contains("term"));
    // A module that imports none of those that are left cannot be part of a cycle.
    while let Some((lowest, _)) =
        graph.iter().find(|(_, names)| names.iter().all(|it| !graph.contains_key(it)))
    {
        graph.remove(&lowest.clone());
    }
    assert!(graph.is_empty(), "there is a cycle among these: {graph:#?}");
}

#[test]
fn nothing_imports_what_stands_above_or_beside_it() {
    for (path, code) in sources() {
        let mut forbidden = Vec::from(PROGRAMS_ABOVE_GAMES);
        if !PROGRAMS_ABOVE_GAMES.contains(&module(&path)) {
            forbidden.extend(GAMES);
        }
        if PURE.iter().any(|folder| path.starts_with(folder)) {
            forbidden.extend(["io", "term", "run", "map"]);
        }
        for name in imports(&code).iter().filter(|&name| name != module(&path)) {
            assert!(!forbidden.contains(&name.as_str()), "src/{path} imports {name}");
        }
    }
}

#[test]
fn only_term_calls_ncurses() {
    for (path, code) in sources() {
        // `Map` gives names to ncurses' key codes.
        let may = module(&path) == "term" || path == "map/key.rs";
        assert!(may || !code.contains("ncurses::"), "src/{path} uses ncurses");
    }
}
