//! Runs jobs on one pool of threads, which also does the parallel work inside them.
//!
//! Each thread takes whole jobs from a queue, in a loop that rayon cannot steal, so a job that
//! waits for its own tasks never picks up another job. A thread with no job to take helps with the
//! others' tasks. Everything that happens goes over a channel to the one thread that writes.
//!
//! The jobs that are debugged come before all that, one at a time, on the calling thread.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};
use rayon::ThreadPool;

use super::attempt::{Attempt, Message};
use super::crashes::{self, CRASHED_WAVE, CrashGuard};
use super::machine;
use super::memory::MemoryGauge;
use super::queue::{Need, Queue};
use super::watchdog::Watchdog;
use crate::config::Threads;
use crate::eval::ReadLog;
use crate::plan::Job;
use crate::planner::Grid;
use crate::store::{Folder, JobRecord};
use crate::{Error, Event, JobResult, Observer, parallel};

/// The observer is asked at least this often whether to cancel.
const POLL: Duration = Duration::from_millis(40);
/// How often the watchdog checks. It has its own thread, since an observer or a disk can block the
/// thread that stores results.
const CHECK_EVERY: Duration = Duration::from_millis(10);

pub(crate) struct Scheduler<'a> {
    grid: &'a Grid<'a>,
    /// The queue's jobs with their waves, in the order in which they start, and then the jobs that
    /// are debugged.
    jobs: Vec<(Job, u32)>,
    /// How many of the jobs are the queue's.
    queued: usize,
    pool: &'a ThreadPool,
    /// Where results and checkpoints are kept, if anywhere.
    folder: Option<&'a Folder>,
}

/// How the jobs ended.
#[derive(Default)]
pub(crate) struct Completion {
    /// The records of the jobs that ended, if there is no folder to store them in.
    pub records: Vec<JobRecord>,
    pub is_cancelled: bool,
}

/// What the threads of one run share.
struct Shared {
    queue: Queue,
    watchdog: Watchdog,
    stop: AtomicBool,
}

