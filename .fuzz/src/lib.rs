//! The property that the fuzzers check: a file is refused, or gives rows that fit their schema.

use smile_bench::Experiment;
use smile_bench::bindings::Stream;
use tempfile::NamedTempFile;

/// Writes the bytes to a file, unless they begin a binary format, which another crate decodes.
pub fn text_file(bytes: &[u8]) -> Option<NamedTempFile> {
    let is_binary =
        [&b"PAR1"[..], b"ARROW1", b"\xff\xff"].iter().any(|magic| bytes.starts_with(magic));
    if is_binary {
        return None;
    }
    let file = NamedTempFile::new().ok()?;
    std::fs::write(&file, bytes).ok()?;
    Some(file)
}

/// Reads `start` followed by `bytes` as a stream. `start` fixes the file's format.
pub fn read_stream(start: &str, bytes: &[u8]) {
    let Some(file) = text_file(&[start.as_bytes(), bytes].concat()) else { return };
    let experiment = Experiment::new("fuzz").dataset(&*file.path().to_string_lossy());
    let Ok(stream) = Stream::read(experiment.offline(true).threads(1), &mut ()) else { return };
    let names = stream.names();
    for row in stream.rows().rows() {
        assert!(row.label < names.classes.len());
        for (value, categories) in row.features.iter().zip(&names.categories) {
            let is_category =
                value.fract() == 0.0 && (0.0..categories.len() as f64).contains(value);
            let fits = if categories.is_empty() { value.is_finite() } else { is_category };
            assert!(fits || value.to_bits() == f64::NAN.to_bits());
        }
    }
}
