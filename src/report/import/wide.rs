//! Reads a wide table, which has a row for each dataset and a column for each method.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::{check_ignored, check_size};
use super::raw_table::{RawTable, Row, Score};
use super::{TableError, TableOptions};
use crate::report::measure::Measure;
use crate::report::scores::{Scores, SeedScores, all_values};
use crate::words::{Value, quote};

const DATASET_HEADERS: [&str; 7] =
    ["dataset", "data set", "data", "stream", "name", "problem", "task"];
const METHOD_HEADERS: [&str; 5] = ["method", "algorithm", "model", "classifier", "learner"];
const METADATA_HEADERS: [&str; 7] =
    ["seed", "fold", "run", "row", "instance", "feature", "classes"];
const SUMMARY_WORDS: [&str; 12] = [
    "mean", "average", "avg", "median", "total", "overall", "sum", "std", "sd", "rank", "ranking",
    "wins",
];
const FILLER_WORDS: [&str; 7] = ["of", "grand", "accuracy", "acc", "score", "error", "dev"];

pub(super) fn scores(
    table: &RawTable,
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<Scores, TableError> {
    if options.metric.is_some() {
        return Err(table.error(format!(
            "{} needs a row for each run; if this table has that, name its columns with {} and {}",
            table.setting("metric"),
            table.setting("dataset_column"),
            table.setting("method_column")
        )));
    }
    let names = name_column(table, warnings)?;
    check_size(table, table.rows.len(), table.header.len() - 1)?;
    let all_names = table.header.iter().chain(table.rows.iter().map(|row| &row.cells[names]));
    check_ignored(table, options, all_names.map(String::as_str))?;
    let columns = score_columns(table, names, options, warnings)?;
    let rows = score_rows(table, names, options, warnings)?;
    let cell = |row: &Row, column: usize| {
        Ok(match table.score(row, column)? {
            Score::Number(score) => SeedScores { values: vec![score], ..SeedScores::default() },
            Score::Failed => SeedScores { failed: 1, ..SeedScores::default() },
            Score::Absent => SeedScores { absent: 1, ..SeedScores::default() },
        })
    };
    let cells = rows.iter().map(|row| columns.iter().map(|&column| cell(row, column)).collect());
    let mut cells: Vec<Vec<SeedScores>> = cells.collect::<Result<_, TableError>>()?;
    let mut datasets: Vec<String> = rows.iter().map(|row| row.cells[names].clone()).collect();
    let mut methods: Vec<String> =
        columns.iter().map(|&column| table.header[column].clone()).collect();
    if options.transpose {
        cells = (0..methods.len())
            .map(|at| cells.iter().map(|row| row[at].clone()).collect())
            .collect();
        std::mem::swap(&mut datasets, &mut methods);
    } else if is_one_of(&table.header[names], &METHOD_HEADERS) {
        let head = quote(&table.header[names]);
        warnings.push(format!(
            "the rows under {head} are taken as datasets; if they are methods, say {}",
            options.wording.set_to("transpose", Value::Bool(true))
        ));
    }
    Ok(Scores { measure: Measure::plain("Score", &all_values(&cells)), datasets, methods, cells })
}

/// Whether the text is one of the words, in any letter case and in the plural too.
fn is_one_of(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|&word| text == word || text.strip_suffix('s') == Some(word))
}

/// Whether the name is that of a summary, such as "Mean", "Avg. rank" or "Average of accuracy".
fn is_summary(name: &str) -> bool {
    let words =
        || name.split(|symbol: char| !symbol.is_alphanumeric()).filter(|word| !word.is_empty());
    let sums_up = |word| is_one_of(word, &SUMMARY_WORDS);
    words().any(sums_up) && words().all(|word| sums_up(word) || is_one_of(word, &FILLER_WORDS))
}

/// Whether the column holds the row numbers that pandas or R write along with a table.
fn is_index(table: &RawTable, column: usize) -> bool {
    let head = &table.header[column];
    let is_unnamed = matches!(&**head, "" | "index" | "#")
        || head.starts_with("Unnamed: ")
        || head.starts_with("__index_level_");
    is_unnamed && table.rows.iter().all(|row| row.cells[column].parse::<u64>().is_ok())
}

