//! Which way a metric improves, as far as its name tells.
//!
//! The lists hold single words, and phrases without their spaces. A name counts as known only if
//! none of its words could turn its meaning round.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::names::{forms, is_listed, is_number};
use crate::metric::Direction::{self, HigherIsBetter, LowerIsBetter};
use crate::words::words_of;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A score of quality, such as `accuracy`.
    Merit,
    /// An error, whatever word stands before it.
    Loss,
    /// A cost, unless another word makes it something else, as in `survival time`.
    Cost,
    /// A unit of time or memory, or another word for a cost that is too common to be a clue.
    Unit,
    /// A word that makes another quantity of a metric, such as `std`.
    Derived,
    /// A word for a fall in a metric.
    Fall,
    Negation,
    /// A word that changes nothing, such as `test` or `mean`.
    Neutral,
    Unknown,
}

const VOCABULARY: [(Kind, &str); 8] = [
    (
        Kind::Merit,
        "accuracy accuracies acc bacc kappa κ f1 f2 fscore fmeasure fbeta precision recall \
         sensitivity specificity auc auroc auprc aupr roc gmean mcc matthews r2 r² rsquared correct \
         correctly correlation jaccard dice iou miou ndcg bleu rouge throughput speedup likelihood \
         reward tpr tnr truepositive truenegative ppv npv predictivevalue mrr reciprocalrank map ap \
         ari nmi hitrate winrate successrate detectionrate explainedvariance mtfa mtbfa \
         timebetweenfalsealarm pers persec persecond",
    ),
    (
        Kind::Loss,
        "error err loss rmse mse mae mape smape mase rmsle msle rrse rae wape medae nrmse nmse mmce \
         ce ber eer wer brier nll crossentropy perplexity deviance crps ece regret forgetting \
         misclassification misclassified incorrect incorrectly inaccuracy mistake fpr fnr fdr fp fn \
         falsepositive falsenegative falsealarm missrate misseddetection mtd mdr runtime latency \
         latencies ramhour flop cputime walltime trainingtime traintime fittime cpusecond wallsecond \
         detectiondelay alarmdelay recoveryrow recoverytime modelsize modelbyte",
    ),
    (
        Kind::Cost,
        "time timing duration elapsed cost memory mem ram rss footprint delay rank ranking seconds \
         milliseconds bytes treesize",
    ),
    (
        Kind::Unit,
        "s sec second ms msec millis us µs μs ns microsecond nanosecond minute mins h hour byte kb \
         mb gb kib mib gib kilobyte megabyte gigabyte joule kwh energy",
    ),
    (
        Kind::Derived,
        "std sd stdev stddev dev deviation variance var sem stderr standard ci delta diff difference \
         change increase improvement gain saved saving inverse inv minus complement not no non \
         without skill logscore",
    ),
    (Kind::Fall, "drop decrease reduction degradation decay gap"),
    (Kind::Negation, "neg negative negated"),
    (
        Kind::Neutral,
        "score metric measure value result statistic rate ratio percent percentage pct fraction \
         mean avg average median final last best overall total sum cumulative max min peak test \
         testing train training val valid validation eval evaluation holdout heldout outofsample \
         outofbag oob cv fold prequential online window windowed sliding macro micro weighted \
         balanced binary multiclass top ovr ovo samples class classification classified classif regr \
         predictive prediction predict inference fit learning learn update run running execution \
         exec processing computation compute cpu gpu user usercpu wall clock model serialized size \
         node usage used use consumption root square squared absolute abs relative normalized \
         normalised log temporal cohen m t k pr ir area under curve coefficient coef index drift alarm \
         detection recovery per instance row example item epoch step number num n count of the in \
         set taken spent for on at by to all and table method algorithm classifier dataset data stream summary \
         comparison benchmark experiment csv tsv txt timeseries realtime overtime costsensitive",
    ),
];

const MAX_PHRASE: usize = 5;

struct Term {
    text: String,
    kind: Kind,
}

static KINDS: LazyLock<BTreeMap<&str, Kind>> = LazyLock::new(|| {
    let lists = VOCABULARY.iter().map(|&(kind, list)| list.split(' ').map(move |it| (it, kind)));
    lists.flatten().collect()
});

fn known(text: &str) -> Option<Term> {
    let kind = *forms(text).find_map(|form| KINDS.get(form))?;
    Some(Term { text: text.to_owned(), kind })
}

/// Splits a word such as `logloss` into known ones.
fn compound(word: &str) -> Option<Vec<Term>> {
    // Most short words occur inside longer ones by chance.
    let part = |text: &str| {
        let is_usual = is_listed(text, "acc auc roc neg log cpu val avg max run fit top");
        known(text).filter(|_| text.len() > 3 || is_usual)
    };
    if word.len() > 40 {
        return None;
    } else if let Some(whole) = part(word) {
        return Some(vec![whole]);
    }
    word.char_indices().rev().find_map(|(at, _)| {
        let first = part(&word[..at])?;
        Some([first].into_iter().chain(compound(&word[at..])?).collect())
    })
}

