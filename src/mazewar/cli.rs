//! The command line.

use std::{env, ffi::OsString, net::IpAddr, path::PathBuf, time::Duration};

use clap::{ArgGroup, Args, Parser, value_parser};

use super::{
    drivers::local_players::Lineup,
    net,
    protocol::node::SEATS,
    robot::RobotSettings,
    rules::{Id, MatchLength, MatchTerms, Maze, Name, Pose, from_compass},
    screen::prompt,
};
use crate::{grid::Dir, manual, run::ReplayOutput, strength::Strength};

const HOW_TO_PLAY: &str = "\
How to play:
  The arrows move, k fires, j and l peek, t chats, ? helps and q quits.

Examples:
  mazewar                       Join whoever is playing on this network
  mazewar --bots 3 --match 5m   Play five minutes against three robots";

/// A first-person maze game for one machine or many, with no server.
#[derive(Debug, Parser)]
#[command(name = "mazewar", version, after_help = HOW_TO_PLAY)]
#[command(override_usage = "mazewar [OPTIONS] [NAME [X Y DIR]]")]
#[command(group = ArgGroup::new("seatless").conflicts_with_all(["name", "robot"]))]
#[command(group = ArgGroup::new("inspecting")
    .conflicts_with_all(["match_length", "bots", "strength", "time_interval", "headless", "record"]))]
pub struct Cli {
    /// Play in this maze: warren, burrow, rings, or a file
    #[arg(long, value_name = "MAZE", help_heading = "Game")]
    pub(super) maze: Option<PathBuf>,
    #[command(flatten)]
    pub(super) players: PlayerOptions,
    /// Show every rat and missile, taking no seat
    #[arg(long, group = "seatless", help_heading = "Game")]
    watch: bool,
    /// Record the game in a new file
    #[arg(long, value_name = "FILE", help_heading = "Game")]
    pub(super) record: Option<PathBuf>,
    /// Watch a recorded game; with --headless, print it
    #[arg(long, value_name = "FILE", group = "seatless", help_heading = "Game")]
    #[arg(conflicts_with_all = ["maze", "match_length", "bots", "strength", "time_interval", "record"])]
    replay: Option<PathBuf>,
    /// Print --replay as an asciicast, for asciinema
    #[arg(long, requires = "replay", conflicts_with = "headless", help_heading = "Game")]
    #[arg(conflicts_with_all = ["watch", "list", "sniff"])]
    cast: bool,
    #[command(flatten)]
    pub(super) network: net::NetworkArgs,

    /// Print the game as JSON, and read commands from a program
    #[arg(long, help_heading = "Without a screen")]
    headless: bool,
    /// Print who is playing, and exit
    #[arg(long, groups = ["seatless", "inspecting"], help_heading = "Without a screen")]
    list: bool,
    /// Print each datagram decoded, or why it is invalid
    #[arg(long, groups = ["seatless", "inspecting"], help_heading = "Without a screen")]
    sniff: bool,
    /// Check the other options and open the sockets and try --join, but do not play
    #[arg(long, hide = true, conflicts_with = "seatless")]
    dry_run: bool,
}

/// Who plays in this process.
#[derive(Debug, Args)]
#[group(skip)]
pub struct PlayerOptions {
    /// Your rat's name [default: asked for, or your login name]
    pub name: Option<Name>,
    /// Its column, 0 to 31 from the left [default: a random cell]
    #[arg(requires_all = ["y", "dir"], allow_negative_numbers = true)]
    x: Option<i64>,
    /// Its row, 0 to 15 from the top
    #[arg(allow_negative_numbers = true)]
    y: Option<i64>,
    /// Facing: n is +x (right on the map), e is +y, s is -x, w is -y
    #[arg(value_parser = direction)]
    dir: Option<Dir>,

    /// Call a match, such as 90s or 5m, or join one
    #[arg(long = "match", value_name = "DURATION", help_heading = "Game")]
    match_length: Option<MatchLength>,
    /// Play that match in two teams
    #[arg(long, requires = "match_length", help_heading = "Game")]
    teams: bool,
    /// Play as a guest of mazehost: --match and --teams only describe the matches that you call
    #[arg(long, hide = true)]
    guest: bool,
    /// Play under this id, so that a guest who comes back to a match is the same player
    #[arg(long, hide = true, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    guest_id: Option<u32>,

    /// Add N robots, which leave when you do
    #[arg(long, value_name = "N", help_heading = "Robots")]
    #[arg(value_parser = value_parser!(u8).range(..SEATS as i64))]
    bots: Option<u8>,
    /// Let a robot play your rat; also spelled -robot
    #[arg(long, help_heading = "Robots")]
    pub robot: bool,
    /// easy, medium, hard or expert
    #[arg(long, value_name = "HOW", value_enum, ignore_case = true, default_value_t)]
    #[arg(hide_possible_values = true, help_heading = "Robots")]
    strength: Strength,
    /// Milliseconds between a robot's moves
    #[arg(long, alias = "time_interval", value_name = "MS", help_heading = "Robots")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    time_interval: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub enum Mode {
    Screen,
    Headless,
    /// Makes the checks that playing makes at the start. `mazehost` tries its options with it.
    DryRun,
    Watch,
    WatchHeadless,
    List,
    Sniff,
}

