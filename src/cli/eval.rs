//! `smile eval`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::columns::aligned;
use super::grid_options::{Threads, plan};
use super::progress::Progress;
use super::read_options::{DownloadOptions, ReadOptions};
use super::run::expected;
use super::signals::Signals;
use super::{Context, Failure, Outcome, Status, data, print};
use crate::eval::Protocol;
use crate::grid::{
    Budget, Event, Experiment, Job, MAX_INTEGER, NamedDataset, NamedMethod, Plan, Scheduler,
    point_at, units,
};
use crate::store::{JobRecord, Run, Stored, atomic};
use crate::stream::{Dataset, Source};

const EXAMPLES: &str = "\
Examples:
  smile eval 'sea(rows=100000)' -m nb -m ht -m smile_ga
  smile eval traps.csv --target species --scale minmax -m 'ob(size=30, base=hat)'
  smile eval electricity -m ht --delay 1000 --labelled 0.1 --json
  smile eval traps.csv -m 'external(command=[\"python3\", \"my_method.py\"])'";

/// Score a few methods on one stream, and store nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, - for standard input, a catalogue name or a generator
    data: String,

    /// A method, such as 'ht(grace_period=50)'. Repeat it for more
    #[arg(short, long = "method", value_name = "SPEC", required = true)]
    methods: Vec<String>,

    /// The seed of the methods' random numbers
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=MAX_INTEGER))]
    seed: u64,

    /// Give each label only after so many more rows have been predicted
    #[arg(long, value_name = "ROWS", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=MAX_INTEGER))]
    delay: u64,

    /// Give a label for only this share of the rows. Every row is still scored
    #[arg(long, alias = "labeled", value_name = "SHARE", default_value_t = 1.0)]
    #[arg(value_parser = expected(units::share))]
    labelled: f64,

    #[command(flatten)]
    threads: Threads,

    /// Write each row's label and prediction as CSV. It takes one method
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Print a line of JSON for each method, with the columns of runs.parquet
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    download: DownloadOptions,
}

pub(super) fn run(args: &Args, context: &Context) -> Outcome {
    Signals::install()?;
    let experiment = args.experiment(context)?;
    let source = &experiment.datasets[0].options.source;
    args.check_predictions(source)?;
    let library = args.download.library(context.data_dir.clone());
    data::fetch_with_progress(&library, source)?;
    let (registry, pool) = (&context.registry, &args.threads.pool()?);
    let Plan { manifest, jobs, .. } = plan(&experiment, registry, &library, pool)?;
    Job::check_memory(&jobs)?;

    let scheduler = Scheduler {
        registry,
        pool,
        budget: Budget::default(),
        folder: None,
        base: experiment.base(),
        keep_predictions: args.predictions.is_some(),
        stop: &false.into(),
    };
    let (records, predictions) = execute(&scheduler, &jobs)?;
    let stored = Stored::new(manifest, &records);
    let runs = &stored.results.runs;
    print::out(if args.json { stored.runs_table().json_lines().join("\n") } else { table(runs) })?;
    if runs.iter().any(|run| run.error.is_some()) {
        return Ok(Status::Incomplete);
    }
    if let Some(path) = &args.predictions {
        atomic::write_with(path, |out| write_predictions(&jobs[0].dataset, &predictions, out))?;
    }
    Ok(Status::Done)
}

impl Args {
    fn experiment(&self, context: &Context) -> Result<Experiment, Failure> {
        let mut specs = Vec::new();
        for text in &self.methods {
            let pointed = |error: crate::SpecError| {
                Failure::new(point_at(&error.to_string(), None, text, error.span()))
            };
            specs.push((context.registry.parse(text).map_err(pointed)?, text.as_str()));
        }
        let options = self.read.dataset(&self.data)?;
        let protocol =
            Protocol { delay: self.delay, labelled: self.labelled, ..Protocol::default() };
        let dataset = NamedDataset { name: options.source.name(), options, protocol, span: 0..0 };
        Ok(Experiment {
            seeds: vec![self.seed],
            datasets: vec![dataset],
            methods: NamedMethod::list(specs),
            ..Experiment::default()
        })
    }

    fn check_predictions(&self, source: &Source) -> Result<(), Failure> {
        let Some(path) = &self.predictions else { return Ok(()) };
        if self.methods.len() > 1 {
            return Err(Failure::new("--predictions takes one method; give -m once"));
        }
        let same_file = |other: &Path| {
            path.canonicalize()
                .is_ok_and(|path| other.canonicalize().is_ok_and(|other| path == other))
        };
        if matches!(source, Source::File(data) if same_file(data)) {
            return Err(Failure::new("--predictions would overwrite the data; name another file"));
        }
        Ok(atomic::check_writable(path)?)
    }
}

/// Returns the jobs' records, and the predictions of the last to finish.
fn execute(scheduler: &Scheduler<'_>, jobs: &[Job]) -> Result<(Vec<JobRecord>, Vec<u32>), Failure> {
    let mut progress = Progress::new(jobs, false);
    let (mut records, mut last) = (Vec::new(), Vec::new());
    scheduler.run(jobs, |job, event| {
        progress.observe(job, &event);
        if let Event::Finished { record, predictions } = event {
            records.push(*record);
            last = predictions;
        }
    })?;
    Ok((records, last))
}

fn table(runs: &[Run]) -> String {
    let line = |run: &Run| {
        let shown = |value: Option<String>| value.unwrap_or("-".to_owned());
        let percent =
            |score: Option<f64>| shown(score.map(|score| format!("{:.2}", 100.0 * score)));
        [
            run.method.clone(),
            if run.error.is_some() { "failed".to_owned() } else { percent(run.accuracy) },
            percent(run.kappa),
            percent(run.kappa_t),
            percent(run.kappa_m),
            percent(run.macro_f1),
            shown(run.cpu_seconds.map(units::show_seconds)),
            shown(run.wall_seconds.map(|seconds| format!("{:.0}", run.rows as f64 / seconds))),
            shown(run.model_bytes.map(|bytes| units::show_bytes(bytes as f64))),
        ]
    };
    let header = [
        "method",
        ">accuracy %",
        ">kappa",
        ">kappa-T",
        ">kappa-M",
        ">macro F1",
        ">CPU",
        ">rows/s",
        ">model",
    ];
    aligned(header, runs.iter().map(line))
}

fn write_predictions(
    dataset: &Dataset,
    predictions: &[u32],
    out: &mut dyn Write,
) -> std::io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["row", "label", "predicted"])?;
    let (labels, classes) = (dataset.block(0..dataset.rows()).labels(), dataset.classes());
    for (row, (&label, &predicted)) in (1_u64..).zip(labels.iter().zip(predictions)) {
        csv.serialize((row, &classes[label as usize], &classes[predicted as usize]))?;
    }
    csv.flush()
}
