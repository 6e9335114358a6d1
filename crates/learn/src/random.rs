//! Seeded random numbers whose bits are fixed here, so that no dependency's upgrade moves a result.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

/// Derives the seed of the member at `position` in an ensemble, or of any other numbered part of
/// something that has a seed.
#[inline]
pub fn derive_seed(seed: u64, position: u64) -> u64 {
    // SplitMix64's finaliser makes neighbouring seeds and positions give unrelated results.
    let mix = |mut z: u64| {
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    };
    mix(mix(seed).wrapping_add(position.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
}

/// A random generator that can be cloned and saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Rng {
    Xoshiro(Xoshiro256PlusPlus),
    /// The 48-bit state of `java.util.Random`, which the published figures were drawn with.
    Java(u64),
}

const JAVA_MULTIPLIER: u64 = 0x5_deec_e66d;
const JAVA_MASK: u64 = (1 << 48) - 1;

fn java_bits(state: &mut u64, bits: u32) -> u64 {
    *state = state.wrapping_mul(JAVA_MULTIPLIER).wrapping_add(11) & JAVA_MASK;
    *state >> (48 - bits)
}

fn java_below(state: &mut u64, bound: u64) -> u64 {
    if bound.is_power_of_two() {
        return (bound * java_bits(state, 31)) >> 31;
    }
    loop {
        let bits = java_bits(state, 31);
        if bits - bits % bound + (bound - 1) < 1 << 31 {
            return bits % bound;
        }
    }
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self::Xoshiro(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn java(seed: u64) -> Self {
        Self::Java((seed ^ JAVA_MULTIPLIER) & JAVA_MASK)
    }

    /// Draws a number uniformly from [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        let bits = match self {
            Self::Xoshiro(generator) => generator.next_u64() >> 11,
            Self::Java(state) => (java_bits(state, 26) << 27) + java_bits(state, 27),
        };
        bits as i64 as f64 / (1_u64 << 53) as f64
    }

    /// Draws a whole number uniformly from `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        match self {
            Self::Xoshiro(generator) => {
                ((u128::from(generator.next_u64()) * bound as u128) >> 64) as usize
            }
            Self::Java(state) => java_below(state, bound as u64) as usize,
        }
    }

    /// Draws `draws` distinct numbers from `0..bound`. Returns a flag for each number of that
    /// range, which is set for the first `keeps` that were drawn.
    pub(crate) fn distinct(&mut self, draws: usize, keeps: usize, bound: usize) -> Vec<bool> {
        let mut is_kept = vec![false; bound];
        self.draw_unused(keeps, &mut is_kept);
        if draws > keeps {
            self.draw_unused(draws - keeps, &mut is_kept.clone());
        }
        is_kept
    }

    /// Draws until `count` more of the flags in `is_drawn` are set.
    fn draw_unused(&mut self, mut count: usize, is_drawn: &mut [bool]) {
        while count > 0 {
            let number = self.below(is_drawn.len());
            count -= usize::from(!std::mem::replace(&mut is_drawn[number], true));
        }
    }

    /// Returns a new generator that is seeded from this one.
    pub fn fork(&mut self) -> Self {
        Self::new(self.uniform().to_bits())
    }

    /// Returns true with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// Draws a standard normal number by the Box-Muller transform.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }
}

/// A Poisson distribution with a fixed mean. A draw looks one uniform number up in a table of the
/// cumulative distribution.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "(Vec<f64>, f64)", from = "(Vec<f64>, f64)")]
pub struct Poisson(std::sync::Arc<PoissonTable>);

#[derive(Debug)]
struct PoissonTable {
    /// The partial sums of λ^i / i!, for as long as they grow.
    sums: Vec<f64>,
    /// The limit of those sums, e^λ.
    total: f64,
    /// The count at the start of each of [`GUIDE`] equal parts of [0, 1). A draw searches on from
    /// there, and nearly always stops at once.
    guide: [u16; GUIDE],
}

const GUIDE: usize = 256;

