//! Warnings about a table that was read, but perhaps not as its author meant.

mod columns;
mod sentinels;
mod target;

pub(super) use columns::{
    about_categories, about_classes, about_left_out, about_numbers, about_strings,
};
pub(super) use sentinels::about_sentinels;
pub(super) use target::about_target;
