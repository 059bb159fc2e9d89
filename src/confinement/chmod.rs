//! Lets a build set the run bits of what it makes. A linker must, if a later step is to run its
//! output. Landlock does not cover `chmod`, so we make the call in the build's place.

use std::{
    ffi::OsStr,
    fs::{self, Permissions},
    io,
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, fs::PermissionsExt},
    },
    path::{Path, PathBuf},
    thread,
};

use nix::{
    fcntl::{OFlag, open},
    sys::stat::Mode,
};

use super::{
    Sandbox,
    intercept::{Call, SKIP, intercept},
    system_calls::CHMOD,
};

impl Sandbox {
    /// For the programs that `work` starts, `chmod` takes effect on the files in this folder.
    pub fn with_chmod_in<T: Send>(
        mut self,
        folder: &Path,
        work: impl FnOnce(&Self) -> T + Send,
    ) -> T {
        let folder = folder.to_owned();
        let answer = move |call: &Call| {
            let _ = chmod_within(&folder, call);
            Err(SKIP)
        };
        // The filter stays with a thread for good, so the work gets one of its own.
        let filtered = move || {
            if let Some(policy) = &mut self.0 {
                policy.intercepts_chmod = intercept(CHMOD, answer).is_ok();
            }
            work(&self)
        };
        thread::scope(|scope| scope.spawn(filtered).join()).expect("the work does not panic")
    }
}

fn chmod_within(folder: &Path, call: &Call) -> io::Result<()> {
    let process = PathBuf::from(format!("/proc/{}", call.thread));
    let base = |descriptor: u64| match descriptor as libc::c_int {
        libc::AT_FDCWD => process.join("cwd"),
        descriptor => process.join(format!("fd/{descriptor}")),
    };
    let path = |argument| call.string(argument).map(|it| PathBuf::from(OsStr::from_bytes(&it)));
    let (path, mode) = match (call.number, call.arguments) {
        (libc::SYS_fchmod, [file, mode, ..]) => (base(file), mode),
        (libc::SYS_fchmodat, [folder, _, mode, ..]) => (base(folder).join(path(1)?), mode),
        (_, [_, mode, ..]) => (process.join("cwd").join(path(0)?), mode),
    };
    // The build could swap the path for a link at any time, so we test and change one open file.
    let file = open(&path, OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty())?;
    let file = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    if file.is_file() && file.read_link()?.starts_with(folder) {
        fs::set_permissions(file, Permissions::from_mode(mode as u32 & 0o777))?;
    }
    Ok(())
}
