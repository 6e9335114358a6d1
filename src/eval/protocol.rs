//! The settings of an evaluation.

use serde::{Deserialize, Serialize};

/// How a stream is put to a method.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Protocol {
    /// Rows for each point of a curve.
    pub window: u64,
    /// How many more rows are predicted before a row's label arrives.
    pub delay: u64,
    /// The chance that a row's label ever arrives.
    pub labelled: f64,
    /// The first rows, which are learned but not scored.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub warm_up: u64,
}

fn is_zero(rows: &u64) -> bool {
    *rows == 0
}

impl Default for Protocol {
    fn default() -> Self {
        Self { window: 1000, delay: 0, labelled: 1.0, warm_up: 0 }
    }
}

impl Protocol {
    /// The same with whichever settings are given.
    pub(crate) fn with(
        self,
        window: Option<u64>,
        delay: Option<u64>,
        labelled: Option<f64>,
        warm_up: Option<u64>,
    ) -> Self {
        Self {
            window: window.unwrap_or(self.window),
            delay: delay.unwrap_or(self.delay),
            labelled: labelled.unwrap_or(self.labelled),
            warm_up: warm_up.unwrap_or(self.warm_up),
        }
    }

    /// Whether every label comes straight after its prediction.
    pub(crate) fn is_immediate(&self) -> bool {
        self.delay == 0 && !self.is_random()
    }

    /// Whether the seed has a say in which labels arrive.
    pub(crate) fn is_random(&self) -> bool {
        self.labelled < 1.0
    }
}
