//! Finds a name for a player who gave none.

use std::io::{self, BufRead, Write};

use super::player::Name;

/// Asks until the answer will do. No answer means the login name.
pub fn ask_name() -> io::Result<Name> {
    let (login, mut out) = (login_name(), io::stdout());
    writeln!(out, "Welcome to Mazewar!")?;
    loop {
        write!(out, "Your name [{login}]: ")?;
        out.flush()?;
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line)?;
        match line.trim_ascii() {
            [] => return Ok(login),
            answer => match Name::from_bytes(answer) {
                Ok(name) => return Ok(name),
                Err(error) => writeln!(out, "Sorry, {error}.")?,
            },
        }
    }
}

pub fn login_name() -> Name {
    Name::login().unwrap_or_else(|| Name::numbered("rat", 1))
}
