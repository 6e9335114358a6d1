//! The experiment file. `docs/experiments.md` describes it.

mod datasets;
mod display;
mod error;
mod methods;
mod node;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Budget, units};
use crate::Registry;
use crate::eval::Protocol;
use crate::store::{MethodSubset, Published};
pub(crate) use datasets::NamedDataset;
use error::ExperimentError;
pub(crate) use error::point_at;
pub(crate) use methods::NamedMethod;
use node::{Checked, Node, Problem, Table};

/// The largest whole number of TOML, and of the result tables.
pub(crate) const MAX_INTEGER: u64 = i64::MAX as u64;
const MAX_FILE_BYTES: u64 = 16_000_000;
const MAX_RUNS: usize = 1_000_000;

const TOP_LEVEL_KEYS: &[&str] = &[
    "name",
    "seeds",
    "window",
    "delay",
    "labelled",
    "time_limit",
    "model_limit",
    "memory",
    "checkpoint_every",
    "datasets",
    "methods",
    "published",
    "tables",
];

/// A checked grid of datasets, methods and seeds. No data has been read yet.
#[derive(Default)]
pub(crate) struct Experiment {
    pub name: String,
    /// The file and its text. Both are empty for a grid that came from the command line.
    pub path: PathBuf,
    pub text: String,
    pub seeds: Vec<u64>,
    pub budget: Budget,
    pub datasets: Vec<NamedDataset>,
    pub methods: Vec<NamedMethod>,
    pub published: Vec<Published>,
    pub tables: Vec<MethodSubset>,
}

impl Experiment {
    pub(crate) fn read(path: &Path, registry: &Registry) -> Result<Self, ExperimentError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| ExperimentError::Read { path: path.to_owned(), cause })?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(ExperimentError::TooLarge(path.to_owned()));
        }
        Self::parse(&decode(&bytes), path, registry)
    }

    pub(crate) fn parse(
        text: &str,
        path: &Path,
        registry: &Registry,
    ) -> Result<Self, ExperimentError> {
        let blank = Self { path: path.to_owned(), text: text.to_owned(), ..Self::default() };
        let checked = || {
            let table = DeTable::parse(text).map_err(|error| Problem::of_syntax(&error, text))?;
            let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
            blank.filled(&Node::root(&root, text).table(TOP_LEVEL_KEYS)?, registry)
        };
        checked().map_err(|problem| problem.in_file(path, text))
    }

    /// The folder that the file's paths start from.
    pub(crate) fn base(&self) -> &Path {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.unwrap_or(Path::new("."))
    }

    pub(crate) fn stem(&self) -> &Path {
        Path::new(self.path.file_stem().unwrap_or_default())
    }

    fn filled(mut self, top: &Table<'_>, registry: &Registry) -> Checked<Self> {
        let stem = self.stem().to_string_lossy().into_owned();
        self.name = top.optional("name", Node::name)?.unwrap_or(stem);
        self.seeds = top.optional("seeds", seeds)?.unwrap_or(vec![1]);
        self.budget = budget(top)?;
        let datasets = top.required("datasets", "a [[datasets]] section with a `source`")?;
        self.datasets = datasets::read(datasets, self.base(), protocol(top, Protocol::default())?)?;
        let methods = top.required("methods", "a [[methods]] section with a `spec`")?;
        self.methods = methods::read(methods, registry)?;
        self.check_size().map_err(|message| methods.problem(message))?;

        let names: Vec<&str> = self.datasets.iter().map(|dataset| dataset.name.as_str()).collect();
        let published = |node: &Node<'_>| display::published(node, &names, &self.methods);
        self.published = top.optional("published", published)?.unwrap_or_default();
        let tables = |node: &Node<'_>| display::tables(node, &self.methods);
        self.tables = top.optional("tables", tables)?.unwrap_or_default();
        Ok(self)
    }

    fn check_size(&self) -> Result<(), String> {
        let [datasets, methods, seeds] =
            [self.datasets.len(), self.methods.len(), self.seeds.len()];
        if datasets.saturating_mul(methods).saturating_mul(seeds) <= MAX_RUNS {
            return Ok(());
        }
        Err(format!(
            "a grid may have {MAX_RUNS} runs, and this one has {datasets} datasets × {methods} \
             methods × {seeds} seeds; split the experiment"
        ))
    }
}

/// TOML is UTF-8 with LF or CRLF, but editors and shells save it in other ways too.
fn decode(bytes: &[u8]) -> String {
    let text = crate::stream::decode_text(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn seeds(node: &Node<'_>) -> Checked<Vec<u64>> {
    let mut seen = BTreeSet::new();
    let seed = |item: &Node<'_>| match item.integer(0..=MAX_INTEGER)? {
        seed if seen.insert(seed) => Ok(seed),
        _ => Err(item.problem("this seed is listed twice; remove one")),
    };
    node.items("[1, 2, 3]")?.iter().map(seed).collect()
}

fn budget(top: &Table<'_>) -> Checked<Budget> {
    let time = |key| top.optional(key, |node| node.parsed(units::duration));
    let size = |key| top.optional(key, |node| node.parsed(units::bytes));
    Ok(Budget {
        time_limit: time("time_limit")?,
        model_limit: size("model_limit")?,
        memory: size("memory")?,
        checkpoint_every: time("checkpoint_every")?,
    })
}

/// The evaluation's settings in `table`, over those that it inherits.
fn protocol(table: &Table<'_>, inherited: Protocol) -> Checked<Protocol> {
    let rows = |key, least| table.optional(key, |node| node.integer(least..=MAX_INTEGER));
    let labelled = table.optional("labelled", |node| node.parsed(units::share))?;
    Ok(Protocol {
        window: rows("window", 1)?.unwrap_or(inherited.window),
        delay: rows("delay", 0)?.unwrap_or(inherited.delay),
        labelled: labelled.unwrap_or(inherited.labelled),
    })
}
