//! Streams that are too large to be held together, and so are read again when their jobs come.

use std::fs;

use smile_bench::{Event, Experiment, Registry};

use crate::support::{assert_has, outcomes, run};

/// This stream alone fills the memory that one group of streams may take.
const LARGE: &str = "hyperplane(rows=17000, features=1000)";

fn with_file(path: &std::path::Path) -> Experiment {
    fs::write(path, "x,class\n1,a\n2,b\n3,b\n").unwrap();
    let experiment = Experiment::new("test").method("no_change").method("majority").threads(1);
    experiment.dataset(path.to_str().unwrap())
}

#[test]
fn a_stream_that_is_read_again_gives_what_it_gives_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (small, mut order) = (with_file(&folder.path().join("small.csv")), Vec::new());
    let experiment = small.clone().dataset(LARGE);
    let results = smile_bench::run(&experiment, &Registry::builtin(), &mut |event: Event<'_>| {
        if let Event::JobStarted { job, .. } = event {
            order.push(job.dataset.to_owned());
        }
    });
    assert_eq!(order, ["hyperplane", "hyperplane", "small", "small"]);
    assert_eq!(outcomes(&results.unwrap())[..2], outcomes(&run(&small, &Registry::builtin()).0));
}

#[test]
fn a_file_that_changes_after_the_check_fails_its_jobs_and_stores_no_result() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small.csv");
    let experiment = with_file(&path).dataset(LARGE).out(folder.path().join("out")).shard(0, 1);
    let results = smile_bench::run(&experiment, &Registry::builtin(), &mut |event: Event<'_>| {
        if let Event::Planned(_) = event {
            fs::write(&path, "x,class\n1,a\n2,a\n3,b\n").unwrap();
        }
    });
    let results = results.unwrap();
    assert_has(results.runs()[0].error.as_ref().unwrap(), "has changed since the run began");
    assert!(results.runs()[1].error.is_some() && results.runs()[2].error.is_none());
    with_file(&path);
    assert_eq!(run(&experiment, &Registry::builtin()).1.pending, 2);
}
