//! Decides what the rows of a wide table are: datasets, methods, or neither.

use std::collections::BTreeSet;

use super::names::{
    DATASETS, METHODS, REPEAT_WORDS, STEP_WORDS, STEPS, has_word, is_heading, is_listed,
};
use super::raw_table::RawTable;
use super::{TableError, TableOptions};
use crate::words::{Value, quote, words_of};

/// Words in the names of well-known methods and datasets.
const METHOD_NAMES: &str = "nb bayes naivebayes ht hoeffding hat vfdt efdt arf srp knn nn svm svc \
    rf forest tree dt cart xgboost xgb lightgbm lgbm catboost gbm mlp cnn lstm resnet transformer lr \
    logistic logreg regression lda boost boosting adaboost bag bagging ozabag ozaboost ob lb levbag \
    dwm awe aue kue perceptron sgd smile adwin ddm eddm ours proposed baseline";
const DATASET_NAMES: &str = "elec electricity cover covtype covertype poker airline flight sea agr \
    agrawal led rbf rtg hyper hyperplane sine stagger waveform noaa weather insect kdd kddcup spam \
    gas nomao phishing outdoor keystroke iris wine mnist cifar imagenet adult cancer diabetes digit";
const TIMES: &str = "time timestamp date day week month seen instance sample";

/// Why the rows are not datasets, if a column of this name tells them apart.
pub(super) fn axis_problem(head: &str) -> Option<&'static str> {
    if has_word(head, REPEAT_WORDS) {
        Some("repeated runs on one dataset")
    } else if is_heading(head, STEPS) || has_word(head, STEP_WORDS) || has_word(head, TIMES) {
        Some("the steps of one curve")
    } else {
        None
    }
}

/// Refuses a table whose rows are steps or repeats. `names` is the column that names the rows.
pub(super) fn check_rows(
    table: &RawTable,
    names: usize,
    options: &TableOptions,
) -> Result<(), TableError> {
    let cells = |column: usize| table.rows.iter().map(move |row| &row.cells[column]);
    let distinct = |column: usize| BTreeSet::from_iter(cells(column)).len();
    let counts = |column: usize| {
        distinct(column) > 1 && cells(column).all(|text| text.starts_with(char::is_numeric))
    };
    let head = &table.header[names];
    let refuse = |column: usize, rows: &str, hint: String| {
        let head = quote(&table.header[column]);
        Err(table.error(format!("by the column {head}, the rows are {rows}, not datasets; {hint}")))
    };
    if distinct(names) < table.rows.len() {
        let mut others = (0..table.header.len()).filter(|&at| at != names && counts(at));
        if let Some((column, rows)) =
            others.find_map(|at| Some((at, axis_problem(&table.header[at])?)))
        {
            let hint = "give a row for each run, with columns `dataset`, `method` and the score";
            let columns = ["dataset_column", "method_column"].map(|key| table.setting(key));
            return refuse(
                column,
                rows,
                format!("{hint}, or name those with {}", columns.join(" and ")),
            );
        }
    } else if let Some(rows) = axis_problem(head)
        && (counts(names) || is_heading(head, "seed fold split"))
        && !has_word(head, DATASETS)
        && !options.keeps(head)
    {
        let hint = "the tests need one final score for each dataset and method";
        let keep = options.keep_hint(head);
        return refuse(names, rows, format!("{hint}. If they are datasets after all, say {keep}"));
    }
    Ok(())
}

/// Whether the rows are methods and the columns are datasets. `corner` heads the rows' names.
pub(super) fn has_methods_in_rows(
    table: &RawTable,
    corner: &str,
    [rows, columns]: [&[&str]; 2],
    options: &TableOptions,
) -> Result<bool, TableError> {
    if options.transpose
        || options.keeps(corner)
        || rows.iter().any(|row| options.keeps(row)) && corner.is_empty()
    {
        return Ok(options.transpose);
    }
    let is_dataset = |name: &&&str| has_word(name, DATASET_NAMES) || has_word(name, "dataset");
    let is_method = |name: &&&str| has_word(name, METHOD_NAMES) && !is_dataset(name);
    // This is 1 if the names are mostly those of known methods, and -1 if of known datasets.
    let leaning = |names: &[&str]| {
        let mostly = |count: usize| i32::from(2 * count >= names.len().max(2));
        mostly(names.iter().filter(is_method).count())
            - mostly(names.iter().filter(is_dataset).count())
    };
    let by_names = leaning(rows) - leaning(columns);
    // In a corner such as `Method \ Dataset`, the first word is that of the rows.
    let mut corner_words = words_of(corner).into_iter().chain([words_of(corner).concat()]);
    let by_corner = corner_words.find_map(|word| {
        let says_methods = is_heading(&word, METHODS);
        (says_methods || is_listed(&word, DATASETS)).then_some(says_methods)
    });
    let suspects = match (by_corner, by_names) {
        (Some(true), 0..) => return Ok(true),
        (Some(false), ..=1) | (None, ..=0) => return Ok(false),
        (Some(true), _) => "their names suggest datasets, but their heading says methods",
        _ => "the names suggest that they are methods",
    };
    let keep = options.keep_hint(if corner.is_empty() { rows[0] } else { corner });
    let transpose = options.wording.set_to("transpose", Value::Bool(true));
    Err(table.error(format!(
        "it is not clear what the rows are: {suspects}; say {transpose} if they are methods, or \
         {keep} if they are datasets"
    )))
}
