//! The one font, which is in the binary, and the room that text takes in it.

use std::sync::LazyLock;

use resvg::usvg::{Font, FontData, FontKey, FontResolver};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

use crate::report::words::printable;

/// A viewer that lacks the first falls back on narrower ones, so its text still fits.
pub(super) const FAMILIES: &str = "DejaVu Sans,Helvetica,Arial,sans-serif";
/// In ems: about 70 characters.
const MAX_LABEL: f64 = 40.0;

static FACE: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::new(dejavu::sans::regular()).expect("the bundled font is valid"));

/// Gives the rasteriser the bundled font, whatever it asks for.
pub(super) struct Bundled;

impl FontResolver for Bundled {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

/// In ems. A character that the font lacks gets the room of a Chinese one.
fn advances(text: &str) -> Vec<f64> {
    let (glyphs, metrics) =
        (FACE.charmap(), FACE.glyph_metrics(Size::new(1.0), LocationRef::default()));
    let advance = |symbol: char| metrics.advance_width(glyphs.map(symbol)?);
    text.chars().map(|symbol| advance(symbol).map_or(1.0, f64::from)).collect()
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    advances(text).iter().sum::<f64>() * size
}

pub(super) fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

/// A long label as two lines, broken after the space or bracket that is nearest its middle.
pub(super) fn folded(label: &str) -> Vec<&str> {
    let breaks =
        label.match_indices([' ', '(']).map(|(at, _)| at + 1).filter(|&at| at < label.len());
    match breaks.min_by_key(|at| at.abs_diff(label.len() / 2)) {
        Some(at) if width(label, 1.0) > MAX_LABEL / 2.5 => {
            vec![label[..at].trim_end(), &label[at..]]
        }
        _ => vec![label],
    }
}

/// A user's name, fit to draw. A very long one loses its middle, as names differ most at the ends.
pub(super) fn label(name: &str) -> String {
    let name = printable(name);
    let advances = advances(&name);
    if advances.iter().sum::<f64>() <= MAX_LABEL {
        return name;
    }
    let mut before = 0.0;
    let after_middle = advances.iter().sum::<f64>() - MAX_LABEL * 0.7;
    let (mut head, mut tail) = (String::new(), String::new());
    for (symbol, advance) in name.chars().zip(advances) {
        if before < MAX_LABEL * 0.25 {
            head.push(symbol);
        } else if before > after_middle {
            tail.push(symbol);
        }
        before += advance;
    }
    format!("{head}…{tail}")
}
