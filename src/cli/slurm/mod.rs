//! `smile slurm`.

mod options;
mod scripts;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use super::grid_options::GridOptions;
use super::progress::Progress;
use super::{CommandResult, Context, Failure, Status, print};
use crate::config::Threads;
use crate::exec::thread_pool;
use crate::planner::Grid;
use crate::store::WriterRole;
use crate::stream::DataCache;
use crate::words::counted;
use scripts::Submission;
pub(super) use scripts::quoted;

/// Planning uses few threads, since it may run on a login node that many people share.
const PLANNING_THREADS: Threads = Threads(2);

const EXAMPLES: &str = "\
Examples:
  smile slurm grid.toml --shards 20       write the scripts into results/grid/slurm
  smile slurm grid.toml --shards 20 --partition short --time 4:00:00 --cpus 8 --mem 16G --submit
  smile slurm grid.toml --shards 20 --sbatch=--account=lab --sbatch=--qos=low --submit

Submit again to finish a grid whose tasks reached their time limit.";

/// Write or submit a grid as a Slurm array job, with a report job after it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    grid: GridOptions,

    /// How many array tasks share the grid
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    shards: u32,

    /// Submit the jobs too
    #[arg(long)]
    submit: bool,

    /// The Slurm partition
    #[arg(long, value_name = "NAME", value_parser = one_line)]
    partition: Option<String>,

    /// The time limit of each task, as Slurm writes it: 30, 4:00:00 or 2-00:00:00
    #[arg(long, value_parser = one_line)]
    time: Option<String>,

    /// The memory of each task, as Slurm writes it: 4000M or 16G
    #[arg(long, visible_alias = "memory", value_name = "SIZE", value_parser = one_line)]
    mem: Option<String>,

    /// The CPUs, and so the threads, of each task
    #[arg(long, visible_alias = "cpus-per-task", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    cpus: u16,

    /// Any other option for sbatch, such as --sbatch=--account=lab. Repeat it for more
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, value_parser = one_line)]
    sbatch: Vec<String>,
}

/// Checks an option for `sbatch`. It becomes a line of the script, where a backslash would be read
/// as an escape.
fn one_line(text: &str) -> Result<String, &'static str> {
    let is_sound = !text.is_empty() && !text.contains(|c: char| c.is_control() || c == '\\');
    is_sound.then(|| text.to_owned()).ok_or("expected one line of text with no backslash")
}

pub(super) fn run(args: &Args, context: &Context) -> CommandResult {
    let (experiment, folder) = args.grid.read(context)?;
    let registry = &*context.registry_with(&experiment.plugins(), experiment.metric_names())?;
    let mut grid = Grid::check(&experiment, registry)?;
    if grid.datasets.iter().any(|named| named.request.source.is_stdin()) {
        return Err(Failure::new("a Slurm task has no standard input; save the data to a file"));
    }
    // The data is fetched and checked here, since compute nodes are often offline and a mistake
    // should not wait in the queue.
    let pool = thread_pool(Some(PLANNING_THREADS), experiment.options.wording)?;
    crate::run::prepare(&mut grid, Some(&folder), &pool, &mut Progress::default())
        .map_err(Failure::listing)?;
    crate::run::adopt(&grid, &folder, WriterRole::Whole, &mut |warning| print::warning(warning))?;
    let jobs = grid.plan.distinct_jobs().count();
    if args.shards as usize > jobs {
        print::warning(format_args!(
            "there are more shards than jobs, so some will have nothing to do"
        ));
    }

    let script = args.submission(context, folder.path())?.write()?;
    if args.submit {
        return submit(&script);
    }
    print::note(format_args!("Wrote the scripts for {}. Submit them with:", counted(jobs, "job")));
    print::out(format_args!("sh {}", quoted(&script.to_string_lossy())))?;
    Ok(Status::Done)
}

impl Args {
    fn submission(&self, context: &Context, out: &Path) -> Result<Submission, Failure> {
        // The tasks start this same program, so they know any methods from another crate or from
        // Python.
        let mut program = match &context.interpreter {
            Some(python) => python.program.iter().cloned().map(utf8).collect::<Result<_, _>>()?,
            None => vec![absolute(&std::env::current_exe()?)?],
        };
        if let Some(data_dir) = &context.data_dir {
            program.extend(["--data-dir".to_owned(), absolute(data_dir)?]);
        }
        let out = absolute(out)?;
        if out.contains('\\') {
            return Err(Failure::new(
                "Slurm cannot log to a path with a backslash; give another --out",
            ));
        }
        let mut run_arguments =
            vec![absolute(&self.grid.experiment)?, "--out".into(), out.clone(), "--offline".into()];
        if self.grid.skip_missing {
            run_arguments.push("--skip-missing".to_owned());
        }
        run_arguments.extend(self.grid.only.iter().map(|name| format!("--only={name}")));
        let named = [("partition", &self.partition), ("time", &self.time), ("mem", &self.mem)];
        let named = named.map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        let options = named.into_iter().flatten().chain(options::joined(&self.sbatch)).collect();
        let mut variables = vec![("SMILE_CACHE_DIR", absolute(DataCache::offline().folder())?)];
        for name in ["SMILE_TMPDIR", "SMILE_STATE_DIR"] {
            if let Some(folder) = std::env::var_os(name).filter(|folder| !folder.is_empty()) {
                variables.push((name, absolute(folder.as_ref())?));
            }
        }
        let Self { shards, cpus, .. } = *self;
        Ok(Submission { program, run_arguments, variables, out, shards, cpus, options })
    }
}

fn absolute(path: &Path) -> Result<String, Failure> {
    utf8(std::path::absolute(path)?.into_os_string())
}

fn utf8(word: OsString) -> Result<String, Failure> {
    word.into_string().map_err(|path| {
        Failure::new(format!(
            "{} is not valid UTF-8, which a script needs; rename it",
            path.display()
        ))
    })
}

fn submit(script: &Path) -> CommandResult {
    let ran = Command::new("/bin/sh").arg(script).stderr(Stdio::inherit()).output()?;
    if !ran.status.success() {
        let script = quoted(&script.to_string_lossy());
        let message = format!("sbatch did not take the jobs; mend the cause, and run: sh {script}");
        return Err(Failure::new(message));
    }
    print::out(String::from_utf8_lossy(&ran.stdout))?;
    Ok(Status::Done)
}
