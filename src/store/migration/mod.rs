//! All that is known of results format 1.
//!
//! A folder of that format is converted as it is read, so it also opens where it is read-only. The
//! next run or merge into it replaces the manifest in one atomic write. Its jobs' files are never
//! rewritten and keep their ids, so a kill at any moment loses nothing.

mod ids;
mod manifest;
mod record;

pub(crate) use ids::revisions_and_qualifiers;
pub(super) use ids::{Comparison, StoredKeys, compare};
pub(super) use manifest::{fullest_changes, plan};
pub(super) use record::record;
