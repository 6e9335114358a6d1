//! SMiLE_GA, in which a genetic algorithm chooses a stack's members (Luong, Nguyen and Liew, 2021).
//!
//! Each individual is a stack with its own members switched on. All of them learn each chunk of
//! rows, and are scored on its second half. Mutated children then compete for places in the
//! population, and the fittest individual, the champion, predicts the next chunk.

use std::io;

use super::evolution::{self, Evolution, fittest};
use super::forward_pass::ForwardPass;
use super::history::{Generation, genetic_traces};
use super::layout::{self, Layout};
use super::pipeline;
use super::stack::{self, Stack};
use crate::kernel::with_scratch;
use crate::learner::buffer::Buffer;
use crate::method::Footprint;
use crate::{
    Block, Learner, Method, Param, Row, Setup, Signal, Spec, StateReader, StateWriter, Trace,
    parallel,
};

pub(crate) fn method() -> Method {
    let summary = "SMiLE_GA: a genetic algorithm chooses SMiLE's members, chunk by chunk.";
    Method::new("smile_ga", summary, SmileGa::new)
        .reference("Luong, Nguyen and Liew, 2021")
        .params(layout::params())
        .params([
            Param::integer(
                "chunk_size",
                500,
                2..=1_000_000,
                "Labelled rows from one generation to the next.",
            ),
            Param::integer("population", 30, 2..=10_000, "The number of individuals."),
        ])
        .params(evolution::params())
        .check(layout::check)
        .votes_to_learn()
        .footprint(footprint)
}

fn footprint(setup: &Setup<'_>) -> Footprint {
    let stacks = setup.spec.integer("population") + 2 * setup.spec.integer("max_iter");
    let members: usize = layout::layers(setup).map(|(_, pool)| pool.len()).sum();
    // Half the members are on, and each is held as it was before the chunk and as it is after.
    // Individuals share work and members skip zeros, so the stream's shape matters little.
    let stack = layout::footprint(setup);
    Footprint { nanoseconds: 0.08 * stack.nanoseconds, ..stack }
        .plus(22.0 * members as f64)
        .holding(setup.spec.integer("chunk_size"), members * setup.schema.classes() / 2)
        .times(stacks as f64)
}

#[derive(Clone)]
struct SmileGa {
    population: Population,
    /// The labelled rows of the present chunk.
    chunk: Buffer,
    /// A copy of the champion that has followed the present chunk so far.
    live: Option<Stack>,
    chunk_size: usize,
    gene_names: Vec<Vec<String>>,
}

/// The individuals as they were when the present chunk began.
#[derive(Clone)]
struct Population {
    layout: Layout,
    stacks: Vec<Stack>,
    champion: usize,
    evolution: Evolution,
    history: Vec<Generation>,
}

fn masks(stacks: &[Stack]) -> Vec<&[bool]> {
    stacks.iter().map(|stack| &*stack.mask).collect()
}

impl Population {
    /// Runs one generation, and returns what the outgoing champion predicted for the chunk.
    fn evolve(&mut self, chunk: Block<'_>) -> Vec<f64> {
        let mut pass = ForwardPass::default();
        let mut starts = std::mem::take(&mut self.stacks);
        let mut trials = pass.run(&self.layout, chunk, &starts);
        let predicted = std::mem::take(&mut trials[self.champion].probabilities);
        let (mut ends, mut fitness): (Vec<_>, Vec<_>) =
            trials.into_iter().map(|trial| (trial.stack, trial.fitness)).unzip();

        for rounds_left in (0..self.evolution.rounds).rev() {
            let parents = self.evolution.parents(&fitness);
            let children = parents.map(|parent| Stack {
                mask: self.evolution.child(&starts[parent].mask),
                ..starts[parent].clone()
            });
            // The children leave threads idle, and freeing the old members is real work.
            let spent = if rounds_left == 0 { std::mem::take(&mut starts) } else { Vec::new() };
            let (trials, ()) = parallel::join(
                || pass.run(&self.layout, chunk, &children),
                || parallel::for_each(spent, drop),
            );
            for ((parent, start), trial) in parents.into_iter().zip(children).zip(trials) {
                if let Some(place) = self.evolution.place_for(&fitness, parent, trial.fitness) {
                    (ends[place], fitness[place]) = (trial.stack, trial.fitness);
                    if let Some(replaced) = starts.get_mut(place) {
                        *replaced = start;
                    }
                }
            }
        }

        self.stacks = ends;
        self.champion = fittest(&fitness);
        self.evolution.rebuild_segments(&masks(&self.stacks));
        self.history.push(Generation::new(
            self.history.len(),
            &masks(&self.stacks),
            &fitness,
            self.champion,
        ));
        predicted
    }
}

