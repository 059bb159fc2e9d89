//! What all connections share. It lasts as long as the process.

use std::{error::Error, sync::Arc};

use russh::server::Config;
use tokio::{
    sync::{broadcast, watch},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    auth::Passwords,
    capacity::Capacity,
    cli::Cli,
    evening::{ChatLine, Room},
    launch::{Launcher, PtyOpener},
    ssh,
    visit::Returns,
};

/// A game that is this many announcements behind misses the oldest.
const ANNOUNCEMENT_BACKLOG: usize = 16;

pub struct ServerState {
    pub ssh: Arc<Config>,
    pub passwords: Passwords,
    pub launcher: Launcher,
    pub ptys: PtyOpener,
    pub capacity: Capacity,
    pub room: watch::Sender<Room>,
    /// Lines for the games, each with the time at which it was made. A lobby finds them in the room's chat.
    pub announcements: broadcast::Sender<(Instant, String)>,
    pub returns: Returns,
    /// Cancelled when the server ends, which then waits a moment for its `tasks`.
    pub shutdown: CancellationToken,
    pub tasks: TaskTracker,
}

impl ServerState {
    pub fn new(cli: &Cli, launcher: Launcher, ptys: PtyOpener) -> Result<Self, Box<dyn Error>> {
        Ok(Self {
            capacity: Capacity::claim(cli.game.is_none())?,
            passwords: Passwords::new(cli.open)?,
            ssh: ssh::config()?,
            launcher,
            ptys,
            room: watch::Sender::default(),
            announcements: broadcast::Sender::new(ANNOUNCEMENT_BACKLOG),
            returns: Returns::default(),
            shutdown: CancellationToken::new(),
            tasks: TaskTracker::new(),
        })
    }

    pub async fn until(&self, condition: impl FnMut(&Room) -> bool) {
        // This fails only when the sender is gone, and `self` has it.
        let _ = self.room.subscribe().wait_for(condition).await;
    }

    /// Shows the text on every screen.
    pub fn announce(&self, text: &str) {
        let text = format!("Host: {text}");
        // This fails only if nobody is here.
        let _ = self.announcements.send((Instant::now(), text.clone()));
        self.room.send_modify(|room| room.add_line(ChatLine::Announcement(text)));
    }

    /// Lets the matches that are on finish, and then ends the server.
    pub fn give_last_call(&self) {
        self.room.send_modify(|room| room.is_last_call = true);
        self.announce("Last call! The evening ends with the matches that are on.");
    }
}
