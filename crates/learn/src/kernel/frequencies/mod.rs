//! How often each class has seen each value of the nominal features.
//!
//! The values of all nominal columns are numbered in one sequence, and a value's number there is
//! called its place.

mod classes;
mod row;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use classes::Frequencies;
pub(crate) use row::{NominalColumn, NominalRow};
pub(crate) use stored::StoredFrequencies;
