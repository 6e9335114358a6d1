//! A detector's signal as Python code spells it.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smile_bench::Signal;

pub(crate) fn word(signal: Signal) -> Option<&'static str> {
    match signal {
        Signal::Quiet => None,
        Signal::Warning => Some("warning"),
        Signal::Drift => Some("drift"),
    }
}

/// Reads what the function `call` of the method `name` returned. A number is refused, since a
/// statistic that was returned by mistake would pass for a drift.
pub(crate) fn read(answer: &Bound<'_, PyAny>, call: &str, name: &str) -> PyResult<Signal> {
    if answer.is_none() {
        return Ok(Signal::Quiet);
    } else if let Ok(is_drift) = answer.extract::<bool>() {
        return Ok(if is_drift { Signal::Drift } else { Signal::Quiet });
    }
    let text = answer.extract::<String>().ok();
    let is_named = |&signal: &Signal| word(signal) == text.as_deref();
    [Signal::Warning, Signal::Drift].into_iter().find(is_named).ok_or_else(|| {
        let answer = format!("{answer:?}");
        PyValueError::new_err(format!(
            "`{call}` of {name} returned {answer:.80}; return True or \"drift\" for a drift, \
             \"warning\" for a warning, and otherwise False or None"
        ))
    })
}
