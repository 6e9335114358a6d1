//! The conclusions of the statistical tests, in plain sentences.

use super::measure::significant;
use super::ranking::Ranking;
use super::scores::Scores;
use super::words::{list, list_in_full};
use crate::plan::Implementation;
use crate::stats::{Adjusted, MAX_ALL_PAIRS, Pair, Posterior, RankTests, Untestable};
use crate::words::counted;

/// A sentence names the pairs of this many methods. The table of tests has the others.
const MAX_NAMED_METHODS: usize = 4;

pub(super) const INFINITE_F: &str = "Every dataset ranks the methods alike, so Iman and Davenport's F is infinite and has no p-value.";

pub(super) fn reason(untestable: Untestable) -> &'static str {
    match untestable {
        Untestable::NoScores => "There is nothing to rank: no methods share a dataset with scores.",
        Untestable::OneMethod => "Only one method is ranked, so there is nothing to test.",
        Untestable::OneDataset => {
            "With one dataset there is no Friedman test, nor any other: the tests take datasets as \
             their evidence, not seeds. The ranks describe this dataset alone."
        }
        Untestable::TwoMethods => {
            "With two methods, the Friedman and Nemenyi tests add nothing: Wilcoxon's is the one \
             to read."
        }
        Untestable::AllTied => "All methods tie on every dataset, so there is nothing to test.",
    }
}

/// The conclusions about a ranking: first the omnibus test, then the pairwise tests.
pub(super) fn findings(ranking: &Ranking) -> Vec<String> {
    let mut sentences = Vec::new();
    match &ranking.comparison.rank_tests {
        Ok(tests) => {
            sentences.extend([best_rank(ranking), omnibus(ranking, tests)]);
            if ranking.allows_differences() {
                sentences.push(nemenyi(ranking, tests));
                sentences.extend(holm(ranking));
            }
        }
        Err(why @ Untestable::TwoMethods) => {
            sentences.extend([head_to_head(ranking), reason(*why).into()])
        }
        Err(why @ Untestable::OneDataset) => {
            return vec![single_dataset_winner(ranking), reason(*why).into()];
        }
        Err(why) => return vec![reason(*why).into()],
    }
    if ranking.comparison.pairs.is_empty() {
        sentences.push(format!(
            "With more than {MAX_ALL_PAIRS} methods, single pairs are tested only against a named \
             control."
        ));
    } else {
        sentences.extend(wilcoxon(ranking));
        sentences.push(bayes(ranking));
    }
    sentences.push("A test that does not separate two methods does not show them equal.".into());
    sentences
}

fn p_value(p: f64) -> String {
    if p < 1e-300 { "p < 1e-300".to_owned() } else { format!("p = {}", significant(p)) }
}

/// The methods that share the best mean rank.
fn leaders(ranking: &Ranking) -> Vec<&str> {
    let best = ranking.ranks.mean(ranking.order[0]);
    let leaders = ranking.order.iter().take_while(|&&column| ranking.ranks.mean(column) == best);
    leaders.map(|&column| ranking.name(column)).collect()
}

fn best_rank(ranking: &Ranking) -> String {
    let leaders = leaders(ranking);
    format!(
        "{} {} the best mean rank, {:.2}, among {} methods on {} datasets.",
        list(&leaders),
        if leaders.len() == 1 { "has" } else { "share" },
        ranking.ranks.mean(ranking.order[0]),
        ranking.methods.len(),
        ranking.streams.len(),
    )
}

/// Names the best method on the only stream, and compares its lead with the standard deviation
/// over the seeds or copies.
fn single_dataset_winner(ranking: &Ranking) -> String {
    let leaders = leaders(ranking);
    if leaders.len() > 1 {
        return format!("{} tie for first place.", list(leaders));
    }
    let top = [ranking.order[0], ranking.order[1]];
    let cells = top.map(|column| ranking.first_stream_scores(column));
    let [first, second] = cells.each_ref().map(|cell| cell.mean().unwrap_or(0.0));
    let margin = (first - second).abs();
    let measure = &ranking.scores.measure;
    let noise = cells.iter().filter_map(|cell| cell.std_dev()).fold(0.0, f64::max);
    let [first, second] = top.map(|column| ranking.name(column));
    let lead = format!("{first} is first, {} ahead of {second}.", measure.amount(margin));
    if margin >= noise {
        return lead;
    }
    format!(
        "{lead} That is less than the standard deviation over {}, {}.",
        ranking.first_stream_repeats(),
        measure.amount(noise)
    )
}

fn head_to_head(ranking: &Ranking) -> String {
    let Pair { a, b, record: [wins, ties, losses], .. } = ranking.comparison.pairs[0];
    let (a, b) = (ranking.name(a), ranking.name(b));
    let wins = counted(wins, "dataset");
    format!("Against {b}, {a} wins on {wins}, ties on {ties} and loses on {losses}.")
}

