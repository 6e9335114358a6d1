//! Reads an experiment from a file or from its text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::config::{Config, Origin, TomlFile};
use crate::{Error, Experiment};

const MAX_FILE_BYTES: u64 = 16_000_000;

impl Experiment {
    /// Reads an experiment file, whose paths start from its own folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |cause: io::Error| {
            let hint = "`smile init` writes an experiment to start from";
            Error::input(format!("cannot read {}: {cause}; {hint}", path.display()))
        };
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::input(format!(
                "{} is larger than {} MB, so it is no experiment; `smile eval` takes a data file",
                path.display(),
                MAX_FILE_BYTES / 1_000_000
            )));
        }
        let modified = metadata.modified().ok().filter(|_| metadata.is_file());
        Self::of_file(TomlFile { path: path.to_owned(), text: decode(&bytes), modified })
    }

    /// Reads the text of an experiment, whose paths start from the working folder.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let path = "experiment.toml".into();
        Self::of_file(TomlFile { path, text: text.to_owned(), modified: None })
    }

    fn of_file(file: TomlFile) -> Result<Self, Error> {
        let table = file.table().map_err(Error::input)?;
        let origin = Origin::File(file);
        let config = Config::from_table(table).map_err(|it| Error::input(origin.show(it)))?;
        Ok(Self { config, origin, ..Self::default() })
    }
}

/// TOML is UTF-8 with LF or CRLF, but editors and shells save it in other ways too.
fn decode(bytes: &[u8]) -> String {
    let (text, ..) = crate::stream::encoding_of(bytes, true).decode(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    text.replace("\r\n", "\n").replace('\r', "\n")
}
