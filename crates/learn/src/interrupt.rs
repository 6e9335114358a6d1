//! Ends a job's work in the middle of a block, by unwinding. The learner is of no use afterwards.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// How many interrupts are raised in the whole process. While it is 0, a row costs one load.
static RAISED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The interrupt of the job for which this thread works.
    static CURRENT: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

/// A flag that any thread can raise, and that one job's learner checks between rows.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Flag>);

#[derive(Default)]
struct Flag(AtomicBool);

impl Drop for Flag {
    fn drop(&mut self) {
        RAISED.fetch_sub(usize::from(*self.0.get_mut()), Relaxed);
    }
}

/// Why some work was abandoned.
#[derive(Debug, PartialEq)]
pub enum Abandoned {
    Interrupted,
    /// A member of an ensemble broke the contract, as the message says.
    Breach(String),
}

impl Interrupt {
    pub fn raise(&self) {
        RAISED.fetch_add(usize::from(!self.0.0.swap(true, Relaxed)), Relaxed);
    }

    /// Runs `work`, which checks this flag, as do the parallel tasks that it starts.
    pub fn scope<R>(&self, work: impl FnOnce() -> R) -> Result<R, Abandoned> {
        catch_unwind(AssertUnwindSafe(|| within(Some(self.clone()), work)))
            .map_err(|payload| *payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

pub(crate) fn current() -> Option<Interrupt> {
    CURRENT.with_borrow(Option::clone)
}

pub(crate) fn within<R>(interrupt: Option<Interrupt>, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Interrupt>);

    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }

    let _restore = Restore(CURRENT.replace(interrupt));
    work()
}

/// Leaves the [`scope`](Interrupt::scope) if its flag is raised. Every long loop calls it.
#[inline(always)]
pub fn check_cancelled() {
    #[cold]
    #[inline(never)]
    fn check_own() {
        if CURRENT.with_borrow(|own| own.as_ref().is_some_and(|own| own.0.0.load(Relaxed))) {
            resume_unwind(Box::new(Abandoned::Interrupted));
        }
    }

    if RAISED.load(Relaxed) > 0 {
        check_own();
    }
}

/// Leaves the scope because a member broke the contract. Outside any scope, it panics.
#[cold]
pub(crate) fn abort(message: String) -> ! {
    assert!(current().is_some(), "{message}");
    resume_unwind(Box::new(Abandoned::Breach(message)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parallel;

    #[test]
    fn a_raised_flag_ends_its_own_tasks_on_every_thread_and_no_others() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let outcomes = pool.broadcast(|thread| {
            let (interrupt, done) = (Interrupt::default(), AtomicUsize::new(0));
            let is_first = thread.index() == 0;
            let task = |_| {
                if is_first {
                    interrupt.raise();
                }
                check_cancelled();
                done.fetch_add(1, Relaxed);
            };
            (interrupt.scope(|| parallel::for_each(0..5000, task)), done.into_inner())
        });
        assert_eq!(outcomes, [(Err(Abandoned::Interrupted), 0), (Ok(()), 5000), (Ok(()), 5000)]);
    }
}