fn terms(name: &str) -> Vec<Term> {
    // What follows a ± describes the spread that stands beside each score.
    let name = name.split('±').next().unwrap_or_default().split("+/-").next().unwrap_or_default();
    let words = words_of(&name.replace('/', " per ").replace("'s", "").replace("’s", ""));
    let mut terms = Vec::new();
    let mut rest = &words[..];
    while let [word, ..] = rest {
        // The `s` of `Train (s)` is a unit, and makes no plural.
        let is_phrase = |&length: &usize| match &rest[..length] {
            [.., before, last] => last != "s" || before == "per",
            _ => true,
        };
        let mut lengths = (1..=rest.len().min(MAX_PHRASE)).rev().filter(is_phrase);
        let phrase = lengths.find_map(|length| Some((known(&rest[..length].concat())?, length)));
        rest = &rest[phrase.as_ref().map_or(1, |&(_, length)| length)..];
        match (phrase, compound(word)) {
            (Some((term, _)), _) => terms.push(term),
            (None, Some(parts)) => terms.extend(parts),
            (None, None) => {
                let kind = if is_number(word) { Kind::Neutral } else { Kind::Unknown };
                terms.push(Term { text: word.clone(), kind });
            }
        }
    }
    terms
}

fn has(terms: &[Term], kinds: &[Kind]) -> bool {
    terms.iter().any(|term| kinds.contains(&term.kind))
}

fn has_text(terms: &[Term], list: &str) -> bool {
    terms.iter().any(|term| is_listed(&term.text, list))
}

/// The direction that a name gives outright, in words or by an arrow.
fn stated(name: &str) -> Option<Direction> {
    let bare = words_of(name).concat();
    let says = |arrow: char, sizes: [&str; 2]| {
        let endings = ["isbetter", "better", "thebetter"];
        name.contains(arrow)
            || sizes
                .iter()
                .any(|size| endings.iter().any(|it| bare.contains(&format!("{size}{it}"))))
    };
    match (says('↑', ["higher", "larger"]), says('↓', ["lower", "smaller"])) {
        (true, false) => Some(HigherIsBetter),
        (false, true) => Some(LowerIsBetter),
        _ => None,
    }
}

/// Whether the name is like `1 - AUC` or `1/MSE`.
fn is_formula(name: &str) -> bool {
    let rest = ["100", "1"].iter().find_map(|number| name.strip_prefix(number));
    rest.is_some_and(|rest| rest.trim_start().starts_with(['-', '−', '/']))
}

/// The direction of the metric that the terms name. `values` are its scores.
fn of_terms(terms: &[Term], values: &[f64]) -> Option<Direction> {
    let is_main = |term: &Term| matches!(term.kind, Kind::Merit | Kind::Loss);
    // An unknown word may qualify a metric, as in `ensemble error`, but not follow it.
    let is_qualifier = |at: usize| terms[at..].iter().any(is_main) && !has_text(terms, "of in to");
    let is_understood = |(at, term): (usize, &Term)| match term.kind {
        Kind::Derived | Kind::Fall => false,
        Kind::Unknown => is_qualifier(at),
        _ => true,
    };
    if !terms.iter().enumerate().all(is_understood) {
        return None;
    }
    let is_negated = has(terms, &[Kind::Negation]);
    let are_negative = values.iter().all(|&it| it <= 0.0) && values.iter().any(|&it| it < 0.0);
    match (has(terms, &[Kind::Merit]), has(terms, &[Kind::Loss, Kind::Cost, Kind::Unit])) {
        (true, false) if is_negated => has_text(terms, "likelihood").then_some(LowerIsBetter),
        (true, false) => Some(HigherIsBetter),
        // scikit-learn negates its losses, and people rename the column either way.
        (false, true) if is_negated != are_negative => None,
        (false, true) => Some(if is_negated { HigherIsBetter } else { LowerIsBetter }),
        _ => None,
    }
}

/// The direction of the metric with this name and these scores, if it is known.
pub(super) fn direction(name: &str, values: &[f64]) -> Option<Direction> {
    stated(name).or_else(|| of_terms(&terms(name), values).filter(|_| !is_formula(name)))
}

/// Whether the name says only that these are scores, as `mean_test_score` does.
pub(super) fn is_plain_score(name: &str) -> bool {
    let terms = terms(name);
    has_text(&terms, "score") && terms.iter().all(|term| term.kind == Kind::Neutral)
}

/// Whether the whole name is that of a metric, as `Kappa` is and `focal loss` is not.
pub(super) fn is_metric(name: &str) -> bool {
    let terms = terms(name);
    !has(&terms, &[Kind::Unknown]) && has(&terms, &[Kind::Merit, Kind::Loss, Kind::Cost])
}

