//! What a child process is given, so that it keeps to one thread, answers signals, and outlives
//! neither its job nor the run, even a run that is killed.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command};

/// A child has one thread of the budget, and these variables keep the usual libraries to it.
const THREAD_VARIABLES: [&str; 8] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
];
/// This variable is 0 for a worker, since no result may depend on the order of a set of texts.
pub(super) const HASH_SEED: &str = "PYTHONHASHSEED";
pub(super) const TAIL_BYTES: usize = 4000;
const TAIL_LINES: usize = 20;

/// A process group, killed when dropped.
///
/// Its leader is a guard that reads a pipe from this process. If we die with no chance to drop
/// anything, the pipe closes, and the guard removes the scratch folder and kills the group.
pub(super) struct Group {
    #[cfg(unix)]
    guard: Child,
}

impl Group {
    #[cfg(unix)]
    pub(super) fn new(scratch: &Path) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", r#"read -r _; rm -rf -- "$1"; kill -s KILL 0"#, "smile-guard"]);
        guard.arg(scratch).process_group(0);
        guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { guard: guard.spawn()? })
    }

    /// With no process groups, whoever spawns a child has to end it.
    #[cfg(not(unix))]
    pub(super) fn new(_scratch: &Path) -> io::Result<Self> {
        Ok(Self {})
    }

    #[cfg(unix)]
    pub(super) fn id(&self) -> u32 {
        self.guard.id()
    }

    #[cfg(not(unix))]
    pub(super) fn id(&self) -> u32 {
        0
    }

    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        #[cfg(unix)]
        {
            std::os::unix::process::CommandExt::process_group(command, self.id() as i32);
            reset_signals(command);
        }
        command.envs(THREAD_VARIABLES.map(|variable| (variable, "1"))).spawn()
    }
}

/// Whether a worker has this variable whatever the user's environment holds.
pub(super) fn is_set_for_children(variable: &str) -> bool {
    variable == HASH_SEED || THREAD_VARIABLES.contains(&variable)
}

/// Keeps a child from inheriting the signals that this process ignores or blocks.
#[cfg(unix)]
#[allow(unsafe_code)]
fn reset_signals(command: &mut Command) {
    const STANDARD_SIGNALS: std::ops::Range<i32> = 1..32;
    // SAFETY: the closure calls only functions that are safe between `fork` and `exec`, and all
    // zeros are a valid `sigset_t`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            for signal in STANDARD_SIGNALS {
                libc::signal(signal, libc::SIG_DFL);
            }
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
            Ok(())
        });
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

/// The last lines of a child's log.
pub(super) fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES as u64)))?;
    file.take(TAIL_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(last_lines(&bytes))
}

pub(super) fn last_lines(log: &[u8]) -> String {
    let text = String::from_utf8_lossy(log);
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
}
