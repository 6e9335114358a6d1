//! The bundled font, and the measuring, wrapping and shortening of text in it.

use std::sync::LazyLock;

use resvg::usvg::{Font, FontData, FontKey, FontResolver};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

use crate::report::words::{printable, wrap};

/// The font families of an SVG. The fallbacks are narrower than the first, so their text still
/// fits.
pub(super) const FAMILIES: &str = "DejaVu Sans,Helvetica,Arial,sans-serif";
/// The two sizes of text.
pub(super) const TEXT: f64 = 12.0;
pub(super) const SMALL: f64 = 10.5;
/// The longest label in ems, which is about 70 characters.
const MAX_LABEL: f64 = 40.0;

pub(super) static FACE: LazyLock<FontRef<'static>> =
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

/// Each character's width in ems. One that the font lacks gets a full em, as a Chinese one needs.
fn advances(text: &str) -> Vec<f64> {
    let glyphs = FACE.charmap();
    let metrics = FACE.glyph_metrics(Size::new(1.0), LocationRef::default());
    let advance = |symbol: char| metrics.advance_width(glyphs.map(symbol)?);
    text.chars().map(|symbol| advance(symbol).map_or(1.0, f64::from)).collect()
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    advances(text).iter().sum::<f64>() * size
}

pub(super) fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

/// Shortens a user's name, and wraps it to `max_width` at the size of ordinary text.
pub(super) fn lines(name: &str, max_width: f64) -> Vec<String> {
    wrap(&shortened(name, MAX_LABEL), |line| width(line, TEXT) <= max_width)
}

/// Shortens a user's name for drawing on one line.
pub(super) fn label(name: &str) -> String {
    shortened(name, MAX_LABEL)
}

/// Shortens a name to `ems` by cutting out its middle, since names differ most at their ends.
pub(super) fn shortened(name: &str, ems: f64) -> String {
    let name = printable(name);
    let advances = advances(&name);
    let whole: f64 = advances.iter().sum();
    if whole <= ems {
        return name;
    }
    // The ellipsis takes one em.
    let kept = ems - 1.0;
    let mut before = 0.0;
    let (mut head, mut tail) = (String::new(), String::new());
    for (symbol, advance) in name.chars().zip(advances) {
        if before + advance <= kept * 0.3 {
            head.push(symbol);
        } else if before >= whole - kept * 0.7 {
            tail.push(symbol);
        }
        before += advance;
    }
    format!("{head}…{tail}")
}
