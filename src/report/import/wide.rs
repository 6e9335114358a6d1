//! Reads a wide table, which has a row for each dataset and a column for each method.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::{check_names, check_size};
use super::copies::origins_by_name;
use super::direction::Naming;
use super::extras::{Line, score_lines};
use super::metric_names::is_metric;
use super::names::{DATASETS, METHODS, has_word, is_heading};
use super::orientation::{axis_problem, check_rows, has_methods_in_rows};
use super::raw_table::{RawTable, Row, Score};
use super::{TableError, TableOptions};
use crate::report::listed::values_by_name;
use crate::report::measure::Measure;
use crate::report::scores::{Scores, SeedScores, all_values};
use crate::words::{quote, words_of};

pub(super) fn scores(
    table: &RawTable,
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<(Scores, Naming), TableError> {
    let names = name_column(table, options)?;
    check_rows(table, names, options)?;
    if options.metric.is_some() {
        return Err(table.error(format!(
            "{} needs a row for each run; if this table has that, name its columns with {} and {}",
            table.setting("metric"),
            table.setting("dataset_column"),
            table.setting("method_column")
        )));
    }
    check_size(table, table.rows.len(), table.header.len() - 1)?;
    let all_names = table.header.iter().chain(table.rows.iter().map(|row| &row.cells[names]));
    check_names(table, options, all_names.map(String::as_str))?;
    let columns = named_columns(table, names, options, warnings)?;
    let rows = named_rows(table, names, options)?;
    let corner = &table.header[names];
    let row_names = Vec::from_iter(rows.iter().map(|row| &*row.cells[names]));
    let column_names = Vec::from_iter(columns.iter().map(|&column| &*table.header[column]));
    let is_turned = has_methods_in_rows(table, corner, [&row_names, &column_names], options)?;

    if is_turned && !options.transpose {
        warnings.push(format!("the rows under {} are taken as methods", quote(corner)));
    }

    let column_lines = Vec::from_iter(columns.iter().zip(column_names).map(|(&at, name)| Line {
        place: format!("the column {}", quote(name)),
        name,
        cells: rows.iter().map(|row| &*row.cells[at]).collect(),
    }));
    let row_lines = Vec::from_iter(rows.iter().zip(row_names).map(|(row, name)| Line {
        place: format!("{}, {},", table.place(row), quote(name)),
        name,
        cells: columns.iter().map(|&at| &*row.cells[at]).collect(),
    }));
    let [dataset_lines, mut method_lines] =
        if is_turned { [column_lines, row_lines] } else { [row_lines, column_lines] };
    let datasets = score_lines(table, &dataset_lines, false, options, warnings)?;
    for line in &mut method_lines {
        line.cells = datasets.iter().map(|&d| line.cells[d]).collect();
    }
    let methods = score_lines(table, &method_lines, true, options, warnings)?;

    let cell = |d: usize, m: usize| {
        let (row, column) = if is_turned { (m, d) } else { (d, m) };
        Ok(match table.score(rows[row], columns[column])? {
            Score::Number(score) => SeedScores { values: vec![score], ..SeedScores::default() },
            Score::Failed => SeedScores { failed: 1, ..SeedScores::default() },
            Score::Absent => SeedScores { absent: 1, ..SeedScores::default() },
        })
    };
    let cells = datasets.iter().map(|&d| methods.iter().map(|&m| cell(d, m)).collect());
    let cells: Vec<Vec<SeedScores>> = cells.collect::<Result<_, TableError>>()?;
    let datasets = Vec::from_iter(datasets.iter().map(|&d| dataset_lines[d].name.to_owned()));
    let methods = Vec::from_iter(methods.iter().map(|&m| method_lines[m].name.to_owned()));
    let remarks = [Some(corner.clone()), shared_metric(&methods), shared_metric(&datasets)];
    let naming = Naming {
        metric: options.score_name.clone(),
        remarks: remarks.into_iter().flatten().collect(),
    };
    let measure = Measure::plain("Score", &all_values(&cells));
    let origins = origins_by_name(&datasets);
    let implementations = vec![None; methods.len()];
    let listed = values_by_name(&datasets);
    Ok((Scores { measure, datasets, origins, listed, methods, implementations, cells }, naming))
}

/// The words that all the names share, if those name a metric, as in `ht_rmse` and `nb_rmse`. A
/// setting, as in `sea (delay=100)`, names none.
fn shared_metric(names: &[String]) -> Option<String> {
    let words = |name: &String| {
        let parts = name.split([' ', '(', ',']).filter(|part| !part.contains('='));
        Vec::from_iter(parts.flat_map(words_of))
    };
    let mut shared = words(names.first()?);
    for own in names.iter().map(words) {
        shared.retain(|word| own.contains(word));
    }
    Some(shared.join(" ")).filter(|shared| is_metric(shared))
}

/// Whether a heading says that the column holds names, whatever its cells look like.
fn heads_names(head: &str) -> bool {
    is_heading(head, DATASETS) || is_heading(head, "name id did no openml")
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
fn name_column(table: &RawTable, options: &TableOptions) -> Result<usize, TableError> {
    let cells = |column: usize| table.rows.iter().map(move |row| &row.cells[column]);
    let is_text = |column: usize| {
        cells(column).filter(|text| !table.is_score(text)).count() * 2 > table.rows.len()
    };
    let is_whole = |column: usize| {
        cells(column).all(|text| table.number(text).is_some_and(|n| n.fract() == 0.0))
    };
    let find = |test: &dyn Fn(usize) -> bool| (0..table.header.len()).find(|&column| test(column));
    let found = table
        .column("dataset")
        .or_else(|| find(&|at| is_text(at) || is_heading(&table.header[at], DATASETS)))
        .or_else(|| find(&|at| heads_names(&table.header[at])))
        .or_else(|| find(&|at| axis_problem(&table.header[at]).is_some() && is_whole(at)));
    let head = &table.header[0];
    if let Some(column) = found.or((options.keeps(head) || is_heading(head, METHODS)).then_some(0))
    {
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
    if is_index(table, 0) {
        return Ok(0);
    }
    Err(table.error(format!(
        "the numbers under {} may be scores, steps or settings; {hint}, or say {} if they name \
         datasets",
        quote(head),
        options.keep_hint(head)
    )))
}

/// The columns that may hold scores. Each has a name of its own.
fn named_columns(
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
    let corner = &header[names];
    let is_corner = corner.is_empty() || heads_names(corner) || has_word(corner, METHODS);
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
    }
    Ok(columns)
}

/// The rows that are not ignored. Each has a name of its own.
fn named_rows<'a>(
    table: &'a RawTable,
    names: usize,
    options: &TableOptions,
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
        rows.push(row);
    }
    Ok(rows)
}
