//! Embeds the subset of the bundled font that one PDF uses, as publishers require. The text stays
//! searchable.

use std::collections::BTreeMap;
use std::io::Read;

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str};
use skrifa::instance::{LocationRef, Size};
use skrifa::{GlyphId, MetadataProvider};
use subsetter::GlyphRemapper;

use super::font::FACE;
use crate::checksum;

const IDENTITY: SystemInfo<'_> =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
/// PDF measures a font in thousandths of an em.
const EM: f32 = 1000.0;

pub(super) struct EmbeddedFont {
    glyphs: GlyphRemapper,
    /// The letter that each glyph of the subset stands for.
    letters: BTreeMap<u16, char>,
}

impl Default for EmbeddedFont {
    fn default() -> Self {
        Self { glyphs: GlyphRemapper::new(), letters: BTreeMap::new() }
    }
}

impl EmbeddedFont {
    /// The bytes that show the text. A letter that the font lacks is glyph 0, a box.
    pub(super) fn encode(&mut self, text: &str) -> Vec<u8> {
        let glyphs = FACE.charmap();
        let encode = |letter| {
            let Some(glyph) = glyphs.map(letter) else { return [0; 2] };
            let number = self.glyphs.remap(glyph.to_u32() as u16);
            self.letters.insert(number, letter);
            number.to_be_bytes()
        };
        text.chars().flat_map(encode).collect()
    }

    pub(super) fn write(&self, pdf: &mut Pdf, next: &mut Ref) -> Ref {
        let [font, glyphs, descriptor, file, to_text] = [(); 5].map(|()| next.bump());
        let subset = subsetter::subset(dejavu::sans::regular(), 0, &self.glyphs);
        let subset = subset.expect("the bundled font is valid");
        // Different subsets in one paper must have different tags of six capitals.
        let tag =
            checksum::of_bytes(&subset).into_bytes().into_iter().map(|digit| b'A' + digit % 26);
        let name: Vec<u8> = tag.take(6).chain(*b"+DejaVuSans").collect();
        let name = Name(&name);
        let size = Size::new(EM);
        let location = LocationRef::default();

        pdf.type0_font(font)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(to_text);
        let mut cid = pdf.cid_font(glyphs);
        cid.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY);
        cid.font_descriptor(descriptor).cid_to_gid_map_predefined(Name(b"Identity"));
        let advances = FACE.glyph_metrics(size, location);
        let advance = |glyph| advances.advance_width(GlyphId::from(glyph)).unwrap_or(EM);
        cid.widths().consecutive(0, self.glyphs.remapped_gids().map(advance));
        cid.finish();

        let metrics = FACE.metrics(size, location);
        let bounds = metrics.bounds.unwrap_or_default();
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
            .italic_angle(0.0)
            .ascent(metrics.ascent)
            .descent(metrics.descent)
            .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
            .stem_v(0.0)
            .font_file2(file);
        let length = (Name(b"Length1"), subset.len() as i32);
        pdf.stream(file, &deflate(&subset)).filter(Filter::FlateDecode).pair(length.0, length.1);

        let mut map = UnicodeCmap::new(Name(b"Letters"), IDENTITY);
        for (&number, &letter) in &self.letters {
            map.pair(number, letter);
        }
        pdf.stream(to_text, &map.finish());
        font
    }
}

pub(super) fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::read::ZlibEncoder::new(bytes, Default::default());
    let mut packed = vec![];
    packer.read_to_end(&mut packed).expect("memory can be read");
    packed
}
