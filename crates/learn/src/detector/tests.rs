use super::adwin::BUCKETS_TO_MERGE;
use super::error_adwin::ErrorAdwin;
use crate::random::Rng;
use crate::tests::sample::Sample;
use crate::{Method, Registry, Signal, StateReader, StateWriter, Window};

/// The rows at which a detector reports a drift, when the mean moves at row 3,000.
fn drifts(spec: &str, before: f64, after: f64, draw: fn(&mut Rng, f64) -> f64) -> Vec<usize> {
    let (mut detector, mut rng) = (Registry::builtin().detector(spec).unwrap(), Rng::new(1));
    let mean = |row| if row < 3000 { before } else { after };
    (0..6000).filter(|&row| detector.update(draw(&mut rng, mean(row))) == Signal::Drift).collect()
}

fn mistake(rng: &mut Rng, rate: f64) -> f64 {
    rng.chance(rate).into()
}

fn loss(rng: &mut Rng, mean: f64) -> f64 {
    mean + 0.3 * (rng.uniform() - 0.5)
}

#[test]
fn every_detector_reports_a_rise_soon_and_ignores_a_fall() {
    // These three detectors raise false alarms on a steady error rate too.
    let eager = ["eddm", "rddm", "hddm_w"];
    for spec in eager {
        let is_soon = |rows: Vec<usize>| rows.iter().any(|row| (3000..3400).contains(row));
        assert!(is_soon(drifts(spec, 0.2, 0.6, mistake)), "{spec}");
        assert!(!is_soon(drifts(spec, 0.6, 0.2, mistake)), "{spec}");
    }
    let is_tested = |name: &&str| !["none", "periodic"].contains(name) && !eager.contains(name);
    for spec in Registry::builtin().detector_names().filter(is_tested) {
        for draw in [mistake, loss] {
            let rise = drifts(spec, 0.2, 0.6, draw);
            assert!((3000..3400).contains(&rise[0]), "{spec}: {rise:?}");
            let mut fall = drifts(spec, 0.6, 0.2, draw);
            // Before the fall, mistakes are noisy enough for false alarms in fhddm's short window.
            fall.retain(|&row| spec != "fhddm" || row >= 3000);
            assert_eq!(fall, [0; 0], "{spec}");
        }
    }
    // Losses vary far less than mistakes, so they raise no false alarm.
    assert_eq!(drifts("fhddm", 0.6, 0.2, loss), [0; 0]);
    assert_eq!(drifts("periodic(period=2500)", 0.0, 1.0, mistake), [2499, 4999]);
    assert_eq!(drifts("none", 0.0, 1.0, mistake), [0; 0]);
}

#[test]
fn every_detector_goes_on_from_its_saved_state() {
    let registry = Registry::builtin();
    for name in registry.detector_names() {
        let [mut original, mut restored] = [(); 2].map(|()| registry.detector(name).unwrap());
        let (mut rng, mut bytes) = (Rng::new(1), Vec::new());
        for _ in 0..1000 {
            original.update(loss(&mut rng, 0.2));
        }
        original.save(&mut StateWriter::new(&mut bytes)).unwrap();
        restored.restore(&mut StateReader::new(&mut bytes.as_slice())).unwrap();
        for value in (0..1000).map(|_| loss(&mut rng, 0.7)) {
            assert_eq!(original.update(value), restored.update(value), "{name}");
        }
    }
}

/// The signals for outcomes in which `x` is a mistake: `.` is quiet, `w` a warning and `D` a drift.
fn signals(spec: &str, outcomes: &str) -> String {
    let mut detector = Registry::builtin().detector(spec).unwrap();
    let signal = |outcome| ['.', 'w', 'D'][detector.update(f64::from(outcome == 'x')) as usize];
    outcomes.chars().map(signal).collect()
}

#[test]
fn worked_examples_raise_their_alarms() {
    // The distances 4, 4, 4, 1, 1, 1 and 1 score 4, 4, 4, 5.85, 5.74, 5.5 and 5.26.
    assert_eq!(signals("eddm(min_errors=2)", "...x...x...xxxxx"), "..............wD");
    // The best rate is 0.25 ± 0.217, and with its deviation the rate is then 0.62, 0.70, 0.76, 0.80.
    assert_eq!(signals("ddm(min_rows=4, level=2.5)", "x...xxxx"), ".....wwD");
    let rddm = "rddm(min_rows=4, level=9, warning_level=2, warning_rows=3)";
    assert_eq!(signals(rddm, "x...xxxxx"), ".....wwwD");
    // After each of the three mistakes, the cumulative sum is 0.75, 1.35 and 1.85.
    assert_eq!(signals("cusum(delta=0, threshold=1.5, min_rows=1)", "...xxx"), ".....D");
    // The Hoeffding bound for this window is 0.54.
    assert_eq!(signals("fhddm(window=4, delta=0.1)", "....x.xx"), ".......D");
}

