//! The saved state of an unfinished job. It is a cache: losing one costs only time.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::folder::set_aside;
use super::{StoreError, VERSION, sealed};
use crate::checksum;

/// A learner's state is laid out as its code has it, and that can change with any build, so only
/// the very program that wrote a checkpoint reads it.
static BUILD: LazyLock<String> = LazyLock::new(|| {
    // On Linux this link leads to the running program even after it has been replaced.
    let running = checksum::of_file(Path::new("/proc/self/exe"));
    running.or_else(|_| checksum::of_file(&std::env::current_exe()?)).unwrap_or_default()
});

pub(crate) struct Checkpoint {
    path: PathBuf,
    id: String,
}

impl Checkpoint {
    pub(super) fn new(path: PathBuf, id: &str) -> Self {
        Self { path, id: id.to_owned() }
    }

    fn header(&self) -> String {
        format!("smile {VERSION} build {} job {}\n", *BUILD, self.id)
    }

    /// Replaces the checkpoint. `Ok(false)` means that the learner cannot save its state.
    pub(crate) fn save(
        &self,
        state: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<bool, StoreError> {
        let fill =
            |out: &mut dyn Write| out.write_all(self.header().as_bytes()).and_then(|()| state(out));
        match sealed::write(&self.path, fill) {
            Err(StoreError::Write { cause, .. }) if cause.kind() == io::ErrorKind::Unsupported => {
                Ok(false)
            }
            written => written.map(|()| true),
        }
    }

    /// What `restore` makes of the saved state, if there is one. One that cannot be used is set
    /// aside, and the error is a warning that says so.
    pub(crate) fn load<T>(
        &self,
        restore: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<Option<T>, String> {
        let restored = match sealed::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error),
            Ok(mut state) => self.check_header(&mut state).and_then(|()| restore(&mut state)),
        };
        restored.map(Some).map_err(|cause| {
            format!(
                "the checkpoint {} cannot be used ({cause}); {}, and the job starts again",
                self.path.display(),
                set_aside(&self.path)
            )
        })
    }

    fn check_header(&self, state: &mut impl Read) -> io::Result<()> {
        let (expected, mut found) = (self.header(), Vec::new());
        state.take(expected.len() as u64).read_to_end(&mut found)?;
        if found != expected.as_bytes() {
            return Err(io::Error::other("it is from another version or build of the program"));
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
    fn a_checkpoint_from_another_version_is_set_aside_unread() {
        let folder = tempfile::tempdir().unwrap();
        let checkpoint = Checkpoint::new(folder.path().join("a.state"), "a");
        let load = || checkpoint.load(|state| io::read_to_string(state));
        assert!(checkpoint.save(|out| out.write_all(b"state")).unwrap());
        assert_eq!(load(), Ok(Some("state".to_owned())));

        let older = checkpoint.header().replace(VERSION, "0.0.1") + "state";
        sealed::write(&checkpoint.path, |out| out.write_all(older.as_bytes())).unwrap();
        assert!(load().unwrap_err().contains("another version"));
        assert!(folder.path().join("a.state.set-aside").exists());
        assert_eq!(load(), Ok(None));
    }
}
