//! The rules that `catalogue.toml` keeps.

use std::collections::BTreeSet;

use tempfile::TempDir;

use super::server::{moved, path_of, serve, whole};
use super::{TABLE, empty_cache, fetch, gzip, pinned, shipped_datasets, zip};
use crate::stream::catalogue::entries::TEXT;
use crate::stream::catalogue::pinned::PinnedFile;
use crate::stream::{CATALOGUE, Entry};

#[test]
fn names_and_checksums_are_well_formed_and_occur_once() {
    let mut seen = BTreeSet::new();
    for entry in CATALOGUE.iter() {
        assert!(seen.insert(entry.name.as_str()), "{}", entry.name);
        for file in &entry.files {
            let digits = file.checksum.expected();
            assert_eq!(digits.len(), if file.sha256().is_some() { 64 } else { 32 }, "{digits}");
            assert!(digits.chars().all(|digit| matches!(digit, '0'..='9' | 'a'..='f')), "{digits}");
            assert!(seen.insert(digits), "{digits}");
        }
    }
}

#[test]
fn addresses_use_https_and_the_verified_ones_come_first() {
    for entry in CATALOGUE.iter() {
        assert!(entry.addresses().is_sorted_by_key(|it| !it.is_verified), "{}", entry.name);
        for url in entry.addresses().flat_map(|address| &address.urls) {
            assert!(url.starts_with("https://"), "{url}");
        }
    }
}

/// Serde would accept a misspelt key of `reading`, or one that has no effect.
#[test]
fn a_file_sets_only_the_reading_options_that_are_applied() {
    let catalogue: toml::Table = toml::from_str(TEXT).unwrap();
    let streams = catalogue["stream"].as_array().unwrap().iter();
    let files = streams.filter_map(|stream| stream.get("file")?.as_array()).flatten();
    let readings = files.filter_map(|file| file.get("reading")?.as_table());
    let keys = BTreeSet::from_iter(readings.flat_map(|it| it.keys().map(String::as_str)));
    assert_eq!(keys, ["encoding", "header", "ignore", "nominal", "numeric", "target"].into());
}

#[test]
fn every_stream_of_a_shipped_experiment_has_an_address_or_is_optional() {
    let datasets = shipped_datasets().concat();
    let lacking =
        datasets.iter().filter(|(source, _)| !source.entry().is_some_and(Entry::has_address));
    let lacking = BTreeSet::from_iter(lacking.map(|(source, it)| (source.name(), it.optional)));
    assert_eq!(lacking, [("insects-out-of-control".to_owned(), true)].into());
}

/// A small table stands in for each file, packed as its address says. The entry is a copy that is
/// pinned to that table.
#[test]
fn every_address_is_reached_once_those_before_it_have_failed() {
    for entry in CATALOGUE.iter() {
        let mut entry = entry.clone();
        let mut replies = Vec::new();
        for file in &mut entry.files {
            let kept = if file.extension.ends_with("gz") { gzip(TABLE) } else { TABLE.to_vec() };
            let addresses = std::mem::take(&mut file.addresses);
            for address in &addresses {
                let body = match &address.member {
                    Some(member) => zip(&[("other.csv", b"1,a\n"), (member, &kept)]),
                    None if address.urls[0].ends_with(".zip") => zip(&[("unseen.csv", &kept)]),
                    None if address.urls[0].ends_with(".gz") => gzip(&kept),
                    None => kept.clone(),
                };
                let parts = body.chunks(body.len().div_ceil(address.urls.len())).map(whole);
                replies.extend(address.urls.iter().map(|url| path_of(url)).zip(parts));
            }
            *file = PinnedFile { addresses, ..pinned(&file.extension, &kept, &[]) };
        }
        let server = serve(replies);
        for dead in 0..entry.addresses().count() {
            let folder = TempDir::new().unwrap();
            let cache = empty_cache(&folder);
            let (path, warnings) = fetch(&cache, &moved(&entry, &server, dead)).unwrap();
            assert_eq!((cache.find(&entry.name), warnings.len()), (Some(path), dead));
        }
    }
}
