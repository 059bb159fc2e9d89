//! Keeps a solution away from the user's own games where namespaces are forbidden.
//!
//! The sandbox closes the real /dev/shm. As a program passes a path there to the kernel, we
//! overwrite its first eight bytes with a path of the same length that leads to a private folder.
//! A message queue's name has no such room, so one that exists already is refused instead.

use std::{
    collections::BTreeSet,
    ffi::CStr,
    fs::{self, File},
    io::{self, Write},
    os::unix::{
        ffi::OsStrExt,
        fs::{FileExt, symlink},
    },
    path::PathBuf,
    sync::OnceLock,
};

use libc::{SYS_mq_open, SYS_mq_unlink, c_long};
use nix::{
    errno::Errno,
    mqueue::{MQ_OFlag, mq_close, mq_open, mq_unlink},
    sys::stat::Mode,
};
use serde::{Deserialize, Serialize};
use tempfile::{Builder, NamedTempFile, TempDir};

use super::intercept::{Call, intercept};

const SHM: &[u8] = b"/dev/shm/";

/// The calls behind `shm_open`, `sem_open` and their kin, and which arguments are names.
#[rustfmt::skip]
const CALLS: &[(c_long, &[usize])] = &[
    (libc::SYS_openat, &[1]), (libc::SYS_unlinkat, &[1]), (libc::SYS_linkat, &[1, 3]),
    (libc::SYS_faccessat, &[1]), (libc::SYS_statx, &[1]), (SYS_mq_open, &[0]), (SYS_mq_unlink, &[0]),
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))] (libc::SYS_newfstatat, &[1]),
    #[cfg(target_arch = "x86_64")] (libc::SYS_open, &[0]),
    #[cfg(target_arch = "x86_64")] (libc::SYS_unlink, &[0]),
    #[cfg(target_arch = "x86_64")] (libc::SYS_link, &[0, 1]),
    #[cfg(target_arch = "x86_64")] (libc::SYS_access, &[0]),
];

static OBSTACLE: OnceLock<String> = OnceLock::new();

/// What got in the program's way through no fault of its own.
pub fn obstacle() -> Option<String> {
    OBSTACLE.get().cloned()
}

/// Keeps the reason, and returns the error with which to refuse the program's call.
pub fn note_obstacle(why: io::Error) -> Errno {
    let _ = OBSTACLE.set(format!("It cannot be kept apart from other programs: {why}."));
    Errno::EACCES
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Redirection {
    /// Stands in for /dev/shm.
    pub folder: PathBuf,
    /// A link to that folder, whose path is as long as "/dev/shm".
    link: PathBuf,
    /// Lists the queues that the programs made, so that they are removed even if the check is killed.
    queue_list: PathBuf,
}

/// The runner's side. Dropping it removes all that the check's programs have left.
pub struct TemporaryFiles {
    pub scratch: TempDir,
    shm: TempDir,
    link: NamedTempFile<()>,
    queue_list: NamedTempFile,
}

impl TemporaryFiles {
    pub fn new() -> io::Result<Self> {
        // On a disk, the part of a map that lies past its segment's end would be wiped at any time.
        let shm = TempDir::with_prefix_in("mazecheck-", "/dev/shm")?;
        let link =
            Builder::new().prefix("").rand_bytes(3).make_in("/tmp", |at| symlink(&shm, at))?;
        let scratch = TempDir::with_prefix("mazecheck-")?;
        let queue_list = NamedTempFile::with_prefix("mazecheck-")?;
        Ok(Self { scratch, shm, link, queue_list })
    }

    pub fn redirection(&self) -> Redirection {
        let [folder, link, queue_list] =
            [self.shm.path(), self.link.path(), self.queue_list.path()].map(PathBuf::from);
        Redirection { folder, link, queue_list }
    }
}

impl Drop for TemporaryFiles {
    fn drop(&mut self) {
        for name in fs::read(&self.queue_list).unwrap_or_default().split(|&byte| byte == 0) {
            let _ = mq_unlink(name);
        }
    }
}

impl Redirection {
    /// Redirects this thread, and all that it starts from now on.
    pub fn apply(&self) -> io::Result<()> {
        let (link, mut list) = (self.link.clone(), File::create(&self.queue_list)?);
        let mut own_queues = BTreeSet::new();
        let mut inspect = move |call: &Call, address: u64| -> io::Result<()> {
            let (memory, mut bytes) = (call.memory()?, [0; 257]);
            // A bad address is for the kernel to refuse.
            let _ = memory.read_at(&mut bytes[..256], address);
            let name = CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_bytes();
            if [SYS_mq_open, SYS_mq_unlink].contains(&call.number) {
                let name = [b"/", name].concat();
                if !own_queues.contains(&name) {
                    refuse_existing_queue(&name)?;
                    list.write_all(&[&name[..], &[0]].concat())?;
                    own_queues.insert(name);
                }
            } else if name.starts_with(SHM) {
                memory.write_all_at(link.as_os_str().as_bytes(), address)?;
            }
            Ok(())
        };
        intercept(&Vec::from_iter(CALLS.iter().map(|it| it.0)), move |call| {
            let mut names = CALLS.iter().filter(|it| it.0 == call.number).flat_map(|it| it.1);
            match names.try_for_each(|&index| inspect(call, call.arguments[index])) {
                // Our own memory is closed even to us, and we use no name that needs care.
                Err(why) if !call.is_ours() => Err(note_obstacle(why)),
                _ => Ok(()),
            }
        })
    }
}

fn refuse_existing_queue(name: &[u8]) -> io::Result<()> {
    match mq_open(name, MQ_OFlag::O_RDONLY | MQ_OFlag::O_CLOEXEC, Mode::empty(), None) {
        Err(Errno::ENOENT | Errno::EINVAL | Errno::ENOSYS) => Ok(()),
        opened => {
            let _ = opened.and_then(mq_close);
            let name = String::from_utf8_lossy(name);
            Err(io::Error::other(format!("the message queue {name} exists already")))
        }
    }
}
