//! Figures, drawn as SVG and rasterised with a bundled font.

mod axis;
mod canvas;
mod champion;
mod cost;
mod critical;
mod curves;
mod dots;
mod font;
mod heat;
mod palette;
mod sweep;

pub(super) use champion::champions;
pub(super) use cost::cost;
pub(super) use curves::curves;
pub(super) use sweep::sweeps;

use resvg::{tiny_skia, usvg};

use super::document::Section;
use canvas::Canvas;

/// A figure with a line of text for each method is left out past this many.
const MAX_LABELS: usize = 120;
/// Pixels in a PNG for each unit of the SVG: about 250 dpi across two columns of a paper.
const PIXELS_PER_UNIT: f32 = 2.5;

pub(super) struct Figure {
    /// The stem of its files.
    pub name: String,
    pub caption: String,
    pub svg: String,
}

impl Figure {
    fn new(name: &[&str], caption: String, canvas: Canvas) -> Self {
        Self { name: name.join("-"), svg: canvas.finish(&caption), caption }
    }

    pub(super) fn tree(&self) -> Option<usvg::Tree> {
        let resolvers = usvg::Resolvers { font: &font::Bundled, ..Default::default() };
        usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers).ok()
    }

    /// `None` if the picture is too large to rasterise.
    pub(super) fn png(&self) -> Option<Vec<u8>> {
        let tree = self.tree()?;
        let size = tree.size().to_int_size().scale_by(PIXELS_PER_UNIT)?;
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height())?;
        let scale = tiny_skia::Transform::from_scale(PIXELS_PER_UNIT, PIXELS_PER_UNIT);
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(&tree, scale, &mut pixels.as_mut());
        pixels.encode_png().ok()
    }
}

/// Who is ahead: the critical-difference diagram, or with one dataset the scores themselves.
pub(super) fn standing(section: &Section) -> Option<Figure> {
    let ranking = &section.ranking;
    match &ranking.comparison.rank_tests {
        _ if !(2..=MAX_LABELS).contains(&ranking.methods.len()) => None,
        Ok(tests) => Some(critical::diagram(section, tests)),
        Err(_) if ranking.datasets.len() == 1 => Some(dots::scores(section)),
        Err(_) => None,
    }
}
