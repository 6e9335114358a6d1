//! A worker process, seen from the job that uses it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::PythonRuntime;
use super::fork_server::{ForkServer, Forked};
use super::message::{Request, read_reply};
use crate::StateWriter;
use crate::eval::child::{Group, HASH_SEED, tail};

/// Whatever an interpreter prints at its start comes before this line.
pub(super) const GREETING: &str = "smile worker ready\n";
const STACK_FILE: &str = "stack.txt";
const POLL: Duration = Duration::from_millis(20);

/// One job's worker. Dropping it ends the worker and all that it started.
pub(super) struct WorkerProcess {
    origin: Origin,
    /// How the worker ended, once that is known.
    status: Option<ExitStatus>,
    /// Requests go through a thread of their own, since a worker that hangs blocks the writer.
    requests: Sender<Request>,
    replies: Receiver<Vec<u8>>,
    _group: Group,
    scratch: TempDir,
}

enum Origin {
    Fresh(Child),
    Forked { server: Arc<ForkServer>, id: u32 },
}

/// Why a request has no answer.
pub(super) enum NoAnswer {
    /// The method raised an exception or the worker died, as the text says.
    Failed(String),
    /// The caller would wait no longer.
    Abandoned,
}

impl WorkerProcess {
    /// Forks a worker from `server`, or else starts a fresh one. `None` means that `stop` was set.
    pub(super) fn start(
        runtime: &dyn PythonRuntime,
        server: Option<Arc<ForkServer>>,
        stop: &AtomicBool,
    ) -> io::Result<Option<Self>> {
        let scratch = tempfile::Builder::new().prefix("smile-worker-").tempdir()?;
        let group = Group::new(scratch.path())?;
        // If an import crashed the server, a fresh worker shows where.
        if let Some(server) = server
            && let Ok(Forked { id, input, output }) = server.fork(scratch.path(), &group, stop)
        {
            return Self::new(Origin::Forked { server, id }, input, output, group, scratch)
                .map(Some);
        } else if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let mut command = runtime.worker(GREETING, scratch.path());
        command.env(HASH_SEED, "0").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = group.spawn(&mut command)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Self::new(Origin::Fresh(child), input, output, group, scratch).map(Some)
    }

    fn new(
        origin: Origin,
        input: impl Write + Send + 'static,
        output: impl Read + Send + 'static,
        group: Group,
        scratch: TempDir,
    ) -> io::Result<Self> {
        let (requests, to_send) = crossbeam_channel::unbounded();
        let (received, replies) = crossbeam_channel::unbounded();
        let worker = Self { origin, status: None, requests, replies, _group: group, scratch };
        thread::Builder::new().spawn(move || relay(input, output, &to_send, &received))?;
        Ok(worker)
    }

    pub(super) fn id(&self) -> u32 {
        match &self.origin {
            Origin::Fresh(child) => child.id(),
            Origin::Forked { id, .. } => *id,
        }
    }

    /// Returns the path of a file that is removed with the worker.
    pub(super) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A worker whose server has gone counts as alive until its pipes close.
    fn is_alive(&mut self) -> bool {
        self.status = self.status.or_else(|| {
            let ended = match &mut self.origin {
                Origin::Fresh(child) => child.try_wait(),
                Origin::Forked { server, id } => server.try_wait(*id),
            };
            ended.ok()?
        });
        self.status.is_none()
    }

    fn kill(&mut self) -> Option<ExitStatus> {
        self.status = self.status.or_else(|| match &mut self.origin {
            Origin::Fresh(child) => child.kill().and_then(|()| child.wait()).ok(),
            Origin::Forked { server, id } => server.kill(*id).ok(),
        });
        self.status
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
                Ok(reply) => return read_reply(&reply).map_err(NoAnswer::Failed),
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
        let status = self.kill().map_or("status unknown".to_owned(), |status| status.to_string());
        format!("its worker process died ({status}){}", self.last_stack())
    }

    /// Returns the worker's present stack, as lines to append to a message.
    pub(super) fn stack(&mut self) -> String {
        #[cfg(unix)]
        if self.is_alive() {
            use rustix::process::{Pid, Signal, kill_process};
            let _ = Pid::from_raw(self.id() as i32).map(|id| kill_process(id, Signal::USR1));
            thread::sleep(10 * POLL);
        }
        self.last_stack()
    }

    fn last_stack(&self) -> String {
        let stack = tail(&self.scratch_file(STACK_FILE)).ok().filter(|stack| !stack.is_empty());
        stack.map(|stack| format!("\n{stack}")).unwrap_or_default()
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Passes requests and replies along, until the worker's pipes close or the requests end.
fn relay(
    mut input: impl Write,
    output: impl Read,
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
