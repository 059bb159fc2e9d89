//! A player's loop: take in the network and the keys, draw, and sleep.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{
    display::SceneDisplay,
    player::{PlayerScreen, Reaction},
    rats_eye::RatsEye,
    views,
};
use crate::{
    io,
    io::{Interest, Presence},
    mazewar::{drivers::live::Session, rules::MatchLength, view::Request},
    term::Terminal,
};

/// Plays until the player quits, a signal comes or the terminal closes, then prints the standings.
pub fn play(
    mut session: Session,
    match_length: Option<MatchLength>,
) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    terminal.enable_mouse();
    let mut display = SceneDisplay::new(terminal.screen());
    let mut screen = PlayerScreen::new(display.surface().graphics, match_length);
    let mut rats_eye = RatsEye::default();
    let status = 'playing: loop {
        session.pump()?;
        let now = Instant::now();
        // Each request can have the rat tagged, so the screen catches up before it takes another.
        let world = loop {
            let world = session.view();
            if screen.handle_events(now, session.events(), &world) {
                terminal.screen().ring_bell();
            }
            let reaction = if let Some(command) = screen.poll_command(now, session.maze(), &world) {
                display.hurry();
                Some(Reaction::Request(Request::Command(command)))
            } else if let Some(key) = terminal.read_key() {
                display.handle_key(key);
                screen.handle_key(now, key, &world)
            } else {
                break world;
            };
            match reaction {
                Some(Reaction::Quit) => break 'playing ExitCode::SUCCESS,
                Some(Reaction::Request(request)) => {
                    if let Err(backlog) = session.request(request) {
                        screen.scenes.news.answer(now, &backlog.to_string());
                    }
                }
                None => {}
            }
        };
        if display.is_due(now) {
            let maze = session.maze();
            let scene = screen.scene(maze, &world, &session.notices());
            display.show(now, scene, |scene, on| views::player(scene, maze, &mut rats_eye, on));
        }

        let timers = [session.next_deadline(), screen.deadline(), display.deadline()];
        let deadline = timers.into_iter().flatten().min();
        let ready = terminal.wait(session.fds().map(Interest::Read), deadline)?;
        if let Some(stop) = ready.stop {
            break stop.into();
        }
        if let Some(presence) = ready.presence {
            screen.controls.reset();
            session.request(Request::SetAway(presence == Presence::Away))?;
        }
    };

    let standings = screen.parting_text(&session.view(), display.surface().charset);
    drop((display, terminal, session));
    // After a hangup there is nobody to read them.
    let _ = io::print(&standings);
    Ok(status)
}
