//! Tests of the `smile` command as a user runs it. They share one binary, since linking is slow.

mod catalogue;
mod generate;
mod inspect;
mod rank;
mod reference;
mod report;
mod shell;
mod support;
