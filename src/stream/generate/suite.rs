//! The named streams of the Adaptive Random Forest paper (Gomes et al., 2017).

pub(crate) const NAMES: [&str; 10] =
    ["led-a", "led-g", "sea-a", "sea-g", "agr-a", "agr-g", "rtg", "rbf-m", "rbf-f", "hyper"];

pub(crate) const CITATION: &str = "Gomes et al. (2017), Adaptive random forests for evolving data \
                                   stream classification, doi:10.1007/s10994-017-5642-8";

const ROWS: usize = 1_000_000;
const ABRUPT_WIDTH: usize = 50;
const GRADUAL_WIDTH: usize = 50_000;

/// The text of the spec that a name stands for.
pub(super) fn spec(name: &str) -> Option<String> {
    let swapped = [1, 3, 5, 7].map(|count| format!("swapped={count}"));
    let functions = [1, 2, 1, 4].map(|function| format!("functions=[{function}]"));
    let rbf = |speed| format!("rbf(rows={ROWS}, classes=5, assign=random, speed={speed})");
    Some(match name {
        "led-a" => chain("led", swapped, ABRUPT_WIDTH),
        "led-g" => chain("led", swapped, GRADUAL_WIDTH),
        "sea-a" => chain("sea", functions, ABRUPT_WIDTH),
        "sea-g" => chain("sea", functions, GRADUAL_WIDTH),
        "agr-a" => chain("agrawal", functions, ABRUPT_WIDTH),
        "agr-g" => chain("agrawal", functions, GRADUAL_WIDTH),
        "rtg" => format!("random_tree(rows={ROWS})"),
        "rbf-m" => rbf(0.0001),
        "rbf-f" => rbf(0.001),
        "hyper" => format!("hyperplane(rows={ROWS}, drifting=10, speed=0.001, reversal_rows=1)"),
        _ => return None,
    })
}

fn chain(generator: &str, concepts: [String; 4], width: usize) -> String {
    let parts = concepts.map(|concept| format!("{generator}(rows={}, {concept})", ROWS / 4));
    format!("chain(parts=[{}], drift=sigmoid, width={width})", parts.join(", "))
}

/// Replaces each of the suite's names in a spec's text by the spec that it stands for.
pub(super) fn expand(text: &str) -> String {
    let ends_word = |symbol: char| "()[],= ".contains(symbol);
    let expanded = text.split_inclusive(ends_word).map(|piece| {
        let word = piece.trim_end_matches(ends_word);
        spec(word).map_or_else(|| piece.to_owned(), |spec| spec + &piece[word.len()..])
    });
    expanded.collect()
}
