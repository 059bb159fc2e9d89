//! A map file: a gold count, then rows of walls.

use std::{
    fmt, io,
    num::IntErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::field::Field;
use crate::{
    game::rules::Seat,
    grid::{Adjustment, Grid, ParseError, Pos, numbered_lines, read_text},
};

/// The first is the default.
const BUILT_IN: [(&str, &str); 3] = [
    ("mine", include_str!("../../../maps/mine.txt")),
    ("castle", include_str!("../../../maps/castle.txt")),
    ("caverns", include_str!("../../../maps/caverns.txt")),
];

/// The file that the course's own binary reads.
pub const COURSE_FILE: &str = "mymap.txt";

/// A map that can be played. It prints as a map file.
#[derive(Clone, Debug)]
pub struct Level {
    pub gold: usize,
    pub field: Arc<Field>,
    adjustments: Vec<Adjustment>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct LevelError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Grid(#[from] ParseError),
    #[error("no such file, and the built-in maps are {}", Level::built_in_names().join(", "))]
    Missing,
    #[error("the file is empty, but a map is a gold count and then rows of '*' and spaces")]
    Empty,
    #[error("line {line}: expected the gold count, a whole number, but found {found:?}")]
    NoCount { line: usize, found: String },
    #[error("line {line}: the gold count is 0, but there must be at least the real gold")]
    NoGold { line: usize },
    #[error(
        "line {line}: too much gold: at most {most} can share the connected floor with a player"
    )]
    TooMuchGold { line: usize, most: usize },
    #[error("the map has no floor, only walls")]
    NoFloor,
}

impl Level {
    /// The first is the default.
    pub fn built_in_names() -> [&'static str; 3] {
        BUILT_IN.map(|it| it.0)
    }

    /// The named file or built-in map. With no name, the course's file or else the default.
    pub fn find(name: Option<&Path>) -> Result<Self, LevelError> {
        let path = name.unwrap_or(Path::new(COURSE_FILE));
        let built_in =
            BUILT_IN.iter().find(|(known, _)| name.is_none_or(|name| name == Path::new(known)));
        let level = match (read_text(path), built_in) {
            (Ok(text), _) => Self::parse(&text),
            (Err(_), Some((_, text))) if !path.is_file() => Self::parse(text),
            (Err(ParseError::Unreadable(why)), _) if why.kind() == io::ErrorKind::NotFound => {
                Err(Problem::Missing)
            }
            (Err(error), _) => Err(error.into()),
        };
        level.map_err(|problem| LevelError { path: path.into(), problem })
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let mut lines = numbered_lines(text);
        let (line, count) =
            lines.find(|(_, text)| !text.trim().is_empty()).ok_or(Problem::Empty)?;
        let gold = match count.trim().parse::<usize>() {
            Ok(0) => return Err(Problem::NoGold { line }),
            Ok(gold) => gold,
            Err(why) if *why.kind() == IntErrorKind::PosOverflow => usize::MAX,
            Err(_) => return Err(Problem::NoCount { line, found: excerpt(count.trim()) }),
        };
        let (grid, adjustments) = Grid::parse(lines)?;
        let field = Field::of(grid).ok_or(Problem::NoFloor)?;
        if gold >= field.cells {
            return Err(Problem::TooMuchGold { line, most: field.cells - 1 });
        }
        Ok(Self { gold, field, adjustments })
    }

    /// What the map's author may not have meant.
    pub fn warnings(&self) -> Vec<String> {
        let adjustments = self.adjustments.iter().map(Adjustment::to_string);
        let no_exit = (!self.field.has_exit())
            .then(|| "no exit: no floor touches the edge, so nobody can win".into());
        let others = [self.open_last_column(), no_exit, self.pockets(), self.crowding()];
        adjustments.chain(others.into_iter().flatten()).collect()
    }

    fn open_last_column(&self) -> Option<String> {
        let size = self.field.map.size();
        let is_open =
            (0..size.height).all(|y| self.field.map.is_floor(Pos::new(size.width - 1, y)));
        is_open.then(|| {
            format!("the last column, {}, has no wall: it may be trailing spaces", size.width)
        })
    }

