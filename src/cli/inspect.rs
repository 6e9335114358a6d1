//! `smile inspect`: how a source is read.

use super::columns::aligned;
use super::progress::Progress;
use super::read_options::{DownloadOptions, ReadOptions};
use super::{CommandResult, Context, Status, print};
use crate::stream::{ColumnMetadata, Metadata, TimeSpan};
use crate::words::counted;
use crate::{exec, planner};

const EXAMPLES: &str = "\
Examples:
  smile inspect traps.csv
  smile inspect traps.csv.gz --target species --ignore id,seen --json
  smile inspect 'sea(rows=10000)'";

/// Show how a file is read: its dialect, target, columns, classes and missing values
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, - for standard input, a stream's name or a generator
    data: String,

    /// Print what was found as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    download: DownloadOptions,

    #[command(flatten)]
    read: ReadOptions,
}

pub(super) fn run(args: &Args, context: &Context) -> CommandResult {
    let experiment = args.read.experiment(&args.data, args.download.options(context));
    let pool = exec::thread_pool(None, experiment.options.wording)?;
    let (_, dataset) = planner::read_single_dataset(&experiment, &pool, &mut Progress::default())?;
    let metadata = dataset.metadata();
    print::out(if args.json { serde_json::to_string(metadata)? } else { describe(metadata) })?;
    for warning in dataset.warnings() {
        print::warning(warning);
    }
    for doubt in &metadata.doubts {
        print::warning(format_args!("a run would stop: {doubt}"));
    }
    Ok(Status::Done)
}

fn describe(metadata: &Metadata) -> String {
    let columns = metadata.columns.iter().map(|column| {
        [column.name.clone(), column.kind.to_owned(), column.missing.to_string(), values(column)]
    });
    let classes = metadata.classes.iter().zip(&metadata.class_counts).map(|(class, &count)| {
        let share = 100.0 * count as f64 / metadata.rows as f64;
        [class.clone(), count.to_string(), format!("{share:.1}%")]
    });
    let mut sections = vec![
        aligned(&["source", &metadata.source], overview(metadata)),
        aligned(&["feature", "type", ">missing", "values"], columns),
        aligned(&["class", ">rows", ">share"], classes),
    ];
    if !metadata.left_out.is_empty() {
        let columns =
            metadata.left_out.iter().map(|column| [column.name.clone(), column.reason.into()]);
        sections.push(aligned(&["left out", "why"], columns));
    }
    sections.join("\n\n")
}

fn overview(metadata: &Metadata) -> Vec<[String; 2]> {
    let form = &metadata.form;
    let layers =
        [form.format].into_iter().chain(form.compression.iter().copied()).chain(form.encoding);
    let dialect = form.dialect.as_ref().map(|dialect| {
        let header = if dialect.header { "header" } else { "no header" };
        let skipped = match dialect.skipped_lines {
            0 => String::new(),
            lines => format!(", from line {}", lines + 1),
        };
        format!("separator {}, decimal {}, {header}{skipped}", dialect.separator, dialect.decimal)
    });
    let points: Vec<String> = metadata.change_points.iter().map(usize::to_string).collect();
    let lines = [
        ("format", Some(layers.collect::<Vec<_>>().join(", "))),
        ("dialect", dialect),
        ("rows", Some(metadata.rows.to_string())),
        (
            "unlabelled",
            (metadata.unlabelled_rows > 0)
                .then(|| format!("{}, left out", metadata.unlabelled_rows)),
        ),
        ("features", Some(metadata.features.to_string())),
        ("missing values", Some(metadata.missing.to_string())),
        ("target", Some(metadata.target.clone())),
        ("classes", Some(metadata.classes.len().to_string())),
        ("time", metadata.time_spans.first().map(time_span)),
        ("label time", metadata.time_spans.get(1).map(time_span)),
        ("scale", Some(metadata.scale.to_string())),
        ("shuffle", metadata.shuffle.map(|seed| format!("seed {seed}"))),
        ("inject", metadata.inject.as_ref().map(ToString::to_string)),
        ("change points", (!points.is_empty()).then(|| points.join(", "))),
        ("sha256", Some(metadata.sha256.clone())),
    ];
    lines.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).collect()
}

fn time_span(TimeSpan { name, range, empty }: &TimeSpan) -> String {
    let range = range.as_ref().map(|[first, last]| format!("from {first} to {last}"));
    let never = (*empty > 0).then(|| format!("never in {}", counted(*empty, "row")));
    Vec::from_iter([name.clone()].into_iter().chain(range).chain(never)).join(", ")
}

fn values(column: &ColumnMetadata) -> String {
    let short = |number: f64| {
        let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number);
        format!("{rounded:?}").trim_end_matches(".0").to_owned()
    };
    let listed = |names: &[String]| {
        let shown =
            |name: &String| if name.contains(',') { format!("\"{name}\"") } else { name.clone() };
        names.iter().map(shown).collect::<Vec<_>>().join(", ")
    };
    match (column.min, column.max, column.categories.as_slice()) {
        (Some(min), Some(max), _) => format!("{} to {}", short(min), short(max)),
        (_, _, []) => "none".to_owned(),
        (_, _, all) if all.len() > 6 => {
            format!("{}, … ({} in all)", listed(&all[..5]), all.len())
        }
        (_, _, all) => listed(all),
    }
}
