//! The channel through which a learner's state reaches a checkpoint and comes back.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Numbers the layout of the built-in methods' states. The golden test says when to raise it.
pub const STATE_FORMAT: u32 = 2;

/// Takes a learner's state, one serde value after another.
///
/// ```
/// use smile_learn::{StateReader, StateWriter};
///
/// let mut bytes = Vec::new();
/// StateWriter::new(&mut bytes).put(&vec![0.25, 0.75])?;
/// let weights: Vec<f64> = StateReader::new(&mut bytes.as_slice()).take()?;
/// assert_eq!(weights, [0.25, 0.75]);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct StateWriter<'a> {
    out: &'a mut dyn Write,
}

impl<'a> StateWriter<'a> {
    /// Writes to `out`. The bytes are for this version of the library alone.
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out }
    }

    /// Appends a value.
    pub fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> io::Result<()> {
        let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
        self.out.write_all(&(bytes.len() as u64).to_le_bytes())?;
        self.out.write_all(&bytes)
    }
}

/// Gives back what a [`StateWriter`] took, in the same order.
pub struct StateReader<'a> {
    input: &'a mut dyn Read,
}

impl<'a> StateReader<'a> {
    /// Reads from `input`.
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self { input }
    }

    /// Reads the next value.
    pub fn take<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut length = [0; 8];
        self.input.read_exact(&mut length)?;
        // The buffer grows with what is really there, so a damaged length cannot exhaust memory.
        let mut bytes = Vec::new();
        Read::take(&mut *self.input, u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
        postcard::from_bytes(&bytes)
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }
}

/// `save` and `restore` for a learner or a detector that is a serde value as a whole.
#[doc(hidden)]
#[macro_export]
macro_rules! save_with_serde {
    () => {
        fn save(&self, state: &mut $crate::StateWriter<'_>) -> std::io::Result<()> {
            state.put(self)
        }

        fn restore(&mut self, state: &mut $crate::StateReader<'_>) -> std::io::Result<()> {
            *self = state.take()?;
            Ok(())
        }
    };
}
pub(crate) use save_with_serde;
