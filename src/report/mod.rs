//! Tables, statistics and figures, made from stored results alone.
//!
//! Runs become a grid of `scores`, and its complete part a `ranking`. From those come the
//! `findings`, the `tables` and each `figure`, which a `document` gathers and `render` writes out.

mod by_dataset;
mod captions;
mod cautions;
mod contents;
mod document;
mod experiment;
mod export;
mod figure;
mod findings;
#[cfg(test)]
mod fixture;
mod gist;
mod import;
mod layout;
mod listed;
mod measure;
mod of_results;
mod of_table;
mod options;
mod overview;
mod pair_table;
mod paper_table;
mod protocol;
mod protocol_text;
mod ranking;
mod render;
mod run_tables;
mod scores;
mod section;
mod standalone;
mod stems;
mod subset;
mod tables;
#[cfg(test)]
mod tests;
mod traces;
mod trend;
mod trends;
mod words;

pub(crate) use experiment::Report;
pub use figure::RenderedFigure;
pub(crate) use import::TableOptions;
pub use of_results::Rank;
pub(crate) use of_table::rank_table;
pub(crate) use options::Options;
pub use options::ReportChoices;
pub use paper_table::LatexChoices;
pub(crate) use paper_table::PaperTable;
pub(crate) use scores::Scores;
pub(crate) use standalone::TableReport;
pub(crate) use traces::trace_figure;
