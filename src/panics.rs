//! Turns a panic into an ordinary error, with no panic hook of its own.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and returns its result or the message of its panic.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| panic_message(&*panic).to_owned())
}

/// The text that a panic carries.
pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref().copied().or_else(formatted).unwrap_or("no message")
}

/// Runs a decoder that may panic on a damaged file, and returns `None` if it does.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    let before = CONTAINED.replace(true);
    let result = catch(work);
    CONTAINED.set(before);
    result.ok()
}

/// Whether this thread is inside [`contain`], so that a panic hook need not show its panic.
pub(crate) fn is_contained() -> bool {
    CONTAINED.get()
}
