//! What is recorded of the genetic algorithm after each chunk.

use serde::{Deserialize, Serialize};

/// The population of a genetic algorithm after one chunk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Generation {
    /// Counted from 0.
    pub chunk: u64,
    pub best_fitness: f64,
    pub mean_fitness: f64,
    /// The mean share of genes on which two individuals differ.
    pub diversity: f64,
    /// The genes of the champion that this chunk chose, as `0` and `1`, layer by layer.
    pub mask: String,
}

impl Generation {
    /// There must be two individuals or more.
    pub(super) fn new(chunk: usize, masks: &[&[bool]], fitness: &[f64], champion: usize) -> Self {
        let (size, genes) = (masks.len(), masks[0].len());
        let differing_pairs = |gene: usize| {
            let on = masks.iter().filter(|mask| mask[gene]).count();
            on * (size - on)
        };
        let differences: usize = (0..genes).map(differing_pairs).sum();
        Self {
            chunk: chunk as u64,
            best_fitness: fitness[champion],
            mean_fitness: fitness.iter().sum::<f64>() / size as f64,
            diversity: differences as f64 / (genes * size * (size - 1) / 2) as f64,
            mask: masks[champion].iter().map(|&on| if on { '1' } else { '0' }).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diversity_is_the_mean_share_of_differing_genes_over_pairs() {
        let masks: [&[bool]; 3] = [&[true, true], &[true, false], &[false, false]];
        let generation = Generation::new(0, &masks, &[0.25, 0.75, 0.5], 1);
        assert_eq!(generation.diversity, (0.5 + 1.0 + 0.5) / 3.0);
        assert_eq!((generation.best_fitness, generation.mean_fitness), (0.75, 0.5));
        assert_eq!(generation.mask, "10");
    }
}
