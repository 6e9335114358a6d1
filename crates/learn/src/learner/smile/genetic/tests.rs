use std::any::Any;

use super::*;
use crate::tests::sample::Sample;
use crate::{Registry, Schema, predicted_class};

/// The algorithm with nothing shared: each individual owns its members and goes row by row.
fn plain_generation(population: &mut Population, chunk: Block<'_>) -> Vec<f64> {
    let layout = population.layout.clone();
    let run = |start: &Stack| {
        let members = start.members.iter().map(|member| dyn_clone::clone_box(&**member).into());
        let mut stack = Stack { members: members.collect(), mask: start.mask.clone() };
        let (mut votes, mut right) = (Vec::new(), 0.0);
        for (at, row) in chunk.rows().enumerate() {
            let mut vote = vec![0.0; layout.classes];
            stack.step(&layout, row, &mut vote);
            right += f64::from(at >= chunk.len() / 2 && predicted_class(&vote) == row.label);
            votes.extend(vote);
        }
        (stack, votes, right / (chunk.len() / 2) as f64)
    };
    let mut starts = population.stacks.clone();
    let predicted = run(&starts[population.champion]).1;
    let mut fitness: Vec<f64> = starts.iter().map(|start| run(start).2).collect();
    let evolution = &mut population.evolution;
    for _ in 0..evolution.rounds {
        let parents = evolution.parents(&fitness);
        let children = parents
            .map(|at| Stack { mask: evolution.child(&starts[at].mask), ..starts[at].clone() });
        for (parent, child) in parents.into_iter().zip(children) {
            let child_fitness = run(&child).2;
            if let Some(place) = evolution.place_for(&fitness, parent, child_fitness) {
                (starts[place], fitness[place]) = (child, child_fitness);
            }
        }
    }
    population.stacks = starts.iter().map(|start| run(start).0).collect();
    population.champion = fittest(&fitness);
    evolution.rebuild_segments(&masks(&population.stacks));
    predicted
}

fn build(spec: &str, schema: &Schema) -> SmileGa {
    let learner: Box<dyn Any> = Registry::builtin().learner(spec, schema, 1).unwrap();
    *learner.downcast().unwrap()
}

#[test]
fn sharing_work_between_individuals_changes_no_prediction() {
    let sample = Sample::mixed(600);
    for replace in ["worst", "parent"] {
        let spec = format!(
            "smile_ga(layers=3, pool=[nb, perceptron, hat], population=8, max_iter=3, replace={replace})"
        );
        let mut shared = build(&spec, &sample.schema).population;
        let mut plain = shared.clone();
        for chunk in sample.block().pieces(50) {
            assert_eq!(shared.evolve(chunk), plain_generation(&mut plain, chunk));
            assert_eq!(masks(&shared.stacks), masks(&plain.stacks));
        }
    }
}

#[test]
fn a_last_short_chunk_is_scored_too() {
    let sample = Sample::mixed(250);
    let mut learner = build("smile_ga(layers=2, population=4, chunk_size=100)", &sample.schema);
    sample.run(&mut learner);
    let ga = &learner.traces()[0];
    assert_eq!(ga.integer_column("chunk").unwrap(), [0, 1, 2]);
    assert!(ga.text_column("mask").unwrap().iter().all(|mask| mask.len() == 14));
}
