//! `smile init`.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use smile_learn::internal::did_you_mean;

use super::slurm::quoted;
use super::{CommandResult, Failure, Status, print};

macro_rules! shipped {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*]
    };
}

/// An experiment's name and text. The first line of the text is a comment that sums it up.
type Shipped = (&'static str, &'static str);

/// The experiments, under the headings of their list.
const GROUPS: [(&str, &[Shipped]); 3] = [
    ("The paper", shipped!["paper", "paper-corrected", "ablation"]),
    (
        "Starting points for your own experiment",
        shipped![
            "quickstart",
            "state-of-the-art",
            "suite",
            "imbalanced",
            "detectors",
            "injected-drift",
            "active-learning",
            "refit-in-chunks",
        ],
    ),
    (
        "Behind the figures in the manual",
        shipped![
            "real-streams",
            "state-of-the-art-shuffled",
            "state-of-the-art-delayed",
            "smile-max",
            "smile-max-suite",
            "smile-max-effort",
            "ablation-layers",
            "ablation-chunk-size",
            "ablation-p-transform",
            "ablation-evolution",
            "ablation-smile-max",
            "full-size",
        ],
    ),
];

fn all_shipped() -> impl Iterator<Item = &'static Shipped> + Clone {
    GROUPS.iter().flat_map(|&(_, group)| group)
}

/// Each group's heading, with a line for each of its experiments.
fn listing() -> String {
    let width = all_shipped().map(|(name, _)| name.len()).max().unwrap_or(0);
    let line = |(name, text): &Shipped| {
        let summary = text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        format!("\n  {name:width$}  {summary}")
    };
    let group = |(heading, group): (&str, &[Shipped])| {
        format!("{heading}:{}", String::from_iter(group.iter().map(line)))
    };
    GROUPS.map(group).join("\n\n")
}

const EXAMPLES: &str = "\
Examples:
  smile init                    write quickstart.toml
  smile init --list             show the experiments to choose from
  smile init paper -o mine.toml";

/// Write out one of the shipped experiments, to run or to start from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The experiment
    #[arg(default_value = "quickstart")]
    name: String,

    /// The file to write, which must not exist yet [default: NAME.toml]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Only list the experiments
    #[arg(long)]
    list: bool,
}

pub(super) fn run(args: &Args) -> CommandResult {
    if args.list {
        print::out(listing())?;
        return Ok(Status::Done);
    }
    let name = args.name.trim_end_matches(".toml");
    let Some((_, text)) = all_shipped().find(|(known, _)| *known == name) else {
        let hint = did_you_mean(name, all_shipped().map(|(known, _)| *known));
        return Err(Failure::new(format!("no experiment is named `{name}`; {hint}")));
    };
    let path = args.out.clone().unwrap_or_else(|| format!("{name}.toml").into());
    let shown = quoted(&path.to_string_lossy());
    let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| {
        Failure::new(match error.kind() {
            io::ErrorKind::AlreadyExists => {
                format!("{shown} already exists; name a new file with -o")
            }
            _ => format!("cannot write {shown}: {error}"),
        })
    })?;
    print::out(format_args!("Wrote {shown}. Run it with: smile run {shown}"))?;
    Ok(Status::Done)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::planner::Grid;
    use crate::{Experiment, Registry};

    #[test]
    fn every_experiment_of_the_repository_is_shipped_and_valid() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments");
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "toml") {
                let experiment = Experiment::read(&path).unwrap();
                // The Python package's tests run the experiments that need it.
                if experiment.plugins().is_empty() {
                    Grid::check(&experiment, &Registry::builtin()).unwrap();
                }
                let stem = experiment.origin.stem();
                let (_, text) = all_shipped().find(|(name, _)| stem == Path::new(name)).unwrap();
                assert!(text.starts_with("# "), "{stem:?} has no summary");
            }
        }
    }
}
