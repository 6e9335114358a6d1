//! Results on disk.

mod results;

pub(crate) use results::{
    CurvePoint, DatasetInfo, Gap, MethodInfo, MethodSubset, Metric, Published, Results, Run,
    SweepPoint,
};
