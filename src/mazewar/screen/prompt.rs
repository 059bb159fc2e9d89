//! Finds a name for a player who gave none.

use std::{io, ops::ControlFlow};

use crate::{
    io::{Stop, print},
    mazewar::rules::player::Name,
    term::ask,
};

/// Room for anything that people give as a name, which is then shortened to fit.
const MAX_ANSWER_BYTES: usize = 256;

/// Asks until the answer will do, or a signal comes. No answer means the login name.
pub fn ask_name() -> io::Result<ControlFlow<Stop, Name>> {
    let login = login_name();
    print("Welcome to Mazewar!\n")?;
    loop {
        let answer = match ask(&format!("Your name [{login}]: "), MAX_ANSWER_BYTES)? {
            ControlFlow::Continue(answer) => answer,
            ControlFlow::Break(stop) => return Ok(ControlFlow::Break(stop)),
        };
        match answer.trim() {
            "" => return Ok(ControlFlow::Continue(login)),
            answer => match answer.parse() {
                Ok(name) => return Ok(ControlFlow::Continue(name)),
                Err(error) => print(&format!("Sorry, {error}.\n"))?,
            },
        }
    }
}

pub fn login_name() -> Name {
    Name::login().unwrap_or_else(|| Name::numbered("rat", 1))
}
