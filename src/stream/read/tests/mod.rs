//! Each test writes a file as some tool or person would, and reads it as a user's run does.

mod arff;
mod arrow;
mod columns;
mod dialects;
mod doubts;
mod keel;
mod labels;
mod libsvm;
mod limits;
mod long_files;
mod packing;
mod properties;
mod times;

use std::io::Write;

use crate::stream::{DataCache, Dataset, Reading, Source, StreamRequest};

const CLEAN: &str = "\
mass,legs,sky,kind
0.5,6,clear,moth
12.25,8,low cloud,spider
-3.75,6,clear,moth
1500.5,100,clear,centipede
2.5,8,low cloud,spider
";

fn load_with(
    bytes: impl AsRef<[u8]>,
    change: impl FnOnce(&mut StreamRequest),
) -> Result<Dataset, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    let mut request = StreamRequest::new(Source::File(file.path().to_owned()));
    change(&mut request);
    Dataset::load(&request, &DataCache::offline()).map_err(|error| error.to_string())
}

#[track_caller]
fn load(bytes: impl AsRef<[u8]>) -> Dataset {
    load_as(bytes, Reading::default())
}

#[track_caller]
fn load_as(bytes: impl AsRef<[u8]>, reading: Reading) -> Dataset {
    load_with(bytes, |request| request.options.reading = reading).unwrap()
}

fn texts(list: &[&str]) -> Vec<String> {
    list.iter().map(|&text| text.to_owned()).collect()
}

/// The rows as `value value … > label`, in which missing values compare equal.
fn cells(dataset: &Dataset) -> Vec<String> {
    let rows = dataset.block(0..dataset.rows()).rows();
    rows.map(|row| {
        let values: Vec<String> = row.features.iter().map(f64::to_string).collect();
        format!("{} > {}", values.join(" "), row.label)
    })
    .collect()
}

#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>) -> Dataset {
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let dataset = load_with(bytes, |_| {}).unwrap_or_else(|error| panic!("{error}\n{shown}"));
    assert_eq!(cells(&dataset), cells(&load(CLEAN)), "{shown}");
    assert_eq!(dataset.fingerprint(), load(CLEAN).fingerprint(), "{shown}");
    dataset
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, parts: &[&str]) {
    assert_refused_as(bytes, Reading::default(), parts);
}

#[track_caller]
fn assert_refused_as(bytes: impl AsRef<[u8]>, reading: Reading, parts: &[&str]) {
    let Err(message) = load_with(bytes, |request| request.options.reading = reading) else {
        panic!("read, not refused with {parts:?}")
    };
    assert!(parts.iter().all(|part| message.contains(part)), "no {parts:?} in: {message}");
}

#[track_caller]
fn assert_warns(dataset: &Dataset, text: &str) {
    let warnings = dataset.warnings();
    assert!(warnings.iter().any(|warning| warning.contains(text)), "no `{text}` in {warnings:?}");
}

/// Asserts that the file is refused with the `parts`, can be inspected, and loads once it is `settled`.
#[track_caller]
fn assert_doubted(bytes: impl AsRef<[u8]>, parts: &[&str], settled: Reading) -> Dataset {
    assert_refused(&bytes, parts);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    let request = StreamRequest::new(Source::File(file.path().to_owned()));
    assert!(
        !Dataset::inspect(&request, &DataCache::offline()).unwrap().metadata().doubts.is_empty()
    );
    load_as(bytes, settled)
}

fn target(wanted: &str) -> Reading {
    Reading { target: Some(wanted.to_owned()), ..Reading::default() }
}

fn missing(spellings: &[&str]) -> Reading {
    Reading { missing: Some(texts(spellings)), ..Reading::default() }
}

fn keep_case(keep: bool) -> Reading {
    Reading { keep_case: Some(keep), ..Reading::default() }
}

/// Makes a table of a header and `rows` lines. `line` makes each from its number.
fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    let body: String = (0..rows).map(|row| line(row) + "\n").collect();
    format!("{header}\n{body}")
}

/// [`CLEAN`] with each line changed; the header is line 0.
fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

#[test]
fn a_clean_file_is_numbered_in_ascending_order_with_no_warning() {
    let dataset = load(CLEAN);
    let expected =
        ["0.5 6 0 > 1", "12.25 8 1 > 2", "-3.75 6 0 > 1", "1500.5 100 0 > 0", "2.5 8 1 > 2"];
    assert_eq!(cells(&dataset), expected);
    assert_eq!(dataset.classes(), ["centipede", "moth", "spider"]);
    assert_eq!(dataset.warnings(), [""; 0]);
    assert_eq!(dataset.sha256(), crate::checksum::of_bytes(CLEAN));
}
