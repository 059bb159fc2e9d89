//! One guest's lobby: a process on their terminal, like a game. It shows the room as the server
//! describes it, and exits once the guest has chosen a table.

mod controls;
mod screen;
#[cfg(test)]
mod tests;

use std::{
    error::Error,
    io::{self, BufRead, BufReader, Write},
    os::{
        fd::{AsFd, FromRawFd},
        unix::net::UnixStream,
    },
    process::ExitCode,
};

use self::controls::{Action, Lobby};
use super::evening::room::{Request, SERVER_FD, to_line};
use crate::{io::Interest, term::Terminal, ui::Compositor};

pub fn run() -> Result<ExitCode, Box<dyn Error>> {
    let socket = server_socket().ok_or("--lobby is for the server's own use")?;
    let (mut updates, mut line) = (BufReader::new(&socket), Vec::new());
    let mut opening = (&mut updates).lines();
    let mut next_line = || opening.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()));
    let greeting = serde_json::from_str(&next_line()?)?;
    let mut lobby = Lobby::new(greeting, serde_json::from_str(&next_line()?)?);
    socket.set_nonblocking(true)?;

    let mut terminal = Terminal::open()?;
    let (screen, mut compositor) = (terminal.screen(), Compositor::default());
    loop {
        // A line that has come only in part stays in `line`.
        while let Ok(length) = updates.read_until(b'\n', &mut line) {
            if length == 0 {
                return Err("the server has gone".into());
            }
            if lobby.update(serde_json::from_slice(&line)?) {
                screen.ring_bell();
            }
            line.clear();
        }
        while let Some(key) = terminal.read_key() {
            match lobby.press(key) {
                Some(Action::Quit) => return Ok(ExitCode::SUCCESS),
                Some(Action::Send(request)) => {
                    // Only a flood of chat can fill the socket, and it loses a line.
                    let _ = (&socket).write_all(to_line(&request).as_bytes());
                    if !matches!(request, Request::Say(_)) {
                        return Ok(ExitCode::SUCCESS);
                    }
                }
                None => {}
            }
        }
        compositor.show(&screen, screen::draw(&lobby, screen.size(), screen.charset()));
        if let Some(stop) = terminal.wait([Interest::Read(socket.as_fd())], None)?.stop {
            return Ok(stop.into());
        }
    }
}

#[allow(unsafe_code)]
fn server_socket() -> Option<UnixStream> {
    // SAFETY: this only asks whether the descriptor is open. If it is, it was inherited, since the
    // process has opened nothing yet, and so nothing else here owns it.
    unsafe {
        (libc::fcntl(SERVER_FD, libc::F_GETFD) >= 0).then(|| UnixStream::from_raw_fd(SERVER_FD))
    }
}
