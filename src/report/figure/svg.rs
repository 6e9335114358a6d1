//! Writes a drawing as SVG, in which text stays text.

use super::canvas::{BAND_OPACITY, Canvas, Fill, Pen, Point, Shape, Text};
use super::font::{FAMILIES, TEXT};
use super::palette::{INK, WHITE};
use crate::report::words::markup;

pub(super) fn render(canvas: &Canvas, description: &str) -> String {
    let ((left, top), (width, height)) = canvas.frame();
    let size = format!("width=\"{width}\" height=\"{height}\"");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} viewBox=\"{left} {top} {width} {height}\" \
         font-family=\"{FAMILIES}\" font-size=\"{TEXT}\" fill=\"{INK}\" stroke-linejoin=\"round\" \
         role=\"img\">\n<desc>{}</desc>\n<rect x=\"{left}\" y=\"{top}\" {size} fill=\"{WHITE}\"/>\n\
         {}</svg>\n",
        markup(description),
        canvas.shapes.iter().map(element).collect::<String>(),
    )
}

fn element(shape: &Shape) -> String {
    match shape {
        Shape::Text(point, words, style) => text(*point, words, *style),
        Shape::Lines(lines, Pen { colour, width, dashes }) => {
            let mut paint = format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"");
            if !dashes.is_empty() {
                let dashes: Vec<String> = dashes.iter().map(f64::to_string).collect();
                paint += &format!(" stroke-dasharray=\"{}\"", dashes.join(" "));
            }
            format!(
                "<path d=\"{}\" {paint}/>\n",
                lines.iter().map(|line| path(line)).collect::<String>()
            )
        }
        Shape::Area(outline, colour, fill) => {
            let fill = match fill {
                Fill::Solid => String::new(),
                Fill::Tile => " shape-rendering=\"crispEdges\"".to_owned(),
                Fill::Translucent => format!(" fill-opacity=\"{BAND_OPACITY}\""),
            };
            format!("<path d=\"{}\" fill=\"{colour}\"{fill}/>\n", path(outline))
        }
        &Shape::Circle((x, y), radius, colour) => {
            let [x, y, radius] = [x, y, radius].map(round);
            format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\" fill=\"{colour}\"/>\n")
        }
    }
}

fn text((x, y): Point, words: &str, Text { anchor, size, colour, is_vertical }: Text) -> String {
    let (x, y) = (round(x), round(y));
    let mut tag = if is_vertical {
        format!("<text transform=\"translate({x} {y})rotate(-90)\"")
    } else {
        format!("<text x=\"{x}\" y=\"{y}\"")
    };
    if anchor > 0.0 {
        tag += if anchor < 1.0 { " text-anchor=\"middle\"" } else { " text-anchor=\"end\"" };
    }
    if size != TEXT {
        tag += &format!(" font-size=\"{size}\"");
    }
    if colour != INK {
        tag += &format!(" fill=\"{colour}\"");
    }
    format!("{tag}>{}</text>\n", markup(words))
}

/// The path data of a line. Its steps are relative and rounded to a tenth, which keeps files small.
fn path(line: &[Point]) -> String {
    let points: Vec<Point> = line.iter().map(|&(x, y)| (round(x), round(y))).collect();
    let mut data = points.first().map(|(x, y)| format!("M{x} {y}")).unwrap_or_default();
    let mut command = ' ';
    for pair in points.windows(2) {
        let (next, step) = match (round(pair[1].0 - pair[0].0), round(pair[1].1 - pair[0].1)) {
            (x, 0.0) => ('h', format!("{x}")),
            (0.0, y) => ('v', format!("{y}")),
            (x, y) => ('l', format!("{x} {y}")),
        };
        data.push(if next == command { ' ' } else { next });
        data += &step;
        command = next;
    }
    data.replace(" -", "-")
}

pub(super) fn round(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
