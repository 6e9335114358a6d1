//! What the tests of earlier releases' folders share.

use serde_json::Value;

use crate::support::{Ran, Sandbox, column, repository};

/// Copies a release's fixture, and edits its experiments as the changelog says to keep the results
/// of that time. Each of the `edits` is a file, a text in it, and the replacement.
pub fn with_fixture(release: &str, edits: &[(&str, &str, &str)]) -> Sandbox {
    let (sandbox, fixture) = (Sandbox::new(), repository(&format!("tests/fixtures/{release}/.")));
    Ran::of(sandbox.program("cp").arg("-R").arg(fixture).arg(".")).succeeds();
    for (file, text, replacement) in edits {
        sandbox.write(file, sandbox.read(file).replace(text, replacement));
    }
    sandbox
}

/// Returns a column without the parameter `scale=none`, which the releases' specs did not have.
pub fn column_as_released(rows: &[Value], name: &str) -> Vec<Value> {
    let as_released = |cell: Value| match cell.as_str() {
        Some(text) => text.replace(", scale=none", "").into(),
        None => cell,
    };
    column(rows, name).into_iter().map(as_released).collect()
}
