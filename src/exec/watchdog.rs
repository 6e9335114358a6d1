//! Interrupts a learner in the middle of a block: when its time is up, and before the run is
//! out of memory, which would end every job. A job in other processes asks whether it has to end.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use smile_learn::interrupt::Interrupt;

use super::memory::{self, Usage};
use crate::eval::ChildMemory;

/// After an interrupt, the process must grow by this share of its usable memory before another job
/// is interrupted. A host program's allocator may keep what the first job freed.
const MIN_GROWTH_SHARE: f64 = 0.01;
/// The models' reported sizes are trusted only if they add up to this share of the process's
/// memory.
const MIN_EXPLAINED_SHARE: f64 = 0.25;
/// When the process holds more than this share of its usable memory, a finished job returns its
/// pages to the system at once.
const RELEASE_ABOVE_SHARE: f64 = 0.1;

pub(super) struct Watchdog {
    /// The bytes that the process may use.
    pub usable: f64,
    state: Mutex<State>,
}

struct State {
    /// The running jobs, by their positions in the scheduler's list.
    jobs: BTreeMap<usize, Watched>,
    /// The bytes that the process held at the last check.
    held: f64,
    /// The fewest bytes that the process has held since a job was last interrupted for memory.
    least_held: f64,
    /// The bytes that the fork servers hold.
    in_servers: u64,
}

#[derive(Default)]
struct Watched {
    interrupt: Interrupt,
    deadline: Option<Instant>,
    /// The model's size, as last reported.
    bytes: u64,
    /// The bytes that the job's own processes hold, if it has any.
    in_children: u64,
    cause: Option<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    TimedOut,
    Stopped,
    OutOfMemory { was_alone: bool },
}

impl Watched {
    fn size(&self) -> u64 {
        self.bytes.max(self.in_children)
    }

    fn interrupt(&mut self, cause: Cause) {
        self.cause.get_or_insert(cause);
        self.interrupt.raise();
    }
}

impl Watchdog {
    pub(super) fn new(usable: f64) -> Self {
        let state =
            State { jobs: BTreeMap::new(), held: 0.0, least_held: f64::INFINITY, in_servers: 0 };
        Self { usable, state: Mutex::new(state) }
    }

    pub(super) fn watch(&self, job: usize) -> Watch<'_> {
        let interrupt = self.lock().jobs.entry(job).or_default().interrupt.clone();
        Watch { watchdog: self, job, interrupt }
    }

    /// Records the memory of a watched job's processes, and returns why it has to end, if it has.
    pub(super) fn note_children(&self, job: usize, memory: ChildMemory) -> Option<Cause> {
        let mut state = self.lock();
        state.in_servers = state.in_servers.max(memory.servers);
        let job = state.jobs.get_mut(&job)?;
        job.in_children = memory.held;
        job.cause
    }

    /// The bytes that the run's other processes hold.
    pub(super) fn in_children(&self) -> f64 {
        let state = self.lock();
        (state.in_servers + state.jobs.values().map(|job| job.in_children).sum::<u64>()) as f64
    }

    pub(super) fn stop_all(&self) {
        for job in self.lock().jobs.values_mut() {
            job.interrupt(Cause::Stopped);
        }
    }

    /// Checks the deadlines and the memory. It is called many times a second.
    pub(super) fn check(&self, usage: Option<Usage>) {
        let mut state = self.lock();
        let now = Instant::now();
        for job in state.jobs.values_mut() {
            if job.deadline.is_some_and(|deadline| deadline < now) {
                job.interrupt(Cause::TimedOut);
            }
        }

        let Some(Usage { held, is_near_limit }) = usage else { return };
        state.held = held;
        let is_freeing_memory =
            |job: &Watched| matches!(job.cause, Some(Cause::OutOfMemory { .. }));
        if held < state.least_held || state.jobs.values().any(is_freeing_memory) {
            state.least_held = held;
        } else if is_near_limit && held > state.least_held + MIN_GROWTH_SHARE * self.usable {
            state.make_room(held);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the watchdog")
    }
}

impl State {
    /// Interrupts the job with the largest model, or every job if the models' sizes do not explain
    /// the memory in use.
    fn make_room(&mut self, held: f64) {
        let sizes = || self.jobs.values().map(Watched::size);
        let is_explained = sizes().sum::<u64>() as f64 >= MIN_EXPLAINED_SHARE * held;
        let least = sizes().max().filter(|_| is_explained).unwrap_or(0);
        let cause = Cause::OutOfMemory { was_alone: self.jobs.len() == 1 };
        for job in self.jobs.values_mut().filter(|job| job.size() >= least) {
            job.interrupt(cause);
            self.least_held = held;
        }
    }
}

/// One job's registration with the watchdog. Drop it after the model, since the watchdog then takes
/// the model's memory to be free.
pub(super) struct Watch<'a> {
    watchdog: &'a Watchdog,
    job: usize,
    pub interrupt: Interrupt,
}

impl Watch<'_> {
    pub(super) fn set_deadline(&self, deadline: Option<Instant>) {
        self.with(|job| job.deadline = deadline);
    }

    pub(super) fn set_bytes(&self, bytes: u64) {
        self.with(|job| job.bytes = bytes);
    }

    /// Why the job was interrupted, if it was.
    pub(super) fn cause(&self) -> Option<Cause> {
        self.with(|job| job.cause)
    }

    fn with<R>(&self, work: impl FnOnce(&mut Watched) -> R) -> R {
        work(self.watchdog.lock().jobs.entry(self.job).or_default())
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if self.watchdog.lock().held > RELEASE_ABOVE_SHARE * self.watchdog.usable {
            memory::release_freed_pages();
        }
        self.watchdog.lock().jobs.remove(&self.job);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOT_ALONE: Option<Cause> = Some(Cause::OutOfMemory { was_alone: false });

    fn check(watchdog: &Watchdog, readings: &[f64]) {
        for &held in readings {
            watchdog.check(Some(Usage { held, is_near_limit: held > 900.0 }));
        }
    }

    #[test]
    fn the_largest_model_makes_room_and_the_next_only_if_the_process_grows_on() {
        let watchdog = Watchdog::new(1000.0);
        let [small, large] = [0, 1].map(|job| watchdog.watch(job));
        small.set_bytes(100);
        large.set_bytes(600);
        check(&watchdog, &[10.0, 890.0]);
        assert_eq!(large.cause(), None);
        check(&watchdog, &[910.0, 940.0]);
        assert_eq!([small.cause(), large.cause()], [None, NOT_ALONE]);
        drop(large);
        check(&watchdog, &[945.0]);
        assert_eq!(small.cause(), None);
        check(&watchdog, &[960.0]);
        assert_eq!(small.cause(), Some(Cause::OutOfMemory { was_alone: true }));
    }

    #[test]
    fn all_make_room_where_the_models_do_not_explain_the_memory() {
        let watchdog = Watchdog::new(1000.0);
        let [modest, honest] = [0, 1].map(|job| watchdog.watch(job));
        honest.set_bytes(50);
        check(&watchdog, &[10.0, 910.0]);
        assert_eq!([modest.cause(), honest.cause()], [NOT_ALONE; 2]);
    }
}
