//! One learner in this process, for the scikit-learn and River classes.

use std::ops::Range;
use std::time::{Duration, Instant};

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use smile_bench::bindings::{self, BlockSize};
use smile_bench::{Block, Feature, RowEvent, Schema, Spec, StateReader, StateWriter};
use smile_learn::internal::{Answers, Driver};
use smile_learn::{Registry, parallel};

use crate::failure::{exception, guarded};
use crate::method::{key, method};

/// The fewest rows that are worth starting threads for.
const POOL_ROWS: usize = 200;
const SIGNALS_EVERY: Duration = Duration::from_millis(100);

#[pyclass]
pub(crate) struct Model {
    driver: Driver,
    schema: Schema,
    /// The canonical spec, which spells out every parameter.
    #[pyo3(get)]
    spec: String,
    has_python: bool,
}

fn invalid(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}

/// Returns the registry with these Python methods, the parsed spec, and whether it names any.
fn parse(
    text: &str,
    definitions: &[Bound<'_, PyAny>],
    stream: &Bound<'_, PyAny>,
    is_pickled: bool,
) -> PyResult<(Registry, Spec, bool)> {
    let (mut registry, mut keys) = (Registry::builtin(), Vec::new());
    for definition in definitions {
        registry.register(method(definition, stream)?);
        keys.push(key(definition)?);
    }
    let spec =
        if is_pickled { registry.with_former_defaults().parse(text) } else { registry.parse(text) };
    let spec = spec.map_err(|error| invalid(format!("`spec`: {error}")))?;
    let names = spec.names();
    let has_python = keys.iter().any(|(is_detector, name)| names.contains(&(*is_detector, name)));
    Ok((registry, spec, has_python))
}

/// Returns the canonical spec, and the name of every classifier in it.
#[pyfunction]
pub(crate) fn canonical_spec(
    py: Python<'_>,
    text: &str,
    definitions: Vec<Bound<'_, PyAny>>,
) -> PyResult<(String, Vec<&'static str>)> {
    let (_, spec, _) = parse(text, &definitions, py.None().bind(py), false)?;
    Ok((spec.to_string(), spec.parts().into_iter().map(Spec::name).collect()))
}

/// Whether the text stands for a missing value among numbers, as in a file.
#[pyfunction]
pub(crate) fn is_missing_number(text: &str) -> bool {
    bindings::is_missing_number(text.trim())
}

#[pyfunction]
pub(crate) fn builtin_methods() -> Vec<&'static str> {
    smile_bench::Registry::builtin().names().collect()
}

#[pyfunction]
pub(crate) fn builtin_detectors() -> Vec<&'static str> {
    Registry::builtin().detector_names().collect()
}

/// Rows come one after another in a flat array, and so do their probabilities.
#[pymethods]
impl Model {
    #[new]
    fn new(
        spec: &str,
        stream: &Bound<'_, PyAny>,
        seed: u64,
        definitions: Vec<Bound<'_, PyAny>>,
        is_pickled: bool,
    ) -> PyResult<Self> {
        let (counts, classes): (Vec<usize>, usize) = stream.getattr("_shape")?.extract()?;
        let feature = |count| if count == 0 { Feature::Numeric } else { Feature::Nominal(count) };
        let schema = guarded(|| Schema::new(counts.into_iter().map(feature).collect(), classes))?;
        let (registry, spec, has_python) = parse(spec, &definitions, stream, is_pickled)?;
        let bytes = guarded(|| registry.footprint(&spec, &schema).bytes)?;
        bindings::check_memory(bytes).map_err(|why| invalid(format!("`spec` {why}")))?;
        let driver = guarded(|| parallel::serially(|| registry.driver(&spec, &schema, seed)))?;
        let driver = if has_python { driver.without_blocks() } else { driver };
        Ok(Self { driver, schema, spec: spec.to_string(), has_python })
    }

    fn predict_one(&self, features: Vec<f64>) -> PyResult<Vec<f64>> {
        self.check(&features)?;
        let mut probabilities = vec![0.0; self.schema.classes()];
        guarded(|| {
            parallel::serially(|| self.driver.learner.predict(&features, &mut probabilities))
        })?;
        self.finish_votes(&mut probabilities).map(|()| probabilities)
    }

    fn learn_one(&mut self, features: Vec<f64>, label: usize, weight: f64) -> PyResult<()> {
        self.check(&features)?;
        guarded(|| parallel::serially(|| self.driver.learner.learn(&features, label, weight)))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        features: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (features, width) = (features.as_slice()?, self.schema.width());
        let (rows, classes) = (self.check(features)?, self.schema.classes());
        let mut probabilities = vec![0.0; rows * classes];
        in_blocks(py, rows, classes, Some(1), |block| {
            for row in block {
                let out = &mut probabilities[row * classes..][..classes];
                self.driver.learner.predict(&features[row * width..][..width], out);
            }
        })?;
        self.finish_votes(&mut probabilities).map(|()| PyArray1::from_vec(py, probabilities))
    }

    fn learn(
        &mut self,
        py: Python<'_>,
        features: PyReadonlyArray1<'_, f64>,
        labels: PyReadonlyArray1<'_, u32>,
        weights: PyReadonlyArray1<'_, f64>,
        threads: Option<usize>,
    ) -> PyResult<()> {
        let (stream, weights) = (self.block(&features, &labels)?, weights.as_slice()?);
        in_blocks(py, stream.len(), self.schema.classes(), self.threads(threads), |block| {
            for (row, &weight) in stream.slice(block.clone()).rows().zip(&weights[block]) {
                self.driver.learner.learn(row.features, row.label, weight);
            }
        })
    }

