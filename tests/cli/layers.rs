//! The rule of docs/architecture.md, that imports point one way.

use std::fs;

use crate::support::repository;

/// Each module with those that it may use, beside the small shared ones at the top of `src`.
const MAY_USE: &[(&str, &[&str])] = &[
    ("spec", &[]),
    ("kernel", &[]),
    ("stats", &[]),
    ("learner", &["spec", "kernel"]),
    ("stream", &["spec", "kernel"]),
    ("eval", &["spec", "learner", "stream"]),
    ("store", &["spec", "learner", "stream", "eval"]),
    ("report", &["spec", "stats", "store", "stream"]),
    ("grid", &["spec", "learner", "stream", "eval", "store"]),
    ("cli", &["spec", "learner", "stream", "eval", "store", "stats", "report", "grid"]),
];

#[test]
fn imports_point_one_way() {
    let mut breaches = Vec::new();
    for (module, allowed) in MAY_USE {
        let pattern = format!(
            "{}/**/*.rs",
            glob::Pattern::escape(repository(&format!("src/{module}")).to_str().unwrap())
        );
        let files: Vec<_> = glob::glob(&pattern).unwrap().map(Result::unwrap).collect();
        assert!(!files.is_empty(), "{module}");
        for file in files {
            let text = fs::read_to_string(&file).unwrap();
            let others = MAY_USE.iter().map(|(other, _)| other);
            let forbidden = others.filter(|other| *other != module && !allowed.contains(other));
            let used = forbidden.filter(|other| text.contains(&format!("crate::{other}::")));
            breaches.extend(used.map(|other| format!("{} uses {other}", file.display())));
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}