impl SmileGa {
    fn new(setup: &Setup<'_>) -> Self {
        let (layout, untrained) = (Layout::new(setup), Stack::new(setup));
        let mut evolution = Evolution::new(setup.spec, layout.layers.clone(), setup.seed);
        let stacks: Vec<Stack> = (0..setup.spec.integer("population"))
            .map(|_| Stack { mask: evolution.random_mask(layout.members()), ..untrained.clone() })
            .collect();
        evolution.rebuild_segments(&masks(&stacks));
        let names =
            |(_, pool): (_, Vec<&Spec>)| pool.iter().map(|spec| spec.name().to_owned()).collect();
        Self {
            population: Population { layout, stacks, champion: 0, evolution, history: Vec::new() },
            chunk: Buffer::new(setup.schema.width()),
            live: None,
            chunk_size: setup.spec.integer("chunk_size"),
            gene_names: layout::layers(setup).map(names).collect(),
        }
    }

    /// Returns the copy of the champion that follows the present chunk row by row.
    fn live(&mut self) -> (&mut Stack, &Layout) {
        let Population { layout, stacks, champion, .. } = &self.population;
        (self.live.get_or_insert_with(|| stacks[*champion].clone()), layout)
    }

    fn close_chunk(&mut self) -> Vec<f64> {
        self.live = None;
        let predicted = self.population.evolve(self.chunk.block());
        self.chunk.clear();
        predicted
    }
}

impl Learner for SmileGa {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        let Population { layout, stacks, champion, .. } = &self.population;
        self.live.as_ref().unwrap_or(&stacks[*champion]).predict(layout, features, probabilities);
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        let (live, layout) = self.live();
        live.predict_on_arrival(layout, features, probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.population.layout.classes, |scratch| {
            self.step(features, label, weight, scratch)
        });
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        let row = Row { features, label, weight };
        let (live, layout) = self.live();
        live.step(layout, row, probabilities);
        self.chunk.push(row);
        if self.chunk.len() == self.chunk_size {
            self.close_chunk();
        }
    }

    fn step_block(&mut self, mut block: Block<'_>, mut probabilities: &mut [f64]) {
        let classes = self.population.layout.classes;
        while !block.is_empty() {
            let rows = block.len().min(self.chunk_size - self.chunk.len());
            let (piece, out);
            (piece, block) = (block.slice(0..rows), block.slice(rows..block.len()));
            (out, probabilities) = probabilities.split_at_mut(rows * classes);
            piece.rows().for_each(|row| self.chunk.push(row));
            if self.chunk.len() == self.chunk_size {
                // The champion runs with all the others, so it need not run alone first.
                let predicted = self.close_chunk();
                out.copy_from_slice(&predicted[predicted.len() - out.len()..]);
            } else {
                let (live, layout) = self.live();
                // The individuals learn a chunk after its rows have passed, so no alarm has a row.
                pipeline::step_block(live, layout, piece.with_alarms(None), out);
            }
        }
    }

    /// Visits the champion's members. The other individuals see a row only with its whole chunk.
    fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        self.live().0.visit_members(visit);
    }

    /// The members learn rows after those have passed, so their alarms belong to no row.
    fn take_alarm(&mut self) -> Option<Signal> {
        None
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>()
            + self.chunk.heap_bytes()
            + stack::bytes(&self.population.stacks.iter().collect::<Vec<_>>())
    }

    /// Every chunk so far, a last short one included.
    fn traces(&self) -> Vec<Trace> {
        let mut population = self.population.clone();
        if self.chunk.len() > 0 {
            population.evolve(self.chunk.block());
        }
        let gene_names: Vec<_> = self.gene_names.clone();
        genetic_traces(&population.history, &gene_names).into()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        let Population { stacks, champion, evolution, history, .. } = &self.population;
        state.put(&(&self.chunk, champion, evolution, history))?;
        stack::save(&stacks.iter().chain(&self.live).collect::<Vec<_>>(), state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let Population { stacks, champion, evolution, history, .. } = &mut self.population;
        (self.chunk, *champion, *evolution, *history) = state.take()?;
        let mut restored = stack::restore(&stacks[0], state)?;
        self.live = (restored.len() > stacks.len()).then(|| restored.remove(stacks.len()));
        *stacks = restored;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
