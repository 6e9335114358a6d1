//! One suite over every registered learner: the contract, clause by clause.

use super::sample::{Sample, defaults, specs};
use crate::contract::listen;
use crate::kernel::with_each_instruction_set;
use crate::random::Rng;
use crate::{
    Block, Feature, Registry, Row, Schema, Signal, StateReader, StateWriter, predicted_class,
};

fn assert_valid(spec: &str, classes: usize, probabilities: &[f64]) {
    for row in probabilities.chunks(classes) {
        let sum: f64 = row.iter().sum();
        let in_range = row.iter().all(|probability| (0.0..=1.0).contains(probability));
        assert!(in_range && (sum == 0.0 || (sum - 1.0).abs() < 1e-9), "{spec}: {row:?}");
    }
}

const ROWS: usize = 1100;

#[test]
fn probabilities_are_finite_and_sum_to_one_or_there_is_no_vote() {
    // Some rows weigh nothing, and `kue` needs a thousand that do.
    let sample = Sample::mixed(ROWS + 100).weighted();
    for spec in specs() {
        let outcome = sample.outcome(spec);
        assert_eq!(outcome[..3], [0.0; 3], "{spec} votes untrained");
        assert_valid(spec, 3, &outcome);
        assert!(outcome.iter().any(|&probability| probability > 0.0), "{spec} never votes");
    }
}

#[test]
fn every_method_that_reads_features_learns_an_easy_stream() {
    // The classes overlap, since `lnse_moa` gives no vote after a block with no mistake.
    let sample = Sample::new(Schema::numeric(8, 3), ROWS, |rng, _, label, feature| {
        0.25 * rng.normal() + 0.4 * f64::from(feature % 3 == label)
    });
    for spec in defaults().into_iter().filter(|spec| !["no_change", "majority"].contains(spec)) {
        let outcome = sample.outcome(spec);
        let late = outcome.chunks(3).zip(&sample.labels).skip(ROWS - 100);
        let right = late.filter(|&(vote, &label)| predicted_class(vote) == label as usize).count();
        assert!(right > 60, "{spec}: {right} of 100");
    }
}

#[test]
fn blocks_steps_and_separate_calls_agree_and_predicting_changes_nothing() {
    let sample = Sample::mixed(ROWS).weighted();
    for spec in specs() {
        let expected = sample.outcome(spec);
        let [mut apart, mut fused, mut blocks] = [(); 3].map(|()| sample.learner(spec, 1));
        let mut vote = [f64::NAN; 3];
        for (row, expected) in sample.block().rows().zip(expected.chunks(3)) {
            apart.predict(row.features, &mut vote);
            assert_eq!(vote, expected, "{spec}: predict");
            apart.predict(&sample.features[..7], &mut vote);
            apart.learn(row.features, row.label, row.weight);
            fused.step(row.features, row.label, row.weight, &mut vote);
            assert_eq!(vote, expected, "{spec}: step");
        }
        let pieces =
            sample.block().pieces(37).flat_map(|piece| sample.run_part(&mut *blocks, piece));
        assert!(pieces.eq(expected), "{spec}: short blocks");
        assert_eq!(apart.model_bytes(), blocks.model_bytes(), "{spec}");
    }
}

/// Numeric streams with no missing value, which take faster paths than [`Sample::mixed`] does. The
/// second is wide and sparse, and has many classes.
fn complete_samples() -> [Sample; 2] {
    let narrow = Sample::new(Schema::numeric(5, 2), 2 * ROWS, |rng, row, label, feature| {
        0.4 * rng.normal() + 0.4 * f64::from((feature + row / 700) % 3 == label)
    });
    let sparse = Sample::new(Schema::numeric(75, 9), 300, |rng, row, label, feature| {
        let is_on = (feature / 8 + row) % 3 == 0;
        if is_on { rng.uniform() + f64::from(feature % 9 == label) } else { 0.0 }
    });
    [narrow.weighted(), sparse.weighted()]
}

#[test]
fn on_complete_rows_blocks_agree_with_separate_calls_on_every_instruction_set() {
    for sample in complete_samples() {
        for spec in specs() {
            let expected = sample.outcome_apart(spec);
            let outcomes = with_each_instruction_set(|| sample.outcome(spec));
            assert!(outcomes.iter().all(|outcome| *outcome == expected), "{spec}");
        }
    }
}

