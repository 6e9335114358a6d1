use super::registry::{build, parse};
use super::*;
use crate::Row;
use crate::random::Rng;
use crate::stream::{DataCache, Dataset, Format, Source, StreamRequest};

fn load(source: Source) -> Dataset {
    Dataset::load(&StreamRequest::new(source), &DataCache::offline()).unwrap()
}

fn stream(spec: &str) -> Dataset {
    load(Source::generator(spec).unwrap())
}

/// The share of the rows in `range` for which `test` holds.
fn share(dataset: &Dataset, range: std::ops::Range<usize>, test: impl Fn(&Row) -> bool) -> f64 {
    dataset.block(range.clone()).rows().filter(test).count() as f64 / range.len() as f64
}

fn small_specs(seed: u64) -> Vec<String> {
    let spec = |name| match name {
        "chain" => {
            format!("chain(parts=[agrawal(rows=400), led(rows=400)], drift=gradual, seed={seed})")
        }
        "imbalance" => format!("imbalance(source=rbf(rows=600), shares=[9, 1], seed={seed})"),
        _ => format!("{name}(rows=600, seed={seed})"),
    };
    generators().map(|generator| spec(generator.name)).collect()
}

#[test]
fn a_seed_repeats_and_different_seeds_differ() {
    for (spec, other) in small_specs(1).iter().zip(small_specs(2)) {
        assert_eq!(stream(spec).fingerprint(), stream(spec).fingerprint(), "{spec}");
        assert_ne!(stream(spec).fingerprint(), stream(&other).fingerprint(), "{spec}");
    }
}

#[test]
fn released_specs_keep_their_rows() {
    for (spec, fingerprint) in [
        ("sea(rows=500)", "e62a075d03e415b8"),
        ("hyperplane(rows=5000, drifting=10, reversal=0.5)", "64a3331ae219cb77"),
        ("rbf(rows=500, classes=7, centroids=3, speed=0.01)", "c622ce8209dd1f52"),
        ("agrawal(rows=500)", "e32c57683ae50b5c"),
        ("led(rows=500, shift=3)", "d3b2ae877c327b67"),
        ("sine(rows=500)", "9eb3d460a6b4fdf3"),
        ("random_tree(rows=500)", "5638b3e13722e3c8"),
        ("waveform(rows=500)", "d7b7b60ce5369f94"),
        (
            "chain(parts=[hyperplane(rows=900), rbf(rows=900)], drift=gradual, cycles=3)",
            "252cb90322b55c63",
        ),
        (
            "chain(parts=[led(rows=90), chain(parts=[rbf(rows=90), sea(rows=90)])], cycles=2)",
            "70d51051de6bc200",
        ),
    ] {
        assert_eq!(&stream(spec).fingerprint()[..16], fingerprint, "{spec}");
    }
}

#[test]
fn released_specs_keep_the_text_by_which_results_are_merged() {
    let text = |spec| Source::generator(spec).unwrap().to_string();
    for spec in [
        "chain(parts=[led, rbf, hyperplane])",
        "chain(parts=[led(swapped=0), rbf(assign=turns), hyperplane(reversal_rows=1000)])",
    ] {
        assert_eq!(
            text(spec),
            "chain(parts=[led(rows=100000, noise=0.1, irrelevant=17, shift=0, seed=1), \
             rbf(rows=100000, features=10, classes=2, centroids=50, drifting=100000, speed=0.0001, seed=1), \
             hyperplane(rows=100000, features=10, drifting=2, speed=0.001, reversal=0.1, noise=0.05, seed=1)], \
             drift=abrupt, width=1000, cycles=1, seed=1)"
        );
    }
    assert_ne!(text("led(swapped=1)"), text("led"));
}

#[test]
fn every_generator_reads_back_from_every_format_as_the_same_stream() {
    for spec in small_specs(1) {
        let generated = stream(&spec);
        for format in [Format::Csv, Format::Arff, Format::Parquet] {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            format.write(&generated, &mut file).unwrap();
            let read = load(Source::File(file.path().to_owned()));
            assert_eq!(read.fingerprint(), generated.fingerprint(), "{spec} as {format:?}");
            assert_eq!(
                read.metadata().columns,
                generated.metadata().columns,
                "{spec} as {format:?}"
            );
        }
    }
}

