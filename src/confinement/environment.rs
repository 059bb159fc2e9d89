//! The environment of a program in the sandbox. The user's own may hold tokens and passwords.

use std::{env, ffi::OsString, path::Path, process::Command};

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

/// Keeps the variables that have been set on the command. With no limit on its memory the program
/// is unconfined, and keeps the user's too.
pub fn set(command: &mut Command, scratch: &Path, memory_bytes: Option<u64>) {
    let chosen = command.env("TMPDIR", scratch).get_envs();
    let chosen = chosen.filter_map(|(name, value)| Some((name.into(), value?.into())));
    let chosen: Vec<(OsString, OsString)> = chosen.collect();
    let Some(memory_bytes) = memory_bytes else { return };
    // Java ignores TMPDIR, and sizes its heap and its threads by the machine. Its own needs take
    // the memory that the heap leaves.
    let java = format!(
        "-Xmx{}m -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=1 '-Djava.io.tmpdir={}'",
        (memory_bytes >> 20) * 5 / 8,
        scratch.display()
    );
    command.env_clear().envs(env::vars_os().filter(|(name, _)| KEPT.iter().any(|it| name == it)));
    command
        .env("HOME", scratch)
        .env("JAVA_TOOL_OPTIONS", java)
        .envs(ONE_THREAD.map(|it| (it, "1")));
    // Both would otherwise be sought in the new home.
    let homes = [("PYTHONUSERBASE", python_user_base()), ("RUSTUP_HOME", rustup_home())];
    command.envs(homes.into_iter().filter_map(|(name, path)| Some((name, path?)))).envs(chosen);
}
