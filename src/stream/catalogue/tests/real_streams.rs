//! The catalogue's real checksums and options, against the real files.
//!
//! `SMILE_DATA_DIR` holds a copy of each stream, and a `catalogue.toml` that says which `file` in
//! that folder each `url` serves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

use tempfile::TempDir;

use super::server::{moved, path_of, serve, whole};
use super::{empty_cache, fetch, shipped_datasets, zip};
use crate::stream::{CATALOGUE, DataCache, Dataset, Entry, Source, StreamRequest};

/// The streams that have addresses, but no file in the data folder.
const UNSEEN: [&str; 9] = [
    "insects-abrupt",
    "insects-incremental",
    "insects-incremental-abrupt",
    "insects-incremental-reoccurring",
    "airlines",
    "covertype",
    "kdd99",
    "poker",
    "rialto",
];

fn data_dir() -> PathBuf {
    env::var_os("SMILE_DATA_DIR").expect("set SMILE_DATA_DIR to the folder of real streams").into()
}

fn seen() -> impl Iterator<Item = &'static Entry> {
    CATALOGUE.iter().filter(|entry| entry.has_address() && !UNSEEN.contains(&&*entry.name))
}

/// Starts a server that stands in for every address of the streams that have been seen.
fn hosts() -> String {
    let read = |file: &str| fs::read(data_dir().join(file)).unwrap();
    let listing: toml::Table = toml::from_slice(&read("catalogue.toml")).unwrap();
    let streams = listing["stream"].as_array().unwrap().iter();
    let lists = streams.flat_map(|stream| [stream.get("download"), stream.get("part")]).flatten();
    let downloads = lists.flat_map(|list| list.as_array().unwrap());
    let files = BTreeMap::from_iter(
        downloads.filter_map(|it| Some((it["url"].as_str()?, it.get("file")?.as_str()?))),
    );
    let mut replies = Vec::new();
    for entry in seen() {
        for url in entry.addresses().flat_map(|address| &address.urls) {
            // An address that is not listed serves the copy itself.
            let copy = entry.file_name("csv");
            let body = match files.get(url.as_str()) {
                Some(file) => read(file),
                None if url.ends_with(".zip") => zip(&[(&copy, &read(&copy))]),
                None => read(&copy),
            };
            replies.push((path_of(url), whole(&body)));
        }
    }
    serve(replies)
}

#[track_caller]
fn load_without_warnings(request: &StreamRequest, cache: &DataCache) -> Dataset {
    let dataset = Dataset::load(request, cache).unwrap();
    assert_eq!(dataset.warnings(), [""; 0], "{}", request.source);
    dataset
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn every_address_gives_the_rows_of_the_copy_in_the_data_folder() {
    let server = hosts();
    for entry in seen() {
        let request = StreamRequest::new(Source::Named(entry.name.clone()));
        let with_copies = DataCache { data_dir: Some(data_dir()), ..DataCache::offline() };
        let copy = load_without_warnings(&request, &with_copies);
        let shape = [copy.rows(), copy.schema().width(), copy.classes().len()];
        assert_eq!(shape, [entry.rows, entry.features, entry.classes], "{}", entry.name);
        for (dead, address) in entry.addresses().enumerate() {
            let folder = TempDir::new().unwrap();
            let cache = empty_cache(&folder);
            let (_, warnings) = fetch(&cache, &moved(entry, &server, dead)).unwrap();
            assert_eq!(warnings.len(), dead, "{warnings:?}");
            let downloaded = load_without_warnings(&request, &cache);
            assert_eq!(downloaded.fingerprint(), copy.fingerprint(), "{:?}", address.urls);
        }
    }
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn every_shipped_experiment_gets_its_streams_even_if_each_first_address_fails() {
    let server = hosts();
    let mut skipped = BTreeSet::new();
    for first_fails in [false, true] {
        let mut loaded = BTreeSet::new();
        for datasets in shipped_datasets() {
            let folder = TempDir::new().unwrap();
            let cache = empty_cache(&folder);
            for (source, config) in datasets {
                let Some(entry) = seen().find(|entry| entry.name == source.name()) else {
                    skipped.insert(source.name());
                    continue;
                };
                if cache.can_fetch(&source) {
                    let dead = usize::from(first_fails && entry.addresses().count() > 1);
                    let (_, warnings) = fetch(&cache, &moved(entry, &server, dead)).unwrap();
                    assert_eq!(warnings.len(), dead, "{warnings:?}");
                }
                cache.check(&source).unwrap();
                // Many experiments read a stream with the same keys, and once is enough.
                if loaded.insert(format!("{source} {:?}", config.options.reading)) {
                    let request = StreamRequest { source, options: config.options };
                    let features = load_without_warnings(&request, &cache).schema().width();
                    assert_eq!(features, entry.features, "{}", entry.name);
                }
            }
        }
    }
    let paper_only = UNSEEN[..4].iter().chain(&["insects-out-of-control"]);
    assert_eq!(skipped, paper_only.map(ToString::to_string).collect());
}
