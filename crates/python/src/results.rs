//! Results and ranks, as Parquet and as text.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use smile_bench::Error;
use smile_bench::bindings::{self, LatexChoices, RenderedFigure, ReportChoices};

use crate::experiment;
use crate::failure::{exception, guarded};

/// Runs a task without the interpreter's lock. It gets a pool of its own, since a fork would leave
/// rayon's global one with no threads.
fn work<T: Send>(py: Python<'_>, task: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    py.detach(|| guarded(|| bindings::pool(None)?.install(task)))?.map_err(exception)
}

fn report_choices(keys: &Bound<'_, PyDict>) -> PyResult<ReportChoices> {
    ReportChoices::from_keys(experiment::table(keys)?).map_err(exception)
}

/// The arguments of Python's `Figure`: the content by file extension, and the caption.
type Figure = (BTreeMap<&'static str, Vec<u8>>, String);

fn figure(RenderedFigure { formats, caption }: RenderedFigure) -> Figure {
    (BTreeMap::from_iter(formats), caption)
}

#[pyclass(frozen)]
pub(crate) struct Results(Arc<smile_bench::Results>);

impl From<smile_bench::Results> for Results {
    fn from(results: smile_bench::Results) -> Self {
        Self(Arc::new(results))
    }
}

#[pymethods]
impl Results {
    #[staticmethod]
    fn load(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        work(py, || bindings::load(&folder)).map(Self::from)
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn is_complete(&self) -> bool {
        self.0.is_complete()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn table(&self, py: Python<'_>, name: &str) -> PyResult<Vec<u8>> {
        let table = work(py, || bindings::table(&self.0, name))?;
        table.ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    fn traces(&self, py: Python<'_>) -> PyResult<BTreeMap<String, Vec<u8>>> {
        work(py, || Ok(bindings::trace_tables(&self.0)))
    }

    fn trace_figure(
        &self,
        name: &str,
        dataset: Option<&str>,
        methods: Option<Vec<String>>,
        choices: &Bound<'_, PyDict>,
    ) -> PyResult<Figure> {
        let (py, choices) = (choices.py(), report_choices(choices)?);
        let draw = || bindings::trace_figure(&self.0, name, dataset, methods.as_deref(), choices);
        work(py, draw).map(figure)
    }

    fn model_file(&self, py: Python<'_>, run: usize) -> PyResult<Option<Vec<u8>>> {
        work(py, || bindings::model_file(&self.0, run))
    }

    fn standings(&self, metrics: Vec<String>, choices: &Bound<'_, PyDict>) -> PyResult<Standings> {
        let ranked =
            bindings::Standings::of_results(self.0.clone(), &metrics, report_choices(choices)?);
        ranked.map(Standings).map_err(exception)
    }
}

#[pyclass(frozen)]
pub(crate) struct Standings(bindings::Standings);

#[pymethods]
impl Standings {
    /// Ranks a table, and returns the warnings about it too.
    #[staticmethod]
    fn of_table(
        py: Python<'_>,
        path: PathBuf,
        reading: &Bound<'_, PyDict>,
        choices: &Bound<'_, PyDict>,
    ) -> PyResult<(Self, Vec<String>)> {
        let table = experiment::table(reading)?;
        let choices = report_choices(choices)?;
        let rank = || bindings::Standings::of_table(&path, table, choices);
        let (standings, warnings) = work(py, rank)?;
        Ok((Self(standings), warnings))
    }

    #[staticmethod]
    fn option_keys() -> Vec<String> {
        ReportChoices::keys()
    }

    fn text(&self, py: Python<'_>, width: usize) -> PyResult<String> {
        work(py, || Ok(self.0.text(width)))
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        work(py, || Ok(self.0.html()))
    }

    fn latex(
        &self,
        py: Python<'_>,
        table: Option<String>,
        methods: Option<Vec<String>>,
        caption: Option<String>,
        deviations: bool,
        ranks: bool,
    ) -> PyResult<String> {
        work(py, || self.0.latex(&LatexChoices { table, methods, caption, deviations, ranks }))
    }

    fn diagram(
        &self,
        py: Python<'_>,
        table: Option<&str>,
        methods: Option<Vec<String>>,
    ) -> PyResult<Figure> {
        work(py, || self.0.diagram(table, methods.as_deref())).map(figure)
    }

    fn protocol_latex(&self, py: Python<'_>) -> PyResult<String> {
        work(py, || self.0.protocol_latex())
    }

    fn sweep_figure(&self, py: Python<'_>, name: Option<&str>) -> PyResult<Figure> {
        work(py, || self.0.sweep_figure(name)).map(figure)
    }

    fn trend_figure(
        &self,
        py: Python<'_>,
        table: Option<&str>,
        dataset: Option<&str>,
    ) -> PyResult<Figure> {
        work(py, || self.0.trend_figure(table, dataset)).map(figure)
    }

    fn trend_latex(
        &self,
        py: Python<'_>,
        table: Option<&str>,
        dataset: Option<&str>,
    ) -> PyResult<String> {
        work(py, || self.0.trend_latex(table, dataset))
    }

    fn ranks_and_tests(&self, py: Python<'_>) -> PyResult<[Vec<u8>; 2]> {
        work(py, || Ok(self.0.ranks_and_tests()))
    }

    fn json(&self) -> Option<String> {
        self.0.json()
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        work(py, || Ok(self.0.warnings()))
    }

    fn write(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        work(py, || self.0.write(&folder))
    }
}
