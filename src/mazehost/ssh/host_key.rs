//! The keys by which guests know this host again.

use std::{
    env,
    error::Error,
    fs::{DirBuilder, File},
    io::{self, Read, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

use russh::keys::{Algorithm, EcdsaCurve, PrivateKey, ssh_key::LineEnding};
use tempfile::NamedTempFile;

use crate::mazehost::PROGRAM;

const MAX_FILE_BYTES: u64 = 16 << 10;
/// Most clients choose the first. The second is for those that have only NIST's curves.
const KEYS: [(&str, Algorithm); 2] = [
    ("host_key", Algorithm::Ed25519),
    ("host_key_ecdsa", Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 }),
];

pub fn load_or_create() -> Result<Vec<PrivateKey>, String> {
    let folder = state_folder().ok_or("set HOME or XDG_STATE_HOME, to hold the host key")?;
    let keys = KEYS.into_iter().map(|(file, algorithm)| {
        let path = folder.join(file);
        let failed_to = |verb, why| format!("cannot {verb} the host key {}: {why}", path.display());
        if !path.exists() {
            create(&folder, &path, algorithm.clone()).map_err(|why| failed_to("make", why))?;
        }
        load(&path, algorithm).map_err(|why| failed_to("use", why))
    });
    keys.collect()
}

/// The XDG specification has a relative path ignored.
fn state_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join(PROGRAM))
}

/// Writes a private draft and moves it into place, so that a crash leaves no half of a key, and of two
/// servers that start together, both use the first key.
fn create(folder: &Path, path: &Path, algorithm: Algorithm) -> Result<(), Box<dyn Error>> {
    let key = PrivateKey::random(&mut rand::rng(), algorithm)?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(why) if why.error.kind() != io::ErrorKind::AlreadyExists => Err(why.error.into()),
        _ => Ok(()),
    }
}

fn load(path: &Path, algorithm: Algorithm) -> Result<PrivateKey, Box<dyn Error>> {
    let file = File::open(path)?;
    if file.metadata()?.permissions().mode() & 0o077 != 0 {
        return Err("other users have access to it; run chmod 600 on it".into());
    }
    let mut text = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut text)?;
    let is_usable = |key: &PrivateKey| key.algorithm() == algorithm && !key.is_encrypted();
    let key = PrivateKey::from_openssh(text).ok().filter(is_usable);
    Ok(key
        .ok_or(format!("it is no unencrypted {algorithm} key; delete it to have a new one made"))?)
}
