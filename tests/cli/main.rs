//! Tests of the `smile` command as a user runs it. They share one binary, since linking is slow.

mod catalogue;
mod downloads;
mod eval;
mod experiment;
mod external;
mod first_release;
mod generate;
mod injected_drift;
mod inspect;
mod isolation;
mod listed_values;
mod long_grids;
mod metrics;
mod paper;
mod protocol;
mod rank;
mod reference;
#[cfg(unix)]
mod released;
mod report;
mod resume;
mod run;
mod second_release;
mod shell;
mod signals;
mod slurm;
mod staleness;
mod support;
mod wording;
