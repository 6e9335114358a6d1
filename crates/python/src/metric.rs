//! A `MetricDefinition` of the Python package as a metric of the registry.

use std::sync::Arc;

use pyo3::prelude::*;
use smile_bench::bindings::{MethodCode, PythonMetric};
use smile_bench::{Direction, Metric};

#[derive(FromPyObject)]
struct Definition {
    name: String,
    label: String,
    higher_is_better: bool,
    needs_probabilities: bool,
    is_percent: bool,
}

pub(crate) fn is_metric(definition: &Bound<'_, PyAny>) -> PyResult<bool> {
    definition.getattr("is_metric")?.extract()
}

pub(crate) fn metric(definition: &Bound<'_, PyAny>, code: MethodCode) -> PyResult<PythonMetric> {
    let Definition { name, label, higher_is_better, needs_probabilities, is_percent } =
        definition.extract()?;
    let direction =
        if higher_is_better { Direction::HigherIsBetter } else { Direction::LowerIsBetter };
    // The direction decides what `tune` chooses, so it counts as a part of the code.
    let digest = format!("{}{}", code.digest, if higher_is_better { '+' } else { '-' });
    let mut metric = Metric::python(&name, direction, &digest).label(&label);
    if needs_probabilities {
        metric = metric.needs_probabilities();
    }
    if is_percent {
        metric = metric.percent();
    }
    Ok(PythonMetric { metric, code: Arc::new(code) })
}
