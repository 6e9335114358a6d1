//! The figure that shows a table's ranking.

use super::canvas::MAX_LABELS;
use super::{Figure, critical_difference, dots};
use crate::config::Width;
use crate::report::section::Section;

/// Makes the critical-difference diagram or, with one dataset, a plot of the scores themselves.
pub(in crate::report) fn ranking(section: &Section, width: Width) -> Option<Figure> {
    let ranking = &section.ranking;
    let figure = match &ranking.comparison.rank_tests {
        _ if !(2..=MAX_LABELS).contains(&ranking.methods.len()) => None,
        Ok(tests) => Some(critical_difference::diagram(section, tests, width.into())),
        Err(_) if ranking.streams.len() == 1 => Some(dots::scores(section, width.into())),
        Err(_) => None,
    };
    Some(figure?.stating(section.figure_protocol.clone()))
}
