//! The checker's maps, and the files in which a solution finds them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs::{self, DirEntry},
    io,
    path::Path,
};

use crate::{
    grid::{Dir, Grid, Pos, Size},
    mazecheck::trial::{MAX_FILES, Trial},
    plain_text::trim,
};

pub const FILE_NAME: &str = "mymap.txt";
const MAX_MAP_BYTES: u64 = 64 << 10;

/// A `?` is wall, except in [`Shape::OpenOnTheRight`].
const ROOM: [&[u8; 11]; 8] = [
    b"****  *****",
    b"*         *",
    b"*         *",
    b"    *     ?",
    b"    **    ?",
    b"*         *",
    b"*         *",
    b"****  *****",
];
/// The column that is repeated to widen the room.
const PLAIN_COLUMN: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Its width changes with each attempt. A solution that seeds its dice with the time would
    /// otherwise repeat a placement that is of no use.
    Room,
    /// The same at every attempt.
    FixedRoom,
    /// Two rows end in spaces, which the handout warns against, so a solution may reject it.
    OpenOnTheRight,
    /// Whatever is dropped without looking lands in a wall.
    MostlyWall,
}

impl Shape {
    pub fn grid(self, attempt: usize) -> Grid {
        let widening = if self == Self::FixedRoom { 0 } else { attempt % 12 };
        let padding = if self == Self::MostlyWall { 70 } else { 0 };
        let size = Size::new(ROOM[0].len() + widening + padding, ROOM.len());
        Grid::from_fn(size, |Pos { x, y }| {
            let column = x.saturating_sub(widening).max(x.min(PLAIN_COLUMN));
            match ROOM[y].get(column) {
                Some(b'?') => self != Self::OpenOnTheRight,
                mark => mark != Some(&b' '),
            }
        })
    }
}

/// A gap in the outer wall. On the left and right, the cell to which a move would wrap round is
/// floor if both sides are open.
pub fn exit(size: Size, side: Dir) -> Pos {
    match side {
        Dir::Up => Pos::new(4, 0),
        Dir::Down => Pos::new(4, size.height - 1),
        Dir::Left => Pos::new(0, 4),
        Dir::Right => Pos::new(size.width - 1, 3),
    }
}

/// Writes the map under the usual names, and in place of each map that the student has. It returns
/// those names.
pub fn write(trial: &Trial, gold: usize, grid: &Grid) -> io::Result<BTreeSet<OsString>> {
    let folders = trial.subject.words.iter().filter_map(|word| Path::new(word).parent());
    let folders = BTreeSet::from_iter(folders.chain(["".as_ref()]));
    let listings = folders.iter().flat_map(|it| fs::read_dir(trial.subject.folder.join(it)));
    let files = listings.flat_map(|listing| listing.take(MAX_FILES).flatten());
    let own_maps =
        BTreeMap::from_iter(files.filter_map(|it| Some((it.file_name(), read_map(&it)?))));
    let mut text = format!("{gold}\n{grid}");
    // The handout does not say whether the last row ends in a newline, so we follow the student.
    if !own_maps.is_empty() && own_maps.values().all(|map| !map.ends_with('\n')) {
        text.pop();
    }
    let names =
        BTreeSet::from_iter(own_maps.into_keys().chain([FILE_NAME, "map.txt"].map(OsString::from)));
    for path in names.iter().map(|name| trial.scratch.join(name)) {
        // It may be a link to the student's own file, which must not change.
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        fs::write(path, &text)?;
    }
    Ok(names)
}

/// The file's text, if it looks like a map.
fn read_map(file: &DirEntry) -> Option<String> {
    fs::metadata(file.path()).ok().filter(|it| it.is_file() && it.len() < MAX_MAP_BYTES)?;
    let text = fs::read_to_string(file.path()).ok()?;
    let (count, rows) = text.split_once('\n')?;
    (trim(count).parse::<u32>().is_ok() && rows.contains("**")).then_some(text)
}