#[test]
fn blocks_give_the_alarms_that_asking_after_each_row_does() {
    let sample = Sample::mixed(ROWS).weighted();
    let mut alarmed = 0;
    for spec in specs() {
        let [mut singly, mut blocks] = [(); 2].map(|()| sample.learner(spec, 1));
        let has_detector = singly.take_alarm().is_some();
        let learn = |row: Row<'_>| {
            singly.learn(row.features, row.label, row.weight);
            let signal = singly.take_alarm();
            assert_eq!(signal.is_some(), has_detector, "{spec}");
            signal.unwrap_or_default()
        };
        let expected = Vec::from_iter(sample.block().rows().map(learn));
        let mut step = |piece: Block<'_>| _ = sample.run_part(&mut *blocks, piece);
        let heard = sample.block().pieces(300).flat_map(|piece| listen(piece, &mut step));
        assert!(Vec::from_iter(heard) == expected, "{spec}");
        alarmed += usize::from(expected.contains(&Signal::Drift));
    }
    assert!(alarmed > 15, "{alarmed}");
}

#[test]
fn a_row_of_weight_zero_leaves_no_trace() {
    let sample = Sample::mixed(ROWS);
    for spec in specs() {
        let (mut learner, mut vote) = (sample.learner(spec, 1), [0.0; 3]);
        for (row, expected) in sample.block().rows().zip(sample.outcome(spec).chunks(3)) {
            learner.learn(row.features, 2 - row.label, 0.0);
            learner.step(row.features, row.label, 1.0, &mut vote);
            assert_eq!(vote, expected, "{spec}");
        }
    }
}

#[test]
fn a_seed_repeats_and_another_differs_exactly_where_the_method_is_random() {
    let (sample, registry) = (Sample::mixed(ROWS), Registry::builtin());
    for spec in specs() {
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let (mut learner, mut state) = (sample.learner(spec, seed), Vec::new());
            let outcome = sample.run(&mut *learner);
            learner.save(&mut StateWriter::new(&mut state)).unwrap();
            (outcome, state)
        });
        assert!(first == again, "{spec}");
        if registry.is_random(&registry.parse(spec).unwrap()) {
            // The state counts too, since the random member of a `blast` may never get to vote.
            assert!(first != other, "{spec}");
        } else {
            assert!(first.0 == other.0, "{spec}");
        }
    }
}

#[test]
fn neither_threads_nor_the_instruction_set_change_a_bit() {
    let sample = Sample::mixed(ROWS).weighted();
    let pools =
        [2, 7].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for spec in specs() {
        let mut outcomes = with_each_instruction_set(|| sample.outcome(spec));
        outcomes.extend(pools.iter().map(|pool| pool.install(|| sample.outcome(spec))));
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{spec}");
    }
}

#[test]
fn complete_rows_of_every_shape_give_the_same_bits_in_blocks_as_apart_on_any_instruction_set() {
    let growth = "grace_period=30, tie_threshold=0.9";
    let trees = ["ht", "rht", "hot", "hat"].map(|name| format!("{name}({growth})"));
    let others = ["nb", "perceptron", "sgd", "sgd(loss=log)", "arf(size=1)", "knn(window=40)"];
    for (width, classes) in (1..22).flat_map(|width| [(width, 2), (width, 3 + width % 9)]) {
        let value = |rng: &mut Rng, _, label, at| rng.normal() + f64::from(at % classes == label);
        let sample = Sample::new(Schema::numeric(width, classes), 250, value).weighted();
        let specs = || trees.iter().map(String::as_str).chain(others);
        let expected = Vec::from_iter(specs().map(|spec| sample.outcome_apart(spec)));
        for found in
            with_each_instruction_set(|| Vec::from_iter(specs().map(|s| sample.outcome(s))))
        {
            for ((found, expected), spec) in found.iter().zip(&expected).zip(specs()) {
                assert!(found == expected, "{spec}: {width} features, {classes} classes");
            }
        }
    }
}

