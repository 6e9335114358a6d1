//! `smile eval`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::columns::aligned;
use super::context::Plugins;
use super::debug::DebugOption;
use super::grid_options::ThreadsOption;
use super::progress::Progress;
use super::read_options::{DownloadOptions, ReadOptions};
use super::signals::Signals;
use super::{CommandResult, Context, Failure, Status, print};
use crate::config::RunOptions;
use crate::eval::Keep;
use crate::metric::{ACCURACY, CPU_SECONDS, MODEL_BYTES, MetricInfo, Unit, WALL_SECONDS};
use crate::plan::Implementation;
use crate::protocol::ProtocolConfig;
use crate::setting::Count;
use crate::store::{PredictionTable, atomic};
use crate::stream::{Source, StreamRequest};
use crate::words::counted;
use crate::{ErrorKind, Event, Experiment, Observer, Results, Run, planner, units};

const STANDARD_OUTPUT: &str = "-";

const EXAMPLES: &str = "\
Examples:
  smile eval 'sea(rows=100000)' -m nb -m ht -m smile_ga
  smile eval traps.csv --target species -m 'ob(size=30, base=hat)'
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

    #[command(flatten)]
    plugins: Plugins,

    /// A metric to add to the table, such as mcc or one of a plugin's. Repeat it for more
    #[arg(long = "metric", value_name = "NAME")]
    metrics: Vec<String>,

    #[command(flatten)]
    debug: DebugOption,

    /// The seed of the methods' random numbers
    #[arg(long, value_name = "N", default_value = "1")]
    seed: Count,

    #[command(flatten)]
    protocol: ProtocolConfig,

    #[command(flatten)]
    threads: ThreadsOption,

    /// Write each scored row's label and prediction as CSV, with - to standard output. It takes
    /// one method
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Add to the predictions each row's place in the file, and each class's probability
    #[arg(long, requires = "predictions")]
    probabilities: bool,

    /// Print a line of JSON for each method, with the columns of runs.parquet
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    download: DownloadOptions,

    #[command(flatten)]
    read: ReadOptions,
}

pub(super) fn run(args: &Args, context: &Context) -> CommandResult {
    let signals = args.debug.signals()?;
    let experiment = args.experiment(context);
    args.check_predictions(&planner::only_dataset(&experiment)?.request)?;
    args.debug.check(&args.plugins.files, context)?;
    let registry = context.registry_with(&args.plugins.files, &args.metrics)?;
    let mut terminal = Terminal { progress: args.debug.progress(), signals, predictions: None };
    let ran = crate::run(&experiment, &registry, &mut terminal);
    let (results, status) = match &ran {
        Ok(results) if results.is_complete() => (results, Status::Done),
        Ok(results) => (results, Status::Incomplete),
        Err(error) if error.kind() == ErrorKind::Cancelled => {
            let finished = error.finished().filter(|finished| !finished.runs().is_empty());
            let done = finished.map_or(0, |one| one.runs().len());
            let all = counted(args.methods.len(), "method");
            print::note(format_args!("Interrupted, with {done} of {all} done."));
            let Some(finished) = finished else { return Ok(Status::Interrupted) };
            (finished, Status::Interrupted)
        }
        // The error's summary suggests skipping the dataset, but this is the only one.
        Err(error) => return Err(Failure::new(error.causes.first().unwrap_or(&error.message))),
    };
    let predictions = terminal.predictions;
    let scores = if args.json { results.runs_table().json_lines() } else { vec![table(results)] };
    let path = args.predictions.as_deref();
    if path.is_some_and(|path| path == STANDARD_OUTPUT) {
        for line in &scores {
            print::note(line);
        }
        if let Some(table) = predictions {
            print::data(|out| table.write_csv(out))?;
        }
    } else {
        print::lines(scores)?;
        if let Some((path, table)) = path.zip(predictions) {
            atomic::write_with(path, |out| table.write_csv(out))?;
        }
    }
    Ok(status)
}

/// Shows the progress, and lets a signal stop the methods that have not finished.
struct Terminal {
    progress: Progress,
    signals: Signals,
    predictions: Option<Arc<PredictionTable>>,
}

