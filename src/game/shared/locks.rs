//! Locks on bytes of the segment's file. The kernel frees them when a process dies, so they say
//! who is alive. They guard no data, and their places are the same in every layout version.

use std::{fs::File, ops::Range};

use nix::fcntl::{FcntlArg, fcntl};

use crate::game::player::Player;

const LOBBY: i64 = 0;
const FIRST_SEAT: i64 = 10;
const FIRST_DOOR: i64 = 20;
const PLAYERS: i64 = Player::COUNT as i64;

#[derive(Clone, Copy)]
pub enum Lock {
    /// Held while creating, joining or removing the game.
    Lobby,
    /// Held for as long as the player plays.
    Seat(Player),
    AllSeats,
    /// Held, shared, from before taking the semaphore until after giving it back.
    /// `None` is the door for a newcomer who has no seat yet.
    Door(Option<Player>),
    /// Can be had only when nobody alive is holding the semaphore or waiting for it.
    AllDoors,
}

impl Lock {
    /// Never waits.
    pub fn try_take(self, file: &File) -> bool {
        let kind = if matches!(self, Self::Door(_)) { libc::F_RDLCK } else { libc::F_WRLCK };
        fcntl(file, FcntlArg::F_OFD_SETLK(&self.request(kind))).is_ok()
    }

    pub fn release(self, file: &File) {
        // Unlocking whole locks needs no memory, so it cannot fail.
        let _ = fcntl(file, FcntlArg::F_OFD_SETLK(&self.request(libc::F_UNLCK)));
    }

    /// The kernel does not report this file's own locks.
    pub fn is_held_by_another(self, file: &File) -> bool {
        let mut probe = self.request(libc::F_WRLCK);
        let answered = fcntl(file, FcntlArg::F_OFD_GETLK(&mut probe)).is_ok();
        !answered || i32::from(probe.l_type) != libc::F_UNLCK
    }

    fn bytes(self) -> Range<i64> {
        let one = |byte| byte..byte + 1;
        match self {
            Self::Lobby => one(LOBBY),
            Self::Seat(player) => one(FIRST_SEAT + player.index() as i64),
            Self::AllSeats => FIRST_SEAT..FIRST_SEAT + PLAYERS,
            Self::Door(player) => one(FIRST_DOOR + player.map_or(PLAYERS, |it| it.index() as i64)),
            Self::AllDoors => FIRST_DOOR..FIRST_DOOR + PLAYERS + 1,
        }
    }

    fn request(self, kind: i32) -> libc::flock {
        let bytes = self.bytes();
        libc::flock {
            l_type: kind as _,
            l_whence: libc::SEEK_SET as _,
            l_start: bytes.start as _,
            l_len: (bytes.end - bytes.start) as _,
            l_pid: 0,
        }
    }
}
