//! Linear models and small neural networks, trained by gradient descent, and the encoding that
//! turns a row into their numeric inputs.

mod auto_scaled;
mod averaged;
pub(crate) mod blend;
mod encoder;
pub(crate) mod mlp;
pub(crate) mod perceptron;
pub(crate) mod sgd;
pub(crate) mod softmax;
pub(crate) mod spline_mlp;
mod standardised;

pub(super) use encoder::{Dense, Encoded, encoded_width};
