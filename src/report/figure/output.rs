//! A finished figure, as SVG, PDF and PNG.

use resvg::{tiny_skia, usvg};

use super::canvas::Canvas;
use super::print_area::PrintArea;
use super::{font, pdf, svg};
use crate::metric::ACCURACY;

/// The pixels in a PNG for each unit of the SVG, which gives about 250 dpi on paper.
const PIXELS_PER_UNIT: f32 = 2.5;

pub(in crate::report) struct Figure {
    /// The name of the figure's files, without their extensions.
    pub name: String,
    pub caption: String,
    pub svg: String,
    canvas: Canvas,
}

/// A figure for a program that shows it or saves it.
pub struct RenderedFigure {
    /// What the figure shows, and what it leaves out.
    pub caption: String,
    /// Each format's file extension and content.
    pub formats: Vec<(&'static str, Vec<u8>)>,
}

impl From<Figure> for RenderedFigure {
    fn from(figure: Figure) -> Self {
        Self { formats: figure.formats(), caption: figure.caption }
    }
}

/// The part of a figure's name that says its metric. The accuracy's figures have none.
pub(super) fn metric_part(metric: &str) -> &str {
    if metric == ACCURACY { "" } else { metric }
}

impl Figure {
    pub(super) fn new(name: &[&str], caption: String, mut canvas: Canvas, area: PrintArea) -> Self {
        // LaTeX scales a figure to its column, so equal widths give all figures the same size of
        // text.
        if area.is_column {
            canvas.widen(area.width);
        }
        Self { name: name.join("-"), svg: svg::render(&canvas, &caption), caption, canvas }
    }

    /// This figure, with any sentence at the end of its caption.
    pub(in crate::report) fn stating(mut self, sentence: Option<String>) -> Self {
        if let Some(sentence) = sentence {
            self.caption += &format!(" {sentence}");
            self.svg = svg::render(&self.canvas, &self.caption);
        }
        self
    }

    /// Each file's extension and content.
    pub(in crate::report) fn formats(&self) -> Vec<(&'static str, Vec<u8>)> {
        let vectors = [("svg", self.svg.clone().into()), ("pdf", pdf::render(&self.canvas))];
        vectors.into_iter().chain(self.png().map(|png| ("png", png))).collect()
    }

    pub(in crate::report) fn tree(&self) -> Option<usvg::Tree> {
        let resolvers = usvg::Resolvers { font: &font::Bundled, ..Default::default() };
        usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers).ok()
    }

    /// Renders the PNG, unless the figure is too large to rasterise.
    fn png(&self) -> Option<Vec<u8>> {
        let tree = self.tree()?;
        let size = tree.size().to_int_size().scale_by(PIXELS_PER_UNIT)?;
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height())?;
        let scale = tiny_skia::Transform::from_scale(PIXELS_PER_UNIT, PIXELS_PER_UNIT);
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(&tree, scale, &mut pixels.as_mut());
        encode_png(&pixels).ok()
    }
}

/// Encodes opaque pixels. The default compression would take most of a large report's time.
fn encode_png(pixels: &tiny_skia::Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let (rgba, _) = pixels.data().as_chunks();
    let rgb = Vec::from_iter(rgba.iter().map(|&[red, green, blue, _]| [red, green, blue]));
    writer.write_image_data(rgb.as_flattened())?;
    writer.finish()?;
    // The buffer has doubled past its content, and a report holds all its files at once.
    bytes.shrink_to_fit();
    Ok(bytes)
}
