//! The metrics. `docs/results.md` defines each.

mod accuracy;
mod alarms;
mod auc;
mod balanced_accuracy;
mod brier;
mod builtin;
mod class_counts;
mod confusion;
mod cost;
mod declaration;
mod drift;
mod g_mean;
mod info;
mod kappa;
mod kappa_m;
mod kappa_t;
mod log_loss;
mod macro_f1;
mod mean;
mod scorer;
mod sketch;

pub(crate) use accuracy::ACCURACY;
pub(crate) use builtin::{builtin, columns};
pub(crate) use class_counts::ClassCounts;
pub(crate) use confusion::{Confusion, class_counts};
pub(crate) use cost::{CPU_SECONDS, MODEL_BYTES, WALL_SECONDS};
pub use declaration::Metric;
pub(crate) use drift::CorrectRows;
pub use info::Direction;
use info::{Derive, Score};
pub(crate) use info::{KnownChanges, MetricInfo, Unit};
pub(crate) use kappa::KAPPA;
pub(crate) use kappa_t::KAPPA_T;
pub(crate) use scorer::{BlockScorer, LateLabels, Predictions};
pub use scorer::{Prediction, Scorer};
