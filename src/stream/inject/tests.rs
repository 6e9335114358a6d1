//! Each test compares an injected stream with the same stream left alone.

use std::collections::BTreeSet;
use std::ops::Range;

use tempfile::NamedTempFile;

use super::Injection;
use crate::outcome::Change;
use crate::setting::Count;
use crate::stream::{DataCache, Dataset, Scale, Source, StreamRequest};

const ROWS: usize = 6000;

/// A file in which no two numeric cells are equal, and `class` gives each row's class.
fn file(class: impl Fn(usize) -> usize) -> NamedTempFile {
    let line = |row: usize| {
        let gap = if row.is_multiple_of(10) { String::new() } else { format!("{row}.4") };
        let sky = ["dry", "wet"][row % 2];
        format!("{row},{},{row}.1,{sky},{row}.2,{row}.3,{gap},{}\n", 2 * row, class(row))
    };
    let file = NamedTempFile::new().unwrap();
    let lines = String::from_iter((0..ROWS).map(line));
    std::fs::write(&file, format!("t,known,a,sky,b,c,d,class\n{lines}")).unwrap();
    file
}

fn of_file(file: &NamedTempFile, shuffle: Option<u64>) -> StreamRequest {
    let mut request = StreamRequest::new(Source::File(file.path().to_owned()));
    request.options.shuffle = shuffle.map(Count);
    request.options.reading.ignore = vec!["t".into(), "known".into()];
    request
}

fn of_generator(spec: &str) -> StreamRequest {
    StreamRequest::new(Source::generator(spec).unwrap())
}

fn with(request: &StreamRequest, drift: &str) -> StreamRequest {
    let mut request = request.clone();
    request.options.inject = Some(drift.parse().unwrap());
    request
}

#[track_caller]
fn load(request: &StreamRequest) -> Dataset {
    Dataset::load(request, &DataCache::offline()).unwrap()
}

fn labels(dataset: &Dataset) -> &[u32] {
    dataset.block(0..dataset.rows()).labels()
}

fn bits(dataset: &Dataset, rows: Range<usize>) -> Vec<u64> {
    dataset.block(rows).features().iter().map(|value| value.to_bits()).collect()
}

fn changes(dataset: &Dataset) -> Vec<Range<u64>> {
    let widths = &dataset.metadata().change_widths;
    let width = |point| widths.get(point).map_or(0, |&width| width as u64);
    let rows = |point| Change { width: width(point), point: *point as u64 }.rows();
    dataset.change_points().iter().map(rows).collect()
}

#[test]
fn at_each_point_two_common_classes_trade_their_labels() {
    let file = file(|row| if row % 100 == 0 { 4 } else { row % 4 });
    let mut traded = BTreeSet::new();
    for seed in 0..12 {
        let request = of_file(&file, Some(seed));
        let (plain, injected) =
            (load(&request), load(&with(&request, "swap_labels(at=[1000, 2500, 4000])")));
        assert_eq!(bits(&plain, 0..ROWS), bits(&injected, 0..ROWS));
        assert_eq!(changes(&injected), [1000..1000, 2500..2500, 4000..4000]);
        let concepts = [0..1000, 1000..2500, 2500..4000, 4000..ROWS].map(|rows| {
            let pairs = rows.map(|row| (labels(&plain)[row], labels(&injected)[row]));
            Vec::from_iter(BTreeSet::from_iter(pairs).into_iter().map(|(_, label)| label))
        });
        assert_eq!(concepts[0], [0, 1, 2, 3, 4]);
        for pair in concepts.windows(2) {
            let moved = Vec::from_iter((0..5).filter(|&class| pair[0][class] != pair[1][class]));
            let mut expected = pair[0].clone();
            expected.swap(moved[0], moved[1]);
            assert_eq!(pair[1], expected);
            traded.insert(moved);
        }
        let count = |class| labels(&injected).iter().filter(|&&label| label == class).count();
        assert_eq!(injected.metadata().class_counts, [0, 1, 2, 3, 4].map(count));
    }
    assert_eq!(traded.len(), 6, "every pair of the four common classes, and no other");
}

#[test]
fn in_the_order_of_the_file_the_classes_that_trade_occur_after_the_point() {
    let file = file(|row| if row < 5000 { row % 5 } else { 5 + row % 2 });
    let injected = load(&with(&of_file(&file, None), "swap_labels(at=5000)"));
    assert_eq!(labels(&injected)[4999..5003], [4, 6, 5, 6]);
}

