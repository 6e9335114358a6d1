//! `smile generate`: a synthetic stream as a file.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use smile_learn::internal::Signature;

use super::columns::aligned;
use super::{CommandResult, Failure, Status, print};
use crate::store::atomic;
use crate::stream::{DataCache, Dataset, Format, SUITE, Source, StreamRequest, generators};

const EXAMPLES: &str = "\
Examples:
  smile generate --list
  smile generate 'sea(rows=50000, seed=2)' -o sea.csv
  smile generate agr-g -o agr-g.arff
  smile generate 'chain(parts=[led, led(shift=3)], drift=gradual, cycles=2)' -o led.parquet";

/// Write a synthetic stream as CSV, ARFF or Parquet
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A generator, such as 'rbf(rows=10000, classes=5)', or a named stream, such as led-a
    #[arg(required_unless_present = "list")]
    spec: Option<String>,

    /// The file to write, or - for standard output
    #[arg(
        short,
        long,
        value_name = "FILE",
        required_unless_present = "list",
        visible_alias = "out"
    )]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    /// [default: by the file's extension, or csv for standard output]
    #[arg(long, value_parser = format_parser())]
    format: Option<Format>,

    /// Show the generators and their parameters
    #[arg(long, conflicts_with_all = ["spec", "output"])]
    list: bool,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| Format::ALL.into_iter().find(|(known, _)| *known == name);
    PossibleValuesParser::new(Format::ALL.map(|(name, _)| name))
        .map(move |name| named(name).expect("the name is a possible value").1)
}

pub(super) fn run(args: &Args) -> CommandResult {
    let (Some(spec), Some(path)) = (&args.spec, &args.output) else {
        print::out(generators().map(describe).collect::<Vec<_>>().join("\n\n"))?;
        print::out(format!("\nNamed streams: {}", SUITE.join(", ")))?;
        return Ok(Status::Done);
    };
    // A pipe or a device is written to directly, since only a regular file can be replaced
    // atomically.
    let is_stream = path == Path::new("-") || (path.exists() && !path.is_file() && !path.is_dir());
    let format = args.format.or(Format::of_path(path)).or(is_stream.then_some(Format::Csv));
    let format = format.ok_or_else(|| {
        let path = path.display();
        Failure::new(format!("{path}: end the name in .csv, .arff or .parquet, or give --format"))
    })?;
    let request = StreamRequest::new(Source::generator(spec)?);
    if !args.force && path != Path::new("-") && atomic::would_replace(path) {
        let path = path.display();
        return Err(Failure::new(format!("{path} exists; name another file, or give --force")));
    }
    let dataset = Dataset::load(&request, &DataCache::offline())?;
    if is_stream {
        write_stream(&dataset, format, path).or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(Failure::new(format!("cannot write to {}: {error}", path.display()))),
        })?;
    } else {
        atomic::write_with(path, |out| format.write(&dataset, out))?;
        print::note(format!("wrote {} rows to {}", dataset.rows(), path.display()));
    }
    if !dataset.change_points().is_empty() {
        print::note(format!("change points: {:?}", dataset.change_points()));
    }
    Ok(Status::Done)
}

fn write_stream(dataset: &Dataset, format: Format, path: &Path) -> io::Result<()> {
    let out: Box<dyn Write + Send> = match path.to_str() {
        Some("-") => Box::new(io::stdout()),
        _ => Box::new(std::fs::File::create(path)?),
    };
    let mut out = BufWriter::with_capacity(1 << 16, out);
    format.write(dataset, &mut out)?;
    out.flush()
}

fn describe(generator: &Signature) -> String {
    let params = generator.params.iter().map(|param| {
        let default = param.default.clone().unwrap_or_else(|| "required".to_owned());
        [format!("  {}", param.name), default, format!("{} ({})", param.help, param.allowed())]
    });
    let params = aligned(&["  parameter", "default", "meaning"], params);
    format!("{}: {}\n{params}", generator.name, generator.summary)
}
