//! Bounds far above real use, so that a wrong file is refused before it exhausts the machine.

use super::error::SourceError;

/// The most bytes in a line, or in a quoted cell or a declaration that spans lines.
pub(super) const LINE_BYTES: usize = 16 << 20;
pub(super) const COLUMNS: usize = 100_000;
pub(super) const CLASSES: usize = 10_000;
/// The most distinct texts in one column.
pub(super) const CATEGORIES: usize = 65_536;
/// The most memory for the distinct texts of all columns together.
pub(super) const TEXT_BYTES: usize = 128 << 20;
/// The largest absolute value. Its square can be summed over any stream without overflow.
pub(super) const MAGNITUDE: f64 = 1e120;
/// The most rows × features, which take 80 GB.
pub(super) const VALUES: u64 = 10_000_000_000;
/// The most layers of compression, such as a zip inside a gzip file.
pub(super) const COMPRESSION_LAYERS: usize = 3;
/// The most cells in a table that is held as text.
pub(super) const TEXT_CELLS: usize = 2_000_000;

pub(super) fn too_many(limit: impl std::fmt::Display, what: &str, hint: &str) -> SourceError {
    SourceError::new(format!("there are more than {limit} {what}, which is the limit; {hint}"))
}

pub(super) fn check_line(bytes: usize) -> Result<(), SourceError> {
    if bytes > LINE_BYTES {
        let limit = LINE_BYTES >> 20;
        return Err(SourceError::new(format!(
            "a line may be {limit} MB long; is each row on its own line?"
        )));
    }
    Ok(())
}

pub(super) fn check_columns(columns: usize) -> Result<(), SourceError> {
    if columns > COLUMNS {
        return Err(too_many(COLUMNS, "columns", "is each row on a line of its own?"));
    }
    Ok(())
}

pub(super) fn check_values(rows: usize, width: usize) -> Result<(), SourceError> {
    if (rows as u64).saturating_mul(width as u64) > VALUES {
        return Err(too_many(VALUES, "values (rows × features)", "use fewer rows"));
    }
    Ok(())
}
