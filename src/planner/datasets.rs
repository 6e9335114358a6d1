//! An experiment's datasets, with their globs expanded and their names settled.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::protocols::{self, Protocols};
use crate::config::{Checked, KeyPath};
use crate::outcome::Change;
use crate::plan::{Listed, Swept, portable};
use crate::protocol::Protocol;
use crate::setting::{Positive, Table, Value};
use crate::stream::{DataError, Source, StreamRequest, resolve_path};
use crate::words::quote;
use crate::{DatasetConfig, Error, Experiment};

/// One row of the grid, before its data is read.
#[derive(Clone)]
pub(crate) struct NamedDataset<'a> {
    pub name: String,
    pub config: &'a DatasetConfig,
    /// Where the config gives the source.
    pub path: KeyPath,
    /// For a function under `vary`, this is the first seed's stream.
    pub request: StreamRequest,
    /// Each seed's own source, if a function made them.
    seeded: BTreeMap<u64, Source>,
    pub protocol: Protocol,
    pub listed: Option<Listed>,
    /// The changes that the config gives in place of the stream's own, in rising order.
    pub changes: Option<Vec<Change>>,
    /// Whether the name is the user's own, and so may not be extended to tell it from another.
    is_named: bool,
}

impl NamedDataset<'_> {
    /// Whether even a method that draws no random numbers has a result for each seed.
    pub(crate) fn depends_on_seed(&self) -> bool {
        self.config.vary || self.protocol.is_random()
    }

    /// The name without the values that lists of protocol keys added to it.
    pub(super) fn family(&self) -> &String {
        self.listed.as_ref().map_or(&self.name, |listed| &listed.family)
    }

    pub(super) fn is_from_function(&self) -> bool {
        !self.seeded.is_empty()
    }

    /// The stream that `vary` gives to one of the run's seeds.
    pub(super) fn varied(&self, seed: u64) -> StreamRequest {
        let mut varied = self.request.varied(seed);
        if let Some(variation) = &mut varied.options.variation {
            variation.has_own_rows |= self.is_from_function();
        }
        StreamRequest { source: self.seeded.get(&seed).cloned().unwrap_or(varied.source), ..varied }
    }
}

/// A named stream, which becomes a dataset for each of its protocols.
pub(super) struct Family<'a> {
    stream: NamedDataset<'a>,
    protocols: Protocols,
}

pub(super) fn families(experiment: &Experiment) -> Checked<Vec<Family<'_>>> {
    protocols::check_lists(&experiment.config.protocol, &KeyPath::default())?;
    let mut families = Vec::new();
    for (position, config) in experiment.config.datasets.iter().enumerate() {
        let at = KeyPath::of("datasets").item(position);
        let streams = expand(config, &at, experiment)?;
        let protocols = Protocols::of(config, &at, experiment)?;
        let family = |stream| Family { stream, protocols: protocols.clone() };
        families.extend(streams.into_iter().map(family));
    }
    let mut namesakes: BTreeMap<String, Vec<&mut NamedDataset<'_>>> = BTreeMap::new();
    for Family { stream, .. } in &mut families {
        namesakes.entry(stream.name.clone()).or_default().push(stream);
    }
    for group in namesakes.into_values().filter(|group| group.len() > 1) {
        tell_apart(group, experiment.origin.base());
    }
    Ok(families)
}

/// How many datasets the families stand for.
pub(super) fn count(families: &[Family<'_>]) -> usize {
    families.iter().map(|family| family.protocols.count()).fold(0, usize::saturating_add)
}

pub(super) fn resolve<'a>(families: &[Family<'a>]) -> Checked<Vec<NamedDataset<'a>>> {
    let mut datasets = Vec::new();
    for Family { stream, protocols } in families {
        for (protocol, values) in protocols.all() {
            let mut dataset = NamedDataset { protocol, ..stream.clone() };
            if !values.is_empty() {
                dataset.name += &format!(" ({})", Swept::settings(&values));
                dataset.listed = Some(Listed { family: stream.name.clone(), values });
            }
            datasets.push(dataset);
        }
    }
    let mut taken = BTreeSet::new();
    if let Some(NamedDataset { name, path, .. }) =
        datasets.iter().find(|it| !taken.insert(&it.name))
    {
        let message = format!("another dataset is named `{name}`; remove one, or give it a `name`");
        return Err(path.problem(message));
    }
    Ok(datasets)
}

