//! The methods that specs can name.

mod builtin;
mod identity;
mod lookup;
#[cfg(test)]
mod tests;

pub use identity::{Identity, Part};
pub use lookup::Registry;