#[derive(Debug, thiserror::Error)]
pub enum BadStart {
    #[error("cannot start at {0},{1}: it is outside the maze, where x is 0 to 31 and y is 0 to 15")]
    Outside(i64, i64),
    #[error("cannot start at {0},{1}: it is a wall")]
    Wall(i64, i64),
    #[error("a spectator cannot call a match: add --bots, and one of them will")]
    NoCaller,
}

impl manual::CommandLine for Cli {
    const EVERYDAY: &[&str] =
        &["name", "match_length", "bots", "strength", "watch", "listen", "join"];
}

impl Cli {
    /// Parses the process's arguments, or exits. Unlike [`Parser::parse`], it also takes `-robot`
    /// and `-time_interval` with one dash, as the course's framework spells them.
    pub fn from_env() -> Self {
        manual::parse_or_exit(Self::prepare(env::args_os()).into_iter())
    }

    /// Rewrites the spellings that clap does not understand.
    pub(crate) fn prepare(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
        let mut args: Vec<_> = with_second_dashes(args).collect();
        if let Some((index, address)) = Self::detached_listen_value(&args) {
            let joined = format!("--listen={address}").into();
            args.splice(index..index + 2, [joined]);
        }
        args
    }

    /// Where `--listen 6000` begins, and its address. The address is optional, so clap would take it
    /// for the rat's name.
    pub(crate) fn detached_listen_value(args: &[OsString]) -> Option<(usize, &str)> {
        let mut options = args.iter().take_while(|&arg| arg != "--");
        let index = options.position(|arg| arg == "--listen")?;
        let next = options.next()?.to_str()?.trim();
        let ends_in_port = next.rsplit(':').next()?.parse::<u16>().is_ok();
        let is_host = next == "localhost" || next.parse::<IpAddr>().is_ok();
        (!next.starts_with('-') && (ends_in_port || is_host)).then_some((index, next))
    }

    pub(super) fn replay(&self) -> Option<(&PathBuf, ReplayOutput)> {
        Some((self.replay.as_ref()?, ReplayOutput::of_flags(self.headless, self.cast)))
    }

    /// What to do, unless it is to replay.
    pub(super) fn mode(&self) -> Mode {
        match self {
            Self { watch: true, headless: true, .. } => Mode::WatchHeadless,
            Self { watch: true, .. } => Mode::Watch,
            Self { list: true, .. } => Mode::List,
            Self { sniff: true, .. } => Mode::Sniff,
            Self { dry_run: true, .. } => Mode::DryRun,
            Self { headless: true, .. } => Mode::Headless,
            _ => Mode::Screen,
        }
    }
}

impl PlayerOptions {
    /// The match to call at the start.
    pub fn first_match(&self) -> Option<MatchTerms> {
        self.terms().filter(|_| !self.guest)
    }

    /// What the host has set for every match.
    pub fn fixed_terms(&self) -> Option<MatchTerms> {
        self.terms().filter(|_| self.guest)
    }

    fn terms(&self) -> Option<MatchTerms> {
        self.match_length.map(|length| MatchTerms { length, has_teams: self.teams })
    }

    pub fn lineup(&self, maze: &Maze, has_seat: bool) -> Result<Lineup, BadStart> {
        let bots = self.bots.unwrap_or(0).into();
        if !has_seat && bots == 0 && self.first_match().is_some() {
            return Err(BadStart::NoCaller);
        }
        Ok(Lineup {
            name: has_seat.then(|| self.name.clone().unwrap_or_else(prompt::login_name)),
            start: self.start(maze)?,
            is_robot: self.robot,
            bots,
            id: self.guest_id.map(Id),
            bots_give_way: self.guest && !has_seat,
            robots: RobotSettings {
                strength: self.strength,
                interval: self.time_interval.map(|ms| Duration::from_millis(ms.into())),
            },
        })
    }

    pub fn start(&self, maze: &Maze) -> Result<Option<Pose>, BadStart> {
        let (Some(x), Some(y), Some(dir)) = (self.x, self.y, self.dir) else { return Ok(None) };
        let coordinate = |number| usize::try_from(number).unwrap_or(usize::MAX);
        match Pose::new(coordinate(x), coordinate(y), dir) {
            pose if maze.is_floor(pose.pos) => Ok(Some(pose)),
            pose if Maze::SIZE.contains(pose.pos) => Err(BadStart::Wall(x, y)),
            _ => Err(BadStart::Outside(x, y)),
        }
    }
}

/// Turns the framework's `-robot` and `-time_interval` into options that clap understands.
fn with_second_dashes(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut are_options = true;
    args.map(move |arg| {
        are_options &= arg != "--";
        match arg.to_str() {
            Some(option @ ("-robot" | "-time_interval")) if are_options => {
                format!("-{option}").into()
            }
            _ => arg,
        }
    })
}

fn direction(text: &str) -> Result<Dir, &'static str> {
    text.to_lowercase().parse().ok().and_then(from_compass).ok_or("it must be n, s, e or w")
}
