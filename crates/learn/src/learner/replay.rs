//! Experience replay: after each row, the base learns some recent rows again.
//!
//! The rows come from a sliding window, and newer ones are drawn more often. A network that sees
//! each row once takes few gradient steps; replay gives it more, and keeps it close to recent data.

use std::io;

use smallvec::SmallVec;

use super::buffer::Buffer;
use crate::contract::{Wrapped, Wrapper};
use crate::kernel::prefetch;
use crate::random::{Rng, derive_seed};
use crate::{Learner, Method, Param, Row, RowEvent, Setup, StateReader, StateWriter};

pub(crate) fn method() -> Method {
    let summary = "One learner that, after each row, also learns rows drawn from a sliding window.";
    let recency = "A drawn row's age is the window times a uniform number to this power.";
    Method::new("replay", summary, build)
        .params([
            Param::nested("base", "mlp", "The learner."),
            Param::integer("window", 300, 1..=10_000_000, "The latest rows that are kept."),
            Param::integer("draws", 4, 0..=1000, "Rows that are drawn after each new one."),
            Param::real("recency", 2.0, 1.0..=100.0, recency),
        ])
        .footprint(|setup| {
            let mut base = setup.member_footprint(setup.spec.nested("base"), setup.schema);
            base.nanoseconds *= 1.0 + setup.spec.integer("draws") as f64;
            base.holding(setup.spec.integer("window"), setup.schema.width())
        })
}

#[derive(Clone)]
struct Replay {
    rows: Buffer,
    /// The place of the next row, which is the oldest one's once the window is full.
    next: usize,
    rng: Rng,
    window: usize,
    draws: usize,
    recency: f64,
}

fn build(setup: &Setup<'_>) -> Wrapped<Replay> {
    let wrapper = Replay {
        rows: Buffer::new(setup.schema.width()),
        next: 0,
        rng: Rng::new(derive_seed(setup.seed, 1)),
        window: setup.spec.integer("window"),
        draws: setup.spec.integer("draws"),
        recency: setup.spec.real("recency"),
    };
    Wrapped { base: setup.member(setup.spec.nested("base"), setup.schema, 0), wrapper }
}

impl Wrapper for Replay {
    fn after_learning(&mut self, base: &mut Box<dyn Learner>, row: Row<'_>, _vote: &[f64]) {
        self.rows.put(self.next, row);
        let (newest, rows) = (self.next, self.rows.block());
        self.next = (newest + 1) % self.window;
        base.announce(RowEvent::Unnumbered);
        let draw = |_| {
            let age = rows.len() as f64 * libm::pow(self.rng.uniform(), self.recency);
            let drawn = rows.row((newest + rows.len() - age as usize) % rows.len());
            prefetch(drawn.features);
            drawn
        };
        for drawn in &SmallVec::<[Row<'_>; 4]>::from_iter((0..self.draws).map(draw)) {
            base.learn(drawn.features, drawn.label, drawn.weight);
        }
    }

    fn added_bytes(&self) -> usize {
        size_of::<Wrapped<Self>>() + self.rows.heap_bytes()
    }

    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&(&self.rows, self.next, &self.rng))?;
        base.save(state)
    }

    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        (self.rows, self.next, self.rng) = state.take()?;
        base.restore(state)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Registry, Schema};

    #[test]
    fn draws_come_from_the_window_with_the_bias_that_recency_gives() {
        let spec = "replay(base=ht(leaf=majority), window=4, draws=1000, recency=2)";
        let mut learner = Registry::builtin().learner(spec, &Schema::numeric(1, 6), 1).unwrap();
        // Each row has a class of its own, so the leaf counts how often it was learned.
        (0..6).for_each(|label| learner.learn(&[0.0], label, 1.0));
        let mut counted = [0.0; 6];
        learner.predict(&[0.0], &mut counted);
        // With n rows in the window, age a has the chance √((a + 1) / n) − √(a / n).
        let mut expected = [1.0; 6];
        for newest in 0..6_usize {
            let rows = (newest + 1).min(4);
            let below = |age: usize| (age as f64 / rows as f64).sqrt();
            (0..rows).for_each(|age| expected[newest - age] += 1e3 * (below(age + 1) - below(age)));
        }
        for (share, expected) in counted.into_iter().zip(expected) {
            // Three standard deviations of the least certain count.
            assert!((6006.0 * share - expected).abs() < 75.0, "{counted:?}");
        }
    }
}