    fn test_then_train<'py>(
        &mut self,
        py: Python<'py>,
        features: PyReadonlyArray1<'_, f64>,
        labels: PyReadonlyArray1<'_, u32>,
        weight: f64,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let stream = self.block(&features, &labels)?;
        let classes = self.schema.classes();
        let probabilities = Vec::with_capacity(stream.len() * classes);
        let mut answers = Answers { probabilities, signals: None };
        in_blocks(py, stream.len(), classes, self.threads(threads), |block| {
            if weight == 1.0 {
                let events = Vec::from_iter(block.map(RowEvent::AtOnce));
                return self.driver.run(&events, stream, |row| row, &mut answers);
            }
            // The driver's rows all have the weight 1.
            answers.probabilities.resize(block.end * classes, 0.0);
            let votes = answers.probabilities[block.start * classes..].chunks_exact_mut(classes);
            for (row, vote) in stream.slice(block).rows().zip(votes) {
                self.driver.learner.predict(row.features, vote);
                self.driver.learner.learn(row.features, row.label, weight);
            }
        })?;
        let mut probabilities = answers.probabilities;
        self.finish_votes(&mut probabilities).map(|()| PyArray1::from_vec(py, probabilities))
    }

    /// The learner's `model_bytes`, which `sys.getsizeof` and so River's sizes then include.
    fn __sizeof__(&self) -> PyResult<usize> {
        guarded(|| self.driver.learner.model_bytes())
    }

    fn save(&self) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        let saved = guarded(|| self.driver.learner.save(&mut StateWriter::new(&mut bytes)))?;
        saved.map_err(|error| PyTypeError::new_err(format!("it cannot be pickled: {error}")))?;
        Ok(bytes)
    }

    fn restore(&mut self, mut bytes: &[u8]) -> PyResult<()> {
        let restored = guarded(|| self.driver.learner.restore(&mut StateReader::new(&mut bytes)))?;
        restored.map_err(|error| invalid(format!("the pickled model cannot be read: {error}")))
    }
}

impl Model {
    fn threads(&self, wanted: Option<usize>) -> Option<usize> {
        if self.has_python { Some(1) } else { wanted }
    }

    fn block<'a>(
        &self,
        features: &'a PyReadonlyArray1<'_, f64>,
        labels: &'a PyReadonlyArray1<'_, u32>,
    ) -> PyResult<Block<'a>> {
        let (features, labels) = (features.as_slice()?, labels.as_slice()?);
        self.check(features)?;
        guarded(|| Block::new(features, self.schema.width(), labels))
    }

    /// Refuses what no reader would give a learner, and counts the rows.
    fn check(&self, features: &[f64]) -> PyResult<usize> {
        let (kinds, width) = (self.schema.features(), self.schema.width());
        let refuse = |at: usize, allowed: &str| {
            let (value, row, feature) = (features[at], at / width, at % width);
            Err(invalid(format!(
                "`X` has {value} in row {row}, feature {feature}; give {allowed}, or NaN for a \
                 missing value"
            )))
        };
        // A pass with no early exit is vectorised.
        if features.iter().fold(false, |any, value| any | value.is_infinite()) {
            let at = features.iter().take_while(|value| !value.is_infinite()).count();
            return refuse(at, "a finite number");
        }
        for (feature, kind) in kinds.iter().enumerate() {
            let &Feature::Nominal(count) = kind else { continue };
            let is_wrong = |&at: &usize| {
                let value = features[at];
                value < 0.0 || value >= count as f64 || value.fract() > 0.0
            };
            if let Some(at) = (feature..features.len()).step_by(width).find(is_wrong) {
                return refuse(at, &format!("a category's number from 0 to {}", count - 1));
            }
        }
        Ok(features.len() / width)
    }

    /// Refuses votes that are not finite. No vote becomes a uniform one, as in a run's predictions.
    fn finish_votes(&self, probabilities: &mut [f64]) -> PyResult<()> {
        let classes = self.schema.classes();
        for (row, vote) in probabilities.chunks_exact_mut(classes).enumerate() {
            let sum: f64 = vote.iter().sum();
            if !sum.is_finite() {
                return Err(invalid(format!(
                    "the model has no finite vote for row {row}; scale `X`"
                )));
            } else if sum == 0.0 {
                vote.fill(1.0 / classes as f64);
            }
        }
        Ok(())
    }
}

/// Calls `work` on one block of rows after another, without the interpreter's lock. It takes the
/// lock now and then between blocks, to check for signals.
fn in_blocks(
    py: Python<'_>,
    rows: usize,
    classes: usize,
    threads: Option<usize>,
    mut work: impl FnMut(Range<usize>) + Send,
) -> PyResult<()> {
    let pool = (rows >= POOL_ROWS && threads != Some(1)).then(|| bindings::pool(threads));
    let pool = pool.transpose().map_err(exception)?;
    let (mut size, mut row) = (BlockSize::new(classes), 0);
    while row < rows {
        let began = Instant::now();
        let blocks = || {
            while row < rows && began.elapsed() < SIGNALS_EVERY {
                let (block, block_began) = (size.block(row, rows), Instant::now());
                row = block.end;
                work(block);
                size.adapt(block_began.elapsed());
            }
        };
        py.detach(|| {
            guarded(|| match &pool {
                Some(pool) => pool.install(blocks),
                None => parallel::serially(blocks),
            })
        })?;
        py.check_signals()?;
    }
    Ok(())
}
