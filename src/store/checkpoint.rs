//! The saved state of an unfinished job. It is a cache: losing one costs only time.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::atomic::set_aside;
use super::user_key::user_key;
use super::{StoreError, checksummed};
use crate::plan::JobId;

/// A job's checkpoint file. Its header holds the job's id and a `layout`, which names the form of
/// the state. Any program that agrees on both can resume from it, if the same user runs it.
pub(crate) struct Checkpoint {
    path: PathBuf,
    id: JobId,
}

impl Checkpoint {
    pub(super) fn new(path: PathBuf, id: JobId) -> Self {
        Self { path, id }
    }

    fn header(&self, layout: &str) -> String {
        format!("smile job {} with {layout}\n", self.id)
    }

    /// Replaces the checkpoint. `Ok(false)` means that the learner cannot save its state.
    pub(crate) fn save(
        &self,
        layout: &str,
        state: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<bool, StoreError> {
        let fill = |out: &mut dyn Write| {
            out.write_all(self.header(layout).as_bytes()).and_then(|()| state(out))
        };
        let key = user_key().map_err(|cause| StoreError::write(&self.path, cause))?;
        match checksummed::write(&self.path, Some(&key), fill) {
            Err(StoreError::Write { cause, .. }) if cause.kind() == io::ErrorKind::Unsupported => {
                Ok(false)
            }
            written => written.map(|()| true),
        }
    }

    /// Reads the saved state with `restore`, if there is a checkpoint. One that cannot be used is
    /// set aside, and the error is a warning that says so.
    pub(crate) fn load<T>(
        &self,
        layout: &str,
        restore: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<Option<T>, String> {
        let restored = match self.open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error),
            Ok(mut state) => {
                self.check_header(layout, &mut state).and_then(|()| restore(&mut state))
            }
        };
        // `Interrupted` means that the job failed before reading the state, so the checkpoint is
        // kept.
        if restored.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
            return Ok(None);
        }
        restored.map(Some).map_err(|cause| {
            format!(
                "the checkpoint {} cannot be used ({cause}); {}, and the job starts again",
                self.path.display(),
                set_aside(&self.path)
            )
        })
    }

    /// Opens the checkpoint, provided that this user wrote it.
    fn open(&self) -> io::Result<impl Read + use<>> {
        let _file = self.path.metadata()?;
        // The owner could change the file after its signature is checked. A file system may map
        // owners, so a new file shows which one is this user.
        #[cfg(unix)]
        if let Some(Ok(own)) = self.path.parent().map(tempfile::tempfile_in) {
            use std::os::unix::fs::MetadataExt;
            if own.metadata()?.uid() != _file.uid() {
                return Err(io::Error::other("it belongs to another user"));
            }
        }
        checksummed::open(&self.path, Some(&user_key()?))
    }

    fn check_header(&self, layout: &str, state: &mut impl Read) -> io::Result<()> {
        let (expected, mut found) = (self.header(layout), Vec::new());
        state.take(expected.len() as u64).read_to_end(&mut found)?;
        if found != expected.as_bytes() {
            return Err(io::Error::other("it is from another version, or for other metrics"));
        }
        Ok(())
    }

    pub(crate) fn remove(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkpoint_of_another_layout_is_set_aside_unread() {
        let (folder, id) = (tempfile::tempdir().unwrap(), "a".repeat(32).try_into().unwrap());
        let checkpoint = Checkpoint::new(folder.path().join("a.state"), id);
        let load = |layout| checkpoint.load(layout, |state| io::read_to_string(state));
        assert!(checkpoint.save("state 1", |out| out.write_all(b"state")).unwrap());
        assert_eq!(load("state 1"), Ok(Some("state".to_owned())));
        assert!(load("state 2").unwrap_err().contains("another version"));
        assert!(folder.path().join("a.state.set-aside").exists());
        assert_eq!(load("state 1"), Ok(None));
    }

    #[test]
    fn a_checkpoint_without_this_users_signature_is_set_aside_unread() {
        let (folder, id) = (tempfile::tempdir().unwrap(), "a".repeat(32).try_into().unwrap());
        let checkpoint = Checkpoint::new(folder.path().join("a.state"), id);
        let others = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, b"another user's secret");
        for key in [None, Some(&others)] {
            let header = |out: &mut dyn Write| out.write_all(checkpoint.header("1").as_bytes());
            checksummed::write(&checkpoint.path, key, header).unwrap();
            let refusal = checkpoint.load::<()>("1", |_| panic!("it was read")).unwrap_err();
            assert!(refusal.contains("this user did not write it"), "{refusal}");
            std::fs::remove_file(folder.path().join("a.state.set-aside")).unwrap();
        }
    }
}
