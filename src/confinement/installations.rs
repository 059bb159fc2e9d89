//! Where the system and the user's languages are installed, which every program may read.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

/// What any program may read as it starts: libraries, locales, terminfo and time zones.
#[rustfmt::skip]
const LIBRARIES: [&str; 14] = [
    "/dev/urandom", "/etc/ld.so.cache", "/etc/localtime", "/etc/terminfo", "/gnu/store", "/lib",
    "/lib64", "/nix/store", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64",
    "/usr/local/share", "/usr/share",
];

/// What other people's programs may read and run besides.
#[rustfmt::skip]
const SYSTEM: [&str; 11] = [
    "/bin", "/dev/random", "/etc/crypto-policies", "/etc/ssl/certs", "/etc/ssl/openssl.cnf",
    "/lib32", "/sbin", "/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm", "/usr",
];

/// Prefixes of the names in /etc that languages need. The rest of /etc may hold secrets.
#[rustfmt::skip]
const SETTINGS: [&str; 16] = [
    "alternatives", "gai.conf", "group", "host.conf", "hostname", "hosts", "java", "ld-musl", "ld.so",
    "locale", "mono", "nsswitch.conf", "os-release", "passwd", "python", "timezone",
];

/// A script or a Makefile may start any of these, so their installations are always readable.
#[rustfmt::skip]
const LANGUAGES: [&str; 20] = [
    "bash", "c++", "cargo", "cc", "clang", "cmake", "deno", "dotnet", "g++", "gcc", "go", "java",
    "julia", "lua", "make", "node", "perl", "pypy", "python", "ruby",
];

/// What an installation has beside its `bin`. Nothing else there is read, since a version manager
/// or cargo may keep tokens in the same folder.
#[rustfmt::skip]
const PARTS: [&str; 20] = [
    "bin", "conf", "conda-meta", "include", "installs", "jre", "lib", "lib64", "libexec", "pkg",
    "plugins", "pyenv.d", "pyvenv.cfg", "registry", "share", "shims", "ssl", "version", "versions",
    "x86_64-conda-linux-gnu",
];

pub fn libraries() -> impl Iterator<Item = PathBuf> {
    LIBRARIES.into_iter().map(PathBuf::from).chain(loaded_libraries())
}

/// The files that this process has mapped, which finds libraries wherever they were installed.
pub fn loaded_libraries() -> Vec<PathBuf> {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let code = maps.lines().filter(|line| line.contains(" r-xp "));
    code.filter_map(|line| Some(line[line.find('/')?..].into())).collect()
}

pub fn system() -> impl Iterator<Item = PathBuf> {
    let is_setting = |path: &PathBuf| SETTINGS.iter().any(|start| name_of(path).starts_with(start));
    let settings = entries(Path::new("/etc")).filter(is_setting);
    libraries().chain(SYSTEM.map(PathBuf::from)).chain(settings)
}

/// The installations of the languages on `PATH`, and the packages that the user has added to them.
pub fn languages() -> Vec<PathBuf> {
    let programs = LANGUAGES.into_iter().chain(["python3", "pypy3"]).flat_map(on_path);
    let packages = python_user_base().into_iter().flat_map(|base| entries(&base.join("lib")));
    let packages = packages.filter(|folder| name_of(folder).starts_with("python"));
    programs.flat_map(|program| around(&program)).chain(packages).chain(rustup_home()).collect()
}

/// Whether a program's name is that of a language, such as `python3.11`.
pub fn is_language(program: &Path) -> bool {
    LANGUAGES
        .contains(&name_of(program).trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
}

/// Every program of that name, since a version manager's may hand over to a later one.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&folders).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).filter(|program| program.is_file()).collect()
}

/// A program with its installation. In a venv, that is both the venv and the Python that made it.
pub fn around(program: &Path) -> Vec<PathBuf> {
    let base = prefix(program).and_then(|it| fs::read_to_string(it.join("pyvenv.cfg")).ok());
    let base = base.and_then(|settings| {
        let home = settings.lines().find_map(|line| line.strip_prefix("home = "))?;
        Some(Path::new(home).join("python"))
    });
    let copies = [Some(program.to_owned()), program.canonicalize().ok(), base];
    let prefixes = copies.iter().flatten().filter_map(|copy| prefix(copy));
    prefixes
        .flat_map(|prefix| PARTS.map(|part| prefix.join(part)))
        .chain([program.into()])
        .collect()
}

/// The folder that a program was installed in, unless the user keeps other things there too.
fn prefix(program: &Path) -> Option<&Path> {
    let folder = program.parent().filter(|it| ["bin", "shims"].contains(&name_of(it)))?;
    let prefix = folder.parent()?;
    let home = env::home_dir().unwrap_or_default();
    (prefix != home && prefix != home.join(".local")).then_some(prefix)
}

/// Where `pip install --user` installs.
pub fn python_user_base() -> Option<PathBuf> {
    in_home("PYTHONUSERBASE", ".local")
}

pub fn rustup_home() -> Option<PathBuf> {
    in_home("RUSTUP_HOME", ".rustup")
}

fn in_home(variable: &str, usual: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(usual)))
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
