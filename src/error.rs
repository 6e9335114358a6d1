//! Why an experiment gives no results.

use std::fmt;

use crate::store::{Results, StoreError};

/// Why an experiment could not run or finish. The message names the place and gives a hint. A
/// method that fails does not cause this error: its [`Run`](crate::Run) holds the reason.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    /// A line for each of the faults that `message` sums up.
    pub(crate) causes: Vec<String>,
    pub(crate) message: String,
    finished: Option<Box<Results>>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The experiment, a dataset or an argument cannot be used as it is.
    Input,
    /// A dataset is not on this machine, and cannot be fetched.
    MissingData,
    /// The results folder cannot be read or written.
    Storage,
    /// The [`Observer`](crate::Observer) asked to stop.
    Cancelled,
}

impl Error {
    /// The error's kind.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The results that a cancelled run had finished, if it had no folder to store them in.
    pub fn finished(&self) -> Option<&Results> {
        self.finished.as_deref()
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn missing_data(causes: Vec<String>, message: String) -> Self {
        Self { causes, ..Self::new(ErrorKind::MissingData, message) }
    }

    pub(crate) fn cancelled(finished: Option<Results>) -> Self {
        let finished = finished.map(Box::new);
        Self { finished, ..Self::new(ErrorKind::Cancelled, "the run was cancelled") }
    }

    fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, causes: Vec::new(), message: message.to_string(), finished: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for cause in &self.causes {
            writeln!(out, "{cause}")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(ErrorKind::Storage, error)
    }
}
