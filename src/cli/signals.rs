//! What SIGINT, SIGTERM and SIGHUP do to a run.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Status;

/// Signals within this time of the first count as one, since tools such as `timeout` send two at
/// once.
const DUPLICATE_WITHIN: Duration = Duration::from_secs(1);

/// The default has no handlers, and never asks the run to stop.
#[derive(Default)]
pub(super) struct Signals {
    stop: Arc<AtomicBool>,
    exit_at_once: Arc<AtomicBool>,
    /// A hangup has its own flag: a closing terminal sends several, and the second must not end the
    /// process.
    exit_on_hangup: Arc<AtomicBool>,
    first_seen: Option<Instant>,
}

impl Signals {
    /// Installs the handlers. Until [`defer`](Self::defer), a signal ends the process at once.
    pub(super) fn install() -> io::Result<Self> {
        let [exit_at_once, exit_on_hangup] = [(); 2].map(|()| Arc::new(true.into()));
        let signals = Self { stop: Arc::default(), exit_at_once, exit_on_hangup, first_seen: None };
        signals.catch(SIGINT, &signals.exit_at_once)?;
        signals.catch(SIGTERM, &signals.exit_at_once)?;
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGXFSZ};
            // Under `nohup` a hangup is ignored, and it must stay so.
            if !is_ignored(SIGHUP) {
                signals.catch(SIGHUP, &signals.exit_on_hangup)?;
            }
            // With this signal caught, a write past `ulimit -f` is an ordinary error.
            flag::register(SIGXFSZ, Arc::default())?;
        }
        Ok(signals)
    }

    fn catch(&self, signal: i32, exits: &Arc<AtomicBool>) -> io::Result<()> {
        flag::register_conditional_shutdown(signal, Status::Interrupted as i32, Arc::clone(exits))?;
        flag::register(signal, Arc::clone(&self.stop)).map(drop)
    }

    /// From now on the first signal only asks the run to stop.
    pub(super) fn defer(&self) {
        self.exit_at_once.store(false, Ordering::SeqCst);
        self.exit_on_hangup.store(false, Ordering::SeqCst);
    }

    pub(super) fn stop_deferring(&self) {
        self.exit_at_once.store(true, Ordering::SeqCst);
        self.exit_on_hangup.store(true, Ordering::SeqCst);
    }

    /// Whether a signal has come. Call it often, since it is this call that lets a second signal
    /// end the process at once.
    pub(super) fn should_stop(&mut self) -> bool {
        let has_come = self.stop.load(Ordering::SeqCst);
        if has_come && self.first_seen.get_or_insert_with(Instant::now).elapsed() > DUPLICATE_WITHIN
        {
            self.exit_at_once.store(true, Ordering::SeqCst);
        }
        has_come
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0
            && present.sa_sigaction == libc::SIG_IGN
    }
}
