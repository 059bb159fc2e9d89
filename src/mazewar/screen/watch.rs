//! A spectator's loop, for `--watch`. It listens to the game and takes no seat.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{
    controls::{self, Overlay},
    display::SceneDisplay,
    roster::Roster,
    scene::SceneBuilder,
    views,
};
use crate::{
    io::{self, Interest},
    mazewar::{clock, maze::Maze, net::Endpoint, node::Spectator},
    term::Terminal,
};

/// Watches until the user quits, a signal comes or the terminal closes, then prints the standings.
pub fn watch(endpoint: &mut Endpoint, maze: &Maze) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    let mut display = SceneDisplay::new(terminal.screen());
    let mut scenes = SceneBuilder::new(Roster::new(display.surface().palette, None));
    let mut spectator = Spectator::new(maze.clone(), clock::now());
    let mut overlay = None;
    let status = 'watching: loop {
        let datagrams = endpoint.pump();
        let now = Instant::now();
        for datagram in datagrams {
            // `--sniff` is the place to learn why a datagram is invalid.
            let _ = spectator.handle_datagram(clock::now(), datagram.arrived, &datagram.bytes);
        }
        spectator.handle_timeout(clock::now());
        scenes.news.expire(now);
        while let Some(event) = spectator.poll_event() {
            scenes.news.record(now, event, None, &mut scenes.roster);
        }

        while let Some(key) = terminal.read_key() {
            if controls::is_quit(key) {
                break 'watching ExitCode::SUCCESS;
            }
            if overlay.is_none() && controls::closes_podium(key) {
                scenes.news.close_podium(now);
            }
            overlay = Overlay::after(overlay, key);
            display.handle_key(key);
        }
        if display.is_due(now) {
            let scene = scenes.spectator_scene(&spectator.overview(), overlay, &endpoint.notices());
            display.show(now, scene, |scene, surface| views::spectator(scene, maze, surface));
        }

        let timers = [
            endpoint.next_deadline(),
            spectator.next_deadline().map(clock::to_monotonic),
            scenes.news.deadline(),
            display.deadline(),
        ];
        let deadline = timers.into_iter().flatten().min();
        if let Some(stop) = terminal.wait(endpoint.fds().map(Interest::Read), deadline)?.stop {
            break stop.into();
        }
    };

    let (overview, charset) = (spectator.overview(), display.surface().charset);
    let rats: Vec<_> = overview.rats.iter().collect();
    let standings = scenes.parting_text(&rats, None, overview.current_match.as_ref(), charset);
    drop((display, terminal));
    // After a hangup there is nobody to read them.
    let _ = io::print(&standings);
    Ok(status)
}