#[test]
fn every_numeric_feature_moves_at_each_point_with_its_scale() {
    let file = file(|row| row % 2);
    for seed in 0..10 {
        let mut request = of_file(&file, Some(seed));
        let drift = "permute_features(at=[2000, 4000])";
        let (plain, injected) = (load(&request), load(&with(&request, drift)));
        let sources = |row: usize| {
            let (old, new) = (bits(&plain, row..row + 1), bits(&injected, row..row + 1));
            Vec::from_iter(new.iter().map(|value| old.iter().position(|it| it == value).unwrap()))
        };
        let concepts = [0, 2000, 4000].map(sources);
        assert!((0..ROWS).all(|row| sources(row) == concepts[row / 2000]));
        assert_eq!(labels(&plain), labels(&injected));
        for (at, places) in (0..5).map(|at| (at, concepts.iter().map(move |it| it[at]))) {
            assert_eq!(BTreeSet::from_iter(places).len(), if at == 1 { 1 } else { 3 });
        }
        let has_gap = |at: usize| {
            injected.block(0..ROWS).rows().filter(|row| row.features[at].is_nan()).count()
        };
        assert!((0..5).all(|at| injected.metadata().columns[at].missing == has_gap(at)));

        request.options.scale = Some(Scale::Standard);
        let (plain, injected) = (load(&request), load(&with(&request, drift)));
        let last = bits(&plain, ROWS - 1..ROWS);
        assert!(concepts[2].iter().map(|&at| last[at]).eq(bits(&injected, ROWS - 1..ROWS)));
    }
    let two = of_generator("sine(rows=30)");
    let (plain, injected) = (load(&two), load(&with(&two, "permute_features(at=[10, 20])")));
    assert!(bits(&plain, 10..11).into_iter().rev().eq(bits(&injected, 10..11)));
    assert_eq!(bits(&plain, 20..30), bits(&injected, 20..30));
}

#[test]
fn over_the_width_the_share_of_changed_rows_rises_evenly() {
    let request = of_generator("sea(rows=60000, functions=[1])");
    let (plain, injected) =
        (load(&request), load(&with(&request, "swap_labels(at=[5000], width=50001)")));
    assert_eq!(changes(&injected), vec![5000..55_001]);
    let share = |rows: Range<usize>| {
        let changed = rows.clone().filter(|&row| labels(&plain)[row] != labels(&injected)[row]);
        changed.count() as f64 / rows.len() as f64
    };
    assert_eq!([share(0..5000), share(55_001..60_000)], [0.0, 1.0]);
    for (start, expected) in (5000..).step_by(10_000).zip([0.1, 0.3, 0.5, 0.7, 0.9]) {
        // The standard deviation of a share of 10,000 rows is at most 0.005.
        assert!((share(start..start + 10_000) - expected).abs() < 0.02);
    }
}

#[test]
fn thinning_keeps_a_quarter_of_one_more_class_and_each_row_keeps_its_times_and_number() {
    let file = file(|row| row % 3);
    let mut timed = of_file(&file, None);
    timed.options.reading.time = Some("t".into());
    timed.options.reading.label_time = Some("known".into());
    for request in [timed, of_file(&file, Some(1)), of_file(&file, Some(2))] {
        let (plain, injected) =
            (load(&request), load(&with(&request, "thin_class(at=[500, 2000, 3000])")));
        assert_eq!(changes(&injected), [500..500, 2000..2000, 3000..3000]);
        let (all, kept) = (plain.source_rows().unwrap(), injected.source_rows().unwrap());
        let mut unread = 0..ROWS;
        let former =
            Vec::from_iter(kept.iter().map(|row| unread.find(|&at| all[at] == *row).unwrap()));
        assert_eq!(former.len(), injected.metadata().rows);
        for (row, &at) in former.iter().enumerate() {
            assert_eq!(bits(&injected, row..row + 1), bits(&plain, at..at + 1));
            assert_eq!(labels(&injected)[row], labels(&plain)[at]);
            for times in [Dataset::times, Dataset::label_times] {
                assert_eq!(times(&injected).map(|it| it[row]), times(&plain).map(|it| it[at]));
            }
        }
        assert!(injected.times().is_none_or(|times| times.len() == former.len()));
        let thinned = [0..500, 500..2000, 2000..3000, 3000..former.len()].map(|rows| {
            let source = &labels(&plain)[former[rows.start]..=former[rows.end - 1]];
            let is_thinned = |class: &u32| {
                let count = |labels: &[u32]| labels.iter().filter(|it| *it == class).count() as f64;
                let share = count(&labels(&injected)[rows.clone()]) / count(source);
                // Of about 670 rows, the share that stays has a standard deviation of 0.017.
                assert!(share == 1.0 || (share - 0.25).abs() < 0.07, "{share}");
                share < 1.0
            };
            BTreeSet::from_iter((0..3).filter(is_thinned))
        });
        assert_eq!(thinned.each_ref().map(BTreeSet::len), [0, 1, 2, 0]);
        assert!(thinned[1].is_subset(&thinned[2]));
    }
}

