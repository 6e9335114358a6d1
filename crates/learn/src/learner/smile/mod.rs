//! SMiLE, a stack of layers of learners, and SMiLE_GA, which chooses among them by a genetic
//! algorithm (Luong, Nguyen and Liew, 2021).

mod evolution;
mod forward_pass;
pub(crate) mod genetic;
pub(crate) mod history;
mod layer;
mod layout;
pub(crate) mod max;
mod opinion_pool;
mod pipeline;
pub(crate) mod plain;
mod pools;
mod stack;
mod switches;
