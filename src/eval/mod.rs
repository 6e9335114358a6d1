//! Prequential evaluation: every row is predicted and scored before its label is learned.

mod blocks;
mod child;
pub(crate) mod child_memory;
pub(crate) mod external;
mod in_process;
mod inputs;
mod kept;
mod prequential;
mod read_log;
mod reads;
mod runner;
mod schedule;
mod scoreboard;
mod traces;
pub(crate) mod worker;

pub use blocks::BlockSize;
pub(crate) use inputs::{Inputs, Stamps};
pub(crate) use kept::{Keep, KeptPredictions};
pub(crate) use prequential::{Prequential, checkpoint_layout};
pub(crate) use read_log::ReadLog;
pub(crate) use reads::{Project, Read, Versions};
pub(crate) use runner::{ChildMemory, MemoryLimits, ModelState, Runner, Task, TaskError};
pub(crate) use scoreboard::Scoring;
pub(crate) use traces::KEY_COLUMNS;
