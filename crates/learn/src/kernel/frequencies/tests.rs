use super::*;
use crate::random::Rng;

fn columns(values: &[u32]) -> Vec<NominalColumn> {
    let column = |(feature, &own)| NominalColumn {
        feature: feature as u32,
        values: own,
        offset: values[..feature].iter().sum(),
    };
    values.iter().enumerate().map(column).collect()
}

/// Computes a row's log likelihood directly from the rows `seen`.
fn smoothed(seen: &[Vec<f64>], row: &[f64]) -> f64 {
    let term = |(column, &value): (usize, &f64)| {
        let known = || seen.iter().map(|row| row[column]).filter(|value| !value.is_nan());
        let Some(highest) = known().reduce(f64::max) else { return f64::NEG_INFINITY };
        let count = known().filter(|&other| other == value).count() as f64;
        ((count + 1.0) / (known().count() as f64 + highest + 1.0)).ln()
    };
    row.iter().enumerate().filter(|(_, value)| !value.is_nan()).map(term).sum()
}

#[test]
fn a_likelihood_is_that_of_counting_the_rows_whether_dense_sparse_or_restored() {
    // The last case would underflow as a plain product.
    for values in [vec![3], vec![2, 5, 1, 4, 3], vec![3, 900], vec![5000], vec![15; 400]] {
        let (columns, mut rng, mut seen) = (columns(&values), Rng::new(1), Vec::new());
        let mut frequencies = Frequencies::new(&columns, 1);
        for _ in 0..120 {
            let draw =
                |&n: &u32| if rng.chance(0.1) { f64::NAN } else { rng.below(n as usize) as f64 };
            let row: Vec<f64> = values.iter().map(draw).collect();
            NominalRow::with(&columns, &row, |nominal| {
                let (mut found, expected) = ([0.0], smoothed(&seen, &row));
                frequencies.add_log_likelihoods(nominal, 0, &mut found);
                assert!(found[0] == expected || (found[0] - expected).abs() < 1e-9, "{values:?}");
                frequencies.learn(&columns, nominal, 0, 1.0);
            });
            seen.push(row);
            frequencies = Frequencies::restored(frequencies.stored(&columns), &columns).unwrap();
        }
    }
}

#[test]
fn memory_follows_the_values_met_and_not_those_declared() {
    let columns = columns(&[1_000_000]);
    let mut frequencies = Frequencies::new(&columns, 2);
    for value in 0..100 {
        let row = [f64::from(value * 997)];
        NominalRow::with(&columns, &row, |row| frequencies.learn(&columns, row, 1, 1.0));
    }
    assert!(frequencies.heap_bytes() < 2000);
    assert!(frequencies.stored(&columns)[1].as_ref().unwrap().len() < 250);
}
