//! Working memory for `predict`, which takes `&self` and must not allocate for every row.

use std::cell::RefCell;

thread_local!(static SPARE: RefCell<Vec<Vec<f64>>> = const { RefCell::new(Vec::new()) });

/// Lends `work` a buffer of `len` values. Its initial contents are arbitrary.
#[inline(always)]
pub(crate) fn with_scratch<R>(len: usize, work: impl FnOnce(&mut [f64]) -> R) -> R {
    // The buffers are initialised lazily, so that only the one in use is cleared.
    let (mut tiny, mut small, mut large);
    large = None;
    let buffer = match len {
        ..=8 => {
            tiny = [0.0; 8];
            &mut tiny[..len]
        }
        9..=32 => {
            small = [0.0; 32];
            &mut small[..len]
        }
        _ => &mut large.insert(borrow(len))[..len],
    };
    let result = work(buffer);
    if let Some(large) = large {
        SPARE.with_borrow_mut(|spare| spare.push(large));
    }
    result
}

#[inline]
fn borrow(len: usize) -> Vec<f64> {
    let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    if buffer.len() < len {
        buffer.resize(len, 0.0);
    }
    buffer
}
