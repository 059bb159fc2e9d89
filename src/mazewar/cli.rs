//! The command line.

use std::{
    env,
    ffi::OsString,
    net::{Ipv4Addr, SocketAddrV4},
    path::PathBuf,
    time::Duration,
};

use clap::{ArgGroup, Parser, value_parser};

use super::{
    maze::Maze,
    node::SEATS,
    player::Name,
    robot::Robot,
    rules::{Pose, compass},
    socket::Channel,
};
use crate::{grid::Dir, manual};

const EXAMPLES: &str = "\
Examples:
  mazewar                     Join whoever is playing on this network
  mazewar --bots 3            Play against three robots
  mazewar ann 12 6 n          Start at column 12, row 6, facing right
  mazewar -robot --headless   Run a robot that needs no terminal";

/// A first-person maze game for everyone on a local network, with no server.
/// Tag other rats with your missile: +11 for a tag, -5 for being tagged, -1 for each shot.
#[derive(Debug, Parser)]
#[command(name = "mazewar", version, after_help = EXAMPLES)]
#[command(group = ArgGroup::new("watch")
    .conflicts_with_all(["name", "robot", "time_interval", "bots", "headless"]))]
pub struct Cli {
    /// Your rat's name [default: asked for, or your login name]
    pub(super) name: Option<Name>,
    /// Its column, 0 to 31 from the left [default: a random cell]
    #[arg(requires_all = ["y", "dir"], allow_negative_numbers = true)]
    x: Option<i64>,
    /// Its row, 0 to 15 from the top
    #[arg(allow_negative_numbers = true)]
    y: Option<i64>,
    /// The way it faces: n is +x (right on the map), e is +y (down), s is -x, w is -y
    #[arg(value_parser = direction)]
    dir: Option<Dir>,

    /// Play in this maze: 16 lines of 32 characters, '*' for wall and space for floor
    #[arg(long, value_name = "FILE", help_heading = "Game")]
    pub(super) maze: Option<PathBuf>,
    /// Add N robots, which leave when you do
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Game")]
    #[arg(value_parser = value_parser!(u8).range(..SEATS as i64))]
    pub(super) bots: u8,
    /// Let a robot play your rat; also spelled -robot
    #[arg(long, help_heading = "Game")]
    pub(super) robot: bool,
    /// Milliseconds between a robot's moves; also spelled -time_interval
    #[arg(long, alias = "time_interval", value_name = "MS", help_heading = "Game")]
    #[arg(default_value_t = Robot::USUAL_INTERVAL_MS, value_parser = value_parser!(u32).range(1..))]
    time_interval: u32,

    /// The multicast group
    #[arg(long, value_name = "ADDRESS", default_value = "224.1.1.1", help_heading = "Network")]
    #[arg(value_parser = multicast_group)]
    group: Ipv4Addr,
    /// The UDP port; each port is a separate game
    #[arg(long, default_value_t = 5244, help_heading = "Network")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    port: u16,
    /// The datagrams' time to live: 0 is this machine, 1 this network, more crosses routers
    #[arg(long, default_value_t = 1, help_heading = "Network")]
    ttl: u8,
    /// The network interface, by name or IPv4 address [default: as routed, or else loopback]
    #[arg(long, value_name = "NAME", help_heading = "Network")]
    interface: Option<String>,

    /// Read commands (forward, back, left, right, about, fire, quit) and print JSON, a line each
    #[arg(long, help_heading = "Without a screen")]
    pub(super) headless: bool,
    /// Print who is playing, and exit
    #[arg(long, group = "watch", help_heading = "Without a screen")]
    pub(super) list: bool,
    /// Print each datagram decoded, or why it is invalid
    #[arg(long, group = "watch", help_heading = "Without a screen")]
    pub(super) sniff: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BadStart {
    #[error("cannot start at {0},{1}: it is outside the maze, where x is 0 to 31 and y is 0 to 15")]
    Outside(i64, i64),
    #[error("cannot start at {0},{1}: it is a wall")]
    Wall(i64, i64),
}

impl Cli {
    /// Parses the process's arguments, or exits. Unlike [`Parser::parse`], it also takes `-robot`
    /// and `-time_interval` with one dash, as the course's framework spells them.
    pub fn from_env() -> Self {
        manual::parse_or_exit(with_second_dashes(env::args_os()))
    }

    pub(super) fn channel(&self) -> Channel {
        let group = SocketAddrV4::new(self.group, self.port);
        Channel { group, ttl: self.ttl, interface: self.interface.clone() }
    }

    pub(super) fn robot_interval(&self) -> Duration {
        Duration::from_millis(self.time_interval.into())
    }

    pub(super) fn start(&self, maze: &Maze) -> Result<Option<Pose>, BadStart> {
        let (Some(x), Some(y), Some(dir)) = (self.x, self.y, self.dir) else { return Ok(None) };
        let coordinate = |number| usize::try_from(number).unwrap_or(usize::MAX);
        match Pose::new(coordinate(x), coordinate(y), dir) {
            pose if maze.is_floor(pose.pos) => Ok(Some(pose)),
            pose if Maze::SIZE.contains(pose.pos) => Err(BadStart::Wall(x, y)),
            _ => Err(BadStart::Outside(x, y)),
        }
    }
}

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
    let named = Dir::ALL.into_iter().find(|&dir| text.to_lowercase().parse() == Ok(compass(dir)));
    named.ok_or("it must be n, s, e or w")
}

fn multicast_group(text: &str) -> Result<Ipv4Addr, &'static str> {
    let address = text.parse().ok().filter(Ipv4Addr::is_multicast);
    address.ok_or("it must be a multicast address, from 224.0.0.0 to 239.255.255.255")
}
