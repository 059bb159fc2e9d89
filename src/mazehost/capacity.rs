//! How many connections the process has descriptors for.

use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};

/// Two for the socket, one for the process, and three for its terminal or pipes.
const PER_GUEST: usize = 6;
/// With a lobby, one more for the errors of a guest's game, and four for a table of their own.
const PER_LOBBY_GUEST: usize = PER_GUEST + 5;
const PER_LOGIN: usize = 2;
/// For the server itself, and for starting a process.
const SPARE: usize = 32;

/// Those who are logging in have a cap of their own, and take no guest's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub guests: usize,
    pub logins: usize,
}

impl Capacity {
    pub const FULL: Self = Self { guests: 80, logins: 512 };

    /// Raises the limit on descriptors, as far as is needed and allowed.
    pub fn claim(has_lobby: bool) -> nix::Result<Self> {
        let per_guest = if has_lobby { PER_LOBBY_GUEST } else { PER_GUEST };
        let needed = SPARE + Self::FULL.guests * per_guest + Self::FULL.logins * PER_LOGIN;
        let (soft, hard) = getrlimit(RLIMIT_NOFILE)?;
        let granted = hard.min(needed as _);
        setrlimit(RLIMIT_NOFILE, soft.max(granted), hard)?;
        let room = (granted as usize).saturating_sub(SPARE);
        let guests = (room * 3 / 4 / per_guest).clamp(1, Self::FULL.guests);
        let logins = (room.saturating_sub(guests * per_guest) / PER_LOGIN).max(1);
        Ok(Self { guests, logins })
    }
}
