//! `smile_bench._engine`: the library as the Python package calls it. `_engine.pyi` has its types.

mod calls;
mod command;
mod detector;
mod experiment;
mod failure;
mod instance;
mod learner;
mod method;
mod metric;
mod parts;
mod results;
mod run;
mod runtime;
mod signal;
mod traces;
mod votes;
mod weights;
mod words;
mod worker;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = true)]
mod _engine {
    #[pymodule_export]
    use super::command::main;
    #[pymodule_export]
    use super::experiment::Experiment;
    #[pymodule_export]
    use super::parts::{Blueprint, Detector, DetectorPool, Learner, Pool, member_seed};
    #[pymodule_export]
    use super::results::{Results, Standings};
    #[pymodule_export]
    use super::run::Run;
    #[pymodule_export]
    use super::weights::weight_scale;
    #[pymodule_export]
    use super::words::{builtin_detectors, builtin_methods, is_missing_number};
    #[pymodule_export]
    use super::worker::Session;
    use super::*;

    #[pymodule_export]
    const STATE_FORMAT: u32 = smile_learn::internal::STATE_FORMAT;

    #[pymodule_export]
    const MODEL_FORMAT: u32 = smile_bench::bindings::MODEL_FORMAT;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        smile_bench::cli::hide_contained_panics();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
