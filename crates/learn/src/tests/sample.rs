//! The streams and specs that the tests of all learners share.

use crate::contract::{Answers, Driver};
use crate::random::Rng;
use crate::{Block, Feature, Learner, Registry, RowEvent, Schema};

/// Settings that reach, in a short stream, what the defaults do not.
const VARIANTS: &[&str] = &[
    "perceptron(scale=none)",
    "sgd(scale=none)",
    "smile(pool=[nb, perceptron(scale=none), sgd(multiclass=binary, scale=none), ht, rht, hot, hat])",
    "arf(feature_draws=shared)",
    "uob(min_share=0)",
    "ozaboost(unfit=stop)",
    "blast(pool=[nb, perceptron(scale=none), sgd(multiclass=binary, scale=none), knn(scale=range), ht])",
    "kue(score=whole)",
    "sgd(multiclass=binary)",
    "sgd(loss=log)",
    "perceptron(rng=java)",
    "ht(grace_period=20, tie_threshold=0.5)",
    "ht(grace_period=20, leaf=majority)",
    "rht(grace_period=20, tie_threshold=0.5, leaf=nb, features=3, rng=java)",
    "hot(grace_period=10, tie_threshold=0.6, option_delta=0.9, max_paths=3)",
    "hat(grace_period=20, tie_threshold=0.4, switch_rows=30, detector=adwin(delta=0.5))",
    "hat(grace_period=20, tie_threshold=0.4, detector=ddm, rng=java)",
    "efdt(grace_period=20, review_period=40, delta=0.1)",
    "ob(size=3, base=osb(size=2, base=perceptron), rng=java)",
    "lb(size=3, base=rht, detector=page_hinkley(threshold=3))",
    "arf(size=3, feature_draws=own, warning=ddm(level=1), drift=ddm(level=2))",
    "arf(size=2, grace_period=5, tie_threshold=1, warning=none, drift=none)",
    "srp(size=3, detect=before, promoted=once, unsampled=monitored)",
    "srp(size=3, features=sqrt, lambda=2, warning=periodic(period=170), drift=hddm_a)",
    "ob_adwin(size=3, detector=cusum(threshold=5), detect=before, rng=java)",
    "uob(size=3, base=hat(grace_period=20, tie_threshold=0.4, detector=eddm), min_share=0.1)",
    "ozaboost(size=3, base=reset(detector=hddm_w(two_sided=true)), unfit=skip, rng=java)",
    "bole(size=3, error_bound=1)",
    "dwm(base=perceptron, period=3, size=4)",
    "blast(pool=[nb, perceptron, knn(window=30, scale=range)], alpha=0.9, active=2)",
    "kue(size=3, block_size=90, score=masked)",
    "arte(size=4, window=20, feature_draws=own, grace_period=20, tie_threshold=0.5, detector=fhddm)",
    "reset(base=osb(size=2, base=reset), detector=rddm(min_rows=20, max_rows=200, stored_rows=50))",
    "smile(pool=[reset, smile_ga(pool=[reset, rht], layers=1, population=2)], layers=2)",
    "lnse(base=mlp(hidden=3), block_size=40, size=3)",
    "axgb(size=3, max_window=50, update=push, combine=first_positive)",
    "axgb(size=3, max_window=50, detector=ddm)",
    "knn(k=3, window=50, weights=distance)",
    "mlp(activation=tanh, l2=0.01)",
    "mlp(learning_rate=10)",
    "smile(pools=[[nb, knn(window=20)], [softmax]], layers=3, pass_features=true, combine=sum)",
    "robust(base=replay(base=hat(detector=ddm), window=7, draws=2), fence=0.5)",
    "context(base=nca(k=3, window=40, power=16, learning_rate=10), spans=[1, 9])",
    "spline_mlp(knots=2, hidden=5, l2=0.01, learning_rate=10)",
    "smile_max(pool=[majority, reset, softmax], idle=0.9, votes=fresh)",
    "smile_ga(layers=2, population=4, chunk_size=70, max_iter=2)",
    "robust(base=context(base=nb))",
    "reset(base=context(base=nb))",
    "replay(base=context(base=nb), draws=1)",
    "ob(size=2, base=context(base=nb))",
    "smile(pool=[context(base=nb), nb], layers=2)",
    "smile_max(pool=[context(base=nb), nb, no_change], idle=0.9)",
    "osb(size=2, base=smile_max(pool=[nb, no_change]))",
    "sgbt(size=3, learning_rate=1, grace_period=10, votes=unshrunk, new_leaf=zero, promoted=root)",
    "sam_knn(k=3, window=60, min_short=5, ties=oldest, scale=none)",
    "balance(base=ob(size=2, base=reset), floor=1)",
    "spline_mlp(hidden=5, average=100)",
    "smile_max(effort=high)",
];

pub(crate) struct Sample {
    pub schema: Schema,
    pub features: Vec<f64>,
    pub labels: Vec<u32>,
    weights: Vec<f64>,
}