fn omnibus(ranking: &Ranking, tests: &RankTests) -> String {
    let RankTests { friedman, freedom: (first, second), .. } = tests;
    let chi_square = format!("χ²({first}) = {:.2}, {}", friedman.statistic, p_value(friedman.p));
    let f = tests.iman_davenport.map_or(INFINITE_F.to_owned(), |f| {
        format!("Iman-Davenport: F({first}, {second}) = {:.2}, {}.", f.statistic, p_value(f.p))
    });
    let verdict = match ranking.rejections(tests) {
        [true, true] => "the methods differ",
        [false, false] => "no difference among the methods is shown, so no pair is separated",
        _ => "only one of the two finds a difference, so none is shown and no pair is separated",
    };
    format!("Friedman: {chi_square}. {f} At α = {}, {verdict}.", ranking.alpha)
}

/// Says from which methods a test separates the control, as in "separates A only from B".
fn separation(ranking: &Ranking, control: usize, test: fn(&Pair) -> Option<Adjusted>) -> String {
    let (apart, together): (Vec<&Pair>, Vec<&Pair>) =
        ranking.main_pairs().partition(|pair| ranking.separates(test(pair)));
    let names = |pairs: &[&Pair]| list(pairs.iter().map(|pair| ranking.name(pair.b)));
    let from = match (apart.len(), together.len()) {
        (0, _) => "from no other method".to_owned(),
        (all, 0) => format!("from all {all} other methods"),
        (more, fewer) if more > fewer + 2 => format!("from all but {}", names(&together)),
        _ => format!("only from {}", names(&apart)),
    };
    format!("separates {} {from}", ranking.name(control))
}

/// Lists pairs by their first method, as in "A from B and C; B from C". `link` joins the two sides.
fn list_pairs(ranking: &Ranking, pairs: &[&Pair], link: &str) -> String {
    let mut groups = pairs.chunk_by(|one, next| one.a == next.a);
    let clause = |group: &[&Pair]| {
        let others = list(group.iter().map(|pair| ranking.name(pair.b)));
        format!("{} {link} {others}", ranking.name(group[0].a))
    };
    let mut clauses = Vec::from_iter(groups.by_ref().take(MAX_NAMED_METHODS).map(clause));
    let rest = groups.flatten().count();
    clauses.extend((rest > 0).then(|| format!("and {}", counted(rest, "more pair"))));
    clauses.join("; ")
}

/// Says which pairs a test of all the pairs separates. It begins with any control's.
fn separated_pairs(ranking: &Ranking, test: fn(&Pair) -> Option<Adjusted>) -> String {
    let pairs = &ranking.comparison.pairs;
    let apart = Vec::from_iter(pairs.iter().filter(|pair| ranking.separates(test(pair))));
    let count = format!("separates {} of {} pairs", apart.len(), pairs.len());
    match ranking.control {
        Some(control) => format!("{}. In all it {count}.", separation(ranking, control, test)),
        None if apart.is_empty() => "separates no pair.".to_owned(),
        None => format!("{count}: {}.", list_pairs(ranking, &apart, "from")),
    }
}

fn nemenyi(ranking: &Ranking, tests: &RankTests) -> String {
    let critical = tests.critical_difference;
    let outcome = if critical > (ranking.methods.len() - 1) as f64 {
        "can never reject: no two mean ranks can be that far apart. It needs more datasets.".into()
    } else if ranking.comparison.pairs.is_empty() {
        "separates any two methods whose mean ranks are further apart than that.".into()
    } else {
        separated_pairs(ranking, |pair| pair.nemenyi)
    };
    format!("Nemenyi's test, with a critical difference of {critical:.2}, {outcome}")
}

fn holm(ranking: &Ranking) -> Option<String> {
    let outcome = separation(ranking, ranking.control?, |pair| pair.holm);
    Some(format!("Holm's test against a control {outcome}."))
}

fn wilcoxon(ranking: &Ranking) -> Option<String> {
    let pairs = &ranking.comparison.pairs;
    let datasets = ranking.streams.len();
    let name = match pairs.len() {
        1 => "Wilcoxon's signed-rank test".to_owned(),
        pairs => format!("Wilcoxon's signed-rank test with Holm's correction for {pairs} pairs"),
    };
    if let Some(needed) = ranking.needed_by_wilcoxon() {
        return Some(format!(
            "With {datasets} datasets, {name} can never reject, whatever the scores. It needs {needed}."
        ));
    }
    Some(match &pairs[..] {
        [Pair { wilcoxon: test, .. }] => {
            let verdict =
                if ranking.separates(Some(*test)) { "separates" } else { "does not separate" };
            let (statistic, p) = (test.statistic, p_value(test.p));
            let alpha = ranking.alpha;
            format!("{name} {verdict} the two at α = {alpha}: W = {statistic}, {p}.")
        }
        _ if !ranking.allows_differences() => return None,
        _ => format!("{name} {}", separated_pairs(ranking, |pair| Some(pair.wilcoxon))),
    })
}