#[test]
fn sea_changes_its_threshold_at_its_change_points_and_flips_a_tenth() {
    let dataset = stream("sea(rows=40000)");
    assert_eq!(dataset.change_points(), [10_000, 20_000, 30_000]);
    let clean = stream("sea(rows=40000, noise=0)");
    for (stretch, threshold) in [8.0, 9.0, 7.0, 9.5].into_iter().enumerate() {
        let rows = stretch * 10_000..(stretch + 1) * 10_000;
        let obeys =
            |row: &Row| (row.features[0] + row.features[1] <= threshold) == (row.label == 1);
        assert_eq!(share(&clean, rows.clone(), obeys), 1.0);
        assert!((share(&dataset, rows, obeys) - 0.9).abs() < 0.012);
    }
}

#[test]
fn a_hyperplane_is_balanced_and_turns_only_with_speed() {
    let [still, turning] = [0.0, 0.001]
        .map(|speed| stream(&format!("hyperplane(rows=10000, noise=0, speed={speed})")));
    let labels = [&still, &turning].map(|dataset| dataset.block(0..10_000).labels());
    let differing =
        |rows: std::ops::Range<usize>| rows.filter(|&row| labels[0][row] != labels[1][row]).count();
    assert!(differing(0..100) < 10 && differing(9000..10_000) > 200);
    assert!((share(&turning, 0..10_000, |row| row.label == 1) - 0.5).abs() < 0.02);
}

#[test]
fn rbf_has_every_class_and_its_clouds_move_at_their_speed() {
    assert!(
        stream("rbf(rows=20000, features=33, classes=24)")
            .metadata()
            .class_counts
            .iter()
            .all(|&rows| rows > 0)
    );
    let [still, moving] = [0.0, 1e-6].map(|speed| stream(&format!("rbf(rows=101, speed={speed})")));
    let pairs = still.block(100..101).features().iter().zip(moving.block(100..101).features());
    let distance = pairs.map(|(from, to)| (to - from).powi(2)).sum::<f64>().sqrt();
    assert!((distance - 1e-4).abs() < 1e-12, "{distance}");
}

#[test]
fn led_lights_as_many_segments_as_each_digit_has() {
    let dataset = stream("led(rows=500, noise=0, irrelevant=2, shift=2)");
    let lit = [6.0, 2.0, 5.0, 5.0, 4.0, 5.0, 6.0, 3.0, 7.0, 6.0];
    assert_eq!(
        share(&dataset, 0..500, |row| row.features[2..].iter().sum::<f64>() == lit[row.label]),
        1.0
    );
}

#[test]
fn waveform_has_unit_noise_around_the_mean_of_two_waves() {
    let dataset = stream("waveform(rows=30000, irrelevant=1)");
    let mean = |class, value: &dyn Fn(&[f64]) -> f64| {
        let rows = dataset.block(0..30_000).rows().filter(|row| row.label == class);
        rows.map(|row| value(row.features)).sum::<f64>()
            / dataset.metadata().class_counts[class] as f64
    };
    for (class, heights) in
        [[3.0, 2.0, 3.0], [4.0, 4.0, 1.0], [1.0, 4.0, 4.0]].into_iter().enumerate()
    {
        for (position, height) in [6, 10, 14].into_iter().zip(heights) {
            assert!((mean(class, &|row| row[position]) - height).abs() < 0.1, "{class} {position}");
        }
        assert!((mean(class, &|row| row[21] * row[21]) - 1.0).abs() < 0.06);
    }
}

#[test]
fn a_random_tree_gives_equal_rows_equal_labels() {
    let dataset = stream("random_tree(rows=2000, numeric=0, nominal=3, categories=3, classes=4)");
    let mut seen = std::collections::BTreeMap::new();
    for row in dataset.block(0..2000).rows() {
        assert_eq!(*seen.entry(format!("{:?}", row.features)).or_insert(row.label), row.label);
    }
    assert_eq!(seen.values().collect::<std::collections::BTreeSet<_>>().len(), 4);
}

