//! A Python object as a learner.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use smile_bench::{Learner, Query, Row, RowEvent, Signal, StateReader, StateWriter, Trace};
use smile_learn::internal::ChunkLearner;

use crate::calls::{Call, Declared, Forms};
use crate::failure::or_unwind;
use crate::instance::{Instance, helper};
use crate::{signal, traces, votes};

pub(crate) struct PythonLearner {
    pub instance: Instance,
    declared: Arc<Declared>,
    predict: Forms,
    learn: Forms,
    observe: Option<Call>,
    query: Option<Call>,
    take_alarm: Option<Call>,
    traces: Option<Call>,
    /// The number of the row that was announced last.
    row: Option<usize>,
    /// Whether the object has had a row. Until then it is not asked for an alarm.
    has_begun: AtomicBool,
}

impl PythonLearner {
    pub(crate) fn new(
        py: Python<'_>,
        instance: Instance,
        declared: Arc<Declared>,
    ) -> PyResult<Self> {
        let optional = |name| Call::find(py, &instance, &declared, name);
        Ok(Self {
            predict: Forms::find(py, &instance, &declared, "predict")?,
            learn: Forms::find(py, &instance, &declared, "learn")?,
            observe: optional("observe").filter(|_| declared.observes),
            query: optional("query").filter(|_| declared.queries),
            take_alarm: optional("take_alarm"),
            traces: optional("traces"),
            row: None,
            has_begun: AtomicBool::new(false),
            instance,
            declared,
        })
    }

    /// Makes one call for a row or more, with their numbers unless they have none.
    fn predict_many(
        &self,
        call: &Call,
        (rows, numbers): (usize, Option<Range<usize>>),
        features: &[f64],
        probabilities: &mut [f64],
    ) {
        self.has_begun.store(true, Ordering::Relaxed);
        or_unwind(|py| {
            let x = PyArray1::from_slice(py, features).reshape([rows, features.len() / rows])?;
            let shape = [rows, probabilities.len() / rows];
            votes::read(
                self.instance.name,
                &call.for_rows(py, (x,), numbers)?,
                &shape,
                probabilities,
            )
        });
    }
}

/// Makes one call for a row or more, each as its features, its label and its weight.
fn learn_many<'a>(
    call: &Call,
    rows: impl ExactSizeIterator<Item = (&'a [f64], usize, f64)> + Clone,
    numbers: Option<impl IntoIterator<Item = usize>>,
) {
    or_unwind(|py| {
        let features = Vec::from_iter(rows.clone().map(|(features, ..)| features)).concat();
        let shape = [rows.len(), features.len() / rows.len()];
        let x = PyArray1::from_vec(py, features).reshape(shape)?;
        let y = PyArray1::from_iter(py, rows.clone().map(|(_, label, _)| label as i64));
        let weights = PyArray1::from_iter(py, rows.map(|(.., weight)| weight));
        call.for_rows(py, (x, y, weights), numbers).map(drop)
    });
}

impl Clone for PythonLearner {
    fn clone(&self) -> Self {
        let copy = or_unwind(|py| Self::new(py, self.instance.clone(), Arc::clone(&self.declared)));
        Self { row: self.row, ..copy }
    }
}

impl ChunkLearner for PythonLearner {
    fn predicts_chunks(&self) -> bool {
        self.predict.many().is_some()
    }

    fn observe_in_chunk(&mut self, row: usize, features: &[f64]) {
        self.row = Some(row);
        self.observe(features);
    }

    fn predict_chunk(&mut self, rows: Range<usize>, features: &[f64], probabilities: &mut [f64]) {
        let call = self.predict.many().expect("only a learner that predicts chunks is given one");
        self.predict_many(call, (rows.len(), Some(rows)), features, probabilities);
    }

    fn learn_chunk(&mut self, numbers: &[usize], rows: &[Row<'_>]) {
        if let Some(call) = self.learn.many() {
            let rows = rows.iter().map(|row| (row.features, row.label, row.weight));
            return learn_many(call, rows, Some(numbers.iter().copied()));
        }
        for (&number, row) in numbers.iter().zip(rows) {
            self.row = Some(number);
            self.learn(row.features, row.label, row.weight);
        }
    }
}

/// Each call gets an array of its own, which leads to no other row and which it may keep or change.
impl Learner for PythonLearner {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        let call = match &self.predict {
            Forms::One(one) | Forms::Both { one, .. } => one,
            Forms::Many(many) => {
                let numbers = self.row.map(|row| row..row + 1);
                return self.predict_many(many, (1, numbers), features, probabilities);
            }
        };
        self.has_begun.store(true, Ordering::Relaxed);
        or_unwind(|py| {
            let vote = call.for_row(py, (PyArray1::from_slice(py, features),), self.row)?;
            votes::read(self.instance.name, &vote, &[probabilities.len()], probabilities)
        });
    }

    fn observe(&mut self, features: &[f64]) {
        if let Some(call) = &self.observe {
            *self.has_begun.get_mut() = true;
            or_unwind(|py| {
                call.for_row(py, (PyArray1::from_slice(py, features),), self.row).map(drop)
            });
        }
    }

    fn query(&mut self, Query { row, features, probabilities, .. }: Query<'_>) -> Option<bool> {
        let call = self.query.as_ref()?;
        Some(or_unwind(|py| {
            let arrays =
                (PyArray1::from_slice(py, features), PyArray1::from_slice(py, probabilities));
            let answer = call.for_row(py, arrays, Some(row))?;
            let checked = || helper(py, "as_request", (self.instance.name, &answer))?.extract();
            answer.extract().or_else(|_| checked())
        }))
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        *self.has_begun.get_mut() = true;
        match &self.learn {
            Forms::One(call) | Forms::Both { one: call, .. } => or_unwind(|py| {
                let row = (PyArray1::from_slice(py, features), label, weight);
                call.for_row(py, row, self.row).map(drop)
            }),
            Forms::Many(call) => {
                learn_many(
                    call,
                    [(features, label, weight)].into_iter(),
                    self.row.map(|row| [row]),
                );
            }
        }
    }

    fn announce(&mut self, event: RowEvent) {
        self.row = event.row();
    }

    fn as_chunk_learner(&mut self) -> Option<&mut dyn ChunkLearner> {
        if self.predict.many().or(self.learn.many()).is_some() { Some(self) } else { None }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        let take_alarm = self.take_alarm.as_ref()?;
        let ask =
            |py: Python<'_>| signal::read(&take_alarm.alone(py)?, "take_alarm", self.instance.name);
        Some(if self.has_begun.load(Ordering::Relaxed) { or_unwind(ask) } else { Signal::Quiet })
    }

    fn traces(&self) -> Vec<Trace> {
        let Some(traces) = &self.traces else { return Vec::new() };
        or_unwind(|py| traces::from_python(self.instance.name, &traces.alone(py)?))
    }

    fn model_bytes(&self) -> usize {
        self.instance.model_bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.instance.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let instance = self.instance.restored(state)?;
        *self = Python::attach(|py| Self::new(py, instance, Arc::clone(&self.declared)))?;
        Ok(())
    }
}
