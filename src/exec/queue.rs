//! Hands out jobs in order, as far as the memory budget and their waves allow.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard};

const UNPOISONED: &str = "nothing panics while it holds the queue";

/// The jobs that wait and run. A job is identified by its position in the scheduler's list.
pub(super) struct Queue {
    state: Mutex<State>,
    memory_freed: Condvar,
    budget: f64,
}

struct State {
    /// The jobs that have yet to start, in the order of their waves.
    waiting: VecDeque<(usize, Need)>,
    running: BTreeMap<usize, Need>,
    /// The most bytes that a job of each cell has held so far.
    peaks: BTreeMap<Cell, f64>,
    last_wave: u32,
    is_closed: bool,
}

/// A dataset and a method, by their positions. The jobs of one cell differ only in their seeds.
type Cell = (usize, usize);

#[derive(Clone, Copy)]
pub(super) struct Need {
    /// The memory that the job is expected to hold.
    pub bytes: f64,
    /// The job starts only when the jobs of earlier waves have ended.
    pub wave: u32,
    pub cell: Cell,
}

impl Queue {
    pub(super) fn new(needs: impl IntoIterator<Item = Need>, budget: f64) -> Self {
        let waiting = VecDeque::from_iter(needs.into_iter().enumerate());
        let last_wave = waiting.back().map_or(0, |(_, need)| need.wave);
        let (running, peaks) = Default::default();
        let state = State { waiting, running, peaks, last_wave, is_closed: false };
        Self { state: Mutex::new(state), memory_freed: Condvar::new(), budget }
    }

    /// Takes the first job that fits in memory beside the running ones, if there is one now.
    pub(super) fn try_take(&self) -> Option<usize> {
        self.lock().take(self.budget)
    }

    /// Waits for a job to fit. `None` means that every job has been handed out.
    pub(super) fn take(&self) -> Option<usize> {
        let mut state = self.lock();
        while !state.waiting.is_empty() && !state.is_closed {
            if let Some(job) = state.take(self.budget) {
                return Some(job);
            }
            state = self.memory_freed.wait(state).expect(UNPOISONED);
        }
        None
    }

    /// Notes that a running job has reached this size, which its other seeds are then expected to.
    pub(super) fn grow(&self, job: usize, bytes: f64) {
        let State { running, peaks, .. } = &mut *self.lock();
        if let Some(need) = running.get_mut(&job) {
            need.bytes = need.bytes.max(bytes);
            let peak = peaks.entry(need.cell).or_default();
            *peak = peak.max(bytes);
        }
    }

    pub(super) fn release(&self, job: usize) {
        self.lock().running.remove(&job);
        self.memory_freed.notify_all();
    }

    /// Puts a running job back in the queue, to run alone after all the others.
    pub(super) fn defer(&self, job: usize) {
        let mut state = self.lock();
        state.last_wave += 1;
        let need = state.running.remove(&job).expect("only a running job is deferred");
        let need = Need { wave: state.last_wave, ..need };
        state.waiting.push_back((job, need));
        self.memory_freed.notify_all();
    }

    /// Hands out no more jobs.
    pub(super) fn close(&self) {
        self.lock().is_closed = true;
        self.memory_freed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(UNPOISONED)
    }
}

impl State {
    fn take(&mut self, budget: f64) -> Option<usize> {
        if self.is_closed {
            return None;
        }
        let (_, first) = self.waiting.front()?;
        let wave = self.running.values().next().unwrap_or(first).wave;
        let free = budget - self.running.values().map(|need| need.bytes).sum::<f64>();
        let mut due = self.waiting.iter().take_while(|(_, need)| need.wave == wave);
        let expected = |need: &Need| need.bytes.max(*self.peaks.get(&need.cell).unwrap_or(&0.0));
        let at = due.position(|(_, need)| self.running.is_empty() || expected(need) <= free)?;
        let (job, need) = self.waiting.remove(at)?;
        self.running.insert(job, Need { bytes: expected(&need), ..need });
        Some(job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue(needs: &[(f64, u32)]) -> Queue {
        let need = |(at, &(bytes, wave))| Need { bytes, wave, cell: (0, at) };
        Queue::new(needs.iter().enumerate().map(need), 100.0)
    }

    #[test]
    fn a_wave_waits_for_the_one_before_and_a_deferred_job_for_all() {
        let queue = queue(&[(1.0, 0), (1.0, 0), (1.0, 1), (1.0, 1)]);
        let take_all = || Vec::from_iter(std::iter::from_fn(|| queue.try_take()));
        assert_eq!(take_all(), [0, 1]);
        queue.defer(0);
        assert!(take_all().is_empty());
        queue.release(1);
        assert_eq!(take_all(), [2, 3]);
        queue.release(2);
        assert!(take_all().is_empty());
        queue.release(3);
        assert_eq!(take_all(), [0]);
    }

    #[test]
    fn a_job_waits_for_memory_and_smaller_ones_go_ahead() {
        let queue = queue(&[(60.0, 0), (50.0, 0), (30.0, 0), (5.0, 0)]);
        assert_eq!([queue.try_take(), queue.try_take()], [Some(0), Some(2)]);
        queue.grow(2, 38.0);
        assert_eq!(queue.try_take(), None);
        queue.release(0);
        assert_eq!([queue.take(), queue.take(), queue.take()], [Some(1), Some(3), None]);
    }

    #[test]
    fn a_job_is_expected_to_grow_as_large_as_its_other_seeds_did() {
        let queue = Queue::new([Need { bytes: 1.0, wave: 0, cell: (0, 0) }; 3], 100.0);
        assert_eq!(queue.try_take(), Some(0));
        queue.grow(0, 60.0);
        queue.release(0);
        assert_eq!([queue.try_take(), queue.try_take()], [Some(1), None]);
    }

    #[test]
    fn a_job_larger_than_the_budget_runs_alone() {
        let queue = queue(&[(500.0, 0), (1.0, 0)]);
        assert_eq!([queue.try_take(), queue.try_take()], [Some(0), None]);
    }
}
