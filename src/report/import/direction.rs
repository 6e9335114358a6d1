//! Decides whether a table's higher or lower scores are the better ones.

use super::metric_names::{self, Clue};
use super::raw_table::RawTable;
use super::{TableError, TableOptions};
use crate::metric;
use crate::metric::Direction::{self, HigherIsBetter, LowerIsBetter};
use crate::report::scores::{Scores, all_values};
use crate::words::{self, Value, quote};

/// What a table says about its scores.
pub(super) struct Naming {
    /// The metric's name. A wide table has none.
    pub metric: Option<String>,
    /// Other texts that may name the metric, such as a corner cell, the most telling first.
    pub remarks: Vec<String>,
}

pub(super) fn decide(
    table: &RawTable,
    scores: &Scores,
    naming: &Naming,
    options: &TableOptions,
) -> Result<Direction, TableError> {
    let [higher, lower] = ["higher_is_better", "lower_is_better"]
        .map(|flag| options.wording.set_to(flag, Value::Bool(true)));
    match (options.higher_is_better, options.lower_is_better) {
        (true, true) => return Err(table.error(format!("say {higher} or {lower}, not both"))),
        (true, false) => return Ok(HigherIsBetter),
        (false, true) => return Ok(LowerIsBetter),
        (false, false) => {}
    }
    let refuse = |doubt: String| table.error(format!("{doubt}; say {higher} or {lower}"));
    let values = all_values(&scores.cells);
    if let Some(name) = &naming.metric {
        let named = words::named(metric::columns(&table.own_metrics), |metric| &metric.name, name);
        let known = named.first().filter(|metric| metric.is_own).map(|metric| metric.direction);
        if let Some(direction) = known.or_else(|| metric_names::direction(name, &values)) {
            return Ok(direction);
        } else if !metric_names::is_plain_score(name) {
            return Err(refuse(format!("it is not known which way {} is better", quote(name))));
        }
    }
    for text in naming.remarks.iter().chain([&table.title, &table.stem]) {
        match metric_names::clue(text, &values, are_ranks(scores)) {
            Some(Clue::Says(direction)) => return Ok(direction),
            Some(Clue::Doubtful) => {
                let doubt = "suggests that the scores may be losses or costs";
                return Err(refuse(format!("{} {doubt}", quote(text))));
            }
            None => {}
        }
    }
    Ok(HigherIsBetter)
}

/// Whether every score lies between 1 and the number of methods.
fn are_ranks(scores: &Scores) -> bool {
    let places = 1.0..=scores.methods.len() as f64;
    !scores.any(|cell| cell.values.iter().any(|value| !places.contains(value)))
}
