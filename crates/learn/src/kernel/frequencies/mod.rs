//! How often each class has met each value of the nominal features.

mod classes;
mod row;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use classes::Frequencies;
pub(crate) use row::{NominalColumn, NominalRow};
pub(crate) use stored::StoredFrequencies;
