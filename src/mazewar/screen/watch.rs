//! An onlooker's loop, for `--watch`. It listens to the game and takes no seat.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{
    controls::{self, Overlay},
    display::Display,
    roster::Roster,
    scene::Memory,
    views,
};
use crate::{
    io::Interest,
    mazewar::{maze::Maze, net::Endpoint, node::Spectator},
    term::Terminal,
};

/// Watches until the user quits, a signal comes or the terminal closes.
pub fn watch(endpoint: &mut Endpoint, maze: &Maze) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    let mut display = Display::new(terminal.screen());
    let mut memory = Memory::new(Roster::new(display.surface().palette, None));
    let mut spectator = Spectator::new(maze.clone(), Instant::now());
    let mut overlay = None;
    loop {
        let datagrams = endpoint.pump();
        let now = Instant::now();
        for datagram in datagrams {
            // `--sniff` is the place to learn why a datagram is invalid.
            let _ = spectator.handle_datagram(now, datagram.arrived, &datagram.bytes);
        }
        spectator.handle_timeout(now);
        memory.news.expire(now);
        while let Some(event) = spectator.poll_event() {
            memory.news.record(now, event, None, &mut memory.roster);
        }

        while let Some(key) = terminal.read_key() {
            if controls::is_quit(key) {
                return Ok(ExitCode::SUCCESS);
            }
            if controls::is_press(key) {
                memory.news.close_podium(now);
            }
            overlay = Overlay::after(overlay, key);
            display.handle_key(key);
        }
        if display.is_due(now) {
            let scene = memory.onlooker_scene(&spectator.overview(), overlay, &endpoint.notices());
            display.show(now, scene, |scene, surface| views::onlooker(scene, maze, surface));
        }

        let timers = [
            endpoint.next_deadline(),
            spectator.next_deadline(),
            memory.news.deadline(),
            display.deadline(),
        ];
        let deadline = timers.into_iter().flatten().min();
        if let Some(stop) = terminal.wait(endpoint.fds().map(Interest::Read), deadline)?.stop {
            return Ok(stop.into());
        }
    }
}
