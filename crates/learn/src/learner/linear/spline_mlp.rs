//! A multilayer perceptron with learned curves on its inputs, `spline_mlp`.
//!
//! Besides its linear weight, each numeric input reaches each hidden unit through a piecewise
//! linear curve. The heights at the curve's knots start at 0 and are trained with the other
//! weights. A row moves only the two knots around its value, so the network learns thresholds and
//! bumps much sooner than a plain `mlp`.

use super::encoder::numeric_inputs;
use super::mlp::{self, MaybeCurves};
use crate::kernel::Curves;
use crate::method::Footprint;
use crate::{Method, Param};

pub(crate) fn method() -> Method {
    let summary = "An `mlp` that also learns a piecewise linear curve of each numeric input.";
    let knots = "The points of a curve. They lie closest together near the input's mean.";
    Method::boxed("spline_mlp", summary, |setup| {
        let knots = setup.spec.integer("knots");
        let units = setup.spec.integer("hidden");
        mlp::learner(setup, Curves::new(numeric_inputs(setup.schema), knots, units))
    })
    .params([Param::integer("knots", 12, 2..=1000, knots)])
    .params(mlp::params())
    .revision(1)
    .footprint(|setup| {
        let curve =
            Footprint { nanoseconds: 0.15, bytes: 4.0 * setup.spec.integer("knots") as f64 };
        let curves =
            curve.in_grid(numeric_inputs(setup.schema).len(), setup.spec.integer("hidden"));
        [mlp::footprint(setup), curves].into_iter().sum()
    })
}

impl MaybeCurves for Curves {
    fn get(&self) -> Option<&Curves> {
        Some(self)
    }

    fn get_mut(&mut self) -> Option<&mut Curves> {
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::sample::Sample;
    use crate::{Feature, Schema};

    #[test]
    fn it_learns_stripes_sooner_than_a_plain_network() {
        let schema = Schema::new(vec![Feature::Nominal(3), Feature::Numeric], 2);
        let sample = Sample::new(schema, 1500, |rng, _, label, feature| match feature {
            0 => rng.below(3) as f64,
            _ => (2 * rng.below(3) + label) as f64 + 0.8 * rng.uniform(),
        });
        let [plain, curved] = ["mlp", "spline_mlp"].map(|spec| sample.accuracy_from(spec, 1000));
        assert!(plain < 0.75 && curved > 0.9, "{plain} and {curved}");
    }
}
