//! Estimates of what a learner will cost.

/// A rough guess at what a learner, or one cell of it, will cost, made without building it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// CPU time for one row, to order jobs and balance shards.
    pub nanoseconds: f64,
    /// Memory once every class has been seen, before any tree grows.
    pub bytes: f64,
}

impl Footprint {
    /// The cost of a model that has one cell of this cost for each input and output.
    pub(crate) fn in_grid(self, inputs: usize, outputs: usize) -> Self {
        let cells = self.times((inputs as f64 + 8.0) * outputs as f64);
        Self { nanoseconds: 20.0 + cells.nanoseconds, bytes: 200.0 + cells.bytes }
    }

    /// Adds the memory for storing so many rows.
    pub(crate) fn holding(self, rows: usize, width: usize) -> Self {
        Self { bytes: self.bytes + 8.0 * rows as f64 * (width + 2) as f64, ..self }
    }

    /// Adds a time for each row that the stream's shape does not change, such as a descent.
    pub(crate) fn plus(self, nanoseconds: f64) -> Self {
        Self { nanoseconds: self.nanoseconds + nanoseconds, ..self }
    }

    pub(crate) fn times(self, copies: f64) -> Self {
        Self { nanoseconds: self.nanoseconds * copies, bytes: self.bytes * copies }
    }
}

impl std::iter::Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            nanoseconds: sum.nanoseconds + part.nanoseconds,
            bytes: sum.bytes + part.bytes,
        })
    }
}
