//! SMiLE, a stack of layers of learners, and SMiLE_GA, which chooses among them by a genetic
//! algorithm (Luong, Nguyen and Liew, 2021).

mod evolution;
pub(super) mod genetic;
mod history;
mod layout;
mod passage;
pub(super) mod plain;
mod stack;

pub(crate) use history::Generation;
