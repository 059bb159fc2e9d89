//! The maps and mazes that tables may play: the built-in ones, and those in the host's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    game::maps::level::{COURSE_FILE, Level},
    mazehost::{
        cli::Cli,
        evening::{Board, Game},
    },
    mazewar::Maze,
    name::Name,
    plain_text::printable,
};

const MAX_FILES: usize = 500;
/// A file with one of these endings must be a map or a maze. Any other may be a README.
const EXTENSIONS: [&str; 3] = ["txt", "map", "maze"];

/// With a lobby, all of them. Without one, the board that the host chose, or else the default.
pub fn offered(cli: &Cli, chosen: Option<PathBuf>) -> Result<Vec<Board>, String> {
    if let Some((game, path)) = cli.game.zip(chosen) {
        return Ok(vec![named(game, path)]);
    }
    // As in Gold Chase itself, the course's file is the default map if there is one.
    let course = Path::new(COURSE_FILE).exists().then_some(COURSE_FILE);
    let maps = course.into_iter().chain(Level::built_in_names()).map(|it| (Game::Goldchase, it));
    let mazes = Maze::built_in_names().map(|it| (Game::Mazewar, it));
    let mut boards = Vec::from_iter(maps.chain(mazes).map(|(game, path)| named(game, path.into())));
    if let Some(game) = cli.game {
        boards = Vec::from_iter(boards.into_iter().find(|board| board.game == game));
    } else if let Some(folder) = &cli.maps {
        add_folder(&mut boards, folder)?;
    }
    Ok(boards)
}

/// A board is named after its file.
fn named(game: Game, path: PathBuf) -> Board {
    let stem = printable(&path.file_stem().unwrap_or_default().to_string_lossy());
    Board { game, name: stem.parse().map_or("?".into(), |it: Name| it.to_string()), path }
}

/// Checks each file and adds it. One that has the name of a built-in board takes its place.
fn add_folder(boards: &mut Vec<Board>, folder: &Path) -> Result<(), String> {
    let failure = |why: &str| format!("--maps {}: {why}", folder.display());
    let entries = fs::read_dir(folder).map_err(|why| failure(&why.to_string()))?.flatten();
    let visible = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files =
        Vec::from_iter(visible.map(|it| it.path()).filter(|it| it.is_file()).take(MAX_FILES + 1));
    if files.len() > MAX_FILES {
        return Err(failure(&format!("it has more than {MAX_FILES} files")));
    }
    files.sort();
    let mut found = Vec::<Board>::new();
    for path in files {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let board = match game_of(&path) {
            Ok(game) => named(game, path),
            Err(why) if EXTENSIONS.iter().any(|&it| extension == it) => return Err(why),
            Err(_) => continue,
        };
        let is_namesake = |it: &Board| (it.game, &it.name) == (board.game, &board.name);
        if found.iter().any(is_namesake) {
            return Err(failure(&format!("two files would both be listed as {}", board.name)));
        }
        match boards.iter().position(is_namesake) {
            Some(index) => boards[index] = board.clone(),
            None => boards.push(board.clone()),
        }
        found.push(board);
    }
    if found.is_empty() { Err(failure("it has no map or maze")) } else { Ok(()) }
}

/// It goes by the contents, since people save either kind as `.txt`.
fn game_of(path: &Path) -> Result<Game, String> {
    match (Level::find(Some(path)), Maze::load(path)) {
        (Ok(level), _) if level.field.has_exit() => Ok(Game::Goldchase),
        (Ok(_), _) => Err(format!("{}: the map has no exit, so nobody could win", path.display())),
        (_, Ok(_)) => Ok(Game::Mazewar),
        (_, Err(why)) if path.extension().is_some_and(|it| it == "maze") => {
            Err(format!("{}: {why}", path.display()))
        }
        (Err(as_map), Err(as_maze)) => Err(format!("{as_map} (and as a maze: {as_maze})")),
    }
}
