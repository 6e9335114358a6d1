//! Keeps the manual's lists of methods and generators equal to the declarations.

use std::fmt::Write;

use smile_learn::internal::Signature;

const TABLE: &str = "| Name | What it is | Parameters, at their defaults |\n|---|---|---|\n";

/// Checks the table that ends a page of `docs/`, or rewrites it if `SMILE_UPDATE_DOCS` is set.
pub(crate) fn assert_page_is_current<'a>(
    page: &str,
    signatures: impl IntoIterator<Item = &'a Signature>,
) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let found = std::fs::read_to_string(&path).unwrap();
    let mut current = format!("{}{TABLE}", found.split(TABLE).next().unwrap());
    for signature in signatures {
        let params = signature.params.iter().map(|param| match &param.default {
            Some(default) => format!("`{}={default}`", param.name),
            None => format!("`{}` (required)", param.name),
        });
        let name = signature.name;
        let params = Vec::from_iter(params).join(", ");
        writeln!(current, "| `{name}` | {} | {params} |", signature.description()).unwrap();
    }
    if std::env::var_os("SMILE_UPDATE_DOCS").is_some() {
        std::fs::write(path, &current).unwrap();
    } else {
        assert!(found == current, "docs/{page} is stale; run this test with SMILE_UPDATE_DOCS=1");
    }
}
