//! Builds programs as a student would.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::{LazyLock, Once},
};

/// examples/handout.rs, without the default features.
pub static HANDOUT_IN_RUST: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--offline", "--no-default-features", "--example", "handout"]);
    let messages = succeed(cargo.arg("--message-format=json-render-diagnostics"));
    let (_, rest) = messages.rsplit_once(r#""executable":""#).unwrap();
    rest.split('"').next().unwrap().into()
});

/// Compiles a C++ file, whose path is from the project's root, into a program of this name.
pub fn link_with_libmap(source: &str, name: &str, flags: &str) -> PathBuf {
    static ARCHIVE: Once = Once::new();
    ARCHIVE.call_once(|| drop(succeed(Command::new("make").arg("libmap.a"))));
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut compiler = Command::new("g++");
    compiler.args(["-std=c++11", "-Wall", "-Wextra", "-Werror"]).args(flags.split(' '));
    compiler.args([source, "-o"]).arg(&program);
    succeed(compiler.args(["-L.", "-lmap", "-lpanel", "-lncurses", "-lrt", "-lpthread"]));
    program
}

fn succeed(command: &mut Command) -> String {
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
