//! Models trained by gradient steps, and the encoding that gives them a row of plain numbers.

pub(super) mod blend;
mod encoder;
pub(super) mod mlp;
pub(super) mod perceptron;
pub(super) mod sgd;
pub(super) mod softmax;
mod standardised;

pub(super) use encoder::{Dense, Encoded, encoded_width};
