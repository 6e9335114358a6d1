//! The width that a figure may take on paper. Text keeps its size, so the plot shrinks to fit.

use super::canvas::{Canvas, MARGIN};
use crate::config::Width;

/// The size of a canvas unit on paper, which makes small text 7.5 points. That becomes 7.2 in the
/// narrowest usual column, the 229 points of LaTeX's `twocolumn`.
pub(super) const POINTS_PER_UNIT: f64 = 7.5 / super::font::SMALL;
const NARROWEST_PLOT: f64 = 60.0;

#[derive(Clone, Copy)]
pub(super) struct PrintArea {
    /// The width inside the margins, in canvas units.
    pub width: f64,
    pub is_column: bool,
}

impl From<Width> for PrintArea {
    fn from(width: Width) -> Self {
        let is_column = width == Width::Column;
        // These are 3.3 and 6.8 inches. Each edge may be rounded outwards by a unit.
        let whole = if is_column { 333.0 } else { 686.0 };
        Self { width: whole - 2.0 * (MARGIN + 1.0), is_column }
    }
}

impl PrintArea {
    /// Calls `draw` with ever narrower plots, from `widest` down, until the whole drawing fits.
    pub(super) fn fit(self, widest: f64, draw: impl Fn(f64) -> Canvas) -> Canvas {
        let mut plot = widest.min(self.width);
        loop {
            let canvas = draw(plot);
            let excess = canvas.width() - self.width;
            if excess <= 0.0 || plot <= NARROWEST_PLOT {
                return canvas;
            }
            plot = (plot - excess.ceil()).max(NARROWEST_PLOT);
        }
    }
}
