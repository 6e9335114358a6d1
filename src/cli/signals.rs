//! What SIGINT and SIGTERM do to a run.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Status;

/// Tools such as `timeout` send a signal twice at once, which must count as one.
const ECHO: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Signals {
    stop: Arc<AtomicBool>,
    exit_at_once: Arc<AtomicBool>,
}

impl Signals {
    /// From now on a signal ends the process at once, as interrupted.
    pub(super) fn install() -> io::Result<Self> {
        let signals = Self { stop: Arc::default(), exit_at_once: Arc::new(true.into()) };
        for signal in [SIGINT, SIGTERM] {
            let exit_at_once = Arc::clone(&signals.exit_at_once);
            flag::register_conditional_shutdown(signal, Status::Interrupted as i32, exit_at_once)?;
            flag::register(signal, Arc::clone(&signals.stop))?;
        }
        // Caught, this makes a write past `ulimit -f` an error like that of a full disk.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        Ok(signals)
    }

    /// While `work` runs, a first signal only sets the flag that it is given.
    pub(super) fn gently<R>(&self, work: impl FnOnce(&AtomicBool) -> R) -> R {
        self.exit_at_once.store(false, Ordering::SeqCst);
        let (working, ended) = crossbeam_channel::bounded::<()>(0);
        let still_works = |wait| ended.recv_timeout(wait).is_err_and(|error| error.is_timeout());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while still_works(POLL) && !self.stop.load(Ordering::SeqCst) {}
                still_works(ECHO);
                self.exit_at_once.store(true, Ordering::SeqCst);
            });
            let _end_by_dropping = working;
            work(&self.stop)
        })
    }
}
