//! The list of the built-in metrics.

use super::{
    Metric, MetricInfo, accuracy, alarms, auc, balanced_accuracy, brier, cost, drift, g_mean,
    kappa, kappa_m, kappa_t, log_loss, macro_f1, mcc,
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
        mcc::metric(),
        log_loss::metric(),
        brier::metric(),
        auc::metric(),
    ];
    let derived = drift::metrics().into_iter().chain(alarms::metrics()).chain(cost::metrics());
    metrics.into_iter().chain(derived).map(Metric::builtin).collect()
}

/// Every metric, in the order of the tables' columns: the built-in scores, a user's `own` metrics,
/// and the costs. A user's metric replaces a built-in score of the same name.
pub(crate) fn columns(own: &[MetricInfo]) -> Vec<MetricInfo> {
    let builtin = builtin().into_iter().map(|metric| metric.info);
    let (costs, mut scores): (Vec<_>, Vec<_>) = builtin.partition(MetricInfo::is_cost);
    scores.retain(|info| own.iter().all(|other| other.name != info.name));
    [&scores[..], own, &costs].concat()
}
