//! The bars of a critical-difference diagram. A bar is solid only across the lines of its own methods.

use super::canvas::{Canvas, Pen};
use super::palette::{GREY, INK};

const ROW: f64 = 7.0;
const PASSING: Pen = Pen { colour: GREY, width: 0.8, dashes: &[2.0, 2.0] };

/// Splits a group's rising places into stretches of neighbours.
pub(super) fn stretches(group: &[usize]) -> impl Iterator<Item = &[usize]> {
    group.chunk_by(|place, next| place + 1 == *next)
}

/// Draws each group's bar in a row of its own, from `top` down. The methods' `lines` are at least
/// `spacing` apart. A dotted bar marks each of its methods.
pub(super) fn draw(
    canvas: &mut Canvas,
    groups: &[Vec<usize>],
    lines: &[f64],
    top: f64,
    spacing: f64,
    are_dotted: bool,
) {
    let ends = |places: &[usize]| (lines[places[0]], lines[places[places.len() - 1]]);
    let overhang = spacing / 3.0;
    for (row, group) in groups.iter().enumerate() {
        let (left, right) = ends(group);
        let y = top + ROW * row as f64;
        if stretches(group).count() > 1 {
            canvas.line(&[(left, y), (right, y)], PASSING);
        }
        let solid = stretches(group).map(ends);
        let solid = solid.map(|(left, right)| [(left - overhang, y), (right + overhang, y)]);
        canvas.lines(solid, Pen::solid(INK, if are_dotted { 2.0 } else { 3.0 }));
        if are_dotted {
            for &place in group {
                canvas.circle((lines[place], y), 0.45 * spacing, INK);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::figure::canvas::Shape;

    #[test]
    fn a_bar_is_solid_across_no_line_outside_its_group() {
        let lines = [0.0, 6.0, 12.0, 18.0, 60.0];
        for group in [vec![0, 1, 3], vec![1, 2], vec![0, 4]] {
            let mut canvas = Canvas::default();
            draw(&mut canvas, std::slice::from_ref(&group), &lines, 0.0, 6.0, true);
            let covers = |shape: &Shape, x: f64| match shape {
                Shape::Lines(pieces, pen) if pen.dashes.is_empty() => {
                    pieces.iter().any(|piece| (piece[0].0..=piece[1].0).contains(&x))
                }
                &Shape::Circle((centre, _), radius, _) => (centre - x).abs() <= radius,
                _ => false,
            };
            let is_covered = |&at: &usize| canvas.shapes.iter().any(|it| covers(it, lines[at]));
            assert_eq!(Vec::from_iter((0..5).filter(is_covered)), group);
        }
    }
}