/// What a text that need not name a metric, such as a file's name, says about the direction.
pub(super) enum Clue {
    Says(Direction),
    /// The text speaks of a loss or a cost, which may or may not be what the table holds.
    Doubtful,
}

/// Reads a title or a file's name. `are_ranks` says whether the `values` could be ranks.
pub(super) fn clue(text: &str, values: &[f64], are_ranks: bool) -> Option<Clue> {
    if let Some(direction) = stated(text) {
        return Some(Clue::Says(direction));
    }
    let mut terms = terms(text);
    let has_number = terms.iter().any(|term| is_number(&term.text));
    let has_merit = has(&terms, &[Kind::Merit]);
    // These words more often describe the experiment, or what is to be done with the table.
    terms.retain(|term| match &*term.text {
        "delay" => !has_number && !has_merit,
        word if is_listed(word, "rank ranking") => are_ranks,
        word => term.kind != Kind::Unit && word.len() > 2 || term.kind == Kind::Merit,
    });
    let may_be_setting = has(&terms, &[Kind::Cost]) && (has_number || has_text(&terms, "delay"));
    match of_terms(&terms, values) {
        Some(direction) if !may_be_setting && !is_formula(text) => Some(Clue::Says(direction)),
        _ if has(&terms, &[Kind::Loss, Kind::Cost]) => Some(Clue::Doubtful),
        _ if has_merit && (has(&terms, &[Kind::Fall]) || is_formula(text)) => Some(Clue::Doubtful),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all(names: &str, values: &[f64], expected: Option<Direction>) {
        let wrong = names.split(';').filter(|name| direction(name.trim(), values) != expected);
        assert_eq!(Vec::from_iter(wrong), [""; 0]);
    }

    #[test]
    fn a_known_name_decides_in_any_spelling_and_any_other_does_not() {
        let losses = "error_rate; LogLoss; logloss; rmse; Time in s; test_RMSE; mean_fit_time; \
            val/loss; Top-5 error (%); evaluation time (cpu seconds); model cost (RAM-Hours); \
            model serialized size (bytes); Memory [MB]; peak_mem_mb; Detection delay; Avg. rank; \
            rank_test_score; brier_score; classif.ce; Percent_incorrect; Root_mean_squared_error; \
            usercpu_time_millis; false positive rate; negative log likelihood; 0-1 loss; Train (s); \
            hamming_loss; ERRORRATE; ms per instance; sMAPE; cross-entropy; running times; foo ↓";
        assert_all(losses, &[0.5], Some(LowerIsBetter));
        let merits = "ACC; test_accuracy; F1-Score; macroF1; roc_auc_ovr; G-Mean; R^2; mAP; Cohen's κ; \
            classifications correct (percent); Kappa Temporal Statistic (percent); Area_under_ROC; \
            Kappa M Statistic (percent); rows/s; instances per second; true negative rate; \
            log likelihood; mean time between false alarms; mean reciprocal rank; \
            Accuracy (mean ± std); foo (higher is better)";
        assert_all(merits, &[0.5], Some(HigherIsBetter));
        let unknown = "foo; value; result; performance; accuracy_std; accuracy drop; members; \
            error reduction; accuracy loss; 1-AUC; 1/MSE; survival time; anomaly score; speed; size; \
            time saved; Brier skill score; standard error; neg_log_loss; robustness to error; timeout";
        assert_all(unknown, &[0.5], None);
        assert_all("neg_log_loss; test_neg_mean_squared_error", &[-0.5], Some(HigherIsBetter));
        assert_all("log_loss; rmse", &[-0.5], None);
        for metric in crate::metric::columns(&[]) {
            assert_all(
                &format!("{};{}", metric.name, metric.label),
                &[0.5],
                Some(metric.direction),
            );
        }
    }

    #[test]
    fn a_files_name_decides_only_where_it_is_clear() {
        let read = |text: &str| match clue(text, &[0.5], false) {
            Some(Clue::Says(LowerIsBetter)) => "lower",
            Some(Clue::Doubtful) => "doubtful",
            _ => "higher",
        };
        for (expected, texts) in [
            (
                "lower",
                "errors; insects_rmse; rank-times; cpu_seconds; Table 3: error rates; memory",
            ),
            ("doubtful", "loss_functions; time_limit_60; delay; accuracy_vs_time; accuracy_drop"),
            (
                "higher",
                "scores; rank-methods-in-rows; time_series_results; results_delay_100; sec3; \
                 second_run; accuracy over time; cost-sensitive; Accuracy, with standard deviations",
            ),
        ] {
            for text in texts.split("; ") {
                assert_eq!(read(text), expected, "{text}");
            }
        }
    }
}
