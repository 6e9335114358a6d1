//! Plain aligned columns for the terminal.

use comfy_table::{CellAlignment, Table};

use super::print::harmless;

/// The rows under their headings. A heading that begins with `>` aligns its column to the right.
pub(super) fn aligned<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    table.set_header(headings.map(|heading| heading.trim_start_matches('>')));
    table.add_rows(
        rows.into_iter().map(|row| row.map(|text| harmless(text.replace(['\n', '\t'], " ")))),
    );
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
