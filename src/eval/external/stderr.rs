//! The end of a program's standard error. The rest takes no room, however much it writes.

use std::io::{self, PipeWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crossbeam_channel::Receiver;

use crate::eval::child::{TAIL_BYTES, last_lines};

/// How long to wait for the pipe to close. A process that has left the program's group may hold
/// it open for ever.
const CLOSING: Duration = Duration::from_millis(500);

pub(super) struct Stderr {
    tail: Tail,
    is_closed: Receiver<()>,
}

#[derive(Clone, Default)]
struct Tail(Arc<Mutex<Vec<u8>>>);

impl Stderr {
    /// Starts reading a new pipe, and returns the end that the program writes to.
    pub(super) fn pipe() -> io::Result<(Self, PipeWriter)> {
        let ((mut reader, writer), tail) = (io::pipe()?, Tail::default());
        let ((closed, is_closed), mut kept) = (crossbeam_channel::bounded(0), tail.clone());
        thread::Builder::new().spawn(move || {
            let _signal_by_dropping = closed;
            io::copy(&mut reader, &mut kept)
        })?;
        Ok((Self { tail, is_closed }, writer))
    }

    /// Returns the last lines, once the program has ended.
    pub(super) fn last_lines(self) -> String {
        let _ = self.is_closed.recv_timeout(CLOSING);
        last_lines(&self.tail.bytes())
    }
}

impl Tail {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Tail {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes();
        bytes.extend_from_slice(more);
        let excess = bytes.len().saturating_sub(TAIL_BYTES);
        bytes.drain(..excess);
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
