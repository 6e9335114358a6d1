//! The published streams that are known by name, and the folders in which they are kept.

mod cache;
mod download;
mod entries;
mod fetch;
mod identity;
mod import;
mod pinned;
mod proxy;
mod reading;
mod request;
#[cfg(test)]
mod tests;
mod unpack;

pub(crate) use cache::DataCache;
pub(crate) use entries::{CATALOGUE, Entry};
pub(crate) use fetch::Progress;
pub(super) use identity::identify;
