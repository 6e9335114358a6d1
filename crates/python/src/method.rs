//! A `Definition` of the Python package as a method of the registry.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use smile_bench::{Feature, Method, Param, Setup, Spec};
use smile_learn::internal::{Footprint, Literal, Value};

use crate::calls::Declared;
use crate::detector::PythonDetector;
use crate::failure::or_unwind;
use crate::instance::Instance;
use crate::learner::PythonLearner;

/// The lengths that a list of specs may have.
const MEMBERS: RangeInclusive<usize> = 0..=10_000;

#[derive(FromPyObject)]
struct Definition {
    name: String,
    summary: String,
    parameters: Vec<Parameter>,
    deterministic: bool,
    is_detector: bool,
}

#[derive(FromPyObject)]
struct Parameter {
    name: String,
    kind: String,
    /// The default, as a spec spells it.
    default: Option<String>,
    /// Whether the parameter belongs to an estimator inside the method.
    is_nested: bool,
}

/// Returns whether a definition is a detector, and its name, as [`Spec::names`] gives them.
pub(crate) fn key(definition: &Bound<'_, PyAny>) -> PyResult<(bool, String)> {
    Ok((definition.getattr("is_detector")?.extract()?, definition.getattr("name")?.extract()?))
}

/// Declares a definition as a method. `stream` is the stream's Python `Schema`, or `None`.
pub(crate) fn method(definition: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Method> {
    let Definition { name, summary, parameters, deterministic, is_detector } =
        definition.extract()?;
    let (name, params) = (intern(&name), Vec::from_iter(parameters.iter().map(param)));
    let names = Vec::from_iter(params.iter().map(|param| param.name));
    let declared = Arc::new(definition.extract::<Declared>()?);
    let (definition, stream) = (definition.clone().unbind(), stream.clone().unbind());
    if is_detector {
        let build = move |spec: &Spec| {
            or_unwind(|py| {
                let values = values(py, spec, &names)?;
                let object = definition.call_method1(py, "build_detector", (values,))?;
                Ok(PythonDetector(Instance { name, object }))
            })
        };
        return Ok(Method::detector(name, intern(&summary), build).params(params));
    }
    let Declared { observes, queries, .. } = *declared;
    let takes_rows = !declared.numbered_calls.is_empty();
    let build = move |&Setup { spec, schema, seed, .. }: &Setup<'_>| {
        or_unwind(|py| {
            let values = values(py, spec, &names)?;
            let count = |feature: &Feature| if let Feature::Nominal(n) = *feature { n } else { 0 };
            let shape = (Vec::from_iter(schema.features().iter().map(count)), schema.classes());
            let object = definition.call_method1(py, "build", (&stream, shape, seed, values))?;
            PythonLearner::new(py, Instance { name, object }, Arc::clone(&declared))
        })
    };
    let method = Method::new(name, intern(&summary), build)
        .params(params)
        .with_arrivals(takes_rows)
        .with_queries(queries)
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 200.0, bytes: 16.0 }));
    let method = if observes { method.observes() } else { method };
    Ok(if deterministic { method.deterministic() } else { method })
}

fn param(Parameter { name, kind, default, is_nested }: &Parameter) -> Param {
    let (name, help) = (intern(name), "");
    let param = match &**kind {
        "bool" => Param::flag(name, false, help),
        "int" => Param::signed(name, help),
        "float" => Param::real(name, 0.0, .., help),
        "str" => Param::text(name, help),
        "spec" => Param::nested(name, "", help),
        "specs" => Param::nested(name, "", help).list(MEMBERS),
        "detector" => Param::detector(name, "", help),
        "detectors" => Param::detector(name, "", help).list(MEMBERS),
        _ => Param::literal(name, help),
    };
    match default {
        // A spec's text shows a nested parameter only once it has been set.
        Some(default) if *is_nested => param.default(default).previously(default),
        Some(default) => param.default(default),
        None => param.required(),
    }
}

fn values<'py>(py: Python<'py>, spec: &Spec, names: &[&str]) -> PyResult<Bound<'py, PyDict>> {
    let values = PyDict::new(py);
    for &name in names {
        values.set_item(name, spec.get(name).map(|one| value(py, one)).transpose()?)?;
    }
    Ok(values)
}

fn value(py: Python<'_>, value: &Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Flag(flag) => flag.into_py_any(py),
        Value::Real(real) => real.into_py_any(py),
        Value::Text(text) => text.into_py_any(py),
        Value::Literal(untyped) => literal(py, untyped),
        Value::Spec(spec) | Value::Detector(spec) => spec.to_string().into_py_any(py),
        Value::List(items) => {
            let items = items.iter().map(|item| self::value(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        other => unreachable!("no Python method has a parameter of the kind of {other}"),
    }
}

fn literal(py: Python<'_>, value: &Literal) -> PyResult<Py<PyAny>> {
    match value {
        Literal::None => Ok(py.None()),
        Literal::Flag(flag) => flag.into_py_any(py),
        Literal::Integer(integer) => integer.into_py_any(py),
        Literal::Real(real) => real.into_py_any(py),
        Literal::Text(text) => text.into_py_any(py),
        Literal::List(items) => items
            .iter()
            .map(|item| literal(py, item))
            .collect::<PyResult<Vec<_>>>()?
            .into_py_any(py),
    }
}

/// Makes a text static, as a registry needs. Each distinct text is leaked only once.
fn intern(text: &str) -> &'static str {
    static TEXTS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    texts.get(text).copied().unwrap_or_else(|| {
        let leaked = &*text.to_owned().leak();
        texts.insert(leaked);
        leaked
    })
}
