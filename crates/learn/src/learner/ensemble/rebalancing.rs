//! Oversampling and undersampling online bagging (Wang, Minku and Yao, 2016).
//!
//! Both are for imbalanced streams. They follow each class's recent share of the rows, and set the
//! mean of a row's Poisson weights from the share of its class. Oversampling raises every class to
//! the largest share, and undersampling lowers every class to the smallest.

use serde::{Deserialize, Serialize};

use super::bagging::{Bagging, Resampling};
use super::members::Members;
use crate::learner::generator;
use crate::random::VaryingPoisson;
use crate::{Method, Param, Setup};

pub(crate) fn oversampling() -> Method {
    let summary = "Oversampling online bagging: rows of rare classes weigh more.";
    with_params(Method::new("oob", summary, |setup| build(setup, Target::Largest)))
}

pub(crate) fn undersampling() -> Method {
    let summary = "Undersampling online bagging: rows of frequent classes weigh less.";
    let help = "A class with a smaller share counts as absent; 0 repeats the authors' program.";
    let method = Method::new("uob", summary, |setup| {
        build(setup, Target::Smallest { min_share: setup.spec.real("min_share") })
    });
    with_params(method).params([Param::real("min_share", 0.01, 0.0..1.0, help)])
}

fn with_params(method: Method) -> Method {
    let decay = "How much of the classes' shares each row keeps.";
    method
        .reference("Wang, Minku and Yao, 2016")
        .params(Members::params(10, "ht"))
        .params([Param::fraction("decay", 0.9, decay), generator::param()])
        .votes_to_learn()
        .footprint(Members::footprint)
}

fn build(setup: &Setup<'_>, target: Target) -> Bagging<Rebalancing> {
    let classes = setup.schema.classes();
    let resampling = Rebalancing {
        shares: vec![1.0 / classes as f64; classes],
        decay: setup.spec.real("decay"),
        target,
        poisson: VaryingPoisson::new(generator::seeded(setup)),
    };
    Bagging { members: Members::new(setup), resampling }
}

/// The share to which every class is resampled.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Target {
    Largest,
    Smallest { min_share: f64 },
}

#[derive(Clone, Serialize, Deserialize)]
struct Rebalancing {
    shares: Vec<f64>,
    decay: f64,
    target: Target,
    poisson: VaryingPoisson,
}

impl Rebalancing {
    /// Counts a row, and returns the mean of its Poisson weights.
    fn lambda(&mut self, label: usize) -> f64 {
        self.shares.iter_mut().for_each(|share| *share *= self.decay);
        self.shares[label] += 1.0 - self.decay;
        let (own, shares) = (self.shares[label], self.shares.iter().copied());
        let target = match self.target {
            Target::Largest => shares.fold(own, f64::max),
            Target::Smallest { min_share } => {
                shares.filter(|&share| share >= min_share).fold(own, f64::min)
            }
        };
        target / own
    }
}

impl Resampling for Rebalancing {
    fn weights(&mut self, label: usize, weight: f64) -> impl FnMut() -> f64 {
        let lambda = (weight > 0.0).then(|| self.lambda(label));
        move || lambda.map_or(0.0, |lambda| weight * self.poisson.draw(lambda))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn lambda_is_the_largest_or_the_smallest_share_over_the_rows_own() {
        let lambdas = |target| {
            let (shares, poisson) = (vec![0.25; 4], VaryingPoisson::new(Rng::new(1)));
            let mut rebalancing = Rebalancing { shares, decay: 0.75, target, poisson };
            [0, 0, 1].map(|label| rebalancing.lambda(label))
        };
        // The shares are [7, 3, 3, 3] / 16, then [37, 9, 9, 9] / 64, then [111, 91, 27, 27] / 256.
        assert_eq!(lambdas(Target::Largest), [1.0, 1.0, 111.0 / 91.0]);
        let smallest = |min_share| lambdas(Target::Smallest { min_share });
        assert_eq!(smallest(0.0), [3.0 / 7.0, 9.0 / 37.0, 27.0 / 91.0]);
        assert_eq!(smallest(0.15), [3.0 / 7.0, 1.0, 1.0]);
    }
}
