//! Plain aligned columns for the terminal.

use unicode_width::UnicodeWidthStr;

use super::print::escape_controls;

/// Aligns rows under their headings. A heading that begins with `>` aligns its column to the right.
pub(super) fn aligned<R: AsRef<[String]>>(
    headings: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = R>,
) -> String {
    let rows: Vec<R> = rows.into_iter().collect();
    aligned_lines(headings, rows.iter()).collect::<Vec<_>>().join("\n")
}

/// The lines of [`aligned`], one at a time, for a table too long to hold in memory. The rows are
/// read twice.
pub(super) fn aligned_lines<R: AsRef<[String]>>(
    headings: &[impl AsRef<str>],
    rows: impl Iterator<Item = R> + Clone,
) -> impl Iterator<Item = String> {
    let shown = |text: &String| escape_controls(text.replace(['\n', '\t'], " "));
    let head =
        headings.iter().map(|heading| shown(&heading.as_ref().trim_start_matches('>').into()));
    let body = rows.map(move |row| row.as_ref().iter().map(shown).collect::<Vec<_>>());
    let lines = std::iter::once(head.collect()).chain(body);
    let mut widths = vec![0; headings.len()];
    for cells in lines.clone() {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().max(*width);
        }
    }
    lines.map(move |cells| {
        let padded =
            cells.into_iter().zip(&widths).zip(headings).map(|((cell, width), heading)| {
                let padding = " ".repeat(width - cell.width());
                if heading.as_ref().starts_with('>') { padding + &cell } else { cell + &padding }
            });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    })
}
