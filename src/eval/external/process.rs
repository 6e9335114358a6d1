//! Runs a program to its end, and measures it.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::eval::child::Group;

const POLL: Duration = Duration::from_millis(20);

/// How a program ended.
pub(super) struct Exit {
    pub status: ExitStatus,
    /// The CPU time of the program and of the children that it waited for.
    pub cpu: Duration,
    pub wall: Duration,
}

/// Runs `command` until it ends or `must_end` says so, and then ends all that it started.
/// `must_end` gets the program's process id and the time since its start.
pub(super) fn run(
    mut command: Command,
    scratch: &Path,
    mut must_end: impl FnMut(u32, Duration) -> bool,
) -> io::Result<Exit> {
    if !cfg!(unix) {
        return Err(io::Error::other("`external` needs Linux, macOS or WSL"));
    }
    let group = Group::new(scratch)?;
    let began = Instant::now();
    let mut child = group.spawn(&mut command)?;
    let id = child.id();
    let (usage, wall) = std::thread::scope(|scope| {
        let (ended, has_ended) = crossbeam_channel::bounded::<()>(0);
        let waiter = scope.spawn(move || {
            let _signal_by_dropping = ended;
            (child.wait4(), began.elapsed())
        });
        let is_running = || has_ended.recv_timeout(POLL).is_err_and(|error| error.is_timeout());
        while is_running() && !must_end(id, began.elapsed()) {}
        drop(group);
        waiter.join().expect("waiting does not panic")
    });
    let usage = usage?;
    Ok(Exit { status: usage.status, cpu: usage.rusage.utime + usage.rusage.stime, wall })
}
