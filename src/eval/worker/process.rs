//! A worker process, seen from the job that uses it.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::PythonRuntime;
use super::message::Request;
use crate::eval::child::{Group, tail};
use crate::{StateReader, StateWriter};

/// Whatever an interpreter prints at its start comes before this line.
const GREETING: &str = "smile worker ready\n";
const STACK_FILE: &str = "stack.txt";
const POLL: Duration = Duration::from_millis(20);

pub(super) struct WorkerProcess {
    child: Child,
    /// Requests go through a thread of their own, since a worker that hangs blocks the writer.
    requests: Sender<Request>,
    replies: Receiver<Vec<u8>>,
    _group: Group,
    scratch: TempDir,
}

/// Why a request has no answer.
pub(super) enum NoAnswer {
    /// The method raised an exception or the worker died, as the text says.
    Failed(String),
    /// The caller would wait no longer.
    Abandoned,
}

impl WorkerProcess {
    pub(super) fn start(runtime: &dyn PythonRuntime) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("smile-worker-").tempdir()?;
        let group = Group::new(scratch.path())?;
        let mut command = runtime.worker(GREETING, &scratch.path().join(STACK_FILE));
        let mut child = group.spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (requests, to_send) = crossbeam_channel::unbounded();
        let (received, replies) = crossbeam_channel::unbounded();
        let worker = Self { child, requests, replies, _group: group, scratch };
        thread::Builder::new().spawn(move || relay(input, output, &to_send, &received))?;
        Ok(worker)
    }

    pub(super) fn buffer_path(&self) -> PathBuf {
        self.scratch.path().join("buffer.bin")
    }

    pub(super) fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for the answer, until `gives_up` says otherwise.
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        request: Request,
        mut gives_up: impl FnMut() -> bool,
    ) -> Result<T, NoAnswer> {
        let _ = self.requests.send(request);
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => {
                    let answer = StateReader::new(&mut reply.as_slice()).take();
                    let garbled = |error| Err(format!("its worker's answer is garbled: {error}"));
                    return answer.unwrap_or_else(garbled).map_err(NoAnswer::Failed);
                }
                // A child of the worker may hold its pipe open after its death.
                Err(RecvTimeoutError::Timeout) if self.is_alive() => {}
                Err(_) => return Err(NoAnswer::Failed(self.cause_of_death())),
            }
            if gives_up() {
                return Err(NoAnswer::Abandoned);
            }
        }
    }

    fn cause_of_death(&mut self) -> String {
        // An interpreter closes its pipes a moment before it exits.
        (0..50).take_while(|_| self.is_alive()).for_each(|_| thread::sleep(POLL));
        let _ = self.child.kill();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |s| s.to_string());
        format!("its worker process died ({status}){}", self.last_stack())
    }

    /// Returns the worker's present stack, as lines to append to a message.
    pub(super) fn stack(&mut self) -> String {
        #[cfg(unix)]
        if self.is_alive() {
            use rustix::process::{Pid, Signal, kill_process};
            let _ = kill_process(Pid::from_child(&self.child), Signal::USR1);
            thread::sleep(10 * POLL);
        }
        self.last_stack()
    }

    fn last_stack(&self) -> String {
        let stack =
            tail(&self.scratch.path().join(STACK_FILE)).ok().filter(|stack| !stack.is_empty());
        stack.map(|stack| format!("\n{stack}")).unwrap_or_default()
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Passes requests and replies along, until the worker's pipes close or the requests end.
fn relay(
    mut input: ChildStdin,
    output: ChildStdout,
    requests: &Receiver<Request>,
    replies: &Sender<Vec<u8>>,
) -> io::Result<()> {
    let (mut output, mut start) = (BufReader::new(output), Vec::new());
    while !start.ends_with(GREETING.as_bytes()) && output.read_until(b'\n', &mut start)? > 0 {}
    for request in requests {
        StateWriter::new(&mut input).put(&request)?;
        let mut length = [0; 8];
        output.read_exact(&mut length)?;
        let mut reply = length.to_vec();
        output.by_ref().take(u64::from_le_bytes(length)).read_to_end(&mut reply)?;
        let _ = replies.send(reply);
    }
    Ok(())
}
