//! Keeps a solution away from the user's own games where namespaces are forbidden.
//!
//! The sandbox closes the real /dev/shm. As a program passes a path there to the kernel, we
//! overwrite its first eight bytes with a path of the same length that leads to a private folder.
//! A message queue's name has no such room, so we open the queue ourselves, under a longer name.

use std::{
    ffi::{CStr, CString},
    fs::{self, File},
    io::{self, Write},
    os::fd::{AsFd, FromRawFd, OwnedFd},
    os::unix::{
        ffi::OsStrExt,
        fs::{FileExt, symlink},
    },
    path::PathBuf,
};

use libc::{SYS_mq_open, SYS_mq_unlink, c_long};
use nix::{errno::Errno, mqueue::mq_unlink};
use serde::{Deserialize, Serialize};
use tempfile::{Builder, NamedTempFile, TempDir};

use crate::confinement::intercept::{Call, SKIP, intercept, note_obstacle};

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
        let (this, list) = (self.clone(), File::create(&self.queue_list)?);
        intercept(&Vec::from_iter(CALLS.iter().map(|it| it.0)), move |call| {
            this.redirect(call, &list).unwrap_or_else(|why| {
                // Any other error means that the caller has died meanwhile.
                if why.kind() == io::ErrorKind::PermissionDenied {
                    return Err(note_obstacle(why));
                }
                if is_about_a_queue(call) { Err(Errno::EACCES) } else { Ok(()) }
            })
        })
    }

    /// Gives the answer to the call.
    fn redirect(&self, call: &Call, mut queue_list: &File) -> io::Result<nix::Result<()>> {
        for &index in CALLS.iter().filter(|it| it.0 == call.number).flat_map(|it| it.1) {
            let name = call.string(index)?;
            if is_about_a_queue(call) {
                let prefix = self.folder.file_name().unwrap_or_default().as_bytes();
                let name = CString::new([prefix, b"-", &name].concat())?;
                queue_list.write_all(&[b"/", name.as_bytes_with_nul()].concat())?;
                return Ok(make_queue_call(call, &name, &call.memory()?).and(Err(SKIP)));
            } else if name.starts_with(SHM) {
                call.memory()?
                    .write_all_at(self.link.as_os_str().as_bytes(), call.arguments[index])?;
            }
        }
        Ok(Ok(()))
    }
}

fn is_about_a_queue(call: &Call) -> bool {
    [SYS_mq_open, SYS_mq_unlink].contains(&call.number)
}

/// Makes the call in the program's place, with another name.
#[allow(unsafe_code)]
fn make_queue_call(call: &Call, name: &CStr, memory: &File) -> nix::Result<()> {
    let [_, flags, mode, address, ..] = call.arguments;
    let mut bytes = [0; size_of::<libc::mq_attr>()];
    let has_attributes = address != 0 && memory.read_exact_at(&mut bytes, address).is_ok();
    let attributes = if has_attributes { bytes.as_ptr() } else { std::ptr::null() };
    // SAFETY: the name is a C string, and the attributes are null or as long as the kernel expects.
    let result = Errno::result(unsafe {
        libc::syscall(call.number, name.as_ptr(), flags, mode, attributes)
    })?;
    if call.number == SYS_mq_open {
        // SAFETY: the descriptor is new, so nothing else will close it.
        call.give(unsafe { OwnedFd::from_raw_fd(result as i32) }.as_fd())?;
    }
    Ok(())
}
