//! A line for each metric that comes with the library.

use super::{
    Metric, MetricInfo, accuracy, alarms, auc, balanced_accuracy, brier, cost, drift, g_mean,
    kappa, kappa_m, kappa_t, log_loss, macro_f1,
};

pub(crate) fn builtin() -> Vec<Metric> {
    let metrics = [
        accuracy::metric(),
        kappa::metric(),
        kappa_t::metric(),
        kappa_m::metric(),
        macro_f1::metric(),
        balanced_accuracy::metric(),
        g_mean::metric(),
        log_loss::metric(),
        brier::metric(),
        auc::metric(),
    ];
    let derived = drift::metrics().into_iter().chain(alarms::metrics()).chain(cost::metrics());
    metrics.into_iter().chain(derived).map(Metric::builtin).collect()
}

/// All that can be ranked by, in the order of the tables: the built-in metrics, a user's `own`,
/// and the costs. An own metric takes the place of a built-in namesake that is no cost.
pub(crate) fn columns(own: &[MetricInfo]) -> Vec<MetricInfo> {
    let builtin = builtin().into_iter().map(|metric| metric.info);
    let (costs, mut scores): (Vec<_>, Vec<_>) = builtin.partition(MetricInfo::is_cost);
    scores.retain(|info| own.iter().all(|other| other.name != info.name));
    [&scores[..], own, &costs].concat()
}