#[test]
fn later_labels_change_no_prediction_up_to_and_including_their_first_row() {
    let sample = Sample::mixed(ROWS);
    for first in [499, 700] {
        let mut changed = Sample::mixed(ROWS);
        changed.labels[first..].iter_mut().for_each(|label| *label = (*label + 1) % 3);
        let same = 3 * (first + 1);
        assert!(
            changed.outcome("no_change")[same..][..3] != sample.outcome("no_change")[same..][..3]
        );
        for spec in specs() {
            assert!(changed.outcome(spec)[..same] == sample.outcome(spec)[..same], "{spec}");
        }
    }
}

#[test]
fn a_clone_and_a_restored_learner_go_on_like_the_original() {
    let sample = Sample::mixed(ROWS).weighted();
    let (before, after) = (sample.block().slice(0..730), sample.block().slice(730..ROWS));
    for spec in specs() {
        let (mut original, mut restored, mut bytes) =
            (sample.learner(spec, 1), sample.learner(spec, 1), Vec::new());
        sample.run_part(&mut *original, before);
        original.save(&mut StateWriter::new(&mut bytes)).unwrap();
        let cut_off =
            sample.learner(spec, 1).restore(&mut StateReader::new(&mut &bytes[..bytes.len() - 1]));
        assert!(cut_off.is_err(), "{spec}");
        restored.restore(&mut StateReader::new(&mut bytes.as_slice())).unwrap();
        let mut clone = original.clone();
        let expected = sample.run_part(&mut *original, after);
        assert!(sample.run_part(&mut *clone, after) == expected, "{spec}: clone");
        assert!(sample.run_part(&mut *restored, after) == expected, "{spec}: restored");
        assert_eq!(restored.model_bytes(), original.model_bytes(), "{spec}");
    }
}

#[test]
fn awkward_streams_give_valid_probabilities() {
    let noisy = |rng: &mut Rng, label: usize| rng.normal() + label as f64;
    let units = [1e-100, 1e-30, 1.0, 1e30, 1e100];
    let nominal = Schema::new(vec![Feature::Nominal(1), Feature::Nominal(4)], 3);
    let samples = [
        Sample::new(Schema::numeric(3, 2), 520, |_, _, _, feature| feature as f64),
        Sample::new(Schema::numeric(3, 2), 520, |_, _, _, _| f64::NAN),
        Sample::new(Schema::numeric(1, 2), 520, |rng, _, label, _| noisy(rng, label)),
        Sample::new(nominal, 520, |rng, _, label, feature| {
            (feature * (label + rng.below(2))) as f64
        }),
        Sample::new(Schema::numeric(2, 1), 520, |rng, _, _, _| rng.normal()),
        Sample::new(Schema::numeric(500, 2), 260, |rng, _, label, _| noisy(rng, label)),
        Sample::new(Schema::numeric(5, 2), 520, |rng, _, label, at| units[at] * noisy(rng, label)),
        Sample::new(Schema::numeric(2, 2), 520, |rng, row, label, _| {
            units[row / 104] * noisy(rng, label)
        }),
    ];
    for sample in &samples {
        specs()
            .into_iter()
            .for_each(|spec| assert_valid(spec, sample.schema.classes(), &sample.outcome(spec)));
    }
}

#[test]
fn rescaling_a_column_does_not_change_naive_bayes() {
    let in_units = |unit: f64| {
        let value =
            |rng: &mut Rng, _, label: usize, at| [unit, 1.0][at] * (rng.normal() + label as f64);
        Sample::new(Schema::numeric(2, 3), 300, value).outcome("nb")
    };
    let plain = in_units(1.0);
    for unit in [1e-100, 1e-7, 1e100] {
        // By the thirtieth row every class has a variance.
        let mut pairs = in_units(unit).into_iter().zip(&plain).skip(3 * 30);
        assert!(pairs.all(|(scaled, plain)| (scaled - plain).abs() < 1e-9), "{unit}");
    }
}

#[test]
fn a_canonical_spec_reads_back_as_itself() {
    let registry = Registry::builtin();
    for spec in specs() {
        let parsed = registry.parse(spec).unwrap();
        assert_eq!(registry.parse(&parsed.to_string()), Ok(parsed));
    }
}
