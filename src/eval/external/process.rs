//! A child process that outlives neither its job nor the run, even a run that is killed.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

const POLL: Duration = Duration::from_millis(20);

/// How a program ended.
pub(super) struct Exit {
    pub status: ExitStatus,
    /// Of the program and of the children that it waited for.
    pub cpu: Duration,
    pub wall: Duration,
}

/// Runs `command` until it ends or `must_end` says so, and then ends all that it started.
pub(super) fn run(
    command: &mut Command,
    scratch: &Path,
    mut must_end: impl FnMut(Duration) -> bool,
) -> io::Result<Exit> {
    let group = Group::new(scratch)?;
    let began = Instant::now();
    let mut child = group.spawn(command)?;
    let (usage, wall) = std::thread::scope(|scope| {
        let (ended, has_ended) = crossbeam_channel::bounded::<()>(0);
        let waiter = scope.spawn(move || {
            let _signal_by_dropping = ended;
            (child.wait4(), began.elapsed())
        });
        let is_running = || has_ended.recv_timeout(POLL).is_err_and(|error| error.is_timeout());
        while is_running() && !must_end(began.elapsed()) {}
        drop(group);
        waiter.join().expect("waiting does not panic")
    });
    let usage = usage?;
    Ok(Exit { status: usage.status, cpu: usage.rusage.utime + usage.rusage.stime, wall })
}

/// A process group, killed when dropped.
///
/// Its leader is a guard that reads a pipe from this process. If we die with no chance to drop
/// anything, the pipe closes, and the guard removes the scratch folder and kills the group.
struct Group {
    guard: Child,
}

#[cfg(unix)]
impl Group {
    fn new(scratch: &Path) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", r#"read -r _; rm -rf -- "$1"; kill -s KILL 0"#, "smile-guard"]);
        guard.arg(scratch).process_group(0);
        guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { guard: guard.spawn()? })
    }

    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        std::os::unix::process::CommandExt::process_group(command, self.guard.id() as i32).spawn()
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // The guard is reaped only afterwards, so its id cannot have passed to a stranger.
        let _ = kill_process_group(Pid::from_child(&self.guard), Signal::KILL);
        let _ = self.guard.wait();
    }
}

#[cfg(not(unix))]
impl Group {
    fn new(_scratch: &Path) -> io::Result<Self> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "`external` needs Linux, macOS or WSL"))
    }

    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }
}
