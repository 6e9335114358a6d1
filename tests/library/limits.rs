//! What ends a job in the middle of a block.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use smile_bench::{Experiment, MethodConfig, Registry};

use crate::support::{assert_has, grid, registry, run, scripted};

#[test]
fn a_members_nan_fails_the_job_whatever_the_ensemble_makes_of_it() {
    let registry = registry([scripted("nan", |probabilities| probabilities[1] = f64::NAN)]);
    let specs = [
        "smile(pools=[[nb], [nb, nan]])",
        "smile(pools=[[nb, nan], [nb]])",
        "smile_ga(pools=[[nb], [nan, nan, nb]], chunk_size=50)",
        "blast(pool=[nb, nan])",
        "bole(base=nan)",
        "dwm(base=nan)",
        "lnse(base=nan, block_size=50)",
    ];
    for delay in [0, 5] {
        let (results, _) = run(&grid(100, &specs).delay(delay), &registry);
        for run in results.runs() {
            let error = run.error.as_deref().unwrap_or(&run.method);
            assert_has(error, "the member `nan` gave the probability NaN for row 1 or soon after");
        }
    }
}

/// A registry with the method `slow`, which takes 20 ms a row, and a counter of its rows.
fn with_slow_learner() -> (Registry, Arc<AtomicUsize>) {
    let rows = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&rows);
    let slow = scripted("slow", move |_| {
        counted.fetch_add(1, SeqCst);
        std::thread::sleep(Duration::from_millis(20));
    });
    (registry([slow]), rows)
}

#[test]
fn the_time_limit_ends_a_block_a_chunk_and_a_trial() {
    let limit = Duration::from_millis(100);
    let tuned = MethodConfig::new("ob(base=slow)").tune("size", [2]);
    let experiments: [Experiment; 5] = [
        grid(125, &["slow"]),
        grid(125, &["slow"]).delay(1),
        grid(125, &["ob(size=2, base=slow)"]),
        grid(125, &["smile_ga(pool=[slow, slow], layers=1, chunk_size=125)"]),
        grid(126, &[]).method(tuned).warm_up(125),
    ];
    for experiment in experiments {
        let (registry, rows) = with_slow_learner();
        let (results, _) = run(&experiment.time_limit(limit), &registry);
        assert_has(results.runs()[0].error.as_ref().unwrap(), "passed the time limit");
        assert!(rows.load(SeqCst) < 125, "{}", results.runs()[0].method);
    }
}
