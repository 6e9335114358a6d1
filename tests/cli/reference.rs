//! The methods against MOA's results and the paper's, on real streams.

use std::collections::{BTreeMap, BTreeSet};

use smile_bench::{Registry, Signal};

use crate::support::{Sandbox, data_dir};

/// The accuracy, in percent, of each spec on a stream of the data folder.
fn accuracies(dataset: &str, scale: &str, specs: &[&str], seed: u32) -> Vec<f64> {
    let mut paths =
        ["csv", "arff"].into_iter().map(|end| data_dir().join(format!("{dataset}.{end}")));
    let path = paths.find(|path| path.exists()).unwrap_or_else(|| panic!("no {dataset}"));
    let seed = seed.to_string();
    let mut args =
        vec!["eval", path.to_str().unwrap(), "--scale", scale, "--seed", &seed, "--json"];
    args.extend(specs.iter().flat_map(|spec| ["-m", spec]));
    let runs = Sandbox::new().smile(&args).succeeds().json_lines();
    assert_eq!(runs.len(), specs.len());
    runs.iter().map(|run| 100.0 * run["accuracy"].as_f64().unwrap()).collect()
}

fn on_insects(specs: &[&str], seed: u32) -> Vec<f64> {
    accuracies("insects-gradual", "minmax", specs, seed)
}

fn mean_on_insects(spec: &str, seeds: u32) -> f64 {
    (1..=seeds).map(|seed| on_insects(&[spec], seed)[0]).sum::<f64>() / f64::from(seeds)
}

#[derive(serde::Deserialize)]
struct Reference {
    dataset: String,
    scale: String,
    spec: String,
    accuracy: f64,
    tolerance: f64,
}

/// Returns a reference table's spec with the parameters that repeat the program's quirks.
fn with_quirks(spec: &str) -> &str {
    match spec {
        "perceptron(rng=java)" => "perceptron(rng=java, scale=none)",
        "sgd(multiclass=binary)" => "sgd(multiclass=binary, scale=none)",
        "arf(size=30)" => "arf(size=30, feature_draws=shared)",
        "ozaboost(size=10)" => "ozaboost(size=10, unfit=stop)",
        "uob(size=10)" => "uob(size=10, min_share=0)",
        "kue(size=10)" => "kue(size=10, score=whole)",
        "blast" => {
            "blast(pool=[nb, perceptron(scale=none), sgd(multiclass=binary, scale=none), \
             knn(scale=range), ht])"
        }
        _ => spec,
    }
}

