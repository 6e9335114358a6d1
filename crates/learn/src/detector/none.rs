//! The `none` detector, which never signals. It turns a method's drift detection off.

use serde::{Deserialize, Serialize};

use crate::contract::save_with_serde;
use crate::{Detector, Method, Signal};

pub(crate) fn method() -> Method {
    Method::detector("none", "Never reports a change.", |_| Never)
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Never;

impl Detector for Never {
    fn update(&mut self, _value: f64) -> Signal {
        Signal::Quiet
    }

    save_with_serde!();
}
