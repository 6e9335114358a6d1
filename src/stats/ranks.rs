//! Ranks with ties.

/// Scores that differ by less than this share of their size are tied.
const ROUNDING: f64 = 1e-12;

/// A number with a bound on its rounding error, so that 0.3 − 0.2 ties with 0.2 − 0.1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounded {
    pub value: f64,
    pub tolerance: f64,
}

impl Rounded {
    fn new(value: f64) -> Self {
        Self { value, tolerance: value.abs() * ROUNDING }
    }

    /// Returns `a − b`, or exactly 0 when the two tie.
    pub(super) fn difference(a: f64, b: f64) -> Self {
        let tolerance = a.abs().max(b.abs()) * ROUNDING;
        Self { value: if (a - b).abs() <= tolerance { 0.0 } else { a - b }, tolerance }
    }
}

/// Ranks the values, with 1 for the smallest. Tied values share the mean of their places.
pub(super) fn rank(values: &[Rounded]) -> Vec<f64> {
    let mut order: Vec<(usize, Rounded)> = values.iter().copied().enumerate().collect();
    order.sort_by(|(_, a), (_, b)| {
        a.value.total_cmp(&b.value).then(a.tolerance.total_cmp(&b.tolerance))
    });
    let mut ranks = vec![0.0; values.len()];
    let mut before = 0;
    for tie in order.chunk_by(|(_, a), (_, b)| b.value - a.value <= a.tolerance.max(b.tolerance)) {
        for &(position, _) in tie {
            ranks[position] = before as f64 + (tie.len() + 1) as f64 / 2.0;
        }
        before += tie.len();
    }
    ranks
}

/// The methods' ranks, 1 for the best. They are multiples of a half, so their sums are exact.
#[derive(Clone, Debug)]
pub(crate) struct Ranks {
    pub by_dataset: Vec<Vec<f64>>,
    /// Each method's sum of ranks over the datasets.
    pub(super) sums: Vec<f64>,
}

impl Ranks {
    pub(crate) fn new(table: &[Vec<f64>]) -> Self {
        let of_row = |row: &Vec<f64>| {
            rank(&row.iter().map(|&score| Rounded::new(-score)).collect::<Vec<_>>())
        };
        let by_dataset: Vec<Vec<f64>> = table.iter().map(of_row).collect();
        let methods = table.first().map_or(0, Vec::len);
        let sums = (0..methods).map(|m| by_dataset.iter().map(|row| row[m]).sum()).collect();
        Self { by_dataset, sums }
    }

    pub(crate) fn mean(&self, method: usize) -> f64 {
        self.sums[method] / self.by_dataset.len() as f64
    }
}
