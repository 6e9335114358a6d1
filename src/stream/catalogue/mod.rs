//! The published streams that are known by name, and the folders in which they are kept.

mod cache;
mod download;
mod entries;
mod identity;
mod import;
mod proxy;
mod request;
#[cfg(test)]
mod tests;

pub(crate) use cache::DataCache;
pub(crate) use download::Progress;
pub(crate) use entries::{CATALOGUE, Entry};
pub(super) use identity::identify;
