//! What a learner knows when it is asked whether it wants a label.

/// A row that has just been predicted under a label budget, for
/// [`Learner::query`](crate::Learner::query).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Query<'a> {
    /// The row's number in the stream, from 0.
    pub row: usize,
    /// The row's feature values.
    pub features: &'a [f64],
    /// What the learner predicted for the row.
    pub probabilities: &'a [f64],
    /// The largest share of the labels that the learner is granted.
    pub budget: f64,
    /// Whether a request for this label would be granted.
    pub is_affordable: bool,
}
