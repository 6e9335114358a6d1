//! Shortcuts for slices with one value for each of a few classes.

/// Calls `work` with the number of classes. Streams with two classes are common, and a loop over
/// two values costs more than its body. So `work` is compiled separately for exactly two.
#[inline(always)]
pub(crate) fn with_class_count<R>(classes: usize, work: impl FnOnce(usize) -> R) -> R {
    if classes == 2 { work(2) } else { work(classes) }
}

/// Copies a short slice, such as a vote. For a few values, the call to `memcpy` that
/// `copy_from_slice` makes costs more than the copying.
#[inline(always)]
pub(crate) fn copy_short(from: &[f64], to: &mut [f64]) {
    #[inline(always)]
    fn from_both_ends<const N: usize>(from: &[f64], to: &mut [f64]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..].copy_from_slice(&from[last..]);
    }
    assert_eq!(from.len(), to.len());
    match from.len() {
        2..=4 => from_both_ends::<2>(from, to),
        5..=8 => from_both_ends::<4>(from, to),
        _ => to.copy_from_slice(from),
    }
}
