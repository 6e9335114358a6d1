//! A grid with a method and a metric of one's own, from the experiment to its ranks.
//!
//! ```sh
//! cargo run --release --example own_grid
//! ```

use smile_bench::{Direction, Error, Event, Experiment, Learner, Method, Metric, Registry};

/// Predicts each class by its share of the recent labels.
#[derive(Clone)]
struct Recent(Vec<f64>);

impl Learner for Recent {
    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        probabilities.copy_from_slice(&self.0);
    }

    fn learn(&mut self, _features: &[f64], label: usize, weight: f64) {
        let step = (0.02 * weight).min(1.0);
        for share in &mut self.0 {
            *share *= 1.0 - step;
        }
        self.0[label] += step;
    }
}

fn main() -> Result<(), Error> {
    let mut registry = Registry::builtin();
    registry.register(Method::new("recent", "The shares of the recent labels.", |setup| {
        Recent(vec![1.0 / setup.schema.classes() as f64; setup.schema.classes()])
    }));
    let doubt =
        Metric::mean("doubt", Direction::LowerIsBetter, |row| 1.0 - row.probabilities[row.label]);
    registry.register_metric(doubt.needs_probabilities());

    let experiment = Experiment::new("Mine")
        .seeds([1, 2, 3])
        .dataset("sea(rows=10000)")
        .dataset("rbf(rows=10000)")
        .method("recent")
        .method("ht")
        .method("ob(size=10)");
    let results = smile_bench::run(&experiment, &registry, &mut |event: Event<'_>| {
        if let Event::Warning(text) = event {
            eprintln!("warning: {text}");
        }
    })?;
    for rank in results.ranks("doubt")? {
        println!(
            "{:<12} mean rank {:.2}, doubt {:.3}",
            rank.method, rank.mean_rank, rank.mean_score
        );
    }
    Ok(())
}
