//! Puts known changes of concept into a stream.

mod setting;

pub(crate) use setting::Injection;
