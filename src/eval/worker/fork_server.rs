//! A process that has imported some libraries and has run nothing else, from which the workers of
//! many jobs are forked. `_fork_server.py` is its other side.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::eval::child::Group;
use crate::eval::child_memory::held_by;

/// An answer's line has this mark before it, since an interpreter may print at its start.
const ANSWER: &str = "smile answer ";
const POLL: Duration = Duration::from_millis(20);
/// A server that is silent for this long has hung in an import.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct ForkServer {
    /// `None` once the server has failed.
    pipes: Mutex<Option<(ChildStdin, Receiver<String>)>>,
    child: Child,
    /// The bytes that the server holds, which are known after its first fork.
    held: AtomicU64,
    _group: Group,
    _scratch: TempDir,
}

/// A worker that a server has forked.
pub(super) struct Forked {
    pub id: u32,
    pub input: File,
    pub output: File,
}

impl ForkServer {
    pub(super) fn start(mut command: Command) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("smile-server-").tempdir()?;
        let group = Group::new(scratch.path())?;
        let mut child = group.spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (received, answers) = crossbeam_channel::unbounded();
        let pipes = Mutex::new(Some((input, answers)));
        let server = Self { pipes, child, held: 0.into(), _group: group, _scratch: scratch };
        thread::Builder::new().spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                if let Some((_, answer)) = String::from_utf8_lossy(&line).split_once(ANSWER) {
                    let _ = received.send(answer.to_owned());
                }
            }
        })?;
        Ok(server)
    }

    pub(super) fn held(&self) -> u64 {
        self.held.load(Ordering::Relaxed)
    }

    /// Forks a worker into `group`. The first call waits for the imports, unless `stop` is set.
    pub(super) fn fork(
        &self,
        scratch: &Path,
        group: &Group,
        stop: &AtomicBool,
    ) -> io::Result<Forked> {
        let [requests, replies] = ["requests", "replies"].map(|name| scratch.join(name));
        // Opening one end of a named pipe waits for the other, unless both are open already.
        let _both_ends = [named_pipe(&requests)?, named_pipe(&replies)?];
        let request = json!(["fork", scratch.to_string_lossy(), group.id()]);
        let is_first = self.held() == 0;
        let id = self.ask(&request, || is_first && stop.load(Ordering::Relaxed))?;
        let id = id.ok_or(io::ErrorKind::InvalidData)? as u32;
        if is_first {
            self.held.store(held_by(id), Ordering::Relaxed);
        }
        let input = File::options().write(true).open(requests)?;
        Ok(Forked { id, input, output: File::open(replies)? })
    }

    /// Returns how a worker ended, if it has. Its id is then no longer its own.
    pub(super) fn try_wait(&self, id: u32) -> io::Result<Option<ExitStatus>> {
        Ok(self.ask(&json!(["poll", id]), || false)?.map(exit_status))
    }

    /// Kills a worker, and returns how it ended.
    pub(super) fn kill(&self, id: u32) -> io::Result<ExitStatus> {
        let status = self.ask(&json!(["kill", id]), || false)?;
        Ok(exit_status(status.ok_or(io::ErrorKind::InvalidData)?))
    }

    fn ask(&self, request: &Value, gives_up: impl Fn() -> bool) -> io::Result<Option<i32>> {
        let mut pipes = self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut input, answers) = pipes.take().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(format!("{request}\n").as_bytes())?;
        let began = Instant::now();
        loop {
            match answers.recv_timeout(POLL) {
                Ok(answer) => {
                    *pipes = Some((input, answers));
                    return Ok(answer.parse().ok());
                }
                Err(RecvTimeoutError::Timeout) if !gives_up() && began.elapsed() < PATIENCE => {}
                Err(_) => return Err(io::ErrorKind::BrokenPipe.into()),
            }
        }
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Makes a named pipe, and opens both its ends.
#[cfg(target_os = "linux")]
fn named_pipe(path: &Path) -> io::Result<File> {
    use rustix::fs::{CWD, Mode, mkfifoat};
    mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?;
    File::options().read(true).write(true).open(path)
}

#[cfg(not(target_os = "linux"))]
fn named_pipe(_path: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

fn exit_status(raw: i32) -> ExitStatus {
    #[cfg(unix)]
    use std::os::unix::process::ExitStatusExt;
    #[cfg(windows)]
    use std::os::windows::process::ExitStatusExt;
    ExitStatus::from_raw(raw as _)
}
