//! SMiLE_GA as a plain classifier, row by row, on a stream whose rule flips halfway.
//!
//! ```sh
//! cargo run --release --example library
//! ```

use smile_bench::{Registry, Schema, SpecError, predicted_class};

fn main() -> Result<(), SpecError> {
    let schema = Schema::numeric(2, 2);
    let mut model = Registry::builtin().learner("smile_ga(layers=2)", &schema, 1)?;

    let mut probabilities = [0.0; 2];
    let mut correct = 0;
    for row in 1..=10_000 {
        // Multiples of irrational numbers fill the unit square evenly.
        let features = [2.0_f64, 3.0].map(|number| (f64::from(row) * number.sqrt()).fract());
        let label = usize::from((features[0] > features[1]) == (row <= 5000));

        model.predict(&features, &mut probabilities);
        correct += u32::from(predicted_class(&probabilities) == label);
        model.learn(&features, label, 1.0);

        if row % 1000 == 0 {
            println!("up to row {row:>5}: {correct} of the last 1000 right");
            correct = 0;
        }
    }
    Ok(())
}