/// Whether the column holds remarks. A column with a digit anywhere does not, since that may be a
/// mistyped score.
fn holds_words(table: &RawTable, column: usize) -> bool {
    let cells = || table.rows.iter().map(|row| &row.cells[column]);
    let is_numeric = |text: &String| {
        text.contains(char::is_numeric) || text.parse::<f64>().is_ok_and(f64::is_infinite)
    };
    cells().any(|text| !table.is_score(text)) && !cells().any(is_numeric)
}

/// Finds the column of names. It is usually the first, but may follow an index, and pandas writes
/// it last in Parquet.
fn name_column(table: &RawTable, warnings: &mut Vec<String>) -> Result<usize, TableError> {
    let cells = |column: usize| table.rows.iter().map(move |row| &row.cells[column]);
    let is_text = |column: usize| {
        cells(column).filter(|text| !table.is_score(text)).count() * 2 > table.rows.len()
    };
    let is_titled = |column: usize| is_one_of(&table.header[column], &DATASET_HEADERS);
    let guess = || (0..table.header.len()).find(|&column| is_titled(column) || is_text(column));
    if let Some(column) = table.column("dataset").or_else(guess) {
        return Ok(column);
    }
    let hint = "put the datasets' names first, under the head `dataset`";
    if let Some(row) =
        table.rows.iter().find(|row| table.number(&row.cells[0]).is_some_and(|n| n.fract() != 0.0))
    {
        return Err(table.error_at(
            row,
            0,
            format!("{} is a score, not a name; {hint}", quote(&row.cells[0])),
        ));
    }
    if !is_index(table, 0) {
        let head = quote(&table.header[0]);
        warnings.push(format!(
            "the numbers under {head} are taken as names; if they are scores, {hint}"
        ));
    }
    Ok(0)
}

fn score_columns(
    table: &RawTable,
    names: usize,
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<usize>, TableError> {
    let header = &table.header;
    let wanted = |&column: &usize| {
        column != names && !is_index(table, column) && !options.ignore.contains(&header[column])
    };
    let (remarks, columns): (Vec<usize>, Vec<usize>) =
        (0..header.len()).filter(wanted).partition(|&column| holds_words(table, column));
    warnings.extend(remarks.iter().map(|&column| {
        format!("the column {} holds words, not scores, and is left out", quote(&header[column]))
    }));
    let is_corner = header[names].is_empty()
        || is_one_of(&header[names], &[&DATASET_HEADERS[..], &METHOD_HEADERS].concat());
    if !is_corner
        && !columns.is_empty()
        && columns.iter().all(|&column| table.is_score(&header[column]))
    {
        return Err(table.error(
            "the first row holds scores; add a header with `dataset` and the methods' names",
        ));
    }
    let mut seen = BTreeSet::new();
    for &column in &columns {
        let name = &header[column];
        if name.is_empty() {
            return Err(table
                .error(format!("column {} has no name in the header; give it one", column + 1)));
        }
        if !seen.insert(name) {
            return Err(table.error(format!("two columns are named {}; rename one", quote(name))));
        }
        // A method may well be called Mean or Sum, so such a column stays.
        if is_summary(name) || is_one_of(name, &METADATA_HEADERS) {
            warnings.push(format!(
                "the column {} is taken as scores; if it is not, leave it out with {}",
                quote(name),
                table.setting("ignore")
            ));
        }
    }
    Ok(columns)
}

fn score_rows<'a>(
    table: &'a RawTable,
    names: usize,
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<&'a Row>, TableError> {
    let mut rows = Vec::new();
    let mut seen = BTreeMap::new();
    for row in table.rows.iter().filter(|row| !options.ignore.contains(&row.cells[names])) {
        let name = &row.cells[names];
        if name.is_empty() {
            return Err(table.error_at(
                row,
                names,
                "this row has no name; give it one, or remove the row",
            ));
        }
        if let Some(first) = seen.insert(name, row) {
            let problem = format!(
                "{} is on {} too; if there is a row for each run, name its columns with {} and {}",
                quote(name),
                table.place(first),
                table.setting("dataset_column"),
                table.setting("method_column"),
            );
            return Err(table.error_at(row, names, problem));
        }
        if is_summary(name) {
            let place = table.place(row);
            let name = quote(name);
            warnings.push(format!(
                "{place}, {name}, is left out as a summary of the others; if it is not, rename it"
            ));
        } else {
            rows.push(row);
        }
    }
    Ok(rows)
}
