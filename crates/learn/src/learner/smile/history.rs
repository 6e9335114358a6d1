//! What is recorded of the genetic algorithm, and the traces that carry it.

use serde::{Deserialize, Serialize};

use crate::Trace;

/// The population of a genetic algorithm after one chunk. Stored results hold it as JSON, so its
/// fields keep their names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// The chunk's number, from 0.
    chunk: i64,
    /// The champion's accuracy on the chunk's second half.
    best_fitness: f64,
    /// The population's mean accuracy on the chunk's second half.
    mean_fitness: f64,
    /// The mean share of genes on which two individuals differ.
    diversity: f64,
    /// The genes of the champion that this chunk chose, as `0` and `1`, layer by layer.
    mask: String,
}

/// The traces `ga`, with a row for each chunk, and `genes`, with a row for each gene. `gene_names`
/// has the learner behind each gene of a mask, layer by layer.
pub fn genetic_traces(generations: &[Generation], gene_names: &[Vec<String>]) -> [Trace; 2] {
    let ga = Trace::new("ga")
        .integers("chunk", generations.iter().map(|generation| generation.chunk))
        .reals("best_fitness", generations.iter().map(|generation| generation.best_fitness))
        .reals("mean_fitness", generations.iter().map(|generation| generation.mean_fitness))
        .reals("diversity", generations.iter().map(|generation| generation.diversity))
        .texts("mask", generations.iter().map(|generation| &generation.mask));
    let learners = gene_names.concat();
    let layers = (1..).zip(gene_names).flat_map(|(layer, names)| vec![layer; names.len()]);
    let genes = Trace::new("genes").integers("gene", 0..learners.len() as i64);
    [ga, genes.integers("layer", layers).texts("learner", learners)]
}

impl Generation {
    /// Sums up a population, which must have two individuals or more.
    pub(super) fn new(chunk: usize, masks: &[&[bool]], fitness: &[f64], champion: usize) -> Self {
        let (size, genes) = (masks.len(), masks[0].len());
        let differing_pairs = |gene: usize| {
            let on = masks.iter().filter(|mask| mask[gene]).count();
            on * (size - on)
        };
        let differences: usize = (0..genes).map(differing_pairs).sum();
        Self {
            chunk: chunk as i64,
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
