//! Gives a process a /dev/shm, message queues, a process table and a network of its own.
//!
//! All of it runs between `fork` and `exec`, so it allocates nothing and takes no lock.

use std::{
    ffi::CStr,
    io::{self, Write},
};

use nix::{
    errno::Errno,
    fcntl::{OFlag, open},
    mount::{MsFlags, mount},
    sched::{CloneFlags, unshare},
    sys::{
        socket::{AddressFamily, SockFlag, SockProtocol, SockType, socket},
        stat::Mode,
    },
    unistd::{getegid, geteuid, mkdir, read, write},
};

/// The number of the loopback interface in every network namespace.
const LOOPBACK: u32 = 1;

/// What a process tree has to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespaces {
    /// Nothing, for a system that forbids namespaces.
    Shared,
    /// /dev/shm, message queues, System V objects and the process table.
    Private,
    /// Those, and a network that has only loopback.
    WithNetwork,
}

impl Namespaces {
    /// Where [`Self::WithNetwork`] mounts its message queues. Landlock allows a queue only by the
    /// folder that it is in, and not every system has /dev/mqueue.
    pub const QUEUES: &str = "/dev/shm/.mqueue";

    /// Moves this process into the namespaces. Only its children get the new process table.
    pub(super) fn enter(self) -> io::Result<()> {
        if self == Self::Shared {
            return Ok(());
        }
        let (user, group) = (geteuid(), getegid());
        let mut flags =
            CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWIPC | CloneFlags::CLONE_NEWPID;
        flags.set(CloneFlags::CLONE_NEWNET, self == Self::WithNetwork);
        // Root needs no user namespace, and inside one it could not read other users' folders.
        flags.set(CloneFlags::CLONE_NEWUSER, !user.is_root());
        unshare(flags)?;
        if !user.is_root() {
            set(c"/proc/self/setgroups", format_args!("deny"))?;
            set(c"/proc/self/uid_map", format_args!("{user} {user} 1"))?;
            set(c"/proc/self/gid_map", format_args!("{group} {group} 1"))?;
        }
        let none = None::<&CStr>;
        mount(none, c"/", none, MsFlags::MS_REC | MsFlags::MS_PRIVATE, none)?;
        mount_new(c"tmpfs", c"/dev/shm", c"size=256m,nr_inodes=64k")?;
        match mount_new(c"mqueue", c"/dev/mqueue", c"") {
            // Queues work without that folder, which only lists them.
            Ok(()) | Err(Errno::ENOENT | Errno::ENODEV) => {}
            Err(why) => return Err(why.into()),
        }
        if self != Self::WithNetwork {
            return Ok(());
        }
        mkdir(Self::QUEUES, Mode::S_IRWXU)?;
        match mount(Some(c"mqueue"), Self::QUEUES, Some(c"mqueue"), MsFlags::MS_NOEXEC, none) {
            Ok(()) | Err(Errno::ENODEV) => start_loopback(),
            Err(why) => Err(why.into()),
        }
    }

    /// For a process in the new process table. This /proc hides the processes that the reader may
    /// not trace, because process 1 is a copy of us and its command line may hold a contest's seed.
    pub(super) fn mount_proc(self) -> nix::Result<()> {
        if self == Self::Shared {
            Ok(())
        } else {
            mount_new(c"proc", c"/proc", c"hidepid=ptraceable")
        }
    }
}

fn mount_new(kind: &CStr, at: &CStr, options: &CStr) -> nix::Result<()> {
    let mut flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    flags.set(MsFlags::MS_NOEXEC, kind != c"tmpfs");
    mount(Some(kind), at, Some(kind), flags, Some(options))
}

/// The kernel wants each of these settings in a single write.
fn set(file: &CStr, value: std::fmt::Arguments) -> io::Result<()> {
    let mut text = io::Cursor::new([0; 32]);
    text.write_fmt(value)?;
    let file = open(file, OFlag::O_WRONLY | OFlag::O_CLOEXEC, Mode::empty())?;
    write(file, &text.get_ref()[..text.position() as usize])?;
    Ok(())
}

/// Does `ip link set lo up multicast on` and `ip route add 224.0.0.0/4 dev lo src 127.0.0.1`.
/// Without the route, a program cannot join a multicast group.
fn start_loopback() -> io::Result<()> {
    use libc::*;
    let flags = ((IFF_UP | IFF_MULTICAST) as u32).to_ne_bytes();
    request(RTM_NEWLINK, 0, &[[0; 4], LOOPBACK.to_ne_bytes(), flags, flags])?;

    let attribute = |kind: u16| two_halves(8, kind);
    #[rustfmt::skip]
    let route = [
        [AF_INET as u8, 4, 0, 0], [RT_TABLE_MAIN, RTPROT_BOOT, RT_SCOPE_LINK, RTN_UNICAST], [0; 4],
        attribute(RTA_DST), [224, 0, 0, 0],
        attribute(RTA_OIF), LOOPBACK.to_ne_bytes(),
        attribute(RTA_PREFSRC), [127, 0, 0, 1],
    ];
    request(RTM_NEWROUTE, NLM_F_CREATE, &route)
}

/// Sends one netlink request, and reads whether it succeeded.
fn request(kind: u16, flags: libc::c_int, body: &[[u8; 4]]) -> io::Result<()> {
    const HEADER_WORDS: usize = 4;
    let words = HEADER_WORDS + body.len();
    let mut message = [[0; 4]; 32];
    message[0] = ((words * size_of::<u32>()) as u32).to_ne_bytes();
    message[1] = two_halves(kind, (libc::NLM_F_REQUEST | libc::NLM_F_ACK | flags) as u16);
    message[HEADER_WORDS..words].copy_from_slice(body);

    let (family, protocol) = (AddressFamily::Netlink, SockProtocol::NetlinkRoute);
    let kernel = socket(family, SockType::Raw, SockFlag::SOCK_CLOEXEC, protocol)?;
    let bytes = message[..words].as_flattened();
    write(&kernel, bytes)?;
    read(&kernel, message.as_flattened_mut())?;
    match i32::from_ne_bytes(message[HEADER_WORDS]) {
        0 => Ok(()),
        error => Err(io::Error::from_raw_os_error(-error)),
    }
}

fn two_halves(first: u16, second: u16) -> [u8; 4] {
    let ([a, b], [c, d]) = (first.to_ne_bytes(), second.to_ne_bytes());
    [a, b, c, d]
}
