//! The environment of a program in the sandbox. The user's own may hold tokens and passwords.

use std::{ffi::OsString, path::Path};

use super::installations::{python_user_base, rustup_home};

/// These say which language, packages and libraries to use, and where they are.
#[rustfmt::skip]
const KEPT: [&str; 22] = [
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TERMINFO_DIRS",
    "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH",
    "PYTHONPATH", "PYTHONHOME", "PYTHONHASHSEED", "PYENV_ROOT", "PYENV_VERSION", "VIRTUAL_ENV",
    "CONDA_PREFIX", "NODE_PATH", "JAVA_HOME", "CLASSPATH", "RUSTUP_TOOLCHAIN", "RUST_BACKTRACE",
];

/// numpy reserves memory for each thread, and would start one for each core.
const ONE_THREAD: [&str; 3] = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"];

pub fn short_list(
    users: impl Iterator<Item = (OsString, OsString)>,
    scratch: &Path,
    memory_bytes: u64,
) -> Vec<(OsString, OsString)> {
    // Java ignores TMPDIR, and sizes its heap and its threads by the machine. Its own needs take
    // the memory that the heap leaves.
    let java = format!(
        "-Xmx{}m -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=1 '-Djava.io.tmpdir={}'",
        (memory_bytes >> 20) * 5 / 8,
        scratch.display()
    );
    let mut list: Vec<_> = users.filter(|(name, _)| KEPT.iter().any(|it| name == it)).collect();
    list.extend([("HOME".into(), scratch.into()), ("JAVA_TOOL_OPTIONS".into(), java.into())]);
    list.extend(ONE_THREAD.map(|name| (name.into(), "1".into())));
    // Both would otherwise be sought in the new home.
    let homes = [("PYTHONUSERBASE", python_user_base()), ("RUSTUP_HOME", rustup_home())];
    list.extend(homes.into_iter().filter_map(|(name, path)| Some((name.into(), path?.into()))));
    list
}