#[test]
fn a_chain_drifts_abruptly_gradually_or_again_and_again() {
    let chain = |options| {
        stream(&format!(
            "chain(parts=[sine(rows=4000, functions=[1]), sine(rows=4000, functions=[2])], {options})"
        ))
    };
    let is_second = |row: &Row| (row.features[1] < libm::sin(row.features[0])) == (row.label == 0);
    let recurring = chain("cycles=2");
    assert_eq!(recurring.change_points(), [4000, 8000, 12_000]);
    let shares =
        [0, 4000, 8000, 12_000].map(|start| share(&recurring, start..start + 4000, is_second));
    assert_eq!(shares, [0.0, 1.0, 0.0, 1.0]);
    assert_ne!(recurring.block(0..9).features(), recurring.block(8000..8009).features());
    let gradual = chain("drift=gradual, width=4000");
    for (start, expected) in [(0, 0.0), (2000, 0.25), (4000, 0.75), (6000, 1.0)] {
        assert!((share(&gradual, start..start + 2000, is_second) - expected).abs() < 0.04);
    }
}

#[test]
fn a_chain_of_unlike_parts_has_missing_values_and_keeps_their_change_points() {
    let dataset = stream("chain(parts=[led(rows=10, irrelevant=0), sea(rows=40)])");
    assert_eq!((dataset.schema().width(), dataset.schema().classes()), (10, 10));
    assert_eq!(dataset.metadata().missing, 10 * 3 + 40 * 7);
    assert_eq!(dataset.change_points(), [10, 20, 30, 40]);
}

#[test]
fn led_swaps_segments_with_irrelevant_features_before_it_shifts() {
    let [plain, swapped] = ["", "swapped=3, shift=1"]
        .map(|options| stream(&format!("led(irrelevant=4, rows=50, {options})")));
    for (plain, swapped) in plain.block(0..50).rows().zip(swapped.block(0..50).rows()) {
        let moved = [11, 8, 9, 10, 4, 5, 6, 7, 1, 2, 3].map(|number| plain.features[number - 1]);
        assert_eq!((swapped.features, swapped.label), (&moved[..], plain.label));
    }
}

#[test]
fn rbf_can_give_each_of_its_clouds_a_uniformly_random_class() {
    let [turns, random] = ["turns", "random"]
        .map(|assign| stream(&format!("rbf(rows=200, classes=5, assign={assign})")));
    assert_eq!(turns.block(0..200).features(), random.block(0..200).features());
    assert_ne!(turns.block(0..200).labels(), random.block(0..200).labels());
    let mut counts = [0_usize; 3];
    for seed in 1..=300 {
        let one =
            stream(&format!("rbf(rows=5, classes=3, centroids=1, assign=random, seed={seed})"));
        counts[one.metadata().class_counts.iter().position(|&rows| rows == 5).unwrap()] += 1;
    }
    assert!(counts.iter().all(|count| count.abs_diff(100) < 30), "{counts:?}");
}

#[test]
fn mixed_gives_class_0_when_two_conditions_hold_and_then_the_reverse() {
    let dataset = stream("mixed(rows=80000)");
    assert_eq!(dataset.change_points(), [40_000]);
    assert_eq!(Vec::from_iter(dataset.feature_names()), ["v", "w", "x", "y"]);
    let obeys = |row: &Row| {
        let &[v, w, x, y] = row.features else { panic!() };
        let is_below = y < 0.5 + 0.3 * libm::sin(3.0 * std::f64::consts::PI * x);
        (v + w == 2.0 || (v + w == 1.0 && is_below)) == (row.label == 0)
    };
    assert_eq!([0..40_000, 40_000..80_000].map(|rows| share(&dataset, rows, obeys)), [1.0, 0.0]);
    assert!((share(&dataset, 0..40_000, |row| row.label == 0) - 0.53).abs() < 0.01);
}

#[test]
fn stagger_follows_its_three_rules() {
    let dataset = stream("stagger(rows=90000)");
    assert_eq!(dataset.change_points(), [30_000, 60_000]);
    let is = |row: &Row, at: usize, value: &str| {
        dataset.metadata().columns[at].categories[row.features[at] as usize] == value
    };
    for (stretch, expected) in [1.0 / 9.0, 5.0 / 9.0, 2.0 / 3.0].into_iter().enumerate() {
        let rows = stretch * 30_000..(stretch + 1) * 30_000;
        let obeys = |row: &Row| {
            let rules = [
                is(row, 0, "small") && is(row, 1, "red"),
                is(row, 1, "green") || is(row, 2, "circle"),
                is(row, 0, "medium") || is(row, 0, "large"),
            ];
            rules[stretch] == (row.label == 1)
        };
        assert_eq!(share(&dataset, rows.clone(), obeys), 1.0);
        assert!((share(&dataset, rows, |row| row.label == 1) - expected).abs() < 0.01);
    }
}

