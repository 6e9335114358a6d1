//! The secret with which a user's runs sign their checkpoints.
//!
//! Restoring a checkpoint can run code, since it may hold a pickle. A copied folder belongs to
//! whoever copied it, so only a secret outside the folder can tell who wrote one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};

const FILE: &str = "checkpoint.key";
const KEY_BYTES: usize = 32;

/// Reads the user's key, which is made on first use.
pub(super) fn user_key() -> io::Result<hmac::Key> {
    let folder = state_dir().ok_or_else(|| io::Error::other("there is no home folder"));
    folder.and_then(|folder| key_in(&folder)).map_err(|cause| {
        io::Error::other(format!(
            "the key that signs checkpoints cannot be kept ({cause}); set SMILE_STATE_DIR to a \
             folder that only you can read"
        ))
    })
}

fn state_dir() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = || Some(env::home_dir().filter(|home| home.is_absolute())?.join(".local/state"));
    let states = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA")).or_else(in_home);
    variable("SMILE_STATE_DIR").or_else(|| Some(states?.join("smile-bench")))
}

fn key_in(folder: &Path) -> io::Result<hmac::Key> {
    let path = folder.join(FILE);
    if !path.exists() {
        let mut secret = [0; KEY_BYTES];
        SystemRandom::new().fill(&mut secret).map_err(|_| io::Error::other("no random numbers"))?;
        fs::create_dir_all(folder)?;
        // Only its owner can read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&secret)?;
        file.as_file().sync_data()?;
        // Several shards may start at once, and the first key stands.
        if let Err(failed) = file.persist_noclobber(&path)
            && !path.exists()
        {
            return Err(failed.error);
        }
    }
    let secret = fs::read(&path)?;
    if secret.len() != KEY_BYTES {
        return Err(io::Error::other(format!("{} is damaged, so delete it", path.display())));
    }
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &secret))
}