impl Sample {
    /// Numeric and nominal features with missing values, a late category, and an abrupt drift
    /// halfway.
    pub(crate) fn mixed(rows: usize) -> Self {
        let mut features = vec![Feature::Numeric; 5];
        features.extend([Feature::Nominal(2), Feature::Nominal(5)]);
        Self::new(Schema::new(features, 3), rows, |rng, row, label, feature| {
            let concept = (label + usize::from(row > rows / 2)) % 3;
            match feature {
                _ if rng.chance(0.03) => f64::NAN,
                0..5 => 0.15 * rng.normal() + 0.4 * f64::from(feature % 3 == concept),
                5 => rng.below(2) as f64,
                _ => (concept + rng.below(if row > 300 { 3 } else { 2 })) as f64,
            }
        })
    }

    pub(crate) fn new(
        schema: Schema,
        rows: usize,
        value: impl Fn(&mut Rng, usize, usize, usize) -> f64,
    ) -> Self {
        let (mut rng, mut features) = (Rng::new(7), Vec::new());
        let labels: Vec<u32> = (0..rows).map(|_| rng.below(schema.classes()) as u32).collect();
        for (row, &label) in labels.iter().enumerate() {
            features.extend((0..schema.width()).map(|at| value(&mut rng, row, label as usize, at)));
        }
        Self { schema, features, labels, weights: vec![1.0; rows] }
    }

    pub(crate) fn weighted(mut self) -> Self {
        let mut rng = Rng::new(3);
        self.weights.fill_with(|| [0.0, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 3.0][rng.below(8)]);
        self
    }

    pub(crate) fn block(&self) -> Block<'_> {
        Block::new(&self.features, self.schema.width(), &self.labels).with_weights(&self.weights)
    }

    pub(crate) fn run(&self, learner: &mut dyn Learner) -> Vec<f64> {
        self.run_part(learner, self.block())
    }

    pub(crate) fn run_part(&self, learner: &mut dyn Learner, part: Block<'_>) -> Vec<f64> {
        // NaN shows up any value that a learner fails to overwrite.
        let mut probabilities = vec![f64::NAN; part.len() * self.schema.classes()];
        learner.step_block(part, &mut probabilities);
        probabilities
    }

    pub(crate) fn learner(&self, spec: &str, seed: u64) -> Box<dyn Learner> {
        Registry::builtin().learner(spec, &self.schema, seed).unwrap()
    }

    pub(crate) fn outcome(&self, spec: &str) -> Vec<f64> {
        self.run(&mut *self.learner(spec, 1))
    }

    /// Returns the probabilities from separate calls to predict and to learn each row.
    pub(crate) fn outcome_apart(&self, spec: &str) -> Vec<f64> {
        let (mut learner, classes) = (self.learner(spec, 1), self.schema.classes());
        let mut votes = vec![0.0; self.labels.len() * classes];
        for (row, vote) in self.block().rows().zip(votes.chunks_mut(classes)) {
            learner.predict(row.features, vote);
            learner.learn(row.features, row.label, row.weight);
        }
        votes
    }

    pub(crate) fn driver(&self, spec: &str) -> Driver {
        let registry = Registry::builtin();
        registry.driver(&registry.parse(spec).unwrap(), &self.schema, 1)
    }

    /// Returns a schedule in which the rows that have a label get it `delay` rows late.
    pub(crate) fn schedule(
        &self,
        delay: usize,
        has_label: impl Fn(usize) -> bool,
    ) -> Vec<RowEvent> {
        let mut events = Vec::new();
        for row in 0..self.labels.len() {
            events.push(RowEvent::Arrival(row));
            if !has_label(row) {
                events.push(RowEvent::NoLabel(row));
            }
            events.extend(
                row.checked_sub(delay).filter(|&late| has_label(late)).map(RowEvent::Label),
            );
        }
        events
    }

    /// Returns a schedule in which each label is `delay` rows late, and arrives with the chance
    /// `labelled`.
    pub(crate) fn random_schedule(&self, delay: usize, labelled: f64) -> Vec<RowEvent> {
        if delay == 0 && labelled == 1.0 {
            return (0..self.labels.len()).map(RowEvent::AtOnce).collect();
        }
        let mut rng = Rng::new(5);
        let has_label = Vec::from_iter(self.labels.iter().map(|_| rng.chance(labelled)));
        self.schedule(delay, |row| has_label[row])
    }

    pub(crate) fn play(&self, driver: &mut Driver, events: &[RowEvent]) -> Answers {
        let mut answers = driver.answers_with_alarms();
        driver.run(events, self.block(), |row| row, &mut answers);
        answers
    }

    /// Returns the probabilities under a [`random_schedule`](Self::random_schedule).
    pub(crate) fn run_late(&self, spec: &str, delay: usize, labelled: f64) -> Vec<f64> {
        self.play(&mut self.driver(spec), &self.random_schedule(delay, labelled)).probabilities
    }

    /// The share of right predictions from that row on.
    pub(crate) fn accuracy_from(&self, spec: &str, row: usize) -> f64 {
        let outcome = self.outcome(spec);
        let votes = outcome.chunks(self.schema.classes()).zip(&self.labels).skip(row);
        let right = votes.filter(|&(vote, &label)| crate::predicted_class(vote) == label as usize);
        right.count() as f64 / (self.labels.len() - row) as f64
    }
}

pub(crate) fn defaults() -> Vec<&'static str> {
    Registry::builtin().names().collect()
}

pub(crate) fn specs() -> Vec<&'static str> {
    [&defaults(), VARIANTS].concat()
}
