//! How many connections the process has descriptors for.

use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};

/// Two for the socket, one for the process, and three for its terminal or pipes.
const PER_GUEST: usize = 6;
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
    pub fn claim() -> nix::Result<Self> {
        let needed = SPARE + Self::FULL.guests * PER_GUEST + Self::FULL.logins * PER_LOGIN;
        let (soft, hard) = getrlimit(RLIMIT_NOFILE)?;
        let granted = hard.min(needed as _);
        setrlimit(RLIMIT_NOFILE, soft.max(granted), hard)?;
        let room = (granted as usize).saturating_sub(SPARE);
        let guests = (room * 3 / 4 / PER_GUEST).clamp(1, Self::FULL.guests);
        let logins = (room.saturating_sub(guests * PER_GUEST) / PER_LOGIN).max(1);
        Ok(Self { guests, logins })
    }
}
