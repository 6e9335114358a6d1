//! The area under the ROC curve: one class against the rest, averaged over the classes that occur.

use serde::{Deserialize, Serialize};
use smile_learn::save_with_serde;

use super::class_counts::mean_over_classes;
use super::sketch::Sketch;
use super::{Direction, Metric, Prediction, Predictions, Scorer};
use crate::parallel;

/// A sketch with this capacity keeps the AUC's error under 0.001 on any 100 million rows.
const CAPACITY: usize = 16_384;
/// The capacity of all the classes together. More than 32 classes get smaller sketches, whose
/// errors average out.
const SHARED_CAPACITY: usize = 32 * CAPACITY;
const LEAST_CAPACITY: usize = 256;
/// Fewer keys than this are not worth waking another thread for.
const PARALLEL_KEYS: usize = 4000;
/// The number of rows whose keys go to a sketch together.
const BATCH: usize = 64;

pub(super) fn metric() -> Metric {
    let scorer = |schema: &crate::Schema| {
        let capacity = (SHARED_CAPACITY / schema.classes()).clamp(LEAST_CAPACITY, CAPACITY);
        let sketch = |class: usize| Sketch::new(capacity, class.is_multiple_of(2));
        let of_class = |class| OneAgainstRest([sketch(class), sketch(class)]);
        let blank: Vec<_> = (0..schema.classes()).map(of_class).collect();
        Auc { so_far: blank.clone(), window: blank }
    };
    Metric::new("auc", Direction::HigherIsBetter, scorer)
        .needs_probabilities()
        .windowed()
        .label("AUC")
        .heading("AUC")
}

#[derive(Serialize, Deserialize)]
struct Auc {
    so_far: Vec<OneAgainstRest>,
    window: Vec<OneAgainstRest>,
}

/// Two sketches of one class's probability: on the other classes' rows, and on its own rows.
#[derive(Clone, Serialize, Deserialize)]
struct OneAgainstRest([Sketch; 2]);

impl OneAgainstRest {
    fn area(&self) -> Option<f64> {
        match &self.0 {
            [rest, own] if own.count() >= rest.count() => own.share_above(rest),
            [rest, own] => Some(1.0 - rest.share_above(own)?),
        }
    }
}

/// Applies `task` to each class, in parallel if all of them together have enough `keys`.
fn for_classes<T: Send, R: Send>(
    keys: usize,
    classes: impl Iterator<Item = T>,
    task: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if keys < PARALLEL_KEYS { classes.map(task).collect() } else { parallel::map(classes, task) }
}

fn mean_area(classes: &[OneAgainstRest]) -> Option<f64> {
    let rows: u64 = classes[0].0.iter().map(Sketch::count).sum();
    let areas = for_classes(rows as usize * classes.len(), classes.iter(), OneAgainstRest::area);
    mean_over_classes(&areas, |&area| area)
}

impl Auc {
    fn add(&mut self, rows: &[Prediction<'_>]) {
        let keys = rows.len() * self.window.len();
        let classes = self.so_far.iter_mut().zip(&mut self.window).enumerate();
        for_classes(keys, classes, |(class, (so_far, window))| {
            let mut sides = [[0; BATCH]; 2];
            for rows in rows.chunks(BATCH) {
                let mut own = 0;
                for (at, row) in rows.iter().enumerate() {
                    // The bits of positive numbers sort as the numbers do. The key goes to both
                    // sides, and only one of them grows.
                    let probability = row.probability(class);
                    let key = if probability > 0.0 { probability.to_bits() } else { 0 };
                    (sides[0][at - own], sides[1][own]) = (key, key);
                    own += usize::from(class == row.label);
                }
                for OneAgainstRest([of_rest, of_own]) in [&mut *so_far, &mut *window] {
                    of_rest.extend(&sides[0][..rows.len() - own]);
                    of_own.extend(&sides[1][..own]);
                }
            }
        });
    }
}

impl Scorer for Auc {
    fn update(&mut self, row: Prediction<'_>) {
        self.add(&[row]);
    }

    fn update_block(&mut self, block: Predictions<'_>) {
        self.add(&Vec::from_iter(block.rows()));
    }

    fn score(&self) -> Option<f64> {
        mean_area(&self.so_far)
    }

    fn end_window(&mut self) -> Option<f64> {
        let score = mean_area(&self.window);
        for sketch in self.window.iter_mut().flat_map(|class| &mut class.0) {
            sketch.clear();
        }
        score
    }

    save_with_serde!();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schema;
    use crate::random::Rng;

    #[test]
    fn the_small_sketches_of_many_classes_do_not_all_err_one_way() {
        const CLASSES: usize = 2048;
        let mut scorer = (metric().build.unwrap())(&Schema::numeric(1, CLASSES));
        let mut rng = Rng::new(1);
        let rows =
            Vec::from_iter((0..CLASSES).map(|_| [(); CLASSES].map(|()| 0.5 + rng.uniform())));
        let mut beaten = 0;
        for (label, probabilities) in rows.iter().enumerate() {
            scorer.update(Prediction { label, class: 0, probabilities });
            beaten += rows.iter().filter(|other| other[label] < probabilities[label]).count();
        }
        let exact = beaten as f64 / (CLASSES * (CLASSES - 1)) as f64;
        assert!((scorer.score().unwrap() - exact).abs() < 0.001, "{:?} {exact}", scorer.score());
    }
}