    fn pockets(&self) -> Option<String> {
        let mut sealed = self.field.map.floor().filter(|&pos| !self.field.grid.is_floor(pos));
        let Pos { x, y } = sealed.next()?;
        Some(format!(
            "sealed-off pockets will stay empty: {} of the floor cells, from row {}, column {}",
            1 + sealed.count(),
            y + 1,
            x + 1
        ))
    }

    fn crowding(&self) -> Option<String> {
        let room = self.field.cells - self.gold;
        (room < Seat::COUNT).then(|| format!("the gold leaves room for only {room} to start"))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.gold, self.field.map)
    }
}

fn excerpt(line: &str) -> String {
    line.chars().take(40).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::grid::Size;

    fn refusal(text: &str) -> String {
        Level::parse(text).unwrap_err().to_string()
    }

    fn warnings(text: &str) -> Vec<String> {
        Level::parse(text).unwrap().warnings()
    }

    #[test]
    fn built_in_maps_have_no_warnings_and_the_default_fits_a_plain_terminal() {
        for (_, text) in BUILT_IN {
            assert_eq!(warnings(text), [""; 0]);
        }
        let size = Level::parse(BUILT_IN[0].1).unwrap().field.map.size();
        assert!(size.width + 2 <= 80 && size.height + 3 <= 24);
    }

    #[test]
    fn refusals_name_the_line_and_the_cause() {
        assert!(refusal("\nMy map\n1\n* *").starts_with("line 2: expected the gold count"));
        assert!(refusal("-1\n*  *").contains("\"-1\""));
        assert!(refusal("0\n*  *").starts_with("line 1: the gold count is 0"));
        assert!(refusal("2\n*  *").contains("at most 1 can share"));
        assert!(refusal("99999999999999999999999\n*  *").contains("too much gold"));
        assert!(refusal("1\n\n* x*").starts_with("line 3, column 3: found 'x'"));
        assert!(refusal("1\n").contains("no rows"));
        assert!(refusal("1\n***").contains("no floor"));
        assert!(refusal(" \n").contains("empty"));
    }

    #[test]
    fn gold_must_fit_in_the_field_not_in_pockets() {
        assert!(refusal("3\n**********\n  *      *\n**********").contains("too much gold"));
    }

    #[test]
    fn likely_mistakes_are_warned_of() {
        assert!(warnings("1\n********\n*      *\n********")[0].starts_with("no exit"));
        assert!(warnings("1\n*****    \n*****    ")[0].contains("trailing spaces"));
        assert!(
            warnings("1\n*      * *")[0].ends_with("1 of the floor cells, from row 1, column 9")
        );
        assert!(warnings("4\n*      *")[0].ends_with("only 2 to start"));
    }

    /// Maps with a wall in the top right corner, which fixes the width, and some floor below.
    fn clean_map() -> impl Strategy<Value = String> {
        (3..12usize, 2..8usize, vec(any::<bool>(), 96)).prop_map(|(width, height, walls)| {
            let size = Size::new(width, height);
            let grid = Grid::from_fn(size, |pos| match pos {
                Pos { x, y: 0 } if x == width - 1 => true,
                Pos { x, y } if y == height - 1 => x == 0,
                _ => walls[size.index(pos)],
            });
            format!("1\n{grid}")
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn editors_habits_change_nothing(clean in clean_map(), pad in 0..4usize) {
            let (spaces, blanks) = (" ".repeat(pad), "\n".repeat(pad));
            let rows = &clean[2..];
            let stripped: String = clean.lines().map(|row| format!("{}\n", row.trim_end())).collect();
            for saved in [
                clean.replace('\n', "\r\n"),
                clean.replace('\n', "\r"),
                clean.trim_end_matches('\n').into(),
                format!("{blanks}{spaces}1{spaces}\n{blanks}{rows}{blanks}"),
                format!("1\n{}", rows.replacen('\n', &format!("{spaces}\n"), 1)),
                stripped,
            ] {
                prop_assert_eq!(&Level::parse(&saved).unwrap().to_string(), &clean);
            }
        }

        #[test]
        fn any_text_is_refused_or_prints_a_map_that_reads_back(
            text in prop_oneof!["[0-3]\n[* \n]{0,60}", "[0-9* \t\r\n]{0,40}", "(?s).*"],
        ) {
            if let Ok(level) = Level::parse(&text) {
                let again = Level::parse(&level.to_string()).unwrap();
                prop_assert_eq!((again.gold, &again.field.map), (level.gold, &level.field.map));
            }
        }
    }
}
