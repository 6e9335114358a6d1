//! The Bayesian signed-rank test (Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017).
//!
//! Each Monte Carlo draw gives the datasets random weights, and weighs the pairs of score
//! differences whose average is above, inside and below the region of practical equivalence (the
//! rope). An outcome's probability is the share of the draws in which it weighs most.

use super::ranks::Rounded;
use crate::random::Rng;

/// The standard error of each probability is at most 0.5 / √50,000, about 0.002.
const DRAWS: usize = 50_000;
const SEED: u64 = 1;

/// How probable each outcome is for one method against another. The three sum to 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Posterior {
    pub better: f64,
    pub equivalent: f64,
    pub worse: f64,
}

/// The posterior of each pair's first column against its second. Differences within `rope` count as
/// equivalent, and one on the edge counts half for each side. The prior is half an observation at
/// zero.
pub(crate) fn signed_rank_posteriors(
    table: &[Vec<f64>],
    pairs: impl IntoIterator<Item = (usize, usize)>,
    rope: f64,
) -> Vec<Posterior> {
    let mut pairs: Vec<OutcomeCounts> = pairs
        .into_iter()
        .map(|(a, b)| table.iter().map(move |row| Rounded::difference(row[a], row[b])))
        .map(|differences| OutcomeCounts::new(differences.collect(), rope))
        .collect();
    let mut rng = Rng::new(SEED);
    let mut sums = vec![0.0; table.len() + 1];
    for _ in 0..DRAWS {
        // The weights are Dirichlet up to a common factor: Gamma(½) for the prior, and Gamma(1) for
        // each dataset.
        let normal = rng.normal();
        for at in 1..sums.len() {
            sums[at] = sums[at - 1] - libm::log(1.0 - rng.uniform());
        }
        for counts in &mut pairs {
            counts.add(normal * normal / 2.0, &sums);
        }
    }
    let share = |count: f64| count / DRAWS as f64;
    let posterior = |OutcomeCounts { wins: [better, equivalent, worse], .. }| Posterior {
        better: share(better),
        equivalent: share(equivalent),
        worse: share(worse),
    };
    pairs.into_iter().map(posterior).collect()
}

/// Where, among the sorted differences, their average with one observation crosses the rope's
/// edges.
#[derive(Clone, Copy)]
struct Crossings {
    /// The indices at which the averages reach the lower edge, and at which they pass it.
    lower: [usize; 2],
    /// The two indices for the upper edge.
    upper: [usize; 2],
}

impl Crossings {
    /// The weights of the differences whose average is above the rope, and below it.
    fn outside(self, sums: &[f64]) -> (f64, f64) {
        let up_to = |[reached, passed]: [usize; 2]| (sums[reached] + sums[passed]) / 2.0;
        (sums[sums.len() - 1] - up_to(self.upper), up_to(self.lower))
    }
}

/// Counts the outcomes of the draws for one pair of methods.
struct OutcomeCounts {
    crossings: Vec<Crossings>,
    prior: Crossings,
    has_rope: bool,
    /// How often better, equivalent and worse each had the most weight.
    wins: [f64; 3],
}

impl OutcomeCounts {
    fn new(differences: Vec<Rounded>, rope: f64) -> Self {
        let tolerance =
            differences.iter().map(|difference| difference.tolerance).fold(0.0, f64::max);
        let mut values: Vec<f64> = differences.iter().map(|difference| difference.value).collect();
        values.sort_by(f64::total_cmp);
        let crossings_of = |value: f64| {
            let [lower, upper] = [-rope, rope].map(|edge| {
                let past_edge = |other: &f64| (value + other) / 2.0 - edge;
                [
                    values.partition_point(|other| past_edge(other) < -tolerance),
                    values.partition_point(|other| past_edge(other) <= tolerance),
                ]
            });
            Crossings { lower, upper }
        };
        let crossings = values.iter().map(|&value| crossings_of(value)).collect();
        Self { crossings, prior: crossings_of(0.0), has_rope: rope > 0.0, wins: [0.0; 3] }
    }

    /// Counts one draw. `sums` holds the cumulative weights of the differences, starting at 0.
    fn add(&mut self, prior_weight: f64, sums: &[f64]) {
        // The prior pairs with each difference in both orders. Paired with itself, it counts for
        // neither method.
        let (above, below) = self.prior.outside(sums);
        let (mut better, mut worse) = (2.0 * prior_weight * above, 2.0 * prior_weight * below);
        for (crossings, ends) in self.crossings.iter().zip(sums.windows(2)) {
            let weight = ends[1] - ends[0];
            let (above, below) = crossings.outside(sums);
            better += weight * above;
            worse += weight * below;
        }
        let total = sums[sums.len() - 1] + prior_weight;
        if self.has_rope && total * total - better - worse >= better.max(worse) {
            self.wins[1] += 1.0;
            return;
        }
        let share = if better == worse { 0.5 } else { f64::from(better > worse) };
        self.wins[0] += share;
        self.wins[2] += 1.0 - share;
    }
}
