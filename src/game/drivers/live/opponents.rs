//! Starting the bots of `--bots`.

use std::{
    env, io,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use crate::game::{
    options::JoinOptions,
    rules::{Kind, MAX_PEOPLE, Seat},
    shared::SharedGame,
};

/// Starts as many as were asked for and have seats. Also says whether a player asked for
/// more than that.
///
/// Each is a process in a group of its own, so that it plays on with the other people after this
/// one has quit, been suspended or been killed.
pub fn start_opponents(game: &SharedGame, options: &JoinOptions) -> io::Result<(Vec<Child>, bool)> {
    let name = game.game_name();
    // Guests who arrive together each start the same missing bots. The quota turns the surplus away.
    let (wanted, quota) = if options.is_guest {
        let present = game.people().filter(|it| it.kind == Kind::Opponent && it.is_present());
        (options.bots.saturating_sub(present.count()), options.bots)
    } else {
        (options.bots, MAX_PEOPLE)
    };
    let count = wanted.min(Seat::COUNT - game.players().count());
    let start = |_| {
        Command::new(env::current_exe()?)
            .arg("--bot")
            .arg(format!("--opponent={quota}"))
            .arg(format!("--game={}", name.name))
            .args(name.is_shared.then_some("--shared"))
            .arg(format!("--strength={}", options.strength))
            .args(options.pace.map(|pace| format!("--pace={}", pace.as_millis())))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
    };
    Ok(((0..count).map(start).collect::<io::Result<_>>()?, count < wanted && !options.is_guest))
}