impl Poisson {
    pub fn new(lambda: f64) -> Self {
        let mut sums = vec![1.0];
        let mut term = 1.0;
        loop {
            let sum = sums[sums.len() - 1];
            term *= lambda / sums.len() as f64;
            if sum + term == sum {
                return (sums, libm::exp(lambda)).into();
            }
            sums.push(sum + term);
        }
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> f64 {
        let PoissonTable { sums, total, guide } = &*self.0;
        let uniform = rng.uniform();
        let mut count = guide[usize::from((uniform * GUIDE as f64) as u8)];
        while sums.get(usize::from(count)).is_some_and(|&sum| sum <= uniform * total) {
            count += 1;
        }
        count.into()
    }
}

impl From<(Vec<f64>, f64)> for Poisson {
    fn from((sums, total): (Vec<f64>, f64)) -> Self {
        let start = |part: usize| part as f64 / GUIDE as f64 * total;
        let guide =
            std::array::from_fn(|part| sums.partition_point(|&sum| sum <= start(part)) as u16);
        Self(PoissonTable { sums, total, guide }.into())
    }
}

impl From<Poisson> for (Vec<f64>, f64) {
    fn from(poisson: Poisson) -> Self {
        (poisson.0.sums.clone(), poisson.0.total)
    }
}

/// A source of Poisson counts whose mean may change with every draw, and may be of any size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct VaryingPoisson {
    rng: Rng,
    /// The polar method gives normal numbers in pairs, and this is the unused one.
    spare_normal: Option<f64>,
}

impl VaryingPoisson {
    /// From this mean up, counts come from the normal approximation.
    const LARGE: f64 = 100.0;

    pub(crate) fn new(rng: Rng) -> Self {
        Self { rng, spare_normal: None }
    }

    /// Draws a count with the mean `lambda`. Below [`LARGE`](Self::LARGE), it is the count that
    /// [`Poisson`] would give.
    pub(crate) fn draw(&mut self, lambda: f64) -> f64 {
        if lambda >= Self::LARGE {
            return (lambda + self.normal() * lambda.sqrt()).floor().max(0.0);
        }
        let uniform = self.rng.uniform();
        // Most draws with a small mean are 0, which needs no exponential, since e^-λ > 1 - λ.
        if uniform < 0.999 - lambda {
            return 0.0;
        }
        let threshold = uniform * libm::exp(lambda);
        let (mut count, mut term, mut sum) = (0.0, 1.0, 1.0);
        while sum <= threshold {
            count += 1.0;
            term *= lambda / count;
            if sum + term == sum {
                break;
            }
            sum += term;
        }
        count
    }

    /// Draws a standard normal number by the polar method, as `java.util.Random` does.
    fn normal(&mut self) -> f64 {
        loop {
            if let Some(spare) = self.spare_normal.take() {
                return spare;
            }
            let [x, y] = [(); 2].map(|()| 2.0 * self.rng.uniform() - 1.0);
            let square = x * x + y * y;
            if 0.0 < square && square < 1.0 {
                let scale = (-2.0 * libm::log(square) / square).sqrt();
                self.spare_normal = Some(y * scale);
                return x * scale;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_java_generator_gives_the_jdks_numbers() {
        let mut rng = Rng::java(1);
        assert_eq!([rng.uniform(), rng.uniform()], [0.7308781907032909, 0.41008081149220166]);
        let mut rng = Rng::java(42);
        assert_eq!([(); 5].map(|()| rng.below(10)), [0, 3, 8, 4, 0]);
        let mut poisson = VaryingPoisson::new(Rng::java(1));
        assert_eq!([poisson.normal(), poisson.normal()], [1.561581040188955, -0.6081826070068602]);
    }

    #[test]
    fn poisson_counts_have_lambda_as_mean_and_variance() {
        for lambda in [1.0, 6.0, 99.0, 100.0, 1e7] {
            let mut poisson = VaryingPoisson::new(Rng::new(1));
            let counts: Vec<f64> = (0..100_000).map(|_| poisson.draw(lambda)).collect();
            let mean = counts.iter().sum::<f64>() / 1e5;
            let variance = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / 1e5;
            assert!((mean / lambda - 1.0).abs() < 0.02, "{mean}");
            assert!((variance / lambda - 1.0).abs() < 0.03, "{variance}");
        }
    }

    #[test]
    fn the_table_of_a_fixed_mean_gives_the_same_counts() {
        for lambda in [0.0, 1e-300, 1.0, 6.0, 99.0] {
            let (table, mut rng) = (Poisson::new(lambda), Rng::new(1));
            let mut varying = VaryingPoisson::new(rng.clone());
            assert!((0..10_000).all(|_| table.draw(&mut rng) == varying.draw(lambda)), "{lambda}");
        }
    }

    #[test]
    fn derived_seeds_do_not_collide_across_seeds_and_positions() {
        let seeds: std::collections::BTreeSet<u64> =
            (0..100).flat_map(|seed| (0..100).map(move |at| derive_seed(seed, at))).collect();
        assert_eq!(seeds.len(), 10_000);
    }
}
