//! A spectator's loop, for `--watch`.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{display::SceneDisplay, spectator::SpectatorScreen, views};
use crate::{
    io,
    io::{Interest, Presence},
    mazewar::{drivers::live::Session, view::Moment},
    term::Terminal,
};

/// Watches until the user quits, a signal comes or the terminal closes, then prints the standings.
pub fn watch(mut session: Session) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    let mut display = SceneDisplay::new(terminal.screen());
    let mut screen = SpectatorScreen::new(display.surface().graphics);
    let status = 'watching: loop {
        session.pump()?;
        let (now, Moment { view: overview, events, .. }) = (Instant::now(), session.moment());
        screen.handle_events(now, events);
        while let Some(key) = terminal.read_key() {
            display.handle_key(key);
            if screen.handle_key(key).is_break() {
                break 'watching ExitCode::SUCCESS;
            }
        }
        if display.is_due(now) {
            let scene = screen.scene(&overview, &session.notices());
            display.show(now, scene, |scene, on| views::spectator(scene, session.maze(), on));
        }

        let timers = [session.next_deadline(), screen.deadline(), display.deadline()];
        let deadline = timers.into_iter().flatten().min();
        let ready = terminal.wait(session.fds().map(Interest::Read), deadline)?;
        if let Some(stop) = ready.stop {
            break stop.into();
        } else if ready.presence == Some(Presence::Away) {
            break ExitCode::SUCCESS;
        }
    };

    let standings = screen.parting_text(&session.moment().view, display.surface().charset);
    drop((display, terminal, session));
    // After a hangup there is nobody to read them.
    let _ = io::print(&standings);
    Ok(status)
}