#[test]
fn a_sigmoid_chain_mixes_its_parts_by_the_logistic_function() {
    // Only the second part has an x3. It begins after every odd multiple of 20 rows.
    let dataset = stream(
        "chain(parts=[sine(rows=20, functions=[1]), sea(rows=20, functions=[1])], cycles=1000, \
         drift=sigmoid, width=4)",
    );
    let long =
        stream("chain(parts=[sine(rows=100000), sea(rows=100000)], drift=sigmoid, width=80000)");
    let is_second = |row: &Row| !row.features[2].is_nan();
    for (middle, expected) in
        [(20_000, 0.018), (60_000, 0.119), (100_000, 0.5), (140_000, 0.881), (180_000, 0.982)]
    {
        let found = share(&long, middle - 4000..middle + 4000, is_second);
        let standard_error = f64::sqrt(expected * (1.0 - expected) / 8000.0);
        assert!((found - expected).abs() < 4.0 * standard_error, "{middle}: {found}");
    }
    // These are the rows t, counted from 1, at which t - c is -1, 0 and 1.
    for (row, expected) in [(19, 0.269), (20, 0.5), (21, 0.731)] {
        let at = |cycle: usize| share(&dataset, 40 * cycle + row - 1..40 * cycle + row, is_second);
        assert!(((0..1000).map(at).sum::<f64>() / 1000.0 - expected).abs() < 0.06, "{row}");
    }
    assert_eq!(long.metadata().change_widths, [(100_000, 160_000)].into());
}

#[test]
fn imbalance_has_its_shares_and_the_concepts_and_changes_of_its_source() {
    let dataset =
        stream("imbalance(source=sea(rows=20000, functions=[3, 4], noise=0), shares=[19, 1])");
    assert_eq!((dataset.rows(), dataset.change_points()), (20_000, &[10_000][..]));
    for (rows, threshold) in [(0..10_000, 7.0), (10_000..20_000, 9.5)] {
        let obeys =
            |row: &Row| (row.features[0] + row.features[1] <= threshold) == (row.label == 1);
        assert_eq!(share(&dataset, rows.clone(), obeys), 1.0);
        assert!((share(&dataset, rows, |row| row.label == 1) - 0.05).abs() < 0.008);
    }
    let huge = stream("imbalance(source=waveform(rows=2000), shares=[1e308, 0, 1e308])");
    assert_eq!(huge.metadata().class_counts[1], 0);
    assert!(huge.metadata().class_counts[0].abs_diff(1000) < 80);
    let parts = "parts=[sine(rows=9, functions=[1]), sine(rows=9, functions=[2])]";
    let gradual =
        format!("imbalance(source=chain({parts}, drift=gradual, width=4), shares=[1, 2])");
    assert_eq!(stream(&gradual).metadata().change_widths, [(9, 4)].into());
}

#[test]
fn rejected_draws_do_not_move_the_concept() {
    let plane = "hyperplane(rows=300, drifting=10, speed=0.02, reversal_rows=1, noise=0)";
    let chain = format!("chain(parts=[{plane}, {plane}])");
    for source in [plane, &chain, "rbf(rows=300, speed=0.01)"] {
        let thinned = format!("imbalance(source={source}, shares=[1, 20])");
        let mut streams = [source, &thinned].map(|spec| build(&parse(spec).unwrap()));
        let mut rng = Rng::new(1);
        let mut features = [0.0; 10];
        for row in 0..streams[0].rows {
            // Equal random numbers give equal rows only if the two concepts are still equal.
            let mut replay = rng.clone();
            let class = streams[1].concept.draw(row, &mut rng, &mut features).unwrap();
            let mut expected = [0.0; 10];
            replay.uniform();
            while streams[0].concept.draw(row, &mut replay, &mut expected).unwrap() != class {}
            assert_eq!(features, expected, "{source}: {row}");
            for stream in &mut streams {
                stream.concept.advance();
            }
        }
    }
    // Drawing alone does not move the source's concept either.
    for source in [plane, &chain, "rbf(speed=0.01)"] {
        let mut concept = build(&parse(source).unwrap()).concept;
        let mut draws = || {
            let mut rng = Rng::new(1);
            let mut features = [0.0; 10];
            [(); 200].map(|()| (concept.draw(0, &mut rng, &mut features).unwrap(), features))
        };
        assert!(draws() == draws(), "{source}");
    }
}

