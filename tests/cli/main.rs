//! Tests of the `smile` command as a user runs it. They share one binary, since linking is slow.

mod rank;
mod reference;
mod report;
mod shell;
mod support;
