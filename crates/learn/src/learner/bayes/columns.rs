//! The features that a model uses, separated into numeric and nominal ones.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::kernel::{LANES, NominalColumn, NominalRow, gather, with_scratch};
use crate::{Feature, Schema};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Columns {
    /// The positions of the numeric features in a row, in ascending order.
    pub numeric: SmallVec<[u32; 6]>,
    pub nominal: Box<[NominalColumn]>,
}

impl Columns {
    pub(crate) fn all(schema: &Schema) -> Self {
        Self::of(schema, &vec![true; schema.width()])
    }

    /// Selects the features whose flag in `is_used` is set.
    pub(crate) fn of(schema: &Schema, is_used: &[bool]) -> Self {
        let features = || (0..).zip(schema.features()).zip(is_used);
        let is_numeric = |kind: &Feature, used: bool| used & (*kind == Feature::Numeric);
        let count = features().filter(|&((_, kind), &used)| is_numeric(kind, used)).count();
        let mut numeric = SmallVec::from_elem(0, count);
        let mut kept = 0;
        let mut nominal = Vec::new();
        let mut offset = 0;
        for ((feature, kind), &used) in features() {
            // Every feature is written, and only a selected one is kept. That avoids a branch on a
            // flag that may be random.
            if let Some(next) = numeric.get_mut(kept) {
                *next = feature;
            }
            kept += usize::from(is_numeric(kind, used));
            if let Feature::Nominal(values) = *kind
                && used
            {
                nominal.push(NominalColumn { feature, values: values as u32, offset });
                offset += values as u32;
            }
        }
        Self { numeric, nominal: nominal.into() }
    }

    /// Calls `work` with the row's selected numeric values in one slice. They are copied only if
    /// they are not the whole row.
    #[inline(always)]
    pub(super) fn with_numeric<R>(&self, row: &[f64], work: impl FnOnce(&[f64]) -> R) -> R {
        let len = self.numeric.len();
        if len == row.len() {
            return work(row);
        }
        with_scratch(
            len.next_multiple_of(LANES),
            #[inline(always)]
            |values| {
                gather(row, &self.numeric, values);
                work(&values[..len])
            },
        )
    }

    /// Calls `work` with the row's selected nominal values, unless no feature is nominal.
    #[inline(always)]
    pub(super) fn with_nominal(&self, row: &[f64], work: impl FnOnce(NominalRow<'_>)) {
        if !self.nominal.is_empty() {
            NominalRow::with(&self.nominal, row, work);
        }
    }
}