#[test]
fn under_vary_every_seed_has_its_own_drift_and_the_same_length() {
    let (skewed, even) = (file(|row| usize::from(row % 5 == 0)), file(|row| row % 10 / 3));
    for request in
        [of_file(&skewed, Some(1)), of_file(&even, Some(1)), of_generator("rbf(rows=9000)")]
    {
        for drift in ["thin_class(at=[3000])", "thin_class(at=[500, 1000, 1400], width=300)"] {
            let request = with(&request, drift);
            let streams = Vec::from_iter((0..15).map(|seed| load(&request.varied(seed))));
            assert_eq!(BTreeSet::from_iter(streams.iter().map(Dataset::rows)).len(), 1, "{drift}");
        }
    }
    // Thinning the commonest class of `even` leaves 3000 + 0.775 × 3000 rows on average.
    let rows = load(&with(&of_file(&even, Some(1)), "thin_class(at=[3000])").varied(1)).rows();
    assert!((5100..5325).contains(&rows), "{rows}");

    let request = of_generator("led(rows=200)");
    let first_changed = |seed| {
        let plain = load(&request.varied(seed));
        let injected = load(&with(&request, "swap_labels(at=[1])").varied(seed));
        let pairs = labels(&plain).iter().zip(labels(&injected));
        pairs.filter(|(old, new)| old != new).map(|(&old, _)| old).min()
    };
    assert!(BTreeSet::from_iter((0..10).map(first_changed)).len() > 1);
}

#[test]
fn a_streams_own_changes_stay_at_their_rows_unless_it_is_shuffled() {
    let mut request =
        of_generator("chain(parts=[sea(rows=3000), sea(rows=3000)], drift=gradual, width=200)");
    request.options.limit = Some(crate::setting::Positive(3400));
    let own = changes(&load(&request));
    let around = own.iter().position(|rows| *rows == (2900..3100)).unwrap();
    let after = |drift| changes(&load(&with(&request, drift)));
    assert_eq!(after("swap_labels(at=[3300])").split_last(), Some((&(3300..3300), &own[..])));
    assert_eq!(after("swap_labels(at=[3000], width=150)")[around], 2900..3150);

    let thinned = load(&with(&request, "thin_class(at=[100])"));
    let (moved, rows) = (changes(&thinned).pop().unwrap(), thinned.source_rows().unwrap());
    for (row, former) in [(moved.start as usize, 2900), (moved.end as usize, 3100)] {
        assert!(rows[row - 1] <= former && former < rows[row]);
    }
    request.options.shuffle = Some(Count(1));
    assert_eq!(changes(&load(&with(&request, "swap_labels(at=[7])"))), vec![7..7]);
}

#[test]
fn a_drift_that_cannot_be_made_is_refused() {
    for (drift, problem) in [
        ("swap_labels", "a text such as"),
        ("swap(at=[5])", "`kind` is swap_labels"),
        ("swap_labels(at=[5], wide=2)", "no other keys"),
        ("swap_labels(width=2)", "rising rows"),
        ("swap_labels(at=[])", "rising rows"),
        ("swap_labels(at=[0])", "rising rows"),
        ("swap_labels(at=[5, 5])", "rising rows"),
        ("swap_labels(at=[5], width=-1)", "whole number"),
        ("swap_labels(at=[5, 9], width=5)", "rows apart"),
    ] {
        assert!(drift.parse::<Injection>().unwrap_err().0.contains(problem), "{drift}");
    }
    let (sea, alike) = (of_generator("sea(rows=100)"), file(|_| 0));
    for (request, drift, problem) in [
        (&sea, "swap_labels(at=[100])", "has 100 rows, so it cannot change after row 100"),
        (&sea, "swap_labels(at=[90], width=11)", "cannot change from row 90 to 101"),
        (&sea, "thin_class(at=[1, 99])", "thinning leaves only"),
        (&of_generator("stagger(rows=9)"), "permute_features(at=[5])", "two numeric features"),
        (&of_file(&alike, None), "thin_class(at=[5])", "needs two classes, and the stream has 1"),
    ] {
        let error = Dataset::load(&with(request, drift), &DataCache::offline()).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}
