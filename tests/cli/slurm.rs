//! `smile slurm`, with a stand-in for `sbatch`. `scripts/test-slurm.sh` uses the real one.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Ran, Sandbox, column, experiment};

const AWKWARD: &str = "it's $(touch run) \"50%\"\n`x`";

/// A stand-in for `sbatch`. It records its arguments and runs the script, for each of two tasks if
/// it is an array.
const SBATCH: &str = r#"#!/bin/sh
echo "$*" >> calls
for script; do :; done
tasks=0; if grep -q -- --array=0-1 "$script"; then tasks="0 1"; fi
for task in $tasks; do SLURM_ARRAY_TASK_ID=$task sh "$script" > /dev/null || exit; done
echo "41;cluster"
"#;

#[test]
fn the_scripts_run_the_grid_whatever_its_paths_hold() {
    let sandbox = Sandbox::new();
    let (file, out) = (format!("{AWKWARD}/grid.toml"), format!("{AWKWARD}/out"));
    sandbox.write(&file, experiment("", &["traps"], &["nb", "ht", "majority"]));
    sandbox.write(&format!("{AWKWARD}/traps.csv"), "x,class\n1,a\n2,b\n");
    fs::set_permissions(sandbox.write("bin/sbatch", SBATCH), fs::Permissions::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());

    let mut command = sandbox.command(&["slurm", &file, "--out", &out, "--data-dir", AWKWARD]);
    command
        .args("--shards 2 --partition short --time 1:00:00 --mem 2G --cpus 3 --submit".split(' '));
    Ran::of(command.env("PATH", path)).succeeds().prints("as job 41");
    assert_eq!(column(&sandbox.table(&format!("{out}/runs.parquet")), "status"), ["ok"; 3]);
    assert!(
        sandbox.read(&format!("{out}/slurm/calls")).contains("--dependency=afterany:41 report")
    );
    let script = sandbox.read(&format!("{out}/slurm/shards.sbatch"));
    for option in ["partition=short", "time=1:00:00", "mem=2G", "cpus-per-task=3"] {
        assert!(script.contains(&format!("\n#SBATCH --{option}\n")), "{script}");
    }
}

#[test]
fn every_option_is_one_argument_and_the_tasks_need_no_environment() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("", &["traps"], &["nb"]));
    sandbox.write("cache/traps.csv", "x,class\n1,a\n2,b\n");
    let sbatch = r#"#!/bin/sh
        for script; do :; done
        printf '%s\n' "$@" ${SBATCH_ARRAY_INX:+--array} > "$script.arguments"
        env -i SLURM_ARRAY_TASK_ID=0 /bin/sh "$script" > /dev/null && echo 41"#;
    fs::set_permissions(sandbox.write("bin/sbatch", sbatch), fs::Permissions::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());

    let mut command = sandbox.command(&["slurm", "grid.toml", "--shards", "1", "--time", "5"]);
    for option in ["--comment=it's a b", "--account my lab", "-q", "low", "--array=0%1", "-a 0"] {
        command.arg(format!("--sbatch={option}"));
    }
    command.arg("--submit").env("SMILE_CACHE_DIR", "cache").env("SBATCH_ARRAY_INX", "0-9");
    Ran::of(command.env("PATH", path)).succeeds();
    let [shards, report] = ["shards", "report"]
        .map(|job| sandbox.read(&format!("results/grid/slurm/{job}.sbatch.arguments")));
    let given = "\n--time=5\n--comment=it's a b\n--account=my lab\n-qlow\n";
    assert!(shards.ends_with(&format!("{given}--array=0%1\n-a0\nshards.sbatch\n")), "{shards}");
    assert!(
        report.ends_with(&format!("{given}--dependency=afterany:41\nreport.sbatch\n")),
        "{report}"
    );
}

#[test]
fn nothing_is_written_for_a_bad_option_or_missing_data() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("", &["gone.csv"], &["nb"]));
    let slurm =
        |flags: &[&str]| sandbox.smile(&[&["slurm", "grid.toml", "--shards", "2"], flags].concat());
    slurm(&["--partition", "short\necho"]).exits_with(2).says("one line");
    slurm(&[]).exits_with(2).says("no such file");
    assert!(!sandbox.path("results").exists());
}