fn assert_every_row_holds(file: &str, streams: usize) {
    let mut by_stream: BTreeMap<_, Vec<Reference>> = BTreeMap::new();
    let mut table = csv::Reader::from_path(data_dir().join("../reference").join(file)).unwrap();
    for row in table.deserialize::<Reference>().map(Result::unwrap) {
        by_stream.entry((row.dataset.clone(), row.scale.clone())).or_default().push(row);
    }
    assert!(by_stream.len() >= streams);
    let mut misses = Vec::new();
    for ((dataset, scale), rows) in &by_stream {
        let specs: Vec<&str> = rows.iter().map(|row| with_quirks(&row.spec)).collect();
        for (row, ours) in rows.iter().zip(accuracies(dataset, scale, &specs, 1)) {
            if (ours - row.accuracy).abs() > row.tolerance {
                misses.push(format!("{dataset}, {}: {ours:.4} against {}", row.spec, row.accuracy));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
#[ignore = "needs the real streams and MOA's results"]
fn the_papers_learners_are_within_tolerance_of_moa() {
    assert_every_row_holds("moa.csv", 8);
}

#[test]
#[ignore = "needs the real streams and MOA's results"]
fn the_modern_rivals_are_within_tolerance_of_moa() {
    assert_every_row_holds("moa-rivals.csv", 8);
}

#[test]
#[ignore = "needs the real streams and the results of MOA and its add-ons"]
fn the_further_rivals_are_within_tolerance_of_their_authors_programs() {
    assert_every_row_holds("moa-more.csv", 7);
}

#[test]
#[ignore = "needs the real streams and MOA's results"]
fn sgbt_and_sam_knn_are_within_tolerance_of_moa() {
    assert_every_row_holds("moa-sgbt-sam-knn.csv", 6);
}

#[test]
#[ignore = "needs the real streams"]
fn a_plain_name_is_the_method_at_full_strength() {
    let plain =
        [("noaa", "perceptron", 75.0), ("gas", "perceptron", 91.0), ("outdoor", "uob", 35.0)];
    for (dataset, spec, least) in plain {
        let accuracy = accuracies(dataset, "none", &[spec], 1)[0];
        assert!(accuracy >= least, "{spec} on {dataset}: {accuracy}");
    }
}

#[test]
#[ignore = "needs the reference alarms"]
fn the_detectors_raise_exactly_the_reference_alarms() {
    let open = |name| csv::Reader::from_path(data_dir().join("../reference/detectors").join(name));
    let mut errors = open("errors.csv").unwrap();
    let names = errors.headers().unwrap().clone();
    let errors: Vec<Vec<f64>> = errors.deserialize().map(Result::unwrap).collect();
    let expected: BTreeSet<(String, String, usize, String)> =
        open("alarms.csv").unwrap().deserialize().map(Result::unwrap).collect();
    let mut found = BTreeSet::new();
    for spec in BTreeSet::from_iter(expected.iter().map(|alarm| &alarm.1)) {
        for (column, name) in names.iter().enumerate() {
            let (mut detector, mut before) =
                (Registry::builtin().detector(spec).unwrap(), Signal::Quiet);
            for (row, values) in (1..).zip(&errors) {
                let signal = detector.update(values[column]);
                if signal == Signal::Drift || (signal == Signal::Warning && before != signal) {
                    let kind = format!("{signal:?}").to_lowercase();
                    found.insert((name.to_owned(), spec.clone(), row, kind));
                }
                before = signal;
            }
        }
    }
    let differences = Vec::from_iter(found.symmetric_difference(&expected));
    assert!(expected.len() > 5000 && differences.is_empty(), "{differences:?}");
}

#[test]
#[ignore = "needs insects-gradual"]
fn the_base_learners_and_axgb_give_the_published_figures() {
    let published = [
        ("nb", 53.6273, 0.1),
        ("perceptron(rng=java)", 70.1946, 0.1),
        ("sgd(multiclass=binary)", 16.6708, 0.1),
        ("ht", 60.6087, 0.1),
        ("rht(rng=java)", 46.3354, 0.1),
        ("hot", 60.6087, 0.1),
        ("hat(rng=java)", 61.7019, 0.1),
        ("axgb(combine=first_positive)", 56.85, 1.0),
        // This figure is not the paper's. It comes from the same algorithm with the xgboost package
        // fitting the trees.
        ("axgb", 65.04, 1.0),
    ];
    let ours = on_insects(&published.map(|(spec, ..)| spec), 1);
    for ((spec, accuracy, tolerance), ours) in published.into_iter().zip(ours) {
        assert!((ours - accuracy).abs() <= tolerance, "{spec}: {ours} against {accuracy}");
    }
}

#[test]
#[ignore = "needs insects-gradual"]
fn smile_and_smile_ga_average_near_the_published_figures() {
    let (smile, smile_ga) = (mean_on_insects("smile", 10), mean_on_insects("smile_ga", 5));
    assert!((smile - 60.17).abs() <= 2.0, "{smile}");
    assert!((smile_ga - 70.80).abs() <= 1.5, "{smile_ga}");
}

#[test]
#[ignore = "needs insects-gradual"]
fn smile_plus_averages_eighty() {
    let accuracy = mean_on_insects("smile_plus", 5);
    assert!(accuracy >= 80.0, "{accuracy}");
}
