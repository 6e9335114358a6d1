//! The scripts that run a grid on Slurm: an array of shards, and a report that waits for them.

use std::path::{Path, PathBuf};

use super::options::is_array;
use crate::store::{StoreError, atomic};

const SHARD_LOG: &str = "shard-%A-%a.log";
const REPORT_LOG: &str = "report-%j.log";

/// What to ask of Slurm. The paths are absolute, since the jobs start elsewhere.
pub(crate) struct Submission {
    /// The program with its global options.
    pub program: Vec<String>,
    /// The arguments that follow `run`, without `--shard`.
    pub run_arguments: Vec<String>,
    /// The environment variables that the shards set themselves, since a cluster may export none to
    /// them.
    pub variables: Vec<(&'static str, String)>,
    pub out: String,
    pub shards: u32,
    pub cpus: u16,
    /// The user's options for `sbatch`, one word each.
    pub options: Vec<String>,
}

impl Submission {
    /// Writes the scripts into the results folder, and returns the one that submits the others.
    pub(crate) fn write(&self) -> Result<PathBuf, StoreError> {
        let folder = Path::new(&self.out).join("slurm");
        atomic::write(&folder.join("shards.sbatch"), self.shards_script())?;
        atomic::write(&folder.join("report.sbatch"), self.report_script())?;
        let submit = folder.join("submit.sh");
        atomic::write(&submit, self.submit_script())?;
        Ok(submit)
    }

    /// The options of the array job, with `logs` before the log file's name. The user's options
    /// come last, and so override the others.
    fn shard_options(&self, logs: &str) -> Vec<String> {
        let own = [
            "--job-name=smile".to_owned(),
            format!("--array=0-{}", self.shards - 1),
            "--nodes=1".to_owned(),
            "--ntasks=1".to_owned(),
            format!("--output={logs}{SHARD_LOG}"),
            format!("--cpus-per-task={}", self.cpus),
        ];
        own.into_iter().chain(self.options.iter().cloned()).collect()
    }

    fn report_options(&self, logs: &str) -> Vec<String> {
        let given = self.options.iter().filter(|option| !is_array(option)).cloned();
        ["--job-name=smile-report".to_owned(), format!("--output={logs}{REPORT_LOG}")]
            .into_iter()
            .chain(given)
            .collect()
    }

    fn shards_script(&self) -> String {
        let (program, arguments) = (words(&self.program), words(&self.run_arguments));
        let export = |(name, value): &(_, String)| format!("export {name}={}\n", quoted(value));
        format!(
            "{}{}\
             # With exec, the signal at the time limit reaches smile, which saves its checkpoints.\n\
             exec {program} run {arguments} --shard \"$SLURM_ARRAY_TASK_ID/{}\"\n",
            header(&self.shard_options("")),
            String::from_iter(self.variables.iter().map(export)),
            self.shards,
        )
    }

    fn report_script(&self) -> String {
        format!(
            "{}\
             export RAYON_NUM_THREADS=\"${{SLURM_CPUS_PER_TASK:-1}}\"\n\
             exec {} report {}\n",
            header(&self.report_options("")),
            words(&self.program),
            quoted(&self.out),
        )
    }

    fn submit_script(&self) -> String {
        // Slurm expands a % in the working folder's path as it does in a log's name.
        let logs = match self.out.contains('%') {
            true => format!("{}/slurm/", self.out.replace('%', "%%")),
            false => String::new(),
        };
        let [shard_options, report_options] =
            [self.shard_options(&logs), self.report_options(&logs)].map(|options| words(&options));
        format!(
            "#!/bin/sh\n\
             # Submits the grid. Run it again to finish one that was cut short.\n\
             set -eu\n\
             cd {}/slurm\n\
             # SBATCH_* variables override a script's #SBATCH lines, but not these options.\n\
             unset SBATCH_ARRAY_INX\n\
             shards=$(sbatch --parsable {shard_options} shards.sbatch)\n\
             shards=${{shards%%;*}}\n\
             report=$(sbatch --parsable {report_options} --dependency=\"afterany:$shards\" report.sbatch)\n\
             echo \"Submitted the shards as job $shards and the report as job ${{report%%;*}}.\"\n",
            quoted(&self.out),
        )
    }
}

/// The first lines of a batch script. `sbatch` splits its directives much as a shell would, so each
/// option is quoted.
fn header(options: &[String]) -> String {
    let directives = options.iter().map(|option| format!("#SBATCH {}\n", quoted(option)));
    format!(
        "#!/bin/sh\n# submit.sh gives these options again, and has the last word.\n{}",
        String::from_iter(directives)
    )
}

fn words(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// Quotes `word` as one word of a POSIX shell, whatever it holds.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = |symbol: char| symbol.is_ascii_alphanumeric() || "-_=:,./".contains(symbol);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}
