//! The published streams that are known by name, and the folders in which they are kept.

mod cache;
mod download;
mod entries;
mod import;
mod proxy;
mod request;
#[cfg(test)]
mod tests;

pub(crate) use cache::DataCache;
pub(crate) use download::Progress;
pub(crate) use entries::{CATALOGUE, Entry};

use super::Source;
use super::table::Table;

/// Adds a catalogue stream's change points to its table. A file that differs from the published one
/// gets a warning, and no change points if its length differs too.
pub(super) fn annotate(table: &mut Table, source: &Source, limit: usize) {
    let pinned = table.info.sha256.as_deref().and_then(Entry::pinned_to);
    let Some(entry) = source.entry().or(pinned) else { return };
    if source.entry().is_some() && pinned != Some(entry) {
        let rows = table.labels.len();
        let name = entry.name;
        if rows != entry.rows.min(limit) {
            table.info.warnings.push(format!(
                "this file has {rows} rows, but the published {name} has {}; see which file is \
                 used with `smile data list`",
                entry.rows
            ));
            return;
        } else if entry.sha256().is_some() {
            table.info.warnings.push(format!(
                "this is not the pinned file of {name}, so results may differ from published ones"
            ));
        }
    }
    table.info.change_points = entry.change_points.to_vec();
}
