//! What the name of a column or a row says about it.

use crate::words::{is_among, words_of};

/// The usual words for a dataset and for a method, the likeliest first.
pub(super) const DATASETS: &str = "dataset data stream datastream problem task benchmark";
pub(super) const METHODS: &str = "method algorithm model classifier learner estimator algo alg clf \
                                  approach framework flow detector technique system architecture \
                                  pipeline strategy variant regressor baseline";
/// The usual names of a column of steps, in lower case and without punctuation.
pub(super) const STEPS: &str = "step steps timestep globalstep epoch epochs row streamrow instance \
    instances learningevaluationinstances classifiedinstances ninstances sample samples nsamples \
    samplesseen chunk batch round checkpoint window t";
/// The words that number the steps of a curve within a longer name, as in `epoch 3`.
pub(super) const STEP_WORDS: &str = "step epoch iteration iter chunk batch round checkpoint";
pub(super) const REPEAT_WORDS: &str =
    "seed fold run repeat repetition rep replicate replication trial split resample cv random";

pub(super) fn is_number(word: &str) -> bool {
    word.chars().all(char::is_numeric)
}

/// The word, and then what its singular may be.
pub(super) fn forms(word: &str) -> impl Iterator<Item = &str> {
    let singulars = ["s", "es"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    [word].into_iter().chain(singulars.filter(|singular| singular.len() > 2))
}

/// Whether the word, or its singular, is in a list that has spaces between its words.
pub(super) fn is_listed(word: &str, list: &str) -> bool {
    forms(word).any(|form| is_among(form, list))
}

pub(super) fn has_word(name: &str, list: &str) -> bool {
    words_of(name).iter().any(|word| is_listed(word, list))
}

/// Whether the name is one of the listed words, perhaps with `name` or `id` after it.
pub(super) fn is_heading(name: &str, list: &str) -> bool {
    let name = words_of(name).concat();
    let mut stems = ["", "name", "names", "id"].into_iter().filter_map(|it| name.strip_suffix(it));
    stems.any(|stem| is_listed(stem, list))
}
