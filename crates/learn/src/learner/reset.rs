//! `reset` puts one learner under a drift detector (Gama et al., 2004).
//!
//! The detector watches the base's mistakes. From a warning on, a spare learner learns the rows as
//! well. At a drift the spare takes the base's place, so the new base knows only the new concept.

use std::io;
use std::sync::Arc;

use crate::contract::{Wrapped, Wrapper};
use crate::detector::ErrorMonitor;
use crate::kernel::with_scratch;
use crate::{
    Learner, Method, Param, Row, Setup, Signal, StateReader, StateWriter, predicted_class,
};

pub(crate) fn method() -> Method {
    let summary = "One learner that starts again on a drift, from the rows since the warning.";
    Method::new("reset", summary, build)
        .reference("Gama et al., 2004")
        .params([
            Param::nested("base", "nb", "The learner."),
            Param::detector("detector", "ddm", "Watches its error."),
        ])
        .deterministic()
        .footprint(|setup| {
            setup.member_footprint(setup.spec.nested("base"), setup.schema).times(1.5)
        })
}

#[derive(Clone)]
struct Reset {
    /// The spare is `None` until it has a row to learn.
    spare: Option<Box<dyn Learner>>,
    /// Whether there has been a quiet row since the last warning.
    is_spare_stale: bool,
    detector: ErrorMonitor,
    alarm: Signal,
    untrained: Arc<dyn Learner>,
    classes: usize,
}

fn build(setup: &Setup<'_>) -> Wrapped<Reset> {
    let base = setup.member(setup.spec.nested("base"), setup.schema, 0);
    let wrapper = Reset {
        untrained: base.clone().into(),
        spare: None,
        is_spare_stale: false,
        detector: ErrorMonitor::new(setup, "detector"),
        alarm: Signal::Quiet,
        classes: setup.schema.classes(),
    };
    Wrapped { base, wrapper }
}

impl Reset {
    fn take_spare(&mut self) -> Box<dyn Learner> {
        self.spare.take().unwrap_or_else(|| dyn_clone::clone_box(&*self.untrained))
    }
}

impl Wrapper for Reset {
    fn vote_size(&self) -> Option<usize> {
        Some(self.classes)
    }

    fn after_arrival(&mut self, features: &[f64]) {
        if let Some(spare) = &mut self.spare
            && spare.uses_arrivals()
        {
            with_scratch(self.classes, |vote| spare.predict_on_arrival(features, vote));
        }
    }

    fn after_learning(&mut self, base: &mut Box<dyn Learner>, row: Row<'_>, vote: &[f64]) {
        let Row { features, label, weight } = row;
        let signal = self.detector.update(predicted_class(vote) != label);
        self.alarm = self.alarm.max(signal);
        match signal {
            Signal::Quiet => self.is_spare_stale = true,
            Signal::Warning => {
                if std::mem::take(&mut self.is_spare_stale) {
                    self.spare = None;
                }
                let spare = self.take_spare();
                self.spare.insert(spare).learn(features, label, weight);
            }
            Signal::Drift => {
                *base = self.take_spare();
                base.learn(features, label, weight);
            }
        }
    }

    fn visit_others(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        if let Some(spare) = &mut self.spare {
            visit(&mut **spare);
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.detector.take(&mut self.alarm)
    }

    fn added_bytes(&self) -> usize {
        let spare = self.spare.as_ref().map_or(0, |spare| spare.model_bytes());
        size_of::<Wrapped<Self>>() + spare + self.detector.heap_bytes()
    }

    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&(self.spare.is_some(), self.is_spare_stale))?;
        if let Some(spare) = &self.spare {
            spare.save(state)?;
        }
        base.save(state)?;
        self.detector.save(state)
    }

    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        let has_spare: bool;
        (has_spare, self.is_spare_stale) = state.take()?;
        self.spare = has_spare.then(|| self.take_spare());
        if let Some(spare) = &mut self.spare {
            spare.restore(state)?;
        }
        base.restore(state)?;
        self.detector = self.detector.restored(state)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::Schema;
    use crate::tests::script::with_script;

    /// Returns which of the rows 1 to 8 the final base has learned. Each has a class of its own.
    fn remembered(script: &str) -> Vec<usize> {
        let spec = format!("reset(base=ht(leaf=majority), detector=script({script}))");
        let mut learner = with_script().learner(&spec, &Schema::numeric(1, 9), 1).unwrap();
        (1..=8).for_each(|row| learner.learn(&[0.0], row, 1.0));
        let mut vote = [0.0; 9];
        learner.predict(&[0.0], &mut vote);
        (1..=8).filter(|&row| vote[row] > 0.0).collect()
    }

    #[test]
    fn a_drift_leaves_the_rows_of_the_last_warning_however_long_ago() {
        assert_eq!(remembered("warnings=[2, 3]"), [1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!(remembered("drifts=[7]"), [7, 8]);
        assert_eq!(remembered("warnings=[2, 3], drifts=[7]"), [2, 3, 7, 8]);
        assert_eq!(remembered("warnings=[2, 3, 5, 6], drifts=[7]"), [5, 6, 7, 8]);
        assert_eq!(remembered("warnings=[2, 3], drifts=[4, 7]"), [7, 8]);
    }
}
