//! The one length to which `vary` cuts every seed's thinned stream, so that their curves and alarm
//! windows agree. It depends on no seed, so adding seeds changes no stream.

use super::concept::{Changer, KEPT_SHARE};
use super::{Injection, Variation};

/// The margin for chance, in standard deviations of the source's rows that a seed uses up.
const MARGIN: f64 = 6.0;

/// The rows that every seed reaches, whichever classes it thins.
pub(super) fn common_length(injection: &Injection, changer: &Changer, variation: Variation) -> u64 {
    let rows: usize = changer.counts.iter().sum();
    // Where the seeds differ in their rows, any share of them may belong to a thinned class.
    let rates = match variation.has_own_rows {
        true => vec![KEPT_SHARE; injection.at.len()],
        false => lowest_rates(injection, changer, rows),
    };
    let mut length = injection.at[0] as f64;
    let lowest = rates.iter().copied().fold(1.0, f64::min);
    let spare = (rows as f64 - length).max(0.0);
    let mut left = (spare - MARGIN * (spare * (1.0 - lowest) / lowest).sqrt()).max(0.0);
    let mut before = 1.0;
    for (at, (span, &rate)) in injection.spans().zip(&rates).enumerate() {
        let end = injection.at.get(at + 1).map_or(f64::INFINITY, |&next| next as f64);
        for (end, rate) in [(span.end as f64, rate.min(before)), (end, rate)] {
            if left * rate <= end - length {
                return (length + left * rate) as u64;
            }
            left -= (end - length) / rate;
            length = end;
        }
        before = rate;
    }
    unreachable!("the last concept has no end")
}

/// The share of the rows that stay after each point, if the commonest classes are thinned first.
fn lowest_rates(injection: &Injection, changer: &Changer, rows: usize) -> Vec<f64> {
    let mut concept = changer.original();
    let mut thinned = 0;
    let rate = |_| {
        match changer.thinnable(&concept, &changer.counts).first() {
            Some(&class) => {
                concept.is_thinned[class] = true;
                thinned += changer.counts[class];
            }
            None => (concept, thinned) = (changer.original(), 0),
        }
        1.0 - (1.0 - KEPT_SHARE) * thinned as f64 / rows as f64
    };
    injection.at.iter().map(rate).collect()
}
