//! The rules of docs/architecture.md: imports point one way, and only a front end talks to the
//! user.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::imports::{Crate, items};

/// Each crate's layers from the bottom up. A module may use the modules of earlier lines.
const LAYERS: [(&str, &[&str]); 2] = [
    (
        "crates/learn/src",
        &[
            "interrupt",
            "parallel random schema spec",
            "kernel",
            "contract",
            "method",
            "detector",
            "learner",
            "registry",
        ],
    ),
    (
        "src",
        &[
            "checksum outcome panics setting units words",
            "protocol stats stream",
            "metric",
            "eval",
            "config registry",
            "plan",
            "store",
            "error",
            "experiment_file report",
            "observer",
            "planner",
            "exec",
            "run",
            "bindings cli",
        ],
    ),
];

fn root(source: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(source)
}

fn uses(source: &str) -> BTreeMap<String, BTreeSet<String>> {
    Crate::new(|name| fs::read_to_string(root(source).join(name)).ok()).uses()
}

#[test]
fn imports_point_down_the_layers() {
    let mut breaches = Vec::new();
    for (source, layers) in LAYERS {
        let top = |module: &str| module.split("::").next().unwrap().to_owned();
        let layer = |module: &str| {
            let found =
                layers.iter().position(|line| line.split(' ').any(|name| name == top(module)));
            found.unwrap_or_else(|| panic!("{source}: give `{module}` a layer"))
        };
        for (from, used) in uses(source) {
            let upwards =
                used.iter().filter(|to| top(to) != top(&from) && layer(to) >= layer(&from));
            breaches.extend(upwards.map(|to| format!("{source}: {from} uses {to}")));
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    for (source, _) in LAYERS {
        let uses = uses(source);
        let leads_back = |start: &&String| {
            let (mut reached, mut waiting) = (BTreeSet::new(), vec![*start]);
            while let Some(file) = waiting.pop() {
                waiting.extend(uses[file].iter().filter(|used| reached.insert(*used)));
            }
            reached.contains(start)
        };
        let in_circles: Vec<_> = uses.keys().filter(leads_back).collect();
        assert!(in_circles.is_empty(), "{source}: {in_circles:#?}");
    }
}

#[test]
fn below_the_front_ends_nothing_prints_exits_hooks_or_spells_a_flag() {
    const FORBIDDEN: [&str; 10] = [
        "print !",
        "println !",
        "dbg !",
        "stdout ()",
        "stderr ()",
        "exit (",
        "set_hook",
        "signal_hook",
        "clap :: Parser",
        "indicatif",
    ];
    let mut breaches = Vec::new();
    for (source, _) in LAYERS {
        for module in uses(source).into_keys().filter(|module| !module.starts_with("cli")) {
            let stem = module.replace("::", "/");
            let read = |name| fs::read_to_string(root(source).join(name));
            let text = read(format!("{stem}.rs")).or_else(|_| read(format!("{stem}/mod.rs")));
            let text = text.unwrap_or_default();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code = items(Vec::from_iter(code).join("\n").parse().unwrap());
            let code = proc_macro2::TokenStream::from_iter(code.concat()).to_string();
            let found = FORBIDDEN.iter().filter(|word| code.contains(**word));
            breaches.extend(found.map(|word| format!("{module}: {word}")));
            let flags = code.split([' ', '"', '(', '`']).filter(|word| {
                word.strip_prefix("--").is_some_and(|rest| rest.starts_with(char::is_alphabetic))
            });
            breaches.extend(flags.map(|flag| format!("{module}: {flag}")));
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}
