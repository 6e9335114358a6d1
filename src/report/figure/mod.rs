//! Figures, drawn once on a canvas and written as SVG, PDF and PNG with a bundled font.

mod alarms;
mod axis;
mod canvas;
mod champion;
mod changes;
mod confusion;
mod cost;
mod critical_difference;
mod curves;
mod dots;
mod font;
mod heatmap;
mod legend;
mod output;
mod palette;
mod pdf;
mod pdf_font;
mod print_area;
mod ranking;
mod series;
mod svg;
mod sweep;
mod sweep_grid;
mod trace;
mod trace_marks;
mod trace_series;

pub(super) use champion::champions;
pub(super) use confusion::confusion;
pub(super) use cost::cost;
pub(super) use curves::curves;
pub(super) use output::Figure;
pub use output::RenderedFigure;
pub(super) use ranking::ranking;
pub(super) use sweep::sweeps;
pub(super) use trace::trace;
pub(super) use trace_series::{ROW, has_rows};
