//! Tests of the library as another crate uses it. They share one binary, since linking is slow.

mod experiment;
mod identity;
mod imports;
mod label_arrival;
mod layers;
mod limits;
mod listed_values;
mod open_results;
mod scheduler;
mod streams;
mod support;
