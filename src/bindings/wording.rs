//! How messages spell a setting for Python.

use crate::words::{Value, Wording, quote};

/// Spells settings as Python's keyword arguments.
pub const KEYWORDS: Wording = Wording {
    setting: quote,
    set_to: |name, value| match value {
        Value::Bool(true) => format!("`{name}=True`"),
        Value::Bool(false) => format!("`{name}=False`"),
        Value::Text(text) => format!("`{name}={text:?}`"),
        Value::Item(text) => format!("`{name}=[{text:?}]`"),
    },
};
