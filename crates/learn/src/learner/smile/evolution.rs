//! The genetic operators. They know masks and fitness, and nothing of learners.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::random::Rng;
use crate::{Param, Spec, predicted_class};

pub(super) fn params() -> [Param; 6] {
    let replace = "A child takes the place of the least fit if it is fitter, or of its parent unless that is the fittest.";
    [
        Param::integer("segment_pool", 30, 1..=10_000, "Gene segments kept for transformation."),
        Param::real(
            "segment_share",
            0.7,
            0.0..=1.0,
            "The share of them cut from individuals; the rest are random.",
        ),
        Param::real(
            "p_transform",
            0.75,
            0.0..=1.0,
            "P_t: the chance that a child takes in a segment.",
        ),
        Param::real(
            "p_mutate",
            0.05,
            0.0..=1.0,
            "P_m: the chance that each of a child's genes flips.",
        ),
        Param::integer(
            "max_iter",
            1,
            0..=1000,
            "Pairs of children for each chunk; 0 only selects.",
        ),
        Param::choice("replace", &["worst", "parent"], replace),
    ]
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Evolution {
    rng: Rng,
    segments: Vec<Vec<bool>>,
    /// Each layer's genes.
    layers: Vec<Range<usize>>,
    pub rounds: usize,
    segment_pool: usize,
    segment_share: f64,
    p_transform: f64,
    p_mutate: f64,
    replace_parent: bool,
}

impl Evolution {
    pub(super) fn new(spec: &Spec, layers: Vec<Range<usize>>, seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            segments: Vec::new(),
            layers,
            rounds: spec.integer("max_iter"),
            segment_pool: spec.integer("segment_pool"),
            segment_share: spec.real("segment_share"),
            p_transform: spec.real("p_transform"),
            p_mutate: spec.real("p_mutate"),
            replace_parent: spec.choice("replace") == "parent",
        }
    }

    pub(super) fn random_mask(&mut self, genes: usize) -> Vec<bool> {
        let mask = self.random_genes(genes);
        self.repaired(mask)
    }

    pub(super) fn rebuild_segments(&mut self, masks: &[&[bool]]) {
        let (genes, cut) =
            (masks[0].len(), (self.segment_share * self.segment_pool as f64).round());
        self.segments = (0..self.segment_pool)
            .map(|segment| {
                let len = 1 + self.rng.below(genes);
                if segment >= cut as usize {
                    return self.random_genes(len);
                }
                let mask = masks[self.rng.below(masks.len())];
                mask[self.rng.below(genes - len + 1)..][..len].to_vec()
            })
            .collect();
    }

    /// Draws two different individuals, each with a chance in proportion to its fitness.
    pub(super) fn parents(&mut self, fitness: &[f64]) -> [usize; 2] {
        let first = self.roulette(fitness, None);
        [first, self.roulette(fitness, Some(first))]
    }

    pub(super) fn child(&mut self, parent: &[bool]) -> Vec<bool> {
        let mut mask = parent.to_vec();
        if self.rng.chance(self.p_transform) {
            let segment = &self.segments[self.rng.below(self.segments.len())];
            let start = self.rng.below(mask.len());
            mask[start..].iter_mut().zip(segment).for_each(|(gene, &new)| *gene = new);
        }
        mask.iter_mut().for_each(|gene| *gene ^= self.rng.chance(self.p_mutate));
        self.repaired(mask)
    }

    /// Returns the individual whose place a child takes, if any.
    pub(super) fn place_for(
        &self,
        fitness: &[f64],
        parent: usize,
        child_fitness: f64,
    ) -> Option<usize> {
        if self.replace_parent {
            return (parent != fittest(fitness)).then_some(parent);
        }
        let worst = (0..fitness.len()).min_by(|&a, &b| fitness[a].total_cmp(&fitness[b]))?;
        (child_fitness > fitness[worst]).then_some(worst)
    }

    fn random_genes(&mut self, len: usize) -> Vec<bool> {
        (0..len).map(|_| self.rng.chance(0.5)).collect()
    }

    /// Switches on one member, at random, in each layer that has none.
    fn repaired(&mut self, mut mask: Vec<bool>) -> Vec<bool> {
        for layer in &self.layers {
            if !mask[layer.clone()].contains(&true) {
                mask[layer.start + self.rng.below(layer.len())] = true;
            }
        }
        mask
    }

    fn roulette(&mut self, fitness: &[f64], except: Option<usize>) -> usize {
        let players: Vec<usize> = (0..fitness.len()).filter(|&at| Some(at) != except).collect();
        let total: f64 = players.iter().map(|&at| fitness[at]).sum();
        let (ball, mut passed) = (self.rng.uniform() * total, 0.0);
        let winner = players.iter().copied().find(|&at| {
            passed += fitness[at];
            passed > ball
        });
        // There is no winner when every fitness is 0.
        winner.unwrap_or_else(|| players[self.rng.below(players.len())])
    }
}

/// Returns the fittest individual. Ties go to the lowest index.
pub(super) fn fittest(fitness: &[f64]) -> usize {
    predicted_class(fitness)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Registry;

    fn evolution(params: &str) -> Evolution {
        let spec = Registry::builtin().parse(&format!("smile_ga({params})")).unwrap();
        Evolution::new(&spec, vec![0..3, 3..6], 1)
    }

    #[test]
    fn roulette_draws_two_different_parents_in_proportion_to_fitness() {
        let mut evolution = evolution("");
        let draws: Vec<_> = (0..4000).map(|_| evolution.parents(&[0.0, 0.2, 0.6])).collect();
        assert!(draws.iter().all(|pair| [[1, 2], [2, 1]].contains(pair)));
        let fitter_first = draws.iter().filter(|pair| pair[0] == 2).count();
        assert!((2900..3100).contains(&fitter_first), "{fitter_first}");
        assert!((0..100).map(|_| evolution.parents(&[0.0; 2])).all(|[a, b]| a + b == 1));
    }

    #[test]
    fn a_child_never_has_an_empty_layer() {
        let mut evolution = evolution("p_transform=0, p_mutate=1");
        let child = evolution.child(&[true, true, true, true, false, true]);
        assert_eq!(child[..3].iter().filter(|&&on| on).count(), 1);
        assert_eq!(child[3..], [false, true, false]);
    }

    #[test]
    fn transformation_overwrites_one_run_of_genes() {
        let mut evolution = evolution("p_transform=1, p_mutate=0, segment_share=1");
        evolution.rebuild_segments(&[&[true; 6]]);
        let children: Vec<_> =
            (0..50).map(|_| evolution.child(&[true, false, false, true, false, false])).collect();
        assert!(children.iter().all(|child| child[0] && child[3]));
        assert!(children.iter().all(|child| !(child[1] && !child[2] && child[4])));
        assert!(children.contains(&vec![true; 6]));
    }

    #[test]
    fn a_child_replaces_the_worst_if_fitter_or_its_parent_unless_the_fittest() {
        let (worst, parent, fitness) =
            (evolution(""), evolution("replace=parent"), [0.5, 0.2, 0.9, 0.2]);
        assert_eq!([0.2, 0.3].map(|child| worst.place_for(&fitness, 0, child)), [None, Some(1)]);
        assert_eq!([0, 2].map(|at| parent.place_for(&fitness, at, 0.0)), [Some(0), None]);
    }
}
