//! `smile slurm`, with a stand-in for `sbatch`. `scripts/test-slurm.sh` uses the real one.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Ran, Sandbox, column, experiment};

const AWKWARD: &str = "it's $(touch run) \"50%\"\n`x`";

/// Notes its arguments, and runs the script elsewhere, for each of two tasks if it is an array.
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
fn nothing_is_written_for_a_bad_option_or_missing_data() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("", &["gone.csv"], &["nb"]));
    let slurm =
        |flags: &[&str]| sandbox.smile(&[&["slurm", "grid.toml", "--shards", "2"], flags].concat());
    slurm(&["--partition", "short\necho"]).exits_with(2).says("one line");
    slurm(&[]).exits_with(2).says("no such file");
    assert!(!sandbox.path("results").exists());
}
