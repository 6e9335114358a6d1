//! How a pinned file's options and a user's keys combine.

use tempfile::NamedTempFile;

use super::{pinned, tiny};
use crate::stream::catalogue::pinned::PinnedFile;
use crate::stream::table::Table;
use crate::stream::{Entry, Reading};

const PUBLISHED: &str = "late,gate,km,delay,length\n\
                         yes,1,0.5,9.5,1.5\nno,2,1.5,0.5,2.5\nyes,1,2.5,7.5,0.5\nno,2,3.5,1.5,4.5\n";

fn keys(text: &str) -> Reading {
    toml::from_str(text).unwrap()
}

/// Reads `content` as a copy of a stream that is pinned to [`PUBLISHED`].
fn read(content: &str, own_keys: &str, limit: usize) -> Table {
    let reading = keys("target = 'late'\nnominal = 'gate'\nignore = 'delay'\nheader = true");
    let file = PinnedFile { reading, limit: Some(3), ..pinned("csv", PUBLISHED.as_bytes(), &[]) };
    let entry = Entry { ignore: vec!["length".into()], ..tiny(vec![file]) };
    let copy = NamedTempFile::new().unwrap();
    std::fs::write(&copy, content).unwrap();
    entry.read(copy.path(), &keys(own_keys), limit, Default::default()).unwrap()
}

/// The features, with a `#` after each nominal one, and then the target.
fn columns(table: &Table) -> String {
    let features = table.columns.iter();
    let features =
        features.map(|it| format!("{}{} ", it.name, if it.is_numeric() { "" } else { "#" }));
    format!("{}-> {}", String::from_iter(features), table.target)
}

#[test]
fn a_users_keys_override_the_catalogues_column_by_column() {
    for (own_keys, expected) in [
        ("", "gate# km -> late"),
        ("ignore = 'km'", "gate# -> late"),
        ("ignore = 'gate'", "km -> late"),
        ("ignore = ['LENGTH', 4]", "gate# km -> late"),
        ("numeric = 'gate,length'", "gate km length -> late"),
        ("target = 'gate'\nignore = 'late'", "km -> gate"),
        ("header = false", "gate# km -> late"),
    ] {
        let table = read(PUBLISHED, own_keys, usize::MAX);
        assert_eq!(columns(&table), expected, "{own_keys}");
        assert_eq!(table.info.warnings, [""; 0], "{own_keys}");
    }
}

#[test]
fn the_lower_of_the_two_limits_holds() {
    assert_eq!([2, 4].map(|limit| read(PUBLISHED, "", limit).labels.len()), [2, 3]);
}

#[test]
fn another_copy_gets_none_of_the_pinned_files_options_but_loses_the_leaking_column() {
    let own = "gate,delay,Length,kind\n1,9.5,1.5,a\n2,0.5,2.5,b\n1,7.5,0.5,a\n2,1.5,4.5,b\n";
    let table = read(own, "", usize::MAX);
    assert_eq!((&*columns(&table), table.labels.len()), ("gate delay -> kind", 4));
    assert_eq!(columns(&read("km,kind\n0.5,a\n1.5,b\n", "", usize::MAX)), "km -> kind");
}
