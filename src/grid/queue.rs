//! Hands out jobs in order, as far as the memory budget allows.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard};

const UNPOISONED: &str = "nothing panics while it holds the queue";

/// Jobs are known by their positions.
pub(super) struct Queue {
    state: Mutex<State>,
    memory_freed: Condvar,
    budget: f64,
}

struct State {
    /// With the bytes that each is expected to need.
    waiting: VecDeque<(usize, f64)>,
    running: BTreeMap<usize, f64>,
}

impl Queue {
    pub(super) fn new(bytes: impl IntoIterator<Item = f64>, budget: f64) -> Self {
        let waiting = bytes.into_iter().enumerate().collect();
        let state = Mutex::new(State { waiting, running: BTreeMap::new() });
        Self { state, memory_freed: Condvar::new(), budget }
    }

    /// The first job that fits beside those that run, if there is one now.
    pub(super) fn try_take(&self) -> Option<usize> {
        self.lock().take(self.budget)
    }

    /// Waits for a job to fit. `None` means that every job has been handed out.
    pub(super) fn take(&self) -> Option<usize> {
        let mut state = self.lock();
        while !state.waiting.is_empty() {
            if let Some(job) = state.take(self.budget) {
                return Some(job);
            }
            state = self.memory_freed.wait(state).expect(UNPOISONED);
        }
        None
    }

    /// Notes that a running job's model has reached this size.
    pub(super) fn grow(&self, job: usize, bytes: f64) {
        self.lock().running.entry(job).and_modify(|held| *held = held.max(bytes));
    }

    pub(super) fn release(&self, job: usize) {
        self.lock().running.remove(&job);
        self.memory_freed.notify_all();
    }

    /// Hands out no more jobs.
    pub(super) fn close(&self) {
        self.lock().waiting.clear();
        self.memory_freed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(UNPOISONED)
    }
}

impl State {
    fn take(&mut self, budget: f64) -> Option<usize> {
        let free = budget - self.running.values().sum::<f64>();
        let fits = |&(_, bytes): &(usize, f64)| self.running.is_empty() || bytes <= free;
        let (job, bytes) = self.waiting.remove(self.waiting.iter().position(fits)?)?;
        self.running.insert(job, bytes);
        Some(job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_waits_for_memory_and_smaller_ones_go_ahead() {
        let queue = Queue::new([60.0, 50.0, 30.0, 5.0], 100.0);
        assert_eq!([queue.try_take(), queue.try_take()], [Some(0), Some(2)]);
        queue.grow(2, 38.0);
        assert_eq!(queue.try_take(), None);
        queue.release(0);
        assert_eq!([queue.take(), queue.take(), queue.take()], [Some(1), Some(3), None]);
    }

    #[test]
    fn a_job_larger_than_the_budget_runs_alone() {
        let queue = Queue::new([500.0, 1.0], 100.0);
        assert_eq!([queue.try_take(), queue.try_take()], [Some(0), None]);
    }
}
