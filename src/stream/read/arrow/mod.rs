//! Parquet and Arrow, as pandas, Polars, DuckDB and Spark write them: a file, or a folder of parts.

mod batches;
mod cells;
pub(super) mod folder;
mod part;
mod times;

pub(super) use batches::Batches;
