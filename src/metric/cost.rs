//! The time and memory that a run cost. Reports rank by these as by any other metric.

use super::{Direction, Metric, Unit};

pub(crate) const CPU_SECONDS: &str = "cpu_seconds";
pub(crate) const WALL_SECONDS: &str = "wall_seconds";
pub(crate) const MODEL_BYTES: &str = "model_bytes";

pub(super) fn metrics() -> [Metric; 3] {
    use Direction::LowerIsBetter;
    [
        Metric::derived(CPU_SECONDS, LowerIsBetter, |run, _| Some(Some(run.cost.cpu_seconds)))
            .label("CPU time")
            .unit(Unit::Seconds),
        Metric::derived(WALL_SECONDS, LowerIsBetter, |run, _| Some(Some(run.cost.wall_seconds)))
            .label("Wall time")
            .unit(Unit::Seconds),
        Metric::derived(MODEL_BYTES, LowerIsBetter, |run, _| {
            Some(run.cost.model_bytes.map(|bytes| bytes as f64))
        })
        .label("Model size")
        .unit(Unit::Bytes),
    ]
}
