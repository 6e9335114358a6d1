//! Every method's probabilities, pinned to the bit in `golden.tsv`.
//!
//! `SMILE_UPDATE_GOLDEN=1 cargo test golden` rewrites the file. It takes new probabilities only
//! along with a new revision or a new default, so that no stored result outlives its code.

use std::collections::BTreeMap;
use std::fs;

use super::sample::{Sample, specs};
use crate::contract::STATE_FORMAT;
use crate::random::derive_seed;
use crate::registry::Identity;
use crate::{Feature, Registry, Schema, StateWriter, parallel};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/golden.tsv");
const HEADER: &str = "spec\trevisions\tidentity\tat once\tlate\tmissing\tlate and missing\tstate\n";
const ROWS: usize = 3000;
const DELAY: usize = 70;
/// The chance that a label arrives, where some are missing.
const LABELLED: f64 = 0.4;

/// Numeric, nominal and mixed features, each with missing values and a drift. Then two complete
/// streams, which take other kernels: a wide one, and one with a column of many categories. The
/// last stream has so few distinct rows that its features cannot tell which row a label is for.
fn streams() -> [Sample; 6] {
    let concept = |row: usize, label: usize| label + usize::from(row > 2 * ROWS / 3);
    let numeric = Sample::new(Schema::numeric(9, 2), ROWS, |rng, row, label, feature| {
        let centre = (concept(row, label) % 2) as f64 / (1 + feature) as f64;
        if rng.chance(0.02) { f64::NAN } else { centre + 0.3 * rng.normal() }
    });
    let categories = [4, 3, 6, 2];
    let schema = Schema::new(categories.map(Feature::Nominal).into(), 4);
    let nominal = Sample::new(schema, ROWS, |rng, row, label, feature| {
        let category = (concept(row, label) + rng.below(2 + feature)) % categories[feature];
        if rng.chance(0.05) { f64::NAN } else { category as f64 }
    });
    let wide = Sample::new(Schema::numeric(19, 6), ROWS / 2, |rng, _, label, feature| {
        0.4 * rng.normal() + f64::from(feature % 6 == label)
    });
    let features = [[Feature::Numeric; 7].as_slice(), &[Feature::Nominal(300)]].concat();
    let many = Sample::new(Schema::new(features, 2), ROWS / 2, |rng, _, label, feature| {
        let number = label as f64 / (1 + feature) as f64 + 0.4 * rng.normal();
        if feature < 7 { number } else { (100 * label + rng.below(200)) as f64 }
    });
    let repeated = Sample::new(Schema::numeric(2, 2), ROWS, |rng, row, label, _| {
        (concept(row, label) % 2 + rng.below(3)) as f64
    });
    [numeric, nominal, Sample::mixed(ROWS), wide, many, repeated]
}

fn digest(words: impl IntoIterator<Item = impl Into<u64>>) -> String {
    format!("{:08x}", words.into_iter().map(Into::into).fold(0, derive_seed) >> 32)
}

/// The columns of a spec's line.
fn measure(spec: &str, streams: &[Sample]) -> [String; 8] {
    let registry = Registry::builtin();
    let parsed = registry.parse(spec).unwrap();
    let mut state = Vec::new();
    let mut digests = |streams: &[Sample], delay, labelled| {
        let of_stream = |stream: &Sample| {
            let mut driver = stream.driver(spec);
            if delay > 0 || labelled < 1.0 {
                // Another test checks that blocks of late labels agree with these separate calls.
                driver = driver.without_blocks();
            }
            let found = stream.play(&mut driver, &stream.random_schedule(delay, labelled));
            driver.learner.save(&mut StateWriter::new(&mut state)).unwrap();
            digest(found.probabilities.into_iter().map(f64::to_bits))
        };
        Vec::from_iter(streams.iter().map(of_stream)).join(" ")
    };
    let at_once = digests(streams, 0, 1.0);
    let late = digests(streams, DELAY, 1.0);
    let missing = digests(&streams[2..], 0, LABELLED);
    let both = digests(&streams[2..], DELAY, LABELLED);
    let Identity { spec: stored_as, parts } = registry.identity(&parsed);
    let revisions = parts.iter().filter(|part| part.revision > 0);
    let revisions =
        format!("{:?}", Vec::from_iter(revisions.map(|part| (part.name, part.revision))));
    let state = format!("{STATE_FORMAT} {}", digest(state));
    [spec.to_owned(), revisions, digest(stored_as.bytes()), at_once, late, missing, both, state]
}

/// Returns what is wrong with a line, if rewriting the file must not hide it.
fn fault(line: &[String; 8], pinned: &[&str]) -> Option<String> {
    let [spec, revisions, identity, digests @ .., state] = line;
    let predicts_otherwise = digests[..] != pinned[3..7];
    if revisions != pinned[1] || (predicts_otherwise && identity != pinned[2]) {
        None
    } else if predicts_otherwise {
        Some(format!("{spec} predicts otherwise; if that is meant, raise its method's revision"))
    } else if identity != pinned[2] {
        Some(format!("{spec} would lose its stored results; give a new parameter `previously`"))
    } else if state != pinned[7] && pinned[7].starts_with(&format!("{STATE_FORMAT} ")) {
        Some(format!("{spec} saves its state otherwise; raise STATE_FORMAT"))
    } else {
        None
    }
}

#[test]
fn every_method_gives_its_golden_probabilities() {
    let (streams, file) = (streams(), fs::read_to_string(PATH).unwrap());
    let pinned = file.lines().map(|line| Vec::from_iter(line.split('\t')));
    let pinned: BTreeMap<&str, Vec<&str>> = pinned.map(|line| (line[0], line)).collect();
    let lines = parallel::map(specs(), |spec| measure(spec, &streams));
    let faults: Vec<String> =
        lines.iter().filter_map(|line| fault(line, pinned.get(&*line[0])?)).collect();
    assert!(faults.is_empty(), "{faults:#?}");

    let current = lines.iter().fold(HEADER.to_owned(), |text, line| text + &line.join("\t") + "\n");
    if std::env::var_os("SMILE_UPDATE_GOLDEN").is_some() {
        fs::write(PATH, current).unwrap();
    } else {
        assert!(current == file, "golden.tsv is stale; run this test with SMILE_UPDATE_GOLDEN=1");
    }
}
