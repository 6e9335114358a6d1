//! A folder to work in, and the ways to run programs in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use serde_json::Value;
use tempfile::TempDir;

/// A temporary working folder. Commands run in it offline, with a cache of their own.
pub struct Sandbox {
    work: TempDir,
    cache: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { work: TempDir::new().unwrap(), cache: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.work.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The rows of a Parquet file, each as a JSON object.
    pub fn table(&self, name: &str) -> Vec<Value> {
        let reader = SerializedFileReader::try_from(self.path(name).as_path()).unwrap();
        let cell = |(column, field): (String, Field)| match field {
            Field::Null => (column, Value::Null),
            Field::Bool(flag) => (column, flag.into()),
            Field::Long(integer) => (column, integer.into()),
            Field::Double(real) => (column, real.into()),
            Field::Str(text) => (column, text.into()),
            other => panic!("{name} holds {other:?}"),
        };
        reader
            .into_iter()
            .map(|row| row.unwrap().into_columns().into_iter().map(cell).collect())
            .collect()
    }

    /// Writes `NAME.toml`, and runs it into the folder `NAME`.
    pub fn run(&self, name: &str, experiment: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
        let file = format!("{name}.toml");
        self.write(&file, experiment);
        self.smile(&[&["run", &file, "--out", name], flags].concat())
    }

    /// The rows of a results folder's tidy tables, without the timings.
    pub fn scores(&self, folder: &str) -> [Vec<Value>; 3] {
        ["runs", "curves", "ga"].map(|table| {
            let mut rows = self.table(&format!("{folder}/{table}.parquet"));
            for row in rows.iter_mut().filter_map(Value::as_object_mut) {
                row.retain(|column, _| !column.ends_with("_seconds"));
            }
            rows
        })
    }

    /// The files in a folder, in name order.
    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    /// A command for any program, set to run in the sandbox.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.work.path()).env("SMILE_OFFLINE", "1");
        command.env("SMILE_CACHE_DIR", self.cache.path()).env("XDG_CACHE_HOME", self.cache.path());
        for inherited in ["SMILE_DATA_DIR", "SLURM_CPUS_PER_TASK", "CLICOLOR_FORCE", "NO_COLOR"] {
            command.env_remove(inherited);
        }
        command
    }

    /// `smile` with these arguments, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_smile"));
        command.args(args);
        command
    }

    /// Runs `smile` to its end.
    pub fn smile(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs Python code that must succeed, and returns what it printed.
    #[track_caller]
    pub fn python(&self, code: &str) -> String {
        Ran::of(self.program("python3").args(["-c", code])).succeeds().stdout
    }
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ran {
    /// The exit status, or `None` if a signal ended the program.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits_with(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits_with(0)
    }

    /// Checks that standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    /// Checks that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Standard output as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Standard output as a JSON value on each line.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A file of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The folder of real streams, for the ignored tests.
pub fn data_dir() -> PathBuf {
    let named = std::env::var_os("SMILE_DATA_DIR");
    fs::canonicalize(named.expect("set SMILE_DATA_DIR to the folder of real streams")).unwrap()
}

/// The text of an experiment file: `top`, and then a section for each source and each spec.
pub fn experiment(top: &str, sources: &[&str], specs: &[&str]) -> String {
    let datasets = sources.iter().map(|source| format!("[[datasets]]\nsource = '{source}'\n"));
    let methods = specs.iter().map(|spec| format!("[[methods]]\nspec = '{spec}'\n"));
    format!("{top}\n{}", datasets.chain(methods).collect::<String>())
}

/// One column of a table's rows.
pub fn column(rows: &[Value], name: &str) -> Vec<Value> {
    rows.iter().map(|row| row.get(name).unwrap_or_else(|| panic!("no `{name}`")).clone()).collect()
}
