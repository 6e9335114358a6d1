//! Converts traces to and from Python.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use smile_bench::Trace;
use smile_learn::internal::TraceColumn;

/// Reads what the `traces()` of the method `name` returned.
pub(crate) fn from_python(name: &str, returned: &Bound<'_, PyAny>) -> PyResult<Vec<Trace>> {
    let convert = returned.py().import("smile_bench._traces")?.getattr("tables")?;
    let tables: Vec<(String, Vec<_>)> = convert.call1((name, returned))?.extract()?;
    let trace = |(name, columns): (String, Vec<_>)| {
        columns.into_iter().try_fold(Trace::new(name), with_column)
    };
    tables.into_iter().map(trace).collect()
}

fn with_column(trace: Trace, (name, values): (String, Bound<'_, PyAny>)) -> PyResult<Trace> {
    Ok(if let Ok(integers) = values.cast::<PyArray1<i64>>() {
        trace.integers(&name, integers.to_vec()?)
    } else if let Ok(reals) = values.cast::<PyArray1<f64>>() {
        trace.reals(&name, reals.to_vec()?)
    } else {
        trace.texts(&name, values.extract::<Vec<String>>()?)
    })
}

/// Returns a dictionary of the traces, each a dictionary of its columns.
pub(crate) fn to_python<'py>(py: Python<'py>, traces: &[Trace]) -> PyResult<Bound<'py, PyDict>> {
    let tables = PyDict::new(py);
    for trace in traces {
        let table = PyDict::new(py);
        for (name, column) in trace.columns() {
            match column {
                TraceColumn::Integers(all) => table.set_item(name, PyArray1::from_slice(py, all)),
                TraceColumn::Texts(all) => table.set_item(name, all),
                TraceColumn::Reals(all) => {
                    let reals = all.iter().map(|real| real.unwrap_or(f64::NAN));
                    table.set_item(name, PyArray1::from_iter(py, reals))
                }
            }?;
        }
        tables.set_item(trace.name(), table)?;
    }
    Ok(tables)
}