#[test]
fn a_detector_shows_the_error_rate_that_raised_its_alarm_and_then_starts_afresh() {
    let mut detector = Registry::builtin().detector("periodic(period=2)").unwrap();
    let windows = [1.0, 0.0, 1.0].map(|value| (detector.update(value), detector.window().unwrap()));
    let (one, two) = (Window::new(1, 1.0), Window::new(2, 1.0));
    assert_eq!(windows, [(Signal::Quiet, one), (Signal::Drift, two), (Signal::Quiet, one)]);
}

/// Takes one step of ADWIN as published, on buckets that keep all their values, oldest first.
fn plain_step(buckets: &mut Vec<Vec<f64>>, value: f64, search: bool) {
    buckets.push(vec![value]);
    let is_full = |run: &[Vec<f64>]| run[0].len() == run[BUCKETS_TO_MERGE - 1].len();
    while let Some(at) = buckets.windows(BUCKETS_TO_MERGE).position(is_full) {
        let newer = buckets.remove(at + 1);
        buckets[at].extend(newer);
    }
    let has_cut = |buckets: &[Vec<f64>]| {
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let all = buckets.concat();
        let centre = mean(&all);
        let variance = mean(&Vec::from_iter(all.iter().map(|value| (value - centre).powi(2))));
        let d = (2.0 * (all.len() as f64).ln() / 0.002).ln();
        (1..buckets.len()).any(|at| {
            let (old, new) = all.split_at(buckets[..at].iter().map(Vec::len).sum());
            let m = 1.0 / (old.len() as f64 - 4.0) + 1.0 / (new.len() as f64 - 4.0);
            let bound = (2.0 * m * variance * d).sqrt() + 2.0 / 3.0 * d * m;
            old.len().min(new.len()) > 6 && (mean(old) - mean(new)).abs() > bound
        })
    };
    while search && has_cut(buckets) {
        buckets.remove(0);
    }
}

fn shifting_mean(row: usize) -> f64 {
    [0.1, 0.3, 0.0, 0.9, 0.7][row / 1500 % 5]
}

#[test]
fn adwins_window_is_that_of_the_plain_algorithm() {
    for draw in [mistake, loss] {
        let mut adwin = Registry::builtin().detector("adwin").unwrap();
        let (mut buckets, mut rng) = (Vec::new(), Rng::new(1));
        for row in 1..=10_000 {
            let value = draw(&mut rng, shifting_mean(row));
            adwin.update(value);
            plain_step(&mut buckets, value, row % 32 == 0);
            let (window, values) = (adwin.window().unwrap(), buckets.concat());
            assert_eq!(window.rows(), values.len());
            assert!((window.sum - values.iter().sum::<f64>()).abs() < 1e-9);
        }
        assert!(adwin.window().unwrap().rows() < 3000);
    }
}

#[test]
fn the_adwin_for_errors_answers_as_the_general_one() {
    let mut general = Registry::builtin().detector("adwin").unwrap();
    let (mut special, mut rng) = (ErrorAdwin::new(0.002), Rng::new(1));
    for wrong in (0..50_000).map(|row| rng.chance(shifting_mean(row))) {
        assert_eq!(special.error_rose(wrong), general.update(wrong.into()) == Signal::Drift);
        assert_eq!(Some(special.window), general.window());
    }
}

#[test]
fn a_users_detector_takes_its_namesakes_place_in_every_method() {
    let (sample, mut registry) = (Sample::mixed(2000), Registry::builtin());
    let delta = crate::Param::fraction("delta", 0.002, "");
    registry.register(Method::detector("adwin", "", |_| super::none::Never).params([delta]));
    for (spec, without) in [
        ("hat(grace_period=20, tie_threshold=0.4, detector=adwin)", "detector=none"),
        ("arf(size=3, detect=before, warning=adwin, drift=adwin)", "warning=none, drift=none"),
        ("lb(size=3, detect=before, detector=adwin)", "detector=none"),
        ("axgb(size=3, max_window=50, detector=adwin)", "detector=none"),
    ] {
        let replaced = sample.run(&mut *registry.learner(spec, &sample.schema, 1).unwrap());
        let blind = spec.replace(&without.replace("none", "adwin"), without);
        assert!(replaced == sample.outcome(&blind) && replaced != sample.outcome(spec), "{spec}");
    }
}
