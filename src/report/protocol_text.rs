//! The whole protocol as paragraphs for a paper, which `protocol.tex` holds.

use super::render::latex::{self, Paragraph};
use super::section::Section;
use crate::store::distinct;

/// Renders the sentences on the `evaluation` and on the `data`, with how the sections were ranked
/// and what they left out.
pub(super) fn render(evaluation: Vec<String>, data: Vec<String>, sections: &[Section]) -> String {
    let notes = sections.iter().flat_map(|section| {
        let (title, measure) = (section.subset.title(), &section.ranking.scores.measure);
        let place = if title.is_empty() { title } else { format!(" ({title})") };
        let notes = section.notes();
        let heading = format!("{}{place}:", measure.label);
        (!notes.is_empty()).then(|| [vec![heading], notes].concat())
    });
    latex::paragraphs(&[
        Paragraph { topic: "How the methods were evaluated", sentences: evaluation },
        Paragraph { topic: "Warnings about the data", sentences: data },
        Paragraph { topic: "How the methods were compared", sentences: statistics(sections) },
        Paragraph { topic: "The notes on the tables", sentences: notes.flatten().collect() },
    ])
}

fn statistics(sections: &[Section]) -> Vec<String> {
    let mut sentences = Vec::new();
    for Section { ranking, .. } in sections {
        if ranking.scores.any(|cell| cell.values.len() > 1) {
            sentences.push("A method's score on a dataset is its mean over the seeds.".to_owned());
        }
        sentences.push(
            "The methods are ranked on each dataset, and tied methods share their mean rank."
                .to_owned(),
        );
        let alpha = ranking.alpha;
        if ranking.comparison.rank_tests.is_ok() {
            sentences.push(format!(
                "Among three or more methods, two count as different only if both Friedman's test \
                 and Iman and Davenport's reject at α = {alpha}. The critical-difference diagram \
                 then joins the methods that {} does not separate.",
                ranking.post_hoc_name(),
            ));
            sentences.extend(ranking.control.map(|control| {
                format!("Holm's test compares the others with {}.", ranking.name(control))
            }));
        } else if ranking.comparison.pairs.len() == 1 {
            sentences.push(format!(
                "Two methods alone are compared by Wilcoxon's signed-rank test at α = {alpha}."
            ));
        }
    }
    distinct(sentences.into_iter(), String::clone)
}
