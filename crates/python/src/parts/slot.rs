//! The place in which a Python object keeps its model, and lends it to one call at a time.

use std::cell::{Cell, Ref, RefCell, RefMut};

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;

/// A slot is empty until its object's `__init__` or `__setstate__` has filled it.
///
/// PyO3's own borrows are atomic, which would take most of the time of a pool's call.
pub(super) struct Slot<T> {
    content: RefCell<Option<T>>,
    changes: Cell<u64>,
}

// SAFETY: Each function takes the interpreter's lock, which the module declares that it needs. The
// guards are not `Send`, so they cannot be dropped inside `Python::detach`.
#[expect(unsafe_code)]
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { content: RefCell::new(None), changes: Cell::new(0) }
    }
}

impl<T> Slot<T> {
    pub(super) fn get<'a>(&'a self, _py: Python<'a>) -> PyResult<Ref<'a, T>> {
        Ref::filter_map(self.content.try_borrow().map_err(in_use)?, Option::as_ref).map_err(empty)
    }

    pub(super) fn get_mut<'a>(&'a self, py: Python<'a>) -> PyResult<RefMut<'a, T>> {
        RefMut::filter_map(self.change(py)?, Option::as_mut).map_err(empty)
    }

    pub(super) fn set(&self, py: Python<'_>, content: T) -> PyResult<()> {
        // The old content is dropped after the borrow has ended, since that may run Python code.
        let _old = self.change(py)?.replace(content);
        Ok(())
    }

    /// A number that grows whenever the content may have changed.
    pub(super) fn changes(&self, _py: Python<'_>) -> u64 {
        self.changes.get()
    }

    fn change<'a>(&'a self, _py: Python<'a>) -> PyResult<RefMut<'a, Option<T>>> {
        self.changes.set(self.changes.get() + 1);
        self.content.try_borrow_mut().map_err(in_use)
    }
}

#[cold]
fn in_use<E>(_: E) -> PyErr {
    PyRuntimeError::new_err(
        "this model is in use by another thread; make one call at a time, or give each thread a \
         model of its own",
    )
}

#[cold]
fn empty<E>(_: E) -> PyErr {
    PyTypeError::new_err(
        "this subclass of one of our parts has not called `super().__init__`; a method or a \
         detector of your own needs no base class",
    )
}
