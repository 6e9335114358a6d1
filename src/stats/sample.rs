//! The mean and standard deviation of a few numbers. No bit of either depends on their order.

/// The mean, or `None` if there are no values. The mean of equal values is exactly that value.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let middle = *values.get(values.len() / 2)?;
    Some(middle + values.iter().map(|value| value - middle).sum::<f64>() / values.len() as f64)
}

/// The sample standard deviation, which needs two values.
pub(crate) fn std_dev(values: &[f64]) -> Option<f64> {
    if values.len() < 2 {
        return None;
    }
    let count = values.len() as f64;
    let centre = mean(values.iter().copied())?;
    let squares = mean(values.iter().map(|value| (value - centre) * (value - centre)))?;
    Some((squares * count / (count - 1.0)).sqrt())
}
