//! The one test-then-train loop, which turns a schedule of events into calls to a learner.
//!
//! It has three ways to the same bits. Rows whose labels come at once go to the learner as one
//! block. Late labels can go in a block too, in which a row that is only predicted has weight 0 and
//! no label; an ensemble then takes one member at a time. Otherwise each event is one call. A
//! learner with calls of its own for a whole chunk or schedule gets those instead.

mod answers;
mod budget;
mod calls;
mod late_block;
mod schedule;

pub use answers::Answers;
pub use budget::{Grants, LabelBudget, RandomLabels};
pub(crate) use calls::Calls;
pub use calls::Driver;
pub use schedule::{Schedule, ScheduleLearner};
