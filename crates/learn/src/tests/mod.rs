//! The tests that every registered learner takes.

mod conformance;
mod forwarding;
mod golden;
pub(crate) mod sample;
mod schedules;
pub(crate) mod script;