/// The stream of a command or a call that takes just one. Its protocol is the default.
pub(crate) fn only_dataset(experiment: &Experiment) -> Result<NamedDataset<'_>, Error> {
    let mut families = families(experiment).map_err(|problem| experiment.refuse(problem))?;
    match families.len() {
        1 => Ok(families.remove(0).stream),
        files => Err(Error::input(format!("the source matches {files} files; name one"))),
    }
}

/// A dataset for each stream that one item of `datasets` stands for.
fn expand<'a>(
    config: &'a DatasetConfig,
    at: &KeyPath,
    experiment: &Experiment,
) -> Checked<Vec<NamedDataset<'a>>> {
    at.check_setters(&config.rejected)?;
    let example = "one such as \"data/traps.csv\"";
    let text = config.source.as_ref().ok_or_else(|| at.missing("source", example))?;
    let given = config.name.as_ref().map(|name| at.key("name").name(name)).transpose()?;
    if let Some((key, message)) = config.options.conflict() {
        return Err(at.key(key).problem(experiment.worded(&message)));
    }
    let path = at.key("source");
    let resolve = |text: &str, frame: &Option<PathBuf>| match frame.clone() {
        Some(file) => Ok((vec![Source::Frame { name: text.to_owned(), file }], false)),
        None => sources(config, text, experiment).map_err(|error| match error {
            DataError::Generator(error) => path.spec_problem(text, &error),
            other => path.problem(other),
        }),
    };
    let mut seeded = BTreeMap::new();
    for (&seed, (text, frame)) in &config.seeded {
        let Ok([source]) = <[Source; 1]>::try_from(resolve(text, frame)?.0) else {
            return Err(path.problem(format!(
                "{} matches several files; name one for each seed",
                quote(text)
            )));
        };
        seeded.insert(seed, source);
    }
    let (sources, is_glob) = match seeded.values().next() {
        Some(first) => (vec![first.clone()], false),
        None => resolve(text, &config.frame)?,
    };
    let changes = changes(config, &at.key("change_points"))?;
    let mut options = config.options.clone();
    if let Some(labels) = &mut options.reading.labels {
        *labels = resolve_path(&labels, experiment.origin.base());
    }

    let mut datasets = Vec::new();
    for source in sources {
        let name = match &given {
            Some(prefix) if is_glob => format!("{prefix}/{}", source.name()),
            Some(name) => name.clone(),
            None if seeded.is_empty() => source.name(),
            None => text.clone(),
        };
        let request = StreamRequest { source, options: options.clone() };
        if config.vary && seeded.is_empty() && !request.is_seeded() {
            let message = "`vary` needs a generator or a `shuffle`; add a `shuffle`, or remove it";
            return Err(path.problem(message));
        }
        let is_named = given.is_some() && !is_glob;
        datasets.push(NamedDataset {
            name,
            config,
            path: path.clone(),
            request,
            seeded: seeded.clone(),
            protocol: Protocol::default(),
            listed: None,
            changes: changes.clone(),
            is_named,
        });
    }
    Ok(datasets)
}

/// The sources that `text` stands for, and whether it is a glob.
fn sources(
    config: &DatasetConfig,
    text: &str,
    experiment: &Experiment,
) -> Result<(Vec<Source>, bool), DataError> {
    let whole = Source::parse(text, experiment.origin.base())?;
    let sources = match Source::expand(text, experiment.origin.base()) {
        // An optional glob with no match counts as one missing file.
        Err(error) if error.is_missing() && config.optional => vec![whole.clone()],
        expanded => expanded?,
    };
    let is_glob = sources != [whole];
    let cache = experiment.options.cache();
    let resolved = sources.into_iter().map(|source| cache.resolve(source));
    Ok((resolved.collect::<Result<_, _>>()?, is_glob))
}

