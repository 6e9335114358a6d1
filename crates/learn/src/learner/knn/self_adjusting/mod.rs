//! The Self-Adjusting Memory, `sam_knn`: nearest neighbours in a short-term and a long-term memory.
//!
//! The short-term memory holds the latest rows, and is cut to the length that would have predicted
//! them best. What it loses moves to the long-term memory, unless it contradicts the latest rows.
//! When the two are full, clustering halves the long-term memory. The vote comes from the one, the
//! other or both, whichever was right most often on the latest rows.

mod k_means;
mod levels;
mod neighbours;
mod short_term;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::levels::Levels;
use self::neighbours::{Neighbours, add_up_votes, nearest_in, predicts};
use self::short_term::ShortTerm;
use super::window::Window;
use crate::contract::Vote;
use crate::kernel::{normalise, with_scratch};
use crate::learner::linear::{Dense, Encoded, encoded_width};
use crate::method::Footprint;
use crate::random::Rng;
use crate::{Method, Param, Row, Setup, interrupt};

pub(crate) fn method() -> Method {
    let summary =
        "Nearest neighbours in a short-term and a long-term memory that adjust themselves.";
    let long_share = "The share of the window that the long-term memory may always take.";
    let ties = "Which of two equally near recent rows wins. MOA takes the oldest.";
    let scale =
        "A feature that leaves [0, 1] is measured in its running range, or never, as in MOA.";
    Method::new("sam_knn", summary, |setup| Encoded::new(setup.schema, |w| SamKnn::new(setup, w)))
        .reference("Losing et al., 2016")
        .params([
            Param::integer("k", 5, 1..=1000, "Neighbours that vote."),
            Param::integer("window", 5000, 2..=10_000_000, "The most rows in both memories."),
            Param::integer("min_short", 50, 1..=10_000_000, "A cut leaves at least so many rows."),
            Param::fraction("long_share", 0.4, long_share),
            Param::choice("ties", &["newest", "oldest"], ties),
            Param::choice("scale", &["auto", "none"], scale),
        ])
        .footprint(|setup| {
            Footprint { nanoseconds: 0.15, bytes: 12.0 }
                .in_grid(encoded_width(setup.schema), setup.spec.integer("window"))
        })
}

#[derive(Clone, Serialize, Deserialize)]
struct SamKnn {
    short: ShortTerm,
    long: Window,
    levels: Levels,
    /// Each input's minimum and maximum so far. The list is empty if nothing is scaled.
    extremes: Vec<(f64, f64)>,
    /// The factor on each input's difference in a distance.
    scales: Vec<f64>,
    rng: Rng,
    k: usize,
    window: usize,
    long_rows: usize,
    classes: usize,
}

impl SamKnn {
    fn new(setup: &Setup<'_>, width: usize) -> Self {
        let Setup { spec, schema, seed, .. } = *setup;
        let (k, window) = (spec.integer("k"), spec.integer("window"));
        let scaled_inputs = if spec.choice("scale") == "auto" { width } else { 0 };
        Self {
            short: ShortTerm::new(width, k, spec.choice("ties") == "oldest"),
            long: Window::new(width),
            levels: Levels::new(k, spec.integer("min_short")),
            extremes: vec![(f64::INFINITY, f64::NEG_INFINITY); scaled_inputs],
            scales: vec![1.0; width],
            rng: Rng::new(seed),
            k,
            window,
            // Clustering leaves a row of each class, so the long-term memory needs room for them.
            long_rows: ((spec.real("long_share") * window as f64) as usize).max(schema.classes()),
            classes: schema.classes(),
        }
    }

    /// Returns a row's neighbours for each predictor: the short-term memory, the long-term memory
    /// and their union.
    fn predictors(&self, short: Neighbours, inputs: &[f64]) -> [Neighbours; 3] {
        let long = nearest_in(&self.long, inputs, &self.scales, self.k);
        let mut both = Neighbours::from_iter(short.iter().chain(&long).copied());
        both.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        both.truncate(self.k);
        [short, long, both]
    }

    fn vote(&self, predictors: &[Neighbours; 3], probabilities: &mut [f64]) {
        let marks = self.short.marks();
        let voters = (0..3).rev().filter(|&at| !predictors[at].is_empty());
        let best = voters.max_by_key(|&at| marks[at]).unwrap_or(0);
        add_up_votes(&predictors[best], probabilities);
        normalise(probabilities);
    }

    fn widen_scales(&mut self, inputs: &[f64]) {
        for (((low, high), scale), &value) in
            self.extremes.iter_mut().zip(&mut self.scales).zip(inputs)
        {
            if value < *low || value > *high {
                (*low, *high) = (low.min(value), high.max(value));
                let inverse = 1.0 / (*high - *low);
                if (*low < 0.0 || *high > 1.0) && inverse.is_finite() {
                    *scale = inverse;
                }
            }
        }
    }

    /// Halves each class in the long-term memory, after filling that up to its share.
    fn compress(&mut self) {
        if let Some(room) = self.long_rows.checked_sub(self.long.len()) {
            let oldest = self.short.split_off_oldest((room + 1).min(self.short.len() - 1));
            self.long.append(&oldest);
            self.levels.forget();
        }
        let mut compressed = Window::new(self.scales.len());
        for class in 0..self.classes {
            let rows = self.long.select_rows(|place| self.long.labels[place].0 == class);
            if rows.len() > 0 {
                let count = (rows.len() / 2).max(1);
                compressed.append(&k_means::centres(&rows, count, &self.scales, &mut self.rng));
            }
        }
        self.long = compressed;
    }

    /// Cuts the short-term memory to its best length, and keeps what agrees with the rest.
    fn adapt(&mut self) {
        let cut = self.levels.best_cut(&self.short);
        if cut == 0 {
            return;
        }
        let mut oldest = self.short.split_off_oldest(cut);
        for place in 0..self.short.len() {
            interrupt::check_cancelled();
            self.short.clean(place, &self.scales, &mut oldest);
        }
        self.long.append(&oldest);
    }
}

impl Dense for SamKnn {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        let short = self.short.scan(inputs, &self.scales, None, |_, _| {});
        self.vote(&self.predictors(short, inputs), probabilities);
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        let (predictors, marks, flips) = with_scratch(self.classes, |votes| {
            let (short, flips) = self.short.scan_with_flips(row, &self.scales, votes);
            let predictors = self.predictors(short, row.features);
            let marks = predictors.each_ref().map(|nearest| predicts(nearest, row.label, votes));
            (predictors, marks, flips)
        });
        if VOTE {
            self.vote(&predictors, probabilities);
        }
        self.short.push(Row { weight: 1.0, ..row }, marks, flips);
        if self.short.len() + self.long.len() > self.window {
            self.compress();
            self.short.clean(self.short.len() - 1, &self.scales, &mut self.long);
        } else {
            let [peers, nearest, _] = &predictors;
            self.short.remove_contradictions(row.label, peers, nearest, &mut self.long);
        }
        self.adapt();
        self.widen_scales(row.features);
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        let scales = size_of_val(&*self.extremes) + size_of_val(&*self.scales);
        self.short.heap_bytes() + self.long.heap_bytes() + self.levels.heap_bytes() + scales
    }
}
