//! The name of the manifest, and the keys in the Parquet files' metadata.

pub(super) const MANIFEST: &str = "manifest.json";

/// The key of the format's version, in every Parquet file's metadata.
pub(super) const FORMAT_KEY: &str = "smile_format_version";

/// The key of a user's own metrics, in the metadata of `runs.parquet`.
pub(crate) const OWN_METRICS_KEY: &str = "smile_metrics";
