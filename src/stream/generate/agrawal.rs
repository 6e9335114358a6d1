//! Loan applicants (Agrawal, Imielinski and Swami, 1993).

use smile_learn::internal::Signature;

use super::params::{self, functions, label_noise};
use super::stream::{Stream, nominal_column};
use crate::random::Rng;
use crate::stream::ColumnMetadata;
use crate::{Param, Spec};

/// Each feature's name and number of categories, which is 0 for a numeric feature.
const FEATURES: [(&str, usize); 9] = [
    ("salary", 0),
    ("commission", 0),
    ("age", 0),
    ("elevel", 5),
    ("car", 20),
    ("zipcode", 9),
    ("hvalue", 0),
    ("hyears", 0),
    ("loan", 0),
];

pub(super) fn signature() -> Signature {
    let help = "One of the ten rules for each equal stretch of the stream.";
    let shift = "After labelling, each numeric feature moves by up to this share of its range.";
    params::signature(
        "agrawal",
        "Loan applicants with six numeric and three nominal features; class 0 is group A.",
        vec![
            functions("[1]", 1..=10, help),
            Param::real("perturbation", 0.05, 0.0..=1.0, shift),
            label_noise(0.0),
        ],
    )
}

pub(super) fn build(spec: &Spec) -> Stream {
    let columns = FEATURES.map(|(name, categories)| match categories {
        0 => ColumnMetadata::new(name, Vec::new()),
        _ => nominal_column(name, categories),
    });
    let perturbation = spec.real("perturbation");
    Stream::in_stretches(spec, columns.into(), move |function, rng, features| {
        let (applicant, ranges) = applicant(rng);
        for ((feature, value), (low, high)) in features.iter_mut().zip(applicant).zip(ranges) {
            let shift = (2.0 * rng.uniform() - 1.0) * perturbation * (high - low);
            *feature = (value + shift).clamp(low, high);
        }
        !is_in_group_a(function, applicant)
    })
}

/// Draws an applicant. Returns the features, and the range within which each may be perturbed.
fn applicant(rng: &mut Rng) -> ([f64; 9], [(f64, f64); 9]) {
    let real =
        |rng: &mut Rng, low: f64, high: f64| (low + rng.uniform() * (high - low), (low, high));
    let whole = |rng: &mut Rng, low: usize, high: usize| {
        ((low + rng.below(high - low + 1)) as f64, (low as f64, high as f64))
    };
    let fixed = |value: f64| (value, (value, value));
    let salary = real(rng, 20e3, 150e3);
    let commission = if salary.0 >= 75e3 { fixed(0.0) } else { real(rng, 10e3, 75e3) };
    let age = whole(rng, 20, 80);
    let [elevel, car, zipcode] = [3, 4, 5].map(|at| fixed(rng.below(FEATURES[at].1) as f64));
    let prices = (9.0 - zipcode.0) * 100e3;
    let hvalue = real(rng, 0.5 * prices, 1.5 * prices);
    let hyears = whole(rng, 1, 30);
    let loan = real(rng, 0.0, 500e3);
    let all = [salary, commission, age, elevel, car, zipcode, hvalue, hyears, loan];
    (all.map(|(value, _)| value), all.map(|(_, range)| range))
}

fn is_in_group_a(function: usize, applicant: [f64; 9]) -> bool {
    let [salary, commission, age, elevel, _, _, hvalue, hyears, loan] = applicant;
    let generation = usize::from(age >= 40.0) + usize::from(age >= 60.0);
    // The rules use bands that are 50,000 wide for incomes and 200,000 wide for loans.
    let earns = |income: f64, from: [f64; 3]| (0.0..=50e3).contains(&(income - from[generation]));
    let owes = |from: [f64; 3]| (0.0..=200e3).contains(&(loan - from[generation]));
    let is_typical = |income| earns(income, [50e3, 75e3, 25e3]);
    let is_schooled = [0.0..=1.0, 1.0..=3.0, 2.0..=4.0][generation].contains(&elevel);
    let disposable = 2.0 * (salary + commission) / 3.0;
    let equity = hvalue * (hyears - 20.0).max(0.0) / 10.0;
    match function {
        1 => generation != 1,
        2 => is_typical(salary),
        3 => is_schooled,
        4 if is_schooled => earns(salary, [25e3, 50e3, 50e3]),
        4 => is_typical(salary),
        5 if is_typical(salary) => owes([100e3, 200e3, 300e3]),
        5 => owes([200e3, 300e3, 100e3]),
        6 => is_typical(salary + commission),
        7 => disposable - loan / 5.0 > 20e3,
        8 => disposable - 5e3 * elevel > 20e3,
        9 => disposable - 5e3 * elevel - loan / 5.0 > 10e3,
        _ => disposable - 5e3 * elevel + equity / 5.0 > 10e3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fifth_rule_takes_the_band_of_loans_from_age_and_salary() {
        let bands = [
            (30.0, 60e3, 100e3),
            (30.0, 140e3, 200e3),
            (50.0, 100e3, 200e3),
            (50.0, 60e3, 300e3),
            (70.0, 60e3, 300e3),
            (70.0, 100e3, 100e3),
        ];
        for (age, salary, from) in bands {
            let accepts =
                |loan| is_in_group_a(5, [salary, 0.0, age, 0.0, 0.0, 0.0, 0.0, 0.0, loan]);
            let loans = [from - 1.0, from, from + 200e3, from + 200_001.0];
            assert_eq!(loans.map(accepts), [false, true, true, false], "{age} {salary}");
        }
    }
}
