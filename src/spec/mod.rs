//! One-line configurations such as `ob(size=30, base=ht(grace_period=50))`.
//!
//! A method or generator declares its parameters once, in a [`Signature`]. Checking, defaults,
//! help and the canonical text of a [`Spec`] all follow from that.

mod error;
#[cfg(test)]
mod manual;
mod param;
mod resolve;
mod syntax;
mod value;

pub use error::SpecError;
pub(crate) use error::did_you_mean;
#[cfg(test)]
pub(crate) use manual::assert_page_is_current;
pub use param::Param;
pub(crate) use param::Signature;
pub(crate) use resolve::Vocabulary;
pub use value::Spec;
pub(crate) use value::Value;
