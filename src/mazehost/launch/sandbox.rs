//! What the server, and so every process that it starts, may still reach.

use std::{env, io, path::PathBuf};

use super::Launcher;
use crate::{
    confinement::{Confinement, Policy, loaded_libraries},
    mazehost::evening::room::Game,
};

/// From here on the host key's file is out of reach too.
pub fn enter(launcher: &Launcher) -> io::Result<()> {
    let policy = Policy {
        read: launcher.files().chain(terminfo_folders()).collect(),
        run: launcher.programs().collect(),
        write: Vec::from_iter(launcher.serves(Game::Goldchase).then(|| "/dev/shm".into())),
        udp: launcher.serves(Game::Mazewar),
        ..Policy::default()
    };
    Confinement::new(&policy)?.apply()
}

/// Where ncurses looks besides the system's folders, its own installation included.
fn terminfo_folders() -> Vec<PathBuf> {
    let lists = ["TERMINFO", "TERMINFO_DIRS"].into_iter().filter_map(env::var_os);
    let named = lists.flat_map(|list| Vec::from_iter(env::split_paths(&list)));
    let personal = env::home_dir().map(|home| home.join(".terminfo"));
    let installed = loaded_libraries().into_iter().map(|it| it.with_file_name("../share/terminfo"));
    named.chain(personal).chain(installed).collect()
}
