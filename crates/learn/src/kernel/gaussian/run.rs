//! Voting on and learning a run of rows in one tight loop, so that the CPU can overlap one row's
//! vote with the learning of the row before.

use fearless_simd::Simd;

use super::class::{Class, place_of};
use super::classes::Gaussians;
use super::row::Shape;
use super::{learn, vote};
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{LANES, gather_with};
use crate::kernel::with_scratch;
use crate::{Block, Row};

/// The selected rows and columns of a block.
#[derive(Clone, Copy)]
struct Run<'a> {
    block: Block<'a>,
    columns: &'a [u32],
    rows: &'a [u16],
}

impl Gaussians {
    /// Scores and learns the listed `rows`, adds them to `counts`, and returns how many it took. It
    /// stops before a row with a new class or a missing value. A row of weight 0 is only scored.
    /// `scores` has room for every row of the block.
    pub(crate) fn step_run(
        &mut self,
        counts: &mut [f64],
        block: Block<'_>,
        columns: &[u32],
        rows: &[u16],
        scores: &mut [f64],
    ) -> usize {
        if columns.is_empty()
            || self.zero_distances.is_some()
            || self.seen.iter().any(Class::has_own_weights)
        {
            return 0;
        }
        let is_whole = columns.len() == block.width();
        with_scratch(if is_whole { 0 } else { columns.len().next_multiple_of(LANES) }, |gathered| {
            step_run(&mut self.seen, counts, &Run { block, columns, rows }, gathered, scores)
        })
    }

    /// Does [`accumulate`](Self::accumulate) for the listed `rows`, which must have no missing
    /// value, and returns how many it took. It stops before a row whose class is new or has had a
    /// missing value.
    pub(crate) fn accumulate_run(&mut self, block: Block<'_>, rows: &[u16]) -> usize {
        let classes = self.classes();
        accumulate_run(&mut self.seen, classes, block, rows)
    }
}

kernel! {
    fn accumulate_run(
        simd,
        seen: &mut [Class],
        classes: usize,
        block: Block<'_>,
        rows: &[u16],
    ) -> usize {
        Shape::with(simd, block.width(), #[inline(always)] |shape| {
            for (done, &at) in rows.iter().enumerate() {
                let Row { features, label, weight } = block.row(at.into());
                if weight > 0.0 {
                    let class = place_of(seen, classes, label).map(|place| &mut seen[place]);
                    let Some(class) = class.filter(|class| !class.has_own_weights()) else {
                        return done;
                    };
                    learn::learn_complete::<S, false>(class, shape.cut(features), weight, 1.0);
                }
            }
            rows.len()
        })
    }
}

kernel! {
    /// `gathered` is working space for a row's selected columns. It is empty if every column is
    /// selected.
    fn step_run(
        simd,
        seen: &mut [Class],
        counts: &mut [f64],
        run: &Run<'_>,
        gathered: &mut [f64],
        scores: &mut [f64],
    ) -> usize {
        Shape::with(simd, run.columns.len(), #[inline(always)] |shape| {
            if let ([_, _], [_, _]) = (&*seen, &*counts) {
                // Slicing to a fixed length lets the compiler specialise the loop for two classes.
                step_each(shape, &mut seen[..2], &mut counts[..2], *run, gathered, scores)
            } else {
                step_each(shape, seen, counts, *run, gathered, scores)
            }
        })
    }
}

#[inline(always)]
fn step_each<S: Simd>(
    shape: Shape<S>,
    seen: &mut [Class],
    counts: &mut [f64],
    Run { block, columns, rows }: Run<'_>,
    gathered: &mut [f64],
    scores: &mut [f64],
) -> usize {
    let classes = counts.len();
    for (done, at) in rows.iter().map(|&at| usize::from(at)).enumerate() {
        let Row { mut features, label, weight } = block.row(at);
        if !gathered.is_empty() {
            gather_with(shape.simd, features, columns, gathered);
            features = gathered;
        }
        let row = shape.cut(features);
        if !vote::score_all(seen, row, None, &mut scores[at * classes..][..classes]) {
            return done;
        }
        if weight > 0.0 {
            let Some(place) = place_of(seen, classes, label) else { return done };
            counts[label] += weight;
            learn::learn_complete::<S, true>(&mut seen[place], row, weight, counts[label]);
        }
    }
    rows.len()
}
