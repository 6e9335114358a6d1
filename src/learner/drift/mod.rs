//! Detectors that watch a learner's mistakes for a change.

mod adwin;
mod ddm;
mod page_hinkley;

use serde::{Deserialize, Serialize};

use self::adwin::Adwin;
use self::ddm::Ddm;
use self::page_hinkley::PageHinkley;
use crate::spec::Signature;
use crate::{Param, Spec};

pub(crate) fn signatures() -> Vec<Signature> {
    let none = Signature::new("none", "Never reports a change.", Vec::new());
    vec![adwin::signature(), ddm::signature(), page_hinkley::signature(), none]
}

/// A parameter whose value is a detector, such as `adwin(delta=0.01)` or `ddm`.
pub(super) fn param(name: &'static str, default: &str, help: &'static str) -> Param {
    Param::part(name, default, ("detector", signatures), help)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Detector {
    Adwin(Adwin),
    Ddm(Ddm),
    PageHinkley(PageHinkley),
    None,
}

impl Detector {
    pub(super) fn new(spec: &Spec) -> Self {
        match spec.name() {
            "adwin" => Self::Adwin(Adwin::new(spec.real("delta"))),
            "ddm" => Self::Ddm(Ddm::new(spec)),
            "page_hinkley" => Self::PageHinkley(PageHinkley::new(spec)),
            _ => Self::None,
        }
    }

    /// Takes one outcome, and tells whether the error rate has changed without falling.
    #[inline]
    pub(super) fn error_rose(&mut self, wrong: bool) -> bool {
        match self {
            Self::Adwin(adwin) => adwin.error_rose(wrong),
            Self::Ddm(ddm) => ddm.error_rose(wrong),
            Self::PageHinkley(test) => test.error_rose(wrong),
            Self::None => false,
        }
    }

    /// The outcomes that the detector takes to be of the present concept.
    #[inline]
    pub(super) fn window(&self) -> Window {
        match self {
            Self::Adwin(adwin) => adwin.window,
            Self::Ddm(ddm) => ddm.window,
            Self::PageHinkley(test) => test.window,
            Self::None => Window::default(),
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        if let Self::Adwin(adwin) = self { adwin.heap_bytes() } else { 0 }
    }
}

/// A run of outcomes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Window {
    pub rows: i64,
    pub errors: i64,
}

impl Window {
    #[inline]
    pub(super) fn push(&mut self, wrong: bool) {
        self.rows += 1;
        self.errors += i64::from(wrong);
    }

    /// 0 while the window is empty.
    #[inline]
    pub(super) fn error_rate(self) -> f64 {
        self.errors as f64 / self.rows.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;
    use crate::spec::Vocabulary;

    /// The rows at which a detector fires, when the error rate moves at row 3,000.
    fn alarms(spec: &str, before: f64, after: f64) -> Vec<usize> {
        let signatures = signatures();
        let vocabulary = Vocabulary { noun: "detector", signatures: signatures.iter().collect() };
        let mut detector = Detector::new(&vocabulary.parse(spec).unwrap());
        let mut rng = Rng::new(1);
        let rate = |row| if row < 3000 { before } else { after };
        (0..6000).filter(|&row| detector.error_rose(rng.chance(rate(row)))).collect()
    }

    #[test]
    fn every_detector_reports_a_rise_soon_and_ignores_a_fall() {
        for spec in ["adwin", "ddm", "page_hinkley"] {
            let rise = alarms(spec, 0.2, 0.6);
            assert!((3000..3400).contains(&rise[0]), "{spec}: {rise:?}");
            assert_eq!(alarms(spec, 0.6, 0.2), [0; 0], "{spec}");
        }
        assert_eq!(alarms("none", 0.0, 1.0), [0; 0]);
    }
}
