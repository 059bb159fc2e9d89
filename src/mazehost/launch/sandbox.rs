//! What the server, and so every process that it starts, may still reach.

use std::{env, io, path::PathBuf};

use super::Launcher;
use crate::{
    confinement::{Confinement, Policy, loaded_libraries},
    mazehost::evening::Game,
};

/// From here on the host key's file is out of reach too.
pub fn enter(launcher: &Launcher) -> io::Result<()> {
    let boards = launcher.boards.iter().map(|board| &board.path);
    let files = boards.chain(&launcher.options.passphrase_file).filter(|path| path.is_file());
    let lobby = launcher.only_game.is_none().then(|| launcher.own_program.clone());
    let shared_memory = launcher.program(Game::Goldchase).map(|_| "/dev/shm".into());
    let recordings = launcher.recordings.as_ref().map(|folder| folder.0.clone());
    let policy = Policy {
        read: files.cloned().chain(terminfo_folders()).collect(),
        run: launcher.programs.iter().map(|(_, program)| program.clone()).chain(lobby).collect(),
        write: shared_memory.into_iter().chain(recordings).collect(),
        udp: launcher.program(Game::Mazewar).is_some(),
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
