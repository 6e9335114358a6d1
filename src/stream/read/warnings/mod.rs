//! Warnings about a table that was read, but perhaps not as its author meant.

mod columns;
mod table;

pub(super) use columns::{
    about_categories, about_classes, about_losses, about_numbers, about_strings,
};
pub(super) use table::about_table;