#[test]
fn settings_that_cannot_be_met_come_with_a_hint() {
    for (spec, hint) in [
        ("led(swapped=8)", "from 0 to 7"),
        ("led(swapped=3, irrelevant=2)", "in `led`, `swapped` is 3, but may be at most"),
        ("hyperplane(reversal_rows=0)", "from 1 to"),
        ("imbalance(shares=[1, 1])", "`source` is required"),
        ("imbalance(source=led, shares=[1, 1])", "a list of 2, but `led` has 10 classes"),
        ("imbalance(source=sea, shares=[0, 0])", "all the `shares` are 0"),
        ("imbalance(source=sea, shares=[2, -1])", "[0, ∞), not `-1`"),
        (
            "chain(cycles=1000, parts=[imbalance(source=chain(cycles=1000, parts=[sea]), \
             shares=[1, 1])])",
            "lower",
        ),
    ] {
        let message = parse(spec).unwrap_err().to_string();
        assert!(message.contains(hint), "{message}");
    }
    let absent = "imbalance(source=chain(parts=[waveform(rows=5), sea]), shares=[0, 0, 1])";
    let message =
        Generator::parse(absent).unwrap().table(usize::MAX, true).unwrap_err().to_string();
    assert!(message.contains("row 6: class 2 did not come up"), "{message}");
}

#[test]
fn a_stream_too_large_to_hold_is_refused_before_any_work() {
    let nested = "chain(cycles=1000, parts=[chain(cycles=1000, parts=[sea])])";
    for spec in [nested, "rbf(centroids=9999, features=9999)", "random_tree(depth=19)"] {
        assert!(parse(spec).unwrap_err().to_string().contains("lower"), "{spec}");
    }
    let error = Generator::parse("sea(rows=1e10)").unwrap().table(usize::MAX, true).unwrap_err();
    assert!(error.to_string().contains("limit"));
}

#[test]
fn the_suite_has_the_papers_shapes_and_change_points() {
    let shapes =
        [(24, 10), (24, 10), (3, 2), (3, 2), (9, 2), (9, 2), (10, 2), (10, 5), (10, 5), (10, 2)];
    for (name, shape) in SUITE.into_iter().zip(shapes) {
        let stream = build(&parse(name).unwrap());
        assert_eq!((stream.rows, (stream.columns.len(), stream.classes)), (1_000_000, shape));
        let changes = match &name[3..] {
            "-a" => [250_000, 500_000, 750_000].map(|point| (point, 100)).into(),
            "-g" => [250_000, 500_000, 750_000].map(|point| (point, 100_000)).into(),
            _ => std::collections::BTreeMap::new(),
        };
        assert_eq!(stream.change_points, Vec::from_iter(changes.keys().copied()), "{name}");
        assert_eq!(stream.change_widths, changes, "{name}");
    }
}

#[test]
fn a_name_stands_for_its_spec_inside_another_too() {
    let text = |spec| Generator::parse(spec).unwrap().to_string();
    assert_eq!(
        text("imbalance(source=chain(parts=[rtg,rbf-f]), shares=[5, 4, 3, 2, 1])"),
        text(
            "imbalance(source=chain(parts=[random_tree(rows=1e6), rbf(rows=1e6, classes=5, \
             assign=random, speed=0.001)]), shares=[5, 4, 3, 2, 1])"
        )
    );
    let refusal = |spec| Generator::parse(spec).unwrap_err().to_string();
    assert!(refusal("imbalance(source=led-a, shares=[1, 2])").contains("`led-a` has 10 classes"));
    assert!(refusal("chain(parts=[sea-a, sea-g, agr-a], cycles=1000)").contains("lower"));
    assert!(refusal("hyper(rows=5)").contains("stands for: hyperplane(rows=1000000, drifting=10"));
}

#[test]
fn the_manual_lists_every_parameter() {
    crate::manual::assert_page_is_current("generators.md", generators());
}
