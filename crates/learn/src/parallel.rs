//! Parallel work inside a job, with each task's CPU time charged to the job that asked for it.
//!
//! A thread that waits for its own tasks may run another job's meanwhile, so the thread's clock
//! alone would charge the wrong job. Every task therefore switches the thread to its own job's
//! [`CpuMeter`], and the time spent waiting is charged to no job.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::prelude::*;

use crate::interrupt::{self, Interrupt};

/// The CPU time of one job, summed over every thread that worked for it.
#[derive(Clone, Debug, Default)]
pub struct CpuMeter {
    nanoseconds: Arc<AtomicU64>,
}

impl CpuMeter {
    /// Runs `work`, and charges it and all the tasks that it starts to this meter.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> R {
        let _charge = Charge::to(Some(self.clone()));
        work()
    }

    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Ordering::Relaxed))
    }
}

thread_local! {
    /// The meter that this thread's time is charged to, and the thread's clock when that began.
    static ACCOUNT: RefCell<(Option<CpuMeter>, Duration)> =
        const { RefCell::new((None, Duration::ZERO)) };
    static IS_SERIAL: Cell<bool> = const { Cell::new(false) };
}

/// A guard that charges the thread's time to a meter. When it is dropped, on a panic too, the
/// thread goes back to the `earlier` meter.
struct Charge {
    earlier: Option<CpuMeter>,
}

impl Charge {
    fn to(payer: Option<CpuMeter>) -> Self {
        Self { earlier: switch_account(payer) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        switch_account(self.earlier.take());
    }
}

/// Adds the time since the last switch to the thread's present meter, replaces that meter by
/// `payer`, and returns it.
fn switch_account(payer: Option<CpuMeter>) -> Option<CpuMeter> {
    let now = thread_clock();
    let (earlier, since) = ACCOUNT.replace((payer, now));
    if let Some(meter) = &earlier {
        meter.nanoseconds.fetch_add(now.saturating_sub(since).as_nanos() as u64, Ordering::Relaxed);
    }
    earlier
}

#[cfg(unix)]
fn thread_clock() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Windows adds to this clock in ticks of about 16 ms, so only a longer job's time is precise.
#[cfg(windows)]
fn thread_clock() -> Duration {
    cpu_time::ThreadTime::now().as_duration()
}

/// Runs `work` with all its tasks on this thread, so that it needs no pool.
pub fn serially<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_SERIAL.set(self.0);
        }
    }

    let _restore = Restore(IS_SERIAL.replace(true));
    work()
}

fn is_serial() -> bool {
    IS_SERIAL.get() || rayon::current_num_threads() == 1
}

/// Runs two tasks, side by side if a thread is free.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_serial() {
        return (first(), second());
    }
    let job = WaitingJob::new();
    rayon::join(|| job.run_task(first), || job.run_task(second))
}

/// Runs `local` on this thread, and `task` beside it if another thread is free, or else after it.
pub fn beside<A: Send, B>(task: impl FnOnce() -> A + Send, local: impl FnOnce() -> B) -> (A, B) {
    if is_serial() {
        let second = local();
        return (task(), second);
    }
    let (job, mut first) = (WaitingJob::new(), None);
    let second = rayon::in_place_scope(|scope| {
        scope.spawn(|_| first = Some(job.run_task(task)));
        job.run_task(local)
    });
    (first.expect("the scope waits for its task"), second)
}

/// A job that is waiting for its tasks. It lends them its meter and its interrupt.
struct WaitingJob {
    charge: Charge,
    interrupt: Option<Interrupt>,
}

impl WaitingJob {
    fn new() -> Self {
        Self { charge: Charge::to(None), interrupt: interrupt::current() }
    }

    /// Runs a task that is charged to this job, and that this job's interrupt can stop.
    fn run_task<R>(&self, task: impl FnOnce() -> R) -> R {
        let _charge = Charge::to(self.charge.earlier.clone());
        interrupt::within(self.interrupt.clone(), task)
    }
}

/// Applies `task` to each item on the current rayon pool. The items start in order, and their
/// results come back in order.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    if items.len() < 2 || is_serial() {
        return items.into_iter().map(task).collect();
    }
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    let threads = items.len().min(rayon::current_num_threads());
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let next = || queue.lock().expect("no task runs under the lock").next();
    let job = WaitingJob::new();
    // A thread reads its clock once for all the items that it takes.
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let Some(first) = next() else { return };
        job.run_task(|| {
            for (item, result) in [first].into_iter().chain(std::iter::from_fn(next)) {
                *result = Some(task(item));
            }
        });
    });
    results.into_iter().flatten().collect()
}

/// Like [`map`], for tasks that return nothing.
pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) + Sync) {
    map(items, task);
}

/// Like [`map`], but gives each result to `take` as soon as the earlier ones have been taken, so
/// that few are held at a time.
pub(crate) fn map_into<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync,
    take: impl FnMut(R) + Send,
) {
    let queue = Mutex::new((take, 0, BTreeMap::new()));
    for_each(items.into_iter().enumerate(), |(at, item)| {
        let result = task(item);
        let (take, taken, early) = &mut *queue.lock().expect("taking a result does not panic");
        early.insert(at, result);
        while let Some(result) = early.remove(taken) {
            take(result);
            *taken += 1;
        }
    });
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn burn(time: Duration) {
        let start = thread_clock();
        while thread_clock() - start < time {}
    }

    #[test]
    fn tasks_on_other_threads_are_charged_to_their_own_job() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let task = Duration::from_millis(5);
        let spent = pool.broadcast(|thread| {
            let meter = CpuMeter::default();
            let tasks = [40, 2, 0][thread.index()];
            meter.measure(|| for_each(0..tasks, |_| burn(task)));
            meter.elapsed()
        });
        assert!(spent[0] >= 40 * task && spent[1] >= 2 * task, "{spent:?}");
        assert!(spent[1] < spent[0] / 2 && spent[2] < spent[0] / 2, "{spent:?}");
    }
}
