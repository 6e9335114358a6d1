//! Runs jobs on one pool of threads, which also does the parallel work inside them.
//!
//! Each thread takes whole jobs from a queue, in a loop that rayon cannot steal, so a job that
//! waits for its own tasks never picks up another job. A thread with no job to take helps with the
//! others' tasks. Everything that happens goes over a channel to the one thread that writes.

use std::path::Path;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::Sender;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::attempt::Attempt;
use super::queue::Queue;
use super::{Budget, GridError, Job, budget};
use crate::Registry;
use crate::store::{Folder, JobRecord};

/// As much as a main thread has, since other crates' learners may recurse.
const STACK_BYTES: usize = 8 << 20;

/// The one pool of a run, with the default number of threads unless another is given.
pub(crate) fn thread_pool(threads: Option<usize>) -> Result<ThreadPool, GridError> {
    let threads = threads.unwrap_or_else(budget::default_threads);
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.build().map_err(|cause| GridError::Threads { threads, cause })
}

/// What becomes of a job.
pub(crate) enum Event {
    /// From this row on, which is past 0 after a checkpoint.
    Started {
        row: usize,
    },
    Advanced {
        row: usize,
    },
    Warning(String),
    /// It succeeded or failed, and is stored if there is a folder.
    Finished {
        record: Box<JobRecord>,
        predictions: Vec<u32>,
    },
    /// By [`Scheduler::stop`], with a checkpoint at this row if it could save one.
    Stopped {
        saved_at: Option<usize>,
    },
}

/// All that the jobs of one run share.
pub(crate) struct Scheduler<'a> {
    pub registry: &'a Registry,
    pub pool: &'a ThreadPool,
    pub budget: Budget,
    /// Where results and checkpoints are kept, if anywhere.
    pub folder: Option<&'a Folder>,
    /// Where external programs run.
    pub base: &'a Path,
    pub keep_predictions: bool,
    /// Once this is set, running jobs save their state and no other starts.
    pub stop: &'a AtomicBool,
}

impl Scheduler<'_> {
    /// Runs `jobs` in order. `observe` gets each event with its job's position, on this thread.
    pub(crate) fn run(
        &self,
        jobs: &[Job],
        mut observe: impl FnMut(usize, Event),
    ) -> Result<(), GridError> {
        let queue = Queue::new(jobs.iter().map(|job| job.bytes), self.budget.memory_bytes());
        let (queue, lobby) = (&queue, &thread_pool(Some(1))?);
        let all_here = &Barrier::new(self.pool.current_num_threads());
        let (sender, events) = crossbeam_channel::unbounded();
        let mut stored = Ok(());
        self.pool.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                // Else a late thread could steal a task first, and enter this loop from inside it.
                all_here.wait();
                self.work(jobs, queue, lobby, &sender);
            });
            for (job, event) in events {
                if let (Event::Finished { record, .. }, Some(folder)) = (&event, self.folder)
                    && let Err(error) = folder.store(record)
                {
                    self.stop.store(true, Ordering::Relaxed);
                    stored = Err(error.into());
                    continue;
                }
                observe(job, event);
            }
        });
        stored
    }

    fn work(
        &self,
        jobs: &[Job],
        queue: &Queue,
        lobby: &ThreadPool,
        sender: &Sender<(usize, Event)>,
    ) {
        // A thread that waits on another pool keeps running its own pool's tasks, so one that the
        // memory budget holds back still helps the jobs that run.
        while let Some(index) = queue.try_take().or_else(|| lobby.install(|| queue.take())) {
            if self.is_stopping() {
                return queue.close();
            }
            let tell = |event| drop(sender.send((index, event)));
            let weigh = |bytes| queue.grow(index, bytes as f64);
            tell(Attempt { scheduler: self, job: &jobs[index], tell: &tell, weigh: &weigh }.run());
            queue.release(index);
        }
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
