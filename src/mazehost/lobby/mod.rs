//! One guest's lobby: a process on their terminal, like a game. It shows the room as the server
//! describes it, and exits once the guest has chosen a table.

mod controls;
mod form;
mod screen;
#[cfg(test)]
mod tests;

use std::{
    io::{self, BufRead, BufReader, Write},
    iter,
    os::{
        fd::{AsFd, BorrowedFd, FromRawFd},
        unix::net::UnixStream,
    },
};

use self::controls::Lobby;
use super::{
    evening::{Request, Room, RoomUpdate, to_line},
    launch::SERVER_FD,
};
use crate::{
    run::{self, Application, Context, Driver, Outcome, Step},
    term::Terminal,
    ui::{Key, Surface},
};

/// The socket to the server.
struct ServerLink {
    socket: BufReader<UnixStream>,
    /// A line that has come only in part.
    line: Vec<u8>,
}

pub fn run() -> Outcome {
    let mut socket = BufReader::new(server_socket().ok_or("--lobby is for the server's own use")?);
    let mut opening = (&mut socket).lines();
    let mut next_line = || opening.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()));
    let greeting = serde_json::from_str(&next_line()?)?;
    let mut room = Room::default();
    serde_json::from_str::<RoomUpdate>(&next_line()?)?.apply(&mut room);
    let lobby = Lobby::new(greeting, room);
    socket.get_ref().set_nonblocking(true)?;
    run::on_terminal(Terminal::open()?, ServerLink { socket, line: Vec::new() }, lobby)
}

impl Driver for ServerLink {
    fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        iter::once(self.socket.get_ref().as_fd())
    }
}

impl Application<ServerLink> for Lobby {
    fn press(&mut self, server: &mut ServerLink, key: Key, cx: &mut Context) -> Step {
        if let Some(request) = self.handle_key(key, cx) {
            // Only a flood of chat can fill the socket, and it loses a line.
            let _ = server.socket.get_ref().write_all(to_line(&request).as_bytes());
            if !matches!(request, Request::Say(_)) {
                cx.quit();
            }
        }
        Ok(())
    }

    fn update(&mut self, server: &mut ServerLink, cx: &mut Context) -> Step {
        while let Ok(length) = server.socket.read_until(b'\n', &mut server.line) {
            if length == 0 {
                return Err("the server has gone".into());
            }
            if self.apply(serde_json::from_slice(&server.line)?) {
                cx.ring_bell();
            }
            server.line.clear();
        }
        Ok(())
    }

    fn draw(&mut self, _: &ServerLink, surface: &mut Surface) {
        screen::draw(self, surface);
    }
}

#[allow(unsafe_code)]
fn server_socket() -> Option<UnixStream> {
    // SAFETY: `fcntl` fails, or gives a new descriptor that nothing else owns.
    unsafe {
        let copy = libc::fcntl(SERVER_FD, libc::F_DUPFD_CLOEXEC, 0);
        (copy >= 0).then(|| UnixStream::from_raw_fd(copy))
    }
}
