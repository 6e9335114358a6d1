//! The conclusions of the statistical tests, in plain sentences.

use super::measure::significant;
use super::ranking::Ranking;
use super::words::list;
use crate::stats::{self, Adjusted, Pair, Posterior, RankTests, Untestable};
use crate::words::counted;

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
            if rejections(ranking, tests) != [false; 2] {
                sentences.extend([nemenyi(ranking, tests), holm(ranking)]);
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
    sentences.push(wilcoxon(ranking));
    sentences.extend(bayes(ranking));
    sentences.push("A test that does not separate two methods does not show them equal.".into());
    sentences
}

/// Whether Friedman's test rejects, and whether Iman and Davenport's does. Where the second test is
/// undefined, the first stands in for it.
pub(super) fn rejections(ranking: &Ranking, tests: &RankTests) -> [bool; 2] {
    [tests.friedman, tests.iman_davenport.unwrap_or(tests.friedman)]
        .map(|test| test.p <= ranking.alpha)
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
        ranking.datasets.len(),
    )
}

/// Names the best method on the only dataset, and compares its lead with the standard deviation
/// over seeds.
fn single_dataset_winner(ranking: &Ranking) -> String {
    let leaders = leaders(ranking);
    if leaders.len() > 1 {
        return format!("{} tie for first place.", list(leaders));
    }
    let top = [ranking.order[0], ranking.order[1]];
    let row = &ranking.scores.cells[ranking.datasets[0]];
    let cells = top.map(|column| &row[ranking.methods[column]]);
    let [first, second] = cells.map(|cell| cell.mean().unwrap_or(0.0));
    let margin = (first - second).abs();
    let measure = &ranking.scores.measure;
    let noise = cells.iter().filter_map(|cell| cell.std_dev()).fold(0.0, f64::max);
    let [first, second] = top.map(|column| ranking.name(column));
    let lead = format!("{first} is first, {} ahead of {second}.", measure.amount(margin));
    if margin >= noise {
        return lead;
    }
    format!(
        "{lead} That is less than the standard deviation over seeds, {}.",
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
    let verdict = match rejections(ranking, tests) {
        [true, true] => "the methods differ",
        [false, false] => {
            "no difference among the methods is shown, so the Nemenyi and Holm tests are not warranted"
        }
        _ => "only one of the two finds a difference, so take what follows as tentative",
    };
    format!("Friedman: {chi_square}. {f} At α = {}, {verdict}.", ranking.alpha)
}

/// Says which methods a test separates from the control, as in "separates A only from B".
fn separation(ranking: &Ranking, test: fn(&Pair) -> Option<Adjusted>) -> String {
    let (apart, together): (Vec<&Pair>, Vec<&Pair>) =
        ranking.against_control().partition(|pair| rejects(ranking, test(pair)));
    let names = |pairs: &[&Pair]| list(pairs.iter().map(|pair| ranking.name(pair.b)));
    let from = match (apart.len(), together.len()) {
        (0, _) => "from no other method".to_owned(),
        (all, 0) => format!("from all {all} other methods"),
        (more, fewer) if more > fewer + 2 => format!("from all but {}", names(&together)),
        _ => format!("only from {}", names(&apart)),
    };
    format!("separates {} {from}", ranking.name(ranking.control))
}

fn rejects(ranking: &Ranking, test: Option<Adjusted>) -> bool {
    test.is_some_and(|test| test.p_adjusted <= ranking.alpha)
}

fn count_separated(ranking: &Ranking, test: fn(&Pair) -> Option<Adjusted>) -> String {
    let pairs = &ranking.comparison.pairs;
    let apart = pairs.iter().filter(|pair| rejects(ranking, test(pair))).count();
    format!("{}. In all it separates {apart} of {} pairs.", separation(ranking, test), pairs.len())
}

fn nemenyi(ranking: &Ranking, tests: &RankTests) -> String {
    let critical = tests.critical_difference;
    let outcome = if critical > (ranking.methods.len() - 1) as f64 {
        "can never reject: no two mean ranks can be that far apart. It needs more datasets.".into()
    } else {
        count_separated(ranking, |pair| pair.nemenyi)
    };
    format!("Nemenyi's test, with a critical difference of {critical:.2}, {outcome}")
}

fn holm(ranking: &Ranking) -> String {
    let holm = format!("Holm's test against a control {}.", separation(ranking, |pair| pair.holm));
    if ranking.control_is_named {
        return holm;
    }
    format!("{holm} The control was picked for its rank, not beforehand, which flatters it.")
}

fn wilcoxon(ranking: &Ranking) -> String {
    let pairs = &ranking.comparison.pairs;
    let datasets = ranking.datasets.len();
    let needed = stats::datasets_to_reject(pairs.len(), ranking.alpha);
    let name = match pairs.len() {
        1 => "Wilcoxon's signed-rank test".to_owned(),
        pairs => format!("Wilcoxon's signed-rank test with Holm's correction for {pairs} pairs"),
    };
    match &pairs[..] {
        _ if datasets < needed => format!(
            "With {datasets} datasets, {name} can never reject, whatever the scores. It needs {needed}."
        ),
        [Pair { wilcoxon: test, .. }] => {
            let verdict =
                if rejects(ranking, Some(*test)) { "separates" } else { "does not separate" };
            let (statistic, p) = (test.statistic, p_value(test.p));
            let alpha = ranking.alpha;
            format!("{name} {verdict} the two at α = {alpha}: W = {statistic}, {p}.")
        }
        _ => format!("{name} {}", count_separated(ranking, |pair| Some(pair.wilcoxon))),
    }
}

fn bayes(ranking: &Ranking) -> Option<String> {
    const CLAIMS: [&str; 3] = ["better than", "practically equivalent to", "worse than"];
    let sure = 1.0 - ranking.alpha;
    // There is a group of methods for each claim, and a last group for the undecided ones.
    let mut groups = [const { Vec::new() }; 4];
    for pair in ranking.against_control() {
        let Posterior { better, equivalent, worse } = ranking.posterior(pair)?;
        let claim = [better, equivalent, worse].iter().position(|&chance| chance >= sure);
        groups[claim.unwrap_or(CLAIMS.len())].push(ranking.name(pair.b));
    }
    let made = CLAIMS.iter().zip(&groups).filter(|(_, methods)| !methods.is_empty());
    let made: Vec<String> =
        made.map(|(claim, methods)| format!("{claim} {}", list(methods))).collect();
    let control = ranking.name(ranking.control);
    let undecided = list(&groups[CLAIMS.len()]);
    let sure = format!("{}% sure", (sure * 1e8).round() / 1e6);
    let outcome = match (made.join("; "), &*undecided) {
        (made, _) if made.is_empty() => format!("is not {sure} of anything about {control}"),
        (made, "") => format!("is {sure} that {control} is {made}"),
        (made, _) => format!("is {sure} that {control} is {made}. It leaves {undecided} undecided"),
    };
    let rope = ranking.scores.measure.amount(ranking.rope);
    // This test is 95% sure after two wins out of two, which chance gives one time in four.
    let has_few_datasets = ranking.datasets.len() < stats::datasets_to_reject(1, ranking.alpha);
    let caveat =
        if has_few_datasets { " With so few datasets this test is overconfident." } else { "" };
    Some(format!(
        "Counting differences of up to {rope} as none, the Bayesian signed-rank test {outcome}.{caveat}"
    ))
}

/// What the ranking left out and why, and which means lack some of their seeds.
pub(super) fn omissions(ranking: &Ranking) -> Vec<String> {
    let scores = &ranking.scores;
    let lacks = |d: usize, m: usize| scores.cells[d][m].values.is_empty();
    let (datasets, methods) = (0..scores.datasets.len(), 0..scores.methods.len());
    let mut notes = Vec::new();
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