fn bayes(ranking: &Ranking) -> String {
    const NAME: &str = "the Bayesian signed-rank test";
    const CLAIMS: [&str; 3] = ["is better than", "is practically equivalent to", "is worse than"];
    let datasets = ranking.streams.len();
    let needed = ranking.fewest_for_bayes();
    if datasets < needed {
        return format!("{datasets} datasets are too few for {NAME}. It needs {needed}.");
    }
    // There is a group of pairs for each claim, and a last group for the undecided ones.
    let mut groups = [const { Vec::new() }; 4];
    for pair in ranking.main_pairs() {
        let Some(claims) = ranking.bayesian_claims(pair) else {
            return format!("With so many pairs, {NAME} runs only against a named control.");
        };
        groups[claims.iter().position(|&holds| holds).unwrap_or(CLAIMS.len())].push(pair);
    }
    let made = CLAIMS.iter().zip(&groups).filter(|(_, pairs)| !pairs.is_empty());
    let made = Vec::from_iter(made.map(|(claim, pairs)| list_pairs(ranking, pairs, claim)));
    let sure = format!("is {}% sure that", ((1.0 - ranking.alpha) * 1e8).round() / 1e6);
    let mut outcome = format!("{sure} {}", made.join(&format!(". It {sure} ")));
    match groups[CLAIMS.len()].len() {
        _ if made.is_empty() => outcome = "decides no pair".to_owned(),
        0 => {}
        undecided => outcome += &format!(". It leaves {} undecided", counted(undecided, "pair")),
    }
    let rope = ranking.scores.measure.amount(ranking.rope);
    let is_sure = |it: Posterior| it.better.max(it.worse) >= 1.0 - ranking.alpha;
    if groups[CLAIMS.len()].iter().any(|pair| ranking.posterior(pair).is_some_and(is_sure)) {
        outcome += ", as a difference counts only where another test separates the pair too";
    }
    format!("Counting differences of up to {rope} as none, {NAME} {outcome}.")
}

/// Names each group of datasets that counts once.
pub(super) fn copies(ranking: &Ranking) -> Vec<String> {
    let name = |&d: &usize| &ranking.scores.datasets[d];
    let groups = ranking.streams.iter().filter(|copies| copies.len() > 1);
    let groups = Vec::from_iter(groups.map(|copies| list(copies.iter().map(name))));
    let rule = "once in the means, the mean ranks and the tests, as the mean of";
    match &groups[..] {
        [] => Vec::new(),
        [only] => vec![format!("{only} are copies of one stream. They count {rule} their scores.")],
        _ => vec![
            format!("Copies of one stream count {rule} their scores."),
            format!("The copies are {}.", list_in_full(groups.iter().map(|it| format!("({it})")))),
        ],
    }
}

/// Says which method is which, where costs are those of mixed implementations.
pub(super) fn implementations(scores: &Scores) -> Option<String> {
    let kinds = [
        (Implementation::Python, "In Python, wholly or in part"),
        (Implementation::External, "External programs, timed with their start and reading"),
        (Implementation::BuiltIn, "Compiled and built-in"),
    ];
    let sentence = |(kind, words)| {
        let all = scores.methods.iter().zip(&scores.implementations);
        let names = list(all.filter(|(_, own)| **own == Some(kind)).map(|(name, _)| name));
        (!names.is_empty()).then(|| format!(" {words}: {names}."))
    };
    let sentences = String::from_iter(kinds.into_iter().filter_map(sentence));
    scores
        .mixes_implementations()
        .then(|| format!("Costs depend on the implementation.{sentences}"))
}

/// Which costs are whose, which datasets count once, what the ranking left out and why, and which
/// means lack some of their seeds.
pub(super) fn notes(ranking: &Ranking) -> Vec<String> {
    let scores = &ranking.scores;
    let lacks = |d: usize, m: usize| scores.cells[d][m].values.is_empty();
    let (datasets, methods) = (0..scores.datasets.len(), 0..scores.methods.len());
    let mut notes = Vec::from_iter(implementations(scores));
    notes.extend(copies(ranking));
    if !ranking.methods.is_empty() {
        for m in ranking.methods_left_out() {
            let without =
                list(datasets.clone().filter(|&d| lacks(d, m)).map(|d| &scores.datasets[d]));
            let method = &scores.methods[m];
            notes.push(format!(
                "{method} is left out of the ranking: it has no score on {without}."
            ));
        }
        for d in ranking.datasets_left_out() {
            let without = ranking.methods.iter().filter(|&&m| lacks(d, m));
            let without = list(without.map(|&m| &scores.methods[m]));
            let dataset = &scores.datasets[d];
            notes.push(format!(
                "{dataset} is left out of the ranking: it has no score from {without}."
            ));
        }
    }
    let cells = datasets.flat_map(|d| methods.clone().map(move |m| (d, m, &scores.cells[d][m])));
    let partial = list(cells.filter(|(.., cell)| cell.is_partial()).map(|(d, m, cell)| {
        let (have, wanted) = (cell.values.len(), cell.seeds_wanted());
        format!("{} on {} ({have} of {wanted})", scores.methods[m], scores.datasets[d])
    }));
    if !partial.is_empty() {
        notes.push(format!("† marks a mean over only some of the seeds: {partial}."));
    }
    notes
}
