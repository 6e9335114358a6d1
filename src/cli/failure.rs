//! How a command ends.

use std::fmt::Display;

pub(super) type CommandResult = Result<Status, Failure>;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    /// A job failed, or runs are missing.
    Incomplete = 1,
    BadInput = 2,
    Interrupted = 130,
}

/// An error to show the user, with the exit status. `?` converts any error to one, as bad input.
#[derive(Debug)]
pub(super) struct Failure {
    pub lines: Vec<String>,
    pub status: Status,
}

impl Failure {
    pub(super) fn new(message: impl Display) -> Self {
        Self { lines: vec![message.to_string()], status: Status::BadInput }
    }

    /// A failure that lists each of the error's causes on a line of its own.
    pub(super) fn listing(error: crate::Error) -> Self {
        Self { lines: [error.causes, vec![error.message]].concat(), status: Status::BadInput }
    }

    pub(super) fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }
}

/// Only the error's own message is shown, so that message must include its cause.
impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
