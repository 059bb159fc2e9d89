//! From options to a [`Client`]: which game is meant, and what to create if it is not running.

use std::error::Error;

use super::{Client, opponents::start_opponents};
use crate::{
    game::{
        PROGRAM,
        maps::level::{Level, LevelError},
        options::{GameChoice, JoinOptions},
        rules::{Format, Kind, MAX_PEOPLE, Newcomer, PersonId, Wish},
        shared::{self, GameName, ID_LIMIT, JoinError, NewGame, OpenError, SharedGame},
        warn_of_map,
    },
    io::warn,
    name::Name,
    recording::Recorder,
};

const SHARED_HINT: &str = "--shared joins a running game";

/// The options, with the map already read.
pub struct JoinRequest<'a> {
    options: &'a JoinOptions,
    level: Result<Level, LevelError>,
    recorder: Option<Recorder>,
}

pub struct Arrival {
    pub client: Client,
    /// About the map, for the one who created the game with it.
    pub warnings: Vec<String>,
    /// How the game differs from what was asked for.
    pub notes: Vec<String>,
}

impl Arrival {
    /// For a front end that has no screen to show them on.
    pub fn print_remarks(self) -> Client {
        warn_of_map(&self.warnings);
        for note in &self.notes {
            warn(PROGRAM, note);
        }
        self.client
    }
}

impl<'a> JoinRequest<'a> {
    /// An error in a map that the user did not name matters only if the game has to be created.
    pub fn new(options: &'a JoinOptions, recorder: Option<Recorder>) -> Result<Self, LevelError> {
        match Level::find(options.map.as_deref()) {
            Err(error) if options.map.is_some() => Err(error),
            level => Ok(Self { options, level, recorder }),
        }
    }

    /// Fails unless the map could be used to create the game.
    pub fn require_map(self) -> Result<(), LevelError> {
        self.level.map(drop)
    }

    /// Takes a seat or a place among the watchers, and starts the bots that were asked for.
    pub fn join(self, kind: Kind) -> Result<Arrival, Box<dyn Error>> {
        let Self { options, level, recorder } = self;
        let JoinOptions { seed, format, first_to, .. } = *options;
        shared::remove_dead_games();
        let name = find_game(&options.game);
        if options.bots > 0 && SharedGame::open(&name)?.is_some_and(|it| it.is_won()) {
            return Err("this game is already won, so bots have no gold to find; \
                        let it finish, or start another with --game NAME"
                .into());
        }
        let wish = match (options.is_watcher, options.is_guest || name.is_shared) {
            (true, _) => Wish::Watch,
            (false, true) => Wish::PlayOrQueue,
            (false, false) => Wish::Play,
        };
        let newcomer = &Newcomer { wish, ..newcomer(options, kind) };
        let new_game = level.as_ref().ok().map(|level| NewGame { level, seed, format, first_to });
        let (member, is_new, level) = match (shared::join(&name, newcomer, new_game), level) {
            (Err(JoinError::Open(OpenError::NotRunning(_))), Err(error)) => {
                return Err(error.into());
            }
            (Err(refusal), _) => return Err(refusal.into()),
            (Ok((member, is_new)), level) => (member, is_new, level.ok()),
        };
        let mut client = Client::of_member(member);
        if let Some(recorder) = recorder {
            client.record(recorder);
        }
        let (children, are_bots_short) = start_opponents(client.game(), options)?;
        client.children = children;

        let game = client.snapshot();
        let has_exit = game.field.has_exit();
        let differs = |it: &Level| it.gold != game.settings.gold || it.field.map != game.field.map;
        let is_other_map = options.map.is_some() && level.as_ref().is_some_and(differs);
        let created = level.filter(|_| is_new);
        let warnings = created.map(|level| level.warnings()).unwrap_or_default();
        let has_rounds = game.format().has_rounds();
        let is_other_match = first_to.is_some() && first_to != game.settings.first_to;
        let notes = [
            (has_shared_namesake(&name), SHARED_HINT),
            (is_other_map, "using the running game's map"),
            (!has_exit, "no exit!"),
            (has_exit && !warnings.is_empty(), "map has warnings: see --check"),
            (game.is_won, "the real gold is gone"),
            (format.has_rounds() && !has_rounds, "this game has no rounds"),
            (format == Format::Chase && game.format() == Format::Rounds, "this game is no chase"),
            (has_rounds && is_other_match, "using the running game's --first-to"),
            (name.is_shared && !options.game.is_shared, "a shared game"),
            (are_bots_short, "too few seats for the bots"),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.into()).collect();
        Ok(Arrival { client, warnings, notes })
    }
}

/// Opens the game as a spectator who only reads, and of whom the players know nothing.
pub fn spectate(choice: &GameChoice) -> Result<Arrival, Box<dyn Error>> {
    let client = Client::of_spectator(open_running(choice)?);
    Ok(Arrival { client, warnings: Vec::new(), notes: Vec::new() })
}

pub fn open_running(choice: &GameChoice) -> Result<SharedGame, Box<dyn Error>> {
    let name = find_game(choice);
    match SharedGame::open(&name)? {
        Some(game) => Ok(game),
        None if has_shared_namesake(&name) => {
            let name = name.name;
            Err(format!(
                "you have no game by the name {name:?}, but a shared one is running: \
                 add --shared to watch or join it"
            )
            .into())
        }
        None => Err(OpenError::NotRunning(name.name).into()),
    }
}

/// How this process asks for a seat.
pub fn newcomer(options: &JoinOptions, kind: Kind) -> Newcomer {
    let default_name = || if kind.is_bot() { None } else { Name::login() };
    Newcomer {
        id: PersonId(rand::random_range(1..ID_LIMIT)),
        kind,
        name: options.name.clone().or_else(default_name),
        has_own_pace: kind.is_bot() && options.pace.is_some(),
        wish: Wish::Play,
        quota: MAX_PEOPLE,
    }
}

/// A name typed without `--shared` still finds a running shared game, so that friends need to be
/// told only the name. Nobody lands in a stranger's game without typing one.
fn find_game(choice: &GameChoice) -> GameName {
    let typed = choice.as_typed();
    let is_elsewhere =
        || has_shared_namesake(&typed) && matches!(SharedGame::open(&typed), Ok(None));
    GameName {
        is_shared: typed.is_shared || choice.name.is_some() && is_elsewhere(),
        ..typed.clone()
    }
}

/// Whether this is a private game's name, and a shared game is running by the same one.
fn has_shared_namesake(name: &GameName) -> bool {
    let shared = GameName { is_shared: true, ..name.clone() };
    !name.is_shared && matches!(SharedGame::open(&shared), Ok(Some(_)))
}
