//! From the command line to a seat: which game is meant, and what to create if it is not running.

use std::error::Error;

use super::{
    Cli,
    level::{Level, LevelError},
    shared::{self, Founding, Game, GameName, JoinError, Kind, Origin, Seat},
};

const DEFAULT_NAME: &str = "default";

/// A name typed without `--shared` still finds a running shared game, so that friends need to be
/// told only the name. Nobody lands in a stranger's game without typing one.
pub fn game_name(cli: &Cli) -> GameName {
    let typed = typed_name(cli);
    let shared = GameName { is_shared: true, ..typed.clone() };
    let is_elsewhere =
        || matches!((Game::visit(&typed), Game::visit(&shared)), (Ok(None), Ok(Some(_))));
    if cli.game.is_some() && is_elsewhere() { shared } else { typed }
}

pub fn typed_name(cli: &Cli) -> GameName {
    let name = cli.game.clone().unwrap_or_else(|| DEFAULT_NAME.into());
    GameName { name, is_shared: cli.shared }
}

/// A request to play, with the map already read.
pub struct Entry<'cli> {
    cli: &'cli Cli,
    level: Result<Level, LevelError>,
}

pub struct Admission {
    pub seat: Seat,
    /// About the map, for the one who created the game with it.
    pub warnings: Vec<String>,
    /// How the game differs from what was asked for.
    pub notes: Vec<&'static str>,
}

impl<'cli> Entry<'cli> {
    /// A flaw in a map that the user did not name matters only if the game has to be created.
    pub fn new(cli: &'cli Cli) -> Result<Self, LevelError> {
        match Level::find(cli.map.as_deref()) {
            Err(flaw) if cli.map.is_some() => Err(flaw),
            level => Ok(Self { cli, level }),
        }
    }

    pub fn join(self, kind: Kind) -> Result<Admission, Box<dyn Error>> {
        let Self { cli, level } = self;
        let has_rounds = cli.rounds || cli.bots.is_some();
        let seed = cli.seed_or_random();
        let founding = level.as_ref().ok().map(|level| Founding { level, seed, has_rounds });
        let (seat, origin, level) = match (shared::join(&game_name(cli), kind, founding), level) {
            (Err(JoinError::NotRunning(_)), Err(flaw)) => return Err(flaw.into()),
            (Err(refusal), _) => return Err(refusal.into()),
            (Ok((seat, origin)), level) => (seat, origin, level.ok()),
        };

        let board = seat.game().board();
        let differs =
            |level: &Level| level.gold != board.gold_count() || level.grid != board.walls();
        let is_other_map = cli.map.is_some() && level.as_ref().is_some_and(differs);
        let created = level.filter(|_| origin == Origin::Created);
        let warnings = created.map(|level| level.warnings()).unwrap_or_default();
        let has_exit = seat.field().has_exit;
        let notes = [
            (is_other_map, "using the running game's map"),
            (!has_exit, "no exit!"),
            (has_exit && !warnings.is_empty(), "map has warnings: see --check"),
            (board.is_won(), "the real gold is gone"),
            (has_rounds && !board.has_rounds(), "this game has no rounds"),
            (seat.game().name().is_shared && !cli.shared, "a shared game"),
        ];
        let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
        Ok(Admission { notes: notes.collect(), warnings, seat })
    }
}
