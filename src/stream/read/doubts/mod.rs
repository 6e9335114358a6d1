//! Doubts about a table that only the user can settle.
//!
//! A table with a doubt can be inspected, but no method runs on it. Each doubt's message names the
//! settings that settle it.

mod sentinels;
mod spellings;
mod target;

pub(super) use sentinels::{about_sentinel_class, about_sentinels};
pub(super) use spellings::about_mergers;
pub(super) use target::about_target;
