//! The distribution of each feature within each class, for naive Bayes and for the split search.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Columns;
use crate::kernel::{Frequencies, Gaussians, StoredFrequencies, prefetch};
use crate::{Block, Row};

/// The indices 0, 1, 2 and so on. A prefix of this lists all the rows of a short block in order.
pub(crate) const IN_ORDER: [u16; 1024] = {
    let mut rows = [0; _];
    let mut at = 0;
    while at < rows.len() {
        rows[at] = at as u16;
        at += 1;
    }
    rows
};

/// The class-conditional statistics of the selected `columns`. The caller keeps the class counts,
/// because a leaf inherits counts for rows that its statistics never saw.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub(crate) struct Statistics {
    pub columns: Arc<Columns>,
    pub numeric: Gaussians,
    pub nominal: Frequencies,
}

impl Statistics {
    pub(crate) fn new(columns: Arc<Columns>, classes: usize) -> Self {
        let nominal = Frequencies::new(&columns.nominal, classes);
        Self { columns, numeric: Gaussians::new(classes), nominal }
    }

    /// Learns a row. `counts` are the class counts before this row.
    #[inline(always)]
    pub(crate) fn learn(&mut self, counts: &[f64], row: Row<'_>) {
        let Self { columns, numeric, .. } = &mut *self;
        let Row { features, label, weight } = row;
        let prior = counts[label] + weight;
        columns.with_numeric(
            features,
            #[inline(always)]
            |values| numeric.learn(values, label, weight, prior),
        );
        self.learn_nominal(row);
    }

    /// Learns only what the split search needs from a row. The statistics cannot vote afterwards.
    #[inline(always)]
    pub(crate) fn accumulate(&mut self, row: Row<'_>) {
        let Self { columns, numeric, .. } = &mut *self;
        let Row { features, label, weight } = row;
        columns.with_numeric(
            features,
            #[inline(always)]
            |values| numeric.accumulate(values, label, weight),
        );
        self.learn_nominal(row);
    }

    /// Does [`accumulate`](Self::accumulate) for the listed `rows` of a block, whose features must
    /// all be selected, numeric and present.
    pub(crate) fn accumulate_run(&mut self, block: Block<'_>, mut rows: &[u16]) {
        loop {
            rows = &rows[self.numeric.accumulate_run(block, rows)..];
            let Some(&at) = rows.split_off_first() else { return };
            self.accumulate(block.row(at.into()));
        }
    }

    #[inline(always)]
    fn learn_nominal(&mut self, row: Row<'_>) {
        let Self { columns, nominal, .. } = self;
        columns.with_nominal(row.features, |values| {
            nominal.learn(&columns.nominal, values, row.label, row.weight);
        });
    }

    /// Writes the logarithm of each class's count times its likelihood. At least one row must have
    /// been learned.
    #[inline(always)]
    pub(crate) fn log_joints(&self, counts: &[f64], row: &[f64], scores: &mut [f64]) {
        let Self { columns, numeric, nominal } = self;
        columns.with_numeric(
            row,
            #[inline(always)]
            |values| numeric.log_joints(counts, values, scores),
        );
        columns.with_nominal(row, |values| nominal.add_log_likelihoods(values, 0, scores));
    }

    /// Does [`log_joints`](Self::log_joints) and then [`learn`](Self::learn). With `rescore` it
    /// returns the label's score after learning, or `None` if the other classes' scores may have
    /// changed too.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        counts: &[f64],
        row: Row<'_>,
        scores: &mut [f64],
        rescore: bool,
    ) -> Option<f64> {
        let Self { columns, numeric, nominal } = self;
        let Row { features, label, weight } = row;
        let mut score = columns.with_numeric(
            features,
            #[inline(always)]
            |values| numeric.step(counts, values, (label, weight), scores, rescore),
        );
        columns.with_nominal(features, |values| {
            nominal.add_log_likelihoods(values, 0, scores);
            nominal.learn(&columns.nominal, values, label, weight);
            if rescore {
                nominal.add_log_likelihoods(values, label, score.as_mut_slice());
            }
        });
        score.filter(|_| rescore)
    }

    /// Scores and learns the listed `rows` of a block, and adds them to `counts`. `scores` has room
    /// for every row of the block. A row of weight 0 is only scored.
    pub(crate) fn step_run(
        &mut self,
        counts: &mut [f64],
        block: Block<'_>,
        mut rows: &[u16],
        scores: &mut [f64],
    ) {
        let classes = counts.len();
        let mut is_complete = true;
        loop {
            if is_complete {
                let Self { columns, numeric, nominal } = self;
                let done = numeric.step_run(counts, block, &columns.numeric, rows, scores);
                for at in rows[..done].iter().take_while(|_| !columns.nominal.is_empty()) {
                    let row = block.row((*at).into());
                    let start = usize::from(*at) * classes;
                    columns.with_nominal(row.features, |values| {
                        nominal.add_log_likelihoods(values, 0, &mut scores[start..][..classes]);
                        if row.weight > 0.0 {
                            nominal.learn(&columns.nominal, values, row.label, row.weight);
                        }
                    });
                }
                // If the fast path took no row, missing values are probably common, and trying it
                // again would only double the work.
                (rows, is_complete) = (&rows[done..], done > 0);
            }
            let Some(at) = rows.split_off_first().map(|&at| usize::from(at)) else { return };
            let row = block.row(at);
            let scores = &mut scores[at * classes..][..classes];
            if row.weight > 0.0 {
                self.step(counts, row, scores, false);
                counts[row.label] += row.weight;
            } else {
                self.log_joints(counts, row.features, scores);
            }
        }
    }

    /// Starts to load what a step reads into the CPU's cache. Each level of pointers is asked for
    /// in all of them before any is followed, so that their waits overlap.
    #[inline]
    pub(crate) fn prefetch_all<'a>(all: impl Iterator<Item = &'a Self> + Clone) {
        all.clone().for_each(|one| prefetch(std::slice::from_ref(one)));
        for one in all.clone() {
            one.numeric.prefetch();
            one.nominal.prefetch_list();
            prefetch(std::slice::from_ref(&*one.columns));
        }
        for one in all {
            one.nominal.prefetch_tables();
            prefetch(&one.columns.nominal);
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.numeric.heap_bytes() + self.nominal.heap_bytes()
    }
}

/// The serialised form of [`Statistics`].
#[derive(Serialize, Deserialize)]
struct Stored(Arc<Columns>, Gaussians, StoredFrequencies);

impl From<Statistics> for Stored {
    fn from(Statistics { columns, numeric, nominal }: Statistics) -> Self {
        let nominal = nominal.stored(&columns.nominal);
        Self(columns, numeric, nominal)
    }
}

impl TryFrom<Stored> for Statistics {
    type Error = &'static str;

    fn try_from(Stored(columns, numeric, nominal): Stored) -> Result<Self, Self::Error> {
        let nominal = Frequencies::restored(nominal, &columns.nominal);
        Ok(Self { columns, numeric, nominal: nominal.ok_or("the counts do not fit the columns")? })
    }
}