fn changes(config: &DatasetConfig, at: &KeyPath) -> Checked<Option<Vec<Change>>> {
    const EXPECTED: &str = "`change_points` must be a list of rising rows above 0, such as \
                            [5000, 12000], with [first, last] for a gradual drift";
    let Some(list) = &config.change_points else { return Ok(None) };
    let items = list.as_array().ok_or_else(|| at.problem(EXPECTED))?;
    if config.options.inject.is_some() {
        return Err(
            at.problem("`inject` gives the stream its change points; remove `change_points`")
        );
    } else if config.options.shuffle.is_some() && !items.is_empty() {
        return Err(at.problem("shuffled rows have no change points; remove one of the two keys"));
    }
    let mut changes = Vec::new();
    let mut reached = 0;
    for (position, item) in items.iter().enumerate() {
        let ends = match item.as_array().map(Vec::as_slice) {
            Some([first, last]) => [first, last],
            _ => [item, item],
        };
        match ends.map(|row: &Value| Positive::try_from(row.clone())) {
            [Ok(Positive(first)), Ok(Positive(last))] if reached < first && first <= last => {
                changes.push(Change { point: first.midpoint(last), width: last - first });
                reached = last;
            }
            _ => return Err(at.item(position).problem(EXPECTED)),
        }
    }
    Ok(Some(changes))
}

/// Extends the default name that datasets share with the keys in which they differ.
fn tell_apart(namesakes: Vec<&mut NamedDataset<'_>>, base: &Path) {
    let all = Vec::from_iter(namesakes.iter().map(|dataset| given_keys(dataset.config)));
    let sources = source_names(&namesakes, base);
    let has_several_sources = sources.iter().any(|source| *source != sources[0]);
    for ((dataset, own), source) in namesakes.into_iter().zip(&all).zip(sources) {
        if dataset.is_named {
            continue;
        } else if has_several_sources {
            dataset.name = source;
        }
        let differing =
            own.iter().filter(|&(key, value)| all.iter().any(|it| it.get(key) != Some(value)));
        let settings = Vec::from_iter(differing.map(|(key, value)| format!("{key}={value}")));
        if !settings.is_empty() {
            dataset.name += &format!(" ({})", settings.join(", "));
        }
    }
}

/// The keys that a config sets, with their values as texts. Its name and source are left out, and
/// so are its lists of protocol values, each of which extends the name later.
fn given_keys(config: &DatasetConfig) -> BTreeMap<String, String> {
    let table = |config: &DatasetConfig| Table::try_from(config).unwrap_or_default();
    let defaults = table(&DatasetConfig::default());
    let skipped = [vec!["name", "source"], protocols::listed_keys(&config.protocol)].concat();
    let mut given = BTreeMap::new();
    for (key, value) in table(config) {
        if !skipped.contains(&&*key) && defaults.get(&key) != Some(&value) {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let text = if key == "labels" { portable(&text) } else { text };
            given.insert(key, text);
        }
    }
    given
}

/// Each dataset's source as a name may show it. Absolute paths lose the folders that they share.
fn source_names(datasets: &[&mut NamedDataset<'_>], base: &Path) -> Vec<String> {
    let written = datasets.iter().map(|dataset| match &dataset.request.source {
        Source::File(path) if !dataset.is_from_function() => {
            path.strip_prefix(base).unwrap_or(path)
        }
        _ => Path::new(dataset.config.source.as_deref().unwrap_or_default()),
    });
    let absolute = written.clone().filter(|path| path.has_root());
    let mut folders = absolute.clone().take(1).flat_map(|path| path.ancestors().skip(1));
    let shared = folders.find(|folder| absolute.clone().all(|path| path.starts_with(folder)));
    let shorten = |path: &Path| {
        let short = shared.and_then(|folder| path.strip_prefix(folder).ok());
        short.unwrap_or(path).display().to_string()
    };
    written.map(shorten).collect()
}
