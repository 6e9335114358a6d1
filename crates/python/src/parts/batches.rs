//! Runs a learner over many rows without the interpreter's lock.

use std::ops::Range;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use smile_bench::bindings::{self, BlockSize};
use smile_learn::parallel;

use crate::failure::{exception, guarded};

/// The fewest rows that are worth starting threads for.
const POOL_ROWS: usize = 200;
const SIGNALS_EVERY: Duration = Duration::from_millis(100);

/// Calls `work` on one block of rows after another, without the interpreter's lock. It takes the
/// lock now and then between blocks, to check for signals.
pub(super) fn in_blocks(
    py: Python<'_>,
    rows: usize,
    classes: usize,
    threads: Option<usize>,
    mut work: impl FnMut(Range<usize>) + Send,
) -> PyResult<()> {
    let pool = (rows >= POOL_ROWS && threads != Some(1)).then(|| bindings::pool(threads));
    let pool = pool.transpose().map_err(exception)?;
    let (mut size, mut row) = (BlockSize::new(classes), 0);
    while row < rows {
        let began = Instant::now();
        let blocks = || {
            while row < rows && began.elapsed() < SIGNALS_EVERY {
                let (block, block_began) = (size.block(row, rows), Instant::now());
                row = block.end;
                work(block);
                let took = block_began.elapsed();
                size.adapt(took, took);
            }
        };
        py.detach(|| {
            guarded(|| match &pool {
                Some(pool) => pool.install(blocks),
                None => parallel::serially(blocks),
            })
        })?;
        py.check_signals()?;
    }
    Ok(())
}