impl Observer for Terminal {
    fn notify(&mut self, event: Event<'_>) {
        self.progress.notify(event);
        match event {
            Event::Planned(_) => self.signals.defer(),
            Event::JobFinished { result, .. } => self.predictions = result.predictions.cloned(),
            Event::JobsEnded => self.signals.stop_deferring(),
            _ => {}
        }
    }

    fn cancels(&mut self) -> bool {
        self.signals.should_stop()
    }
}

impl Args {
    fn experiment(&self, context: &Context) -> Experiment {
        let keep = if self.probabilities { Keep::Probabilities } else { Keep::Classes };
        let options = RunOptions {
            threads: self.threads.threads,
            keep: self.predictions.is_some().then_some(keep),
            debug: self.debug.is_on,
            allows_repeats: true,
            ..self.download.options(context)
        };
        let mut experiment = self.read.experiment(&self.data, options);
        experiment.config.seeds = Some(vec![self.seed]);
        experiment.config.datasets[0].protocol = self.protocol.clone();
        experiment.config.report.metrics.clone_from(&self.metrics);
        experiment.config.methods = self.methods.iter().map(Into::into).collect();
        experiment
    }

    fn check_predictions(&self, dataset: &StreamRequest) -> Result<(), Failure> {
        let Some(path) = &self.predictions else { return Ok(()) };
        if self.methods.len() > 1 {
            return Err(Failure::new("--predictions takes one method; give -m once"));
        } else if path == STANDARD_OUTPUT {
            return Ok(());
        }
        let same_file = |other: &Path| {
            path.canonicalize()
                .is_ok_and(|path| other.canonicalize().is_ok_and(|other| path == other))
        };
        if dataset.sources().any(|source| matches!(source, Source::File(data) if same_file(&data)))
        {
            return Err(Failure::new("--predictions would overwrite the data; name another file"));
        }
        if atomic::would_replace(path) && !PredictionTable::is_csv_of_predictions(path) {
            return Err(Failure::new(format!(
                "--predictions would overwrite {}, which holds no predictions; name another file",
                path.display()
            )));
        }
        Ok(atomic::check_writable(path)?)
    }
}

fn table(results: &Results) -> String {
    // A table of every metric would not fit a terminal.
    let is_shown = |metric: &&MetricInfo| {
        let is_asked_for = results.plan.report.metrics.contains(&metric.name) && !metric.is_cost();
        is_asked_for || metric.is_own || metric.heading.is_some() || metric.name == ACCURACY
    };
    let metrics = || results.metrics.iter().filter(is_shown);
    let is_percent = |metric: &MetricInfo| metric.unit == Unit::Fraction;
    let is_mixed = Implementation::are_mixed(results.runs().iter().map(|run| run.implementation));
    let line = |run: &Run| {
        let score = |metric: &MetricInfo| {
            let score = run.score(&metric.name)?;
            Some(if is_percent(metric) {
                format!("{:.2}", 100.0 * score)
            } else {
                format!("{score:.4}")
            })
        };
        let rows = results.plan.datasets[0].rows as f64;
        let costs = [
            run.score(CPU_SECONDS).map(units::show_seconds),
            run.score(WALL_SECONDS).map(|seconds| format!("{:.0}", rows / seconds)),
            run.score(MODEL_BYTES).map(units::show_bytes),
        ];
        let cells = [Some(run.method.clone())].into_iter().chain(metrics().map(score)).chain(costs);
        let mut cells: Vec<String> = cells.map(|cell| cell.unwrap_or("-".to_owned())).collect();
        if run.error.is_some() {
            "failed".clone_into(&mut cells[1]);
        }
        cells.extend(is_mixed.then(|| run.implementation.name().to_owned()));
        cells
    };
    let heading = |metric: &MetricInfo| match &metric.heading {
        Some(heading) => format!(">{heading}"),
        None => format!(">{}{}", metric.name, if is_percent(metric) { " %" } else { "" }),
    };
    let mut headings = vec!["method".to_owned()];
    headings.extend(metrics().map(heading).chain([">CPU", ">rows/s", ">model"].map(str::to_owned)));
    headings.extend(is_mixed.then(|| "implementation".to_owned()));
    aligned(&headings, results.runs().iter().map(line))
}
