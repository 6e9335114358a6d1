//! A hash of a program's files, so that editing one makes the program's stored results stale.

use std::io;
use std::path::{Path, PathBuf};

use super::error::ExternalError;
use crate::eval::inputs::contents;
use crate::{Spec, checksum};

/// Every file that the command names, and all that `depends` lists.
pub(super) fn inputs(spec: &Spec, base: &Path) -> Vec<PathBuf> {
    let command = spec.texts("command");
    let named = mentioned(&command).map(|name| base.join(name)).filter(|path| path.is_file());
    named.chain(spec.texts("depends").into_iter().map(|name| base.join(name))).collect()
}

pub(super) fn of_program(spec: &Spec, base: &Path) -> Result<String, ExternalError> {
    let mut listing = String::new();
    for path in inputs(spec, base) {
        listing += &digest(&path).map_err(|cause| ExternalError::Dependency { path, cause })?;
    }
    Ok(checksum::of_bytes(listing))
}

/// Returns the parts of a command that may name a file: an argument, the value in
/// `--option=value`, or the module after Python's `-m`.
fn mentioned(command: &[&str]) -> impl Iterator<Item = PathBuf> {
    let values = command.iter().filter_map(|argument| Some(argument.split_once('=')?.1));
    let modules = command.windows(2).filter(|pair| pair[0] == "-m").flat_map(|pair| {
        [".py", "/__main__.py"].map(|ending| PathBuf::from(pair[1].replace('.', "/") + ending))
    });
    command.iter().copied().chain(values).map(PathBuf::from).chain(modules)
}

/// Hashes a file, or a folder's files with their names.
fn digest(path: &Path) -> io::Result<String> {
    if !path.is_dir() {
        return checksum::of_file(path);
    }
    let mut lines = Vec::new();
    for inner in contents(path)? {
        let name = inner.file_name().unwrap_or_default().display();
        lines.push(format!("{} {name}\n", digest(&inner)?));
    }
    lines.sort();
    Ok(checksum::of_bytes(lines.concat()))
}
