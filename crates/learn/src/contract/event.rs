//! The events of which every protocol is made.

use serde::{Deserialize, Serialize};

/// Something that happens to one row of a stream. Rows are numbered from 0.
///
/// A protocol is a schedule of these events. Rows arrive in order, and any number of labels may
/// arrive between two rows, in any order. A learner hears of each event through
/// [`Learner::announce`](super::Learner::announce).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RowEvent {
    /// The row arrives and is predicted.
    Arrival(usize),
    /// The row's label arrives and is learned.
    Label(usize),
    /// The row has been predicted, and its label will never arrive. A learner should free what it
    /// kept for the row, and no prediction may depend on this event.
    NoLabel(usize),
    /// The row is predicted and then learned, under a protocol in which every label comes at once.
    AtOnce(usize),
    /// The calls that follow are for no particular row of the stream, as when a learner replays
    /// rows that it has stored.
    #[default]
    Unnumbered,
}

impl RowEvent {
    /// Returns the number of the row that the event is about.
    #[inline]
    pub fn row(self) -> Option<usize> {
        match self {
            Self::Arrival(row) | Self::Label(row) | Self::NoLabel(row) | Self::AtOnce(row) => {
                Some(row)
            }
            Self::Unnumbered => None,
        }
    }

    /// Returns the row that this event has predicted.
    #[inline]
    pub fn predicted_row(self) -> Option<usize> {
        match self {
            Self::Arrival(row) | Self::AtOnce(row) => Some(row),
            _ => None,
        }
    }

    /// Returns the row whose label this event reveals.
    #[inline]
    pub fn labelled_row(self) -> Option<usize> {
        match self {
            Self::Label(row) | Self::AtOnce(row) => Some(row),
            _ => None,
        }
    }

    /// Splits a schedule before each prediction, so that each part has one row's prediction and
    /// the labels that arrive before the next row.
    #[doc(hidden)]
    #[inline]
    pub fn by_row(events: &[Self]) -> impl Iterator<Item = &[Self]> {
        events.chunk_by(|_, next| next.predicted_row().is_none())
    }

    /// Splits a schedule before the first prediction of each chunk of so many rows.
    #[doc(hidden)]
    pub fn by_chunk(events: &[Self], rows: usize) -> impl Iterator<Item = &[Self]> {
        events.chunk_by(move |_, next| next.predicted_row().is_none_or(|row| row % rows > 0))
    }
}
