//! The commands that the host types on the server's standard input.
//!
//! They have a thread of their own, so a terminal that takes no output holds up no guest.

use std::{fmt::Write, io, thread, time::Duration};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::signal::{SigSet, Signal},
    unistd::read,
};

use super::{ServerState, evening::MAX_CHAT_BYTES, log::log};
use crate::{
    io::{LineSplitter, STDIN, print, split_command},
    name::Name,
    plain_text::printable,
    ui::{frame::fit, width},
};

pub const COMMANDS: &str = "who, say TEXT, kick NAME, password or end";

const MAX_LINE_BYTES: usize = 1024;
/// While the server is in the background, what is typed is the shell's to read.
const BACKGROUND_PAUSE: Duration = Duration::from_millis(250);

/// Call it inside the sandbox, which binds only the threads that start afterwards.
pub fn start(state: &'static ServerState) -> io::Result<()> {
    thread::Builder::new().spawn(move || read_commands(state)).map(drop)
}

/// Returns at the end of input, and the server runs on.
fn read_commands(state: &ServerState) -> io::Result<()> {
    // Reading in the background then fails with EIO, where it would have stopped the server.
    SigSet::from(Signal::SIGTTIN).thread_block()?;
    let (mut lines, mut buffer) = (LineSplitter::new(MAX_LINE_BYTES), [0; 8192]);
    while !lines.has_ended() {
        let _ = poll(&mut [PollFd::new(STDIN, PollFlags::POLLIN)], PollTimeout::NONE);
        match read(STDIN, &mut buffer) {
            Ok(0) => lines.end(),
            Ok(length) => lines.push(&buffer[..length]),
            Err(Errno::EIO | Errno::EAGAIN | Errno::EINTR) => thread::sleep(BACKGROUND_PAUSE),
            Err(why) => return Err(why.into()),
        }
        while let Some(line) = lines.next_line() {
            let too_long = |why| format!("Not done: {why}.\n");
            print(&line.map_or_else(too_long, |line| obey(state, &line)))?;
        }
    }
    Ok(())
}

/// Gives the answer.
fn obey(state: &ServerState, line: &str) -> String {
    let (command, argument) = split_command(line);
    match (command.as_str(), argument) {
        ("", _) => String::new(),
        ("who", "") => who(state),
        ("say", text) if (1..=MAX_CHAT_BYTES).contains(&text.len()) => {
            state.announce(&printable(text));
            "Said on every screen.\n".into()
        }
        ("say", _) => format!("say takes 1 to {MAX_CHAT_BYTES} bytes of text.\n"),
        ("kick", name) if !name.is_empty() => kick(state, name),
        ("password", "") => format!(
            "Newcomers now need:  {}\nThose who are here can still come back, and are told it as they leave.\n",
            state.passwords.change()
        ),
        ("end", "") if state.room.borrow().is_last_call => {
            state.shutdown.cancel();
            String::new()
        }
        ("end", "") => {
            state.give_last_call();
            "Last call: the matches that are on will finish. Another end stops at once.\n".into()
        }
        _ => format!("The commands are {COMMANDS}.\n"),
    }
}

fn who(state: &ServerState) -> String {
    let room = state.room.borrow();
    let mut text = String::from(if room.people.is_empty() { "Nobody is here.\n" } else { "" });
    let columns = room.people.iter().map(|it| width(it.name.as_str())).max().unwrap_or(0);
    for person in &room.people {
        let name = fit(person.name.as_str(), columns);
        let _ = writeln!(text, "{name}  {}", person.describe_whereabouts());
    }
    for table in &room.tables {
        let _ = writeln!(text, "{}: {}", table.id, table.settings);
    }
    if !room.standings.is_empty() {
        let _ = write!(text, "{}", room.standings.leaderboard(None));
    }
    text
}

fn kick(state: &ServerState, name: &str) -> String {
    // The log has names in quotes, and they may be pasted from there.
    let spellings = [name, name.trim_matches('"')].map(|it| it.parse::<Name>().ok());
    let room = state.room.borrow();
    let Some(person) = spellings.iter().flatten().find_map(|name| room.person(name)) else {
        return format!("Nobody here is called {}. who lists the guests.\n", printable(name));
    };
    person.stop.cancel();
    log(format_args!("{:?} was removed by the host", person.name.as_str()));
    format!("Removed {}. To keep them out, type: password\n", person.name)
}