/// Stops the jobs when dropped, so that an observer's panic need not wait for the whole grid.
struct StopOnDrop<'a>(&'a Shared);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, Ordering::Relaxed);
        self.0.queue.close();
    }
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(
        grid: &'a Grid<'a>,
        jobs: &[Job],
        pool: &'a ThreadPool,
        folder: Option<&'a Folder>,
    ) -> Self {
        let (debugged, others): (Vec<Job>, Vec<Job>) =
            jobs.iter().partition(|job| grid.is_debugged(job));
        let mut jobs = crashes::waves(grid, &others, folder);
        jobs.extend(debugged.into_iter().map(|job| (job, 0)));
        Self { grid, jobs, queued: others.len(), pool, folder }
    }

    /// How many of the jobs were running when an earlier run was killed.
    pub(crate) fn crashed_jobs(&self) -> usize {
        self.jobs.iter().filter(|&&(_, wave)| wave >= CRASHED_WAVE).count()
    }

    pub(crate) fn run(&self, observer: &mut dyn Observer) -> Result<Completion, Error> {
        let Self { grid, ref jobs, folder, .. } = *self;
        grid.streams.expect(jobs.iter().map(|(job, _)| grid.stream_of(job)));
        let needs = jobs[..self.queued].iter().map(|&(job, wave)| Need {
            bytes: grid.footprint(&job).bytes,
            wave,
            cell: (job.dataset, job.method),
        });
        let gauge = MemoryGauge::new();
        let memory = grid.experiment.config.limits.memory.map(|bytes| bytes.0);
        let shared = &Shared {
            queue: Queue::new(needs, gauge.budget(memory)),
            watchdog: Watchdog::new(gauge.usable),
            stop: AtomicBool::new(observer.cancels()),
        };
        let completion = thread::scope(|scope| {
            let (_end_by_dropping, ended) = crossbeam_channel::bounded::<()>(0);
            let watch = move || {
                while ended.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
                    shared.watchdog.check(gauge.read(shared.watchdog.in_children()));
                    // Without a folder no checkpoint is saved, so the jobs can stop mid-block.
                    if folder.is_none() && shared.stop.load(Ordering::Relaxed) {
                        shared.watchdog.stop_all();
                    }
                }
            };
            let unstarted = |cause| Error::input(format!("cannot start a thread: {cause}"));
            thread::Builder::new().spawn_scoped(scope, watch).map_err(unstarted)?;
            self.run_jobs(shared, observer)
        });
        if let Some(folder) = folder {
            folder.crash_records().remove_folder_if_empty();
        }
        completion
    }

    fn run_jobs(&self, shared: &Shared, observer: &mut dyn Observer) -> Result<Completion, Error> {
        let Self { grid, pool, .. } = *self;
        let waiting_pool =
            &machine::thread_pool(Some(Threads(1)), grid.experiment.options.wording)?;
        let all_threads_started = &Barrier::new(pool.current_num_threads());
        let (sender, messages) = crossbeam_channel::unbounded();
        let is_cancelled = shared.stop.load(Ordering::Relaxed);
        let mut completion = Completion { is_cancelled, ..Completion::default() };
        for index in self.queued..self.jobs.len() {
            let last = parallel::serially(|| self.attempt(index, shared, &sender));
            for (_, message) in messages.try_iter().chain([(index, last)]) {
                completion.records.extend(self.receive(index, message, observer)?);
            }
        }
        let mut stored = Ok(());
        pool.in_place_scope(|scope| {
            let _stop_on_panic = StopOnDrop(shared);
            scope.spawn_broadcast(move |_, _| {
                // Without this barrier, a late thread could steal another job's task and enter the
                // loop of jobs from inside it.
                all_threads_started.wait();
                self.work(shared, waiting_pool, &sender);
            });
            loop {
                match messages.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    Err(RecvTimeoutError::Timeout) => {}
                    Ok((index, message)) => {
                        let is_last =
                            matches!(message, Message::Ended { .. } | Message::Stopped { .. });
                        match self.receive(index, message, observer) {
                            Ok(unstored) => completion.records.extend(unstored),
                            Err(error) => stored = Err(error),
                        }
                        // The job is released last, so that a wave is stored before the next
                        // starts.
                        if is_last {
                            shared.queue.release(index);
                        }
                    }
                }
                completion.is_cancelled |= observer.cancels();
                shared.stop.store(completion.is_cancelled || stored.is_err(), Ordering::Relaxed);
            }
        });
        stored.map(|()| completion)
    }

    fn work(&self, shared: &Shared, waiting_pool: &ThreadPool, sender: &Sender<(usize, Message)>) {
        let Shared { queue, stop, .. } = shared;
        // A thread that waits on another pool keeps running its own pool's tasks. So a thread whose
        // next job does not fit in memory still helps the running jobs.
        while let Some(index) = queue.try_take().or_else(|| waiting_pool.install(|| queue.take())) {
            if stop.load(Ordering::Relaxed) {
                return queue.close();
            }
            let last = self.attempt(index, shared, sender);
            let is_deferred = matches!(last, Message::Deferred);
            let _ = sender.send((index, last));
            if is_deferred {
                queue.defer(index);
            }
        }
    }

    /// Runs one job on this thread. Its last message is returned, and the others are sent.
    fn attempt(&self, index: usize, shared: &Shared, sender: &Sender<(usize, Message)>) -> Message {
        let Self { grid, folder, .. } = *self;
        let (job, _) = &self.jobs[index];
        let is_debugged = grid.is_debugged(job);
        // No later run builds on a debugged job, so its crash and its reads are not recorded.
        let recorded_in = folder.filter(|_| !is_debugged);
        let project = &grid.methods[job.method].project;
        let attempt = Attempt {
            grid,
            job,
            index,
            folder,
            is_debugged,
            crash_guard: recorded_in.map(|folder| CrashGuard::new(folder, job.stored_as)),
            read_log: recorded_in.map(|folder| ReadLog::new(project, folder.path())),
            watchdog: &shared.watchdog,
            stop: &shared.stop,
            send: &|message| drop(sender.send((index, message))),
            report_size: &|bytes| shared.queue.grow(index, bytes as f64),
        };
        attempt.run()
    }

    /// Passes a message on to the observer, and stores a job's record. If there is no folder, the
    /// record is returned.
    fn receive(
        &self,
        index: usize,
        message: Message,
        observer: &mut dyn Observer,
    ) -> Result<Option<JobRecord>, Error> {
        let job = self.grid.describe(index, &self.jobs[index].0);
        match message {
            Message::Started { row } => observer.notify(Event::JobStarted { job, row }),
            Message::Advanced { row } => observer.notify(Event::JobAdvanced { job, row }),
            Message::Warning(text) => observer.notify(Event::Warning(&text)),
            Message::Stopped { saved_at } => observer.notify(Event::JobStopped { job, saved_at }),
            Message::Deferred => observer.notify(Event::Warning(&format!(
                "memory is running out, so {job} makes room, and will run alone after the others"
            ))),
            Message::Ended { mut record, predictions } => {
                self.store(&mut record)?;
                observer.notify(match &record.outcome {
                    Err(reason) => Event::JobFailed { job, reason },
                    Ok(outcome) => {
                        let result = JobResult {
                            accuracy: outcome.correct as f64 / outcome.rows as f64,
                            wall_seconds: outcome.cost.wall_seconds,
                            predictions: predictions.as_ref(),
                        };
                        Event::JobFinished { job, result }
                    }
                });
                return Ok(self.folder.is_none().then_some(*record));
            }
        }
        Ok(None)
    }

    fn store(&self, record: &mut JobRecord) -> Result<(), Error> {
        let Some(folder) = self.folder else { return Ok(()) };
        folder.carry_over_scores(record);
        Ok(folder.store(record)?)
    }
}
