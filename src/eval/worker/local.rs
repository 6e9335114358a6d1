//! A session on the job's own thread, where a debugger or a profiler sees the method's calls.

use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::message::{Request, read_reply};
use super::{Session, Worker};

/// A request takes as long as it takes, since the method may be at a breakpoint.
pub(super) struct LocalConnection {
    session: Session,
    scratch: TempDir,
}

impl LocalConnection {
    pub(super) fn new(worker: Box<dyn Worker>) -> io::Result<Self> {
        Ok(Self { session: Session::new(worker), scratch: tempfile::tempdir()? })
    }

    pub(super) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(super) fn ask<T: DeserializeOwned>(&mut self, request: Request) -> Result<T, String> {
        read_reply(&self.session.answer_parsed(request).map_err(|error| error.to_string())?)
    }
}
