//! Writes a drawing as a PDF of one page, at its size on paper.

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};

use super::canvas::{BAND_OPACITY, Canvas, Fill, Point, Shape, Text};
use super::font;
use super::palette::Colour;
use super::pdf_font::{EmbeddedFont, deflate};
use super::print_area::POINTS_PER_UNIT;
use super::svg::round;

const FONT: Name<'_> = Name(b"F");
const TRANSLUCENT: Name<'_> = Name(b"B");

pub(super) fn render(canvas: &Canvas) -> Vec<u8> {
    let ((left, top), (width, height)) = canvas.frame();
    let mut content = Content::new();
    let mut font = EmbeddedFont::default();
    // The drawing's y runs down, and a page's up.
    let placing =
        [1.0, 0.0, 0.0, -1.0, -left, top + height].map(|one| (one * POINTS_PER_UNIT) as f32);
    content.transform(placing).set_line_join(LineJoinStyle::RoundJoin);
    for shape in &canvas.shapes {
        content.save_state();
        draw(&mut content, shape, &mut font);
        content.restore_state();
    }

    let mut pdf = Pdf::new();
    let mut next = Ref::new(1);
    // Later versions make pdfLaTeX warn.
    pdf.set_version(1, 4);
    let [catalogue, pages, page_id, stream, translucent] = [(); 5].map(|()| next.bump());
    let font = font.write(&mut pdf, &mut next);
    pdf.catalog(catalogue).pages(pages);
    pdf.pages(pages).kids([page_id]).count(1);
    let [width, height] = [width, height].map(|length| (length * POINTS_PER_UNIT) as f32);
    let mut page = pdf.page(page_id);
    page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(stream);
    let mut resources = page.resources();
    resources.fonts().pair(FONT, font);
    resources.ext_g_states().pair(TRANSLUCENT, translucent);
    resources.finish();
    page.finish();
    pdf.ext_graphics(translucent).non_stroking_alpha(BAND_OPACITY as f32);
    pdf.stream(stream, &deflate(&content.finish())).filter(Filter::FlateDecode);
    pdf.finish()
}

fn draw(content: &mut Content, shape: &Shape, font: &mut EmbeddedFont) {
    match shape {
        &Shape::Text((x, y), ref text, Text { anchor, size, colour, is_vertical }) => {
            let before = anchor * font::width(text, size);
            let matrix = if is_vertical {
                [0.0, -1.0, -1.0, 0.0, x, y + before]
            } else {
                [1.0, 0.0, 0.0, -1.0, x - before, y]
            };
            fill_with(content, colour).begin_text().set_font(FONT, size as f32);
            content.set_text_matrix(matrix.map(short)).show(Str(&font.encode(text))).end_text();
        }
        Shape::Lines(lines, pen) => {
            stroke_with(content, pen.colour, pen.width);
            content.set_dash_pattern(pen.dashes.iter().copied().map(short), 0.0);
            for line in lines {
                trace(content, line);
            }
            content.stroke();
        }
        Shape::Area(outline, colour, fill) => {
            if *fill == Fill::Translucent {
                content.set_parameters(TRANSLUCENT);
            }
            trace(fill_with(content, *colour), outline);
            content.fill_nonzero();
        }
        // PDF has no circles, but a line of no length has its round caps.
        &Shape::Circle(centre, radius, colour) => {
            stroke_with(content, colour, 2.0 * radius).set_line_cap(LineCapStyle::RoundCap);
            trace(content, &[centre, centre]);
            content.stroke();
        }
    }
}

fn trace(content: &mut Content, points: &[Point]) {
    for (at, &(x, y)) in points.iter().enumerate() {
        let step = if at == 0 { Content::move_to } else { Content::line_to };
        step(content, short(x), short(y));
    }
}

fn short(length: f64) -> f32 {
    round(length) as f32
}

fn shares(colour: Colour) -> [f32; 3] {
    colour.channels().map(|channel| (channel / 255.0) as f32)
}

fn fill_with(content: &mut Content, colour: Colour) -> &mut Content {
    let [red, green, blue] = shares(colour);
    content.set_fill_rgb(red, green, blue)
}

fn stroke_with(content: &mut Content, colour: Colour, width: f64) -> &mut Content {
    let [red, green, blue] = shares(colour);
    content.set_stroke_rgb(red, green, blue).set_line_width(width as f32)
}
