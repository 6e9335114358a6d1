//! Which stored results a method gets.

use std::path::Path;

use smile_bench::{Detector, Method, Param, Registry, Signal};

use crate::support::{grid, registry, run, scripted};

/// Runs `spec` into the folder, and returns whether its job had to be computed.
fn is_computed(folder: &Path, spec: &str, methods: impl IntoIterator<Item = Method>) -> bool {
    run(&grid(50, &[spec]).out(folder).shard(0, 1), &registry(methods)).1.pending == 1
}

fn own(name: &'static str) -> Method {
    scripted(name, |probabilities| probabilities[2] = 1.0).deterministic()
}

#[test]
fn a_new_revision_of_a_member_makes_a_new_job() {
    let folder = tempfile::tempdir().unwrap();
    let computed =
        [0, 0, 1].map(|n| is_computed(folder.path(), "ob(base=own)", [own("own").revision(n)]));
    assert_eq!(computed, [true, false, true]);
}

#[test]
fn a_users_namesake_never_gets_the_built_in_results_nor_the_other_way_round() {
    let folder = tempfile::tempdir().unwrap();
    for spec in ["nb", "ob(base=nb)"] {
        let experiment = grid(300, &[spec]).out(folder.path()).shard(0, 1);
        let registries = [Registry::builtin(), registry([own("nb")]), Registry::builtin()];
        let [builtin, replaced, again] = registries.map(|registry| {
            let (results, log) = run(&experiment, &registry);
            (results.runs()[0].correct, log.pending)
        });
        assert_eq!((replaced.1, again), (1, (builtin.0, 0)), "{spec}");
        assert!(replaced.0 < builtin.0, "{spec}");
    }
    // A user's method named `external` runs as a learner, and not through the built-in one's
    // runner.
    assert!(run(&grid(50, &["external"]), &registry([own("external")])).0.is_complete());
}

#[test]
fn a_new_parameter_at_its_former_value_costs_no_stored_job() {
    let folder = tempfile::tempdir().unwrap();
    let grown = || [own("own").params([Param::flag("eager", false, "").previously(false)])];
    assert!(is_computed(folder.path(), "ob(base=own)", [own("own")]));
    assert!(!is_computed(folder.path(), "ob(base=own)", grown()));
    assert!(!is_computed(folder.path(), "ob(base=own(eager=false))", grown()));
    assert!(is_computed(folder.path(), "ob(base=own(eager=true))", grown()));
}

#[test]
fn a_users_detector_and_its_revision_make_new_jobs() {
    #[derive(Clone)]
    struct Always;

    impl Detector for Always {
        fn update(&mut self, _value: f64) -> Signal {
            Signal::Drift
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let own = |revision| Some(Method::detector("none", "", |_| Always).revision(revision));
    let computed = [None, own(0), own(0), own(1), None]
        .map(|detector| is_computed(folder.path(), "lb(size=2, detector=none)", detector));
    assert_eq!(computed, [true, true, false, true, false]);
}
