//! The `external` method: any program that reads a stream and writes a prediction for each row.

mod digest;
mod error;
mod exchange;
mod process;
mod program;
mod stderr;

use std::path::{Path, PathBuf};

use smile_learn::internal::Footprint;

use super::runner::Predictor;
use super::{Read, Runner, Task, TaskError};
use crate::protocol::Protocol;
use crate::{Method, Param, Spec};

pub(crate) const NAME: &str = "external";

pub(crate) fn method() -> Method {
    Method::without_learner(NAME, "Any program that writes one predicted class for each row.")
        .params([
            Param::text("command", "The program and its arguments. No shell reads them.")
                .list(1..=1000),
            Param::text("depends", "More files or folders whose edits make its results stale.")
                .list(0..=1000)
                .default("[]"),
            Param::real("timeout", 0.0, 0.0..=1e9, "Seconds until the job fails; 0 is no limit."),
        ])
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 500.0, bytes: 16.0 }))
}

pub(crate) struct ProgramRunner;

impl Runner for ProgramRunner {
    fn check(&self, protocol: Protocol, dataset: &str) -> Result<(), String> {
        if protocol.is_immediate() {
            return Ok(());
        }
        Err(format!(
            "runs a program, which reads every label from a file, so it cannot take the late or \
             missing labels of {dataset}; give it a dataset whose labels all arrive at once"
        ))
    }

    fn code_digest(&self, spec: &Spec, base: &Path) -> Result<Option<String>, String> {
        digest::of_program(spec, base).map(Some).map_err(|error| error.to_string())
    }

    fn inputs(&self, spec: &Spec, base: &Path) -> Vec<PathBuf> {
        digest::inputs(spec, base)
    }

    fn caution(&self, spec: &Spec) -> Option<&'static str> {
        (!spec.is_given("depends")).then_some(
            "has no `depends`, so an edit to a file that its program imports would go unnoticed, \
             and every run computes its jobs again; list those files, or give depends=[] if there \
             are none",
        )
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError> {
        if let Some(log) = task.read_log.filter(|_| !task.spec.is_given("depends")) {
            log.extend([Read::UNKNOWN]);
        }
        Ok(Box::new(program::Program::new(task)))
    }
}
