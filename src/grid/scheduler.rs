//! Runs jobs on one pool of threads, which also does the parallel work inside them.
//!
//! Each thread takes whole jobs from a queue, in a loop that rayon cannot steal, so a job that
//! waits for its own tasks never picks up another job. A thread with no job to take helps with the
//! others' tasks. Everything that happens goes over a channel to the one thread that writes.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};
use rayon::ThreadPool;

use super::attempt::{Attempt, Message};
use super::killed::RunningMark;
use super::memory::Gauge;
use super::queue::{Need, Queue};
use super::watchdog::Watchdog;
use super::{Plan, PlannedJob, machine};
use crate::store::{Folder, JobOutcome, JobRecord};
use crate::{Error, Event, JobResult, Observer};

/// How long the observer may go unasked whether to cancel.
const POLL: Duration = Duration::from_millis(40);
/// The watchdog has a thread of its own, since an observer or a disk can keep the writer waiting.
const PATROL_EVERY: Duration = Duration::from_millis(10);

pub(crate) struct Scheduler<'a> {
    pub plan: &'a Plan<'a>,
    /// In the order in which they start.
    pub jobs: &'a [PlannedJob],
    pub pool: &'a ThreadPool,
    /// Where results and checkpoints are kept, if anywhere.
    pub folder: Option<&'a Folder>,
}

/// How the jobs ended.
#[derive(Default)]
pub(crate) struct Ending {
    /// Of the jobs that ended, if there is no folder for them.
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

impl Scheduler<'_> {
    pub(crate) fn run(&self, observer: &mut dyn Observer) -> Result<Ending, Error> {
        let Self { plan, jobs, folder, .. } = *self;
        plan.streams.expect(jobs.iter().map(|job| plan.stream_position(job)));
        let (needs, gauge) =
            (jobs.iter().map(|job| Need { bytes: job.bytes, wave: job.wave }), Gauge::new());
        let shared = &Shared {
            queue: Queue::new(needs, gauge.budget(plan.design.budget.memory)),
            watchdog: Watchdog::new(gauge.usable),
            stop: AtomicBool::new(observer.cancels()),
        };
        let ending = thread::scope(|scope| {
            let (_end_by_dropping, ended) = crossbeam_channel::bounded::<()>(0);
            let patrol = move || {
                while ended.recv_timeout(PATROL_EVERY) == Err(RecvTimeoutError::Timeout) {
                    shared.watchdog.patrol(gauge.read());
                    // With no checkpoint to save, a block is not worth finishing.
                    if folder.is_none() && shared.stop.load(Ordering::Relaxed) {
                        shared.watchdog.stop_all();
                    }
                }
            };
            let unstarted = |cause| Error::input(format!("cannot start a thread: {cause}"));
            thread::Builder::new().spawn_scoped(scope, patrol).map_err(unstarted)?;
            self.run_jobs(shared, observer)
        });
        folder.iter().for_each(|folder| folder.running().tidy());
        ending
    }

    fn run_jobs(&self, shared: &Shared, observer: &mut dyn Observer) -> Result<Ending, Error> {
        let Self { plan, pool, .. } = *self;
        let waiting_pool = &machine::thread_pool(Some(1), plan.design.experiment.options.wording)?;
        let all_here = &Barrier::new(pool.current_num_threads());
        let (sender, messages) = crossbeam_channel::unbounded();
        let is_cancelled = shared.stop.load(Ordering::Relaxed);
        let (mut ending, mut stored) = (Ending { is_cancelled, ..Ending::default() }, Ok(()));
        pool.in_place_scope(|scope| {
            let _stop_on_panic = StopOnDrop(shared);
            scope.spawn_broadcast(move |_, _| {
                // Else a late thread could steal a task first, and enter this loop from inside it.
                all_here.wait();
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
                            Ok(unstored) => ending.records.extend(unstored),
                            Err(error) => stored = Err(error),
                        }
                        // Only now, so that a wave is stored before the next one starts.
                        if is_last {
                            shared.queue.release(index);
                        }
                    }
                }
                ending.is_cancelled |= observer.cancels();
                shared.stop.store(ending.is_cancelled || stored.is_err(), Ordering::Relaxed);
            }
        });
        stored.map(|()| ending)
    }

    fn work(&self, shared: &Shared, waiting_pool: &ThreadPool, sender: &Sender<(usize, Message)>) {
        let Shared { queue, watchdog, stop } = shared;
        // A thread that waits on another pool keeps running its own pool's tasks, so one that the
        // memory budget holds back still helps the jobs that run.
        while let Some(index) = queue.try_take().or_else(|| waiting_pool.install(|| queue.take())) {
            if stop.load(Ordering::Relaxed) {
                return queue.close();
            }
            let (plan, job, folder) = (self.plan, &self.jobs[index], self.folder);
            let tell = &|message| drop(sender.send((index, message)));
            let weigh = &|bytes| queue.grow(index, bytes as f64);
            let mark = folder.map(|folder| RunningMark::new(folder, job));
            let attempt = Attempt { plan, job, index, folder, mark, watchdog, stop, tell, weigh };
            let last = attempt.run();
            let is_deferred = matches!(last, Message::Deferred);
            tell(last);
            if is_deferred {
                queue.defer(index);
            }
        }
    }

    /// Passes a message on to the observer. Returns a job's record if there is no folder for it.
    fn receive(
        &self,
        index: usize,
        message: Message,
        observer: &mut dyn Observer,
    ) -> Result<Option<JobRecord>, Error> {
        let job = self.plan.describe(index, &self.jobs[index]);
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
                    JobOutcome::Failed(reason) => Event::JobFailed { job, reason },
                    JobOutcome::Ok(measured) => {
                        let result = JobResult {
                            accuracy: measured.scores.correct as f64 / measured.scores.rows as f64,
                            wall_seconds: measured.wall_seconds,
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
