//! A message spells a setting in the way that the command at hand takes it.

use crate::support::{Sandbox, experiment};

/// Each case is a file that needs a setting, with that setting as a flag and as a key of an
/// experiment file.
const CASES: [(&str, &str, &str); 7] = [
    ("0,1\n0.5,0\n1.5,1\n", "--no-header", "`header = false`"),
    ("a;y\n1,250;p\n2,500;q\n", "--decimal comma", "`decimal = \"comma\"`"),
    ("x,y\n1,ant\n2,Ant\n3,bee\n", "--keep-case", "`keep_case = true`"),
    ("x,y\n1,a\n2,b\n-9999,a\n", "--missing -9999", "`missing = [\"-9999\"]`"),
    ("x,y\n1,a\n2,b\n-9999,a\n", "--numeric x", "`numeric = [\"x\"]`"),
    ("x,y\n1,1.1\n2,1.10\n3,2\n", "--no-keep-case", "`keep_case = false`"),
    ("x,y\n1,0.1\n2,0.2\n3,0.3\n4,0.4\n", "--nominal 2", "`nominal = [\"2\"]`"),
];

#[test]
fn a_command_with_reading_flags_suggests_a_flag_that_settles_the_doubt() {
    let sandbox = Sandbox::new();
    for (table, flag, _) in CASES {
        sandbox.write("data.csv", table);
        for command in [&["inspect", "data.csv"][..], &["eval", "data.csv", "-m", "majority"]] {
            sandbox.smile(command).says(flag);
            let followed = [command, &Vec::from_iter(flag.split(' '))].concat();
            assert!(!sandbox.smile(&followed).succeeds().stderr.contains(flag), "{flag}");
        }
    }
}

#[test]
fn an_experiment_file_is_offered_a_key_that_settles_the_doubt() {
    for (table, _, key) in CASES {
        let sandbox = Sandbox::new();
        sandbox.write("data.csv", table);
        let grid = experiment("", &[], &["majority"]) + "[[datasets]]\nsource = 'data.csv'\n";
        let run = |grid: &str| {
            sandbox.write("grid.toml", grid);
            sandbox.smile(&["run", "grid.toml", "--dry-run"])
        };
        assert!(!run(&grid).says(key).stderr.contains("--"), "{key}");
        let followed = run(&(grid + key.trim_matches('`'))).succeeds();
        assert!(!followed.stderr.contains(key), "{key}");
    }
}

#[test]
fn rank_spells_the_readers_settings_as_its_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", "dataset,a,b\nx,1,2\ny,3,4\nz,5,6,7\n");
    sandbox.smile(&["rank", "scores.csv"]).exits_with(2).says("--separator and --skip-lines");
}
