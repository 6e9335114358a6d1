//! Models trained by gradient steps, and the encoding that gives them a row of plain numbers.

pub(crate) mod blend;
mod encoder;
pub(crate) mod mlp;
pub(crate) mod perceptron;
pub(crate) mod sgd;
pub(crate) mod softmax;
pub(crate) mod spline_mlp;
mod standardised;

pub(super) use encoder::{Dense, Encoded, encoded_width};
