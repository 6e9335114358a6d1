//! Reads a CSV or Parquet file as rows of text, and parses the score in a cell.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{TableError, TableOptions};
use crate::metric::MetricInfo;
use crate::panics::contain;
use crate::store::OWN_METRICS_KEY;
use crate::stream::{Reading, TextTable};
use crate::words::{Value, Wording, quote};

const MAX_PARQUET_CELLS: usize = 40_000_000;
/// The allowed magnitudes of a nonzero score. Others could overflow or vanish when squared.
const MAGNITUDES: RangeInclusive<f64> = 1e-100..=1e100;
const FAILURES: [&str; 7] = ["failed", "fail", "error", "crashed", "timeout", "oom", "dnf"];

pub(super) struct Row {
    /// The row's line in a text file, and otherwise its position from 1.
    pub number: u64,
    pub cells: Vec<String>,
}

pub(super) enum Score {
    Number(f64),
    Failed,
    Absent,
}

pub(super) struct RawTable {
    name: String,
    /// The file's name without its extension, and the lines above its header.
    pub stem: String,
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
    pub warnings: Vec<String>,
    /// The user's own metrics, which a `runs.parquet` declares in its metadata.
    pub own_metrics: Vec<MetricInfo>,
    wording: Wording,
    /// The text file, which knows its decimal mark. It is `None` for Parquet.
    text: Option<TextTable>,
    /// Whether the first score had a percent sign, as all the others then must.
    percent_signs: OnceCell<bool>,
}

impl RawTable {
    pub(super) fn read(path: &Path, options: &TableOptions) -> Result<Self, TableError> {
        let name =
            if path == "-" { "standard input".to_owned() } else { path.display().to_string() };
        let mut table = Self {
            name,
            stem: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            title: String::new(),
            header: Vec::new(),
            rows: Vec::new(),
            warnings: Vec::new(),
            own_metrics: Vec::new(),
            wording: options.wording,
            text: None,
            percent_signs: OnceCell::new(),
        };
        if let Some(file) = open_parquet(path) {
            // The decoder can panic on a damaged file.
            let contradiction =
                || Err(ParquetError::General("its pages contradict each other".into()));
            contain(|| table.read_parquet(file)).unwrap_or_else(contradiction).map_err(
                |cause| table.error(format!("cannot be read ({cause}); write it again, or as CSV")),
            )?;
        } else {
            let reading = Reading { dialect: options.dialect, ..Reading::default() };
            let mut text = TextTable::read(path, &reading, options.wording)?;
            table.header = text.header.clone();
            table.title = text.title.clone();
            table.warnings = text.warnings.clone();
            table.rows =
                text.rows.drain(..).map(|row| Row { number: row.line, cells: row.cells }).collect();
            table.text = Some(text);
        }
        // Markdown and plain-text tables have a rule under their header.
        let is_rule =
            |text: &String| text.len() > 2 && text.bytes().all(|byte| b"-=:".contains(&byte));
        table.rows.retain(|row| !row.cells.iter().all(is_rule));
        if table.rows.is_empty() || table.header.len() < 2 {
            return Err(
                table.error("a table needs a header, and below it rows of a name and scores")
            );
        }
        Ok(table)
    }

    fn read_parquet(&mut self, file: File) -> Result<(), ParquetError> {
        let reader = SerializedFileReader::new(file)?;
        let metadata = reader.metadata().file_metadata();
        let pairs = metadata.key_value_metadata().into_iter().flatten();
        for json in
            pairs.filter(|pair| pair.key == OWN_METRICS_KEY).filter_map(|pair| pair.value.as_ref())
        {
            self.own_metrics =
                serde_json::from_str(json).map_err(|error| ParquetError::External(error.into()))?;
        }
        let fields = metadata.schema().get_fields();
        let header: Vec<String> =
            fields.iter().map(|field| field.name().trim().to_owned()).collect();
        let text = |(_, field): (&String, &Field)| match field {
            Field::Null => String::new(),
            Field::Str(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        let mut rows = Vec::new();
        for (record, number) in reader.get_row_iter(None)?.zip(1..) {
            if rows.len() * header.len() > MAX_PARQUET_CELLS {
                return Err(ParquetError::General(format!(
                    "it has over {MAX_PARQUET_CELLS} cells"
                )));
            }
            rows.push(Row { number, cells: record?.get_column_iter().map(text).collect() });
        }
        self.header = header;
        self.rows = rows;
        Ok(())
    }

    pub(super) fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|head| head.eq_ignore_ascii_case(name))
    }

    /// Finds a column by the first of these names that matches, ignoring case and punctuation.
    pub(super) fn column_like(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Option<usize> {
        let bare = |head: &String| {
            head.to_lowercase().replace(|symbol: char| !symbol.is_alphanumeric(), "")
        };
        let heads: Vec<String> = self.header.iter().map(bare).collect();
        names.into_iter().find_map(|name| heads.iter().position(|head| head == name.as_ref()))
    }

    pub(super) fn setting(&self, name: &str) -> String {
        self.wording.setting(name)
    }

    pub(super) fn error(&self, problem: impl Into<String>) -> TableError {
        TableError::Unusable { place: self.name.clone(), problem: problem.into() }
    }

    /// Names a row's place, as in "line 3" or "row 3".
    pub(super) fn place(&self, row: &Row) -> String {
        format!("{} {}", if self.text.is_some() { "line" } else { "row" }, row.number)
    }

    pub(super) fn error_at(
        &self,
        row: &Row,
        column: usize,
        problem: impl Into<String>,
    ) -> TableError {
        let column = match &*self.header[column] {
            "" => (column + 1).to_string(),
            name => quote(name),
        };
        let place = format!("{}, {}, column {column}", self.name, self.place(row));
        TableError::Unusable { place, problem: problem.into() }
    }

    pub(super) fn number(&self, text: &str) -> Option<f64> {
        match &self.text {
            Some(table) => table.number(text),
            None => text.parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    /// Returns the cell's score and whether it has a percent sign, or `None` if it is not a score.
    fn parse(&self, text: &str) -> Option<(Score, bool)> {
        if TextTable::is_missing(text) || text.eq_ignore_ascii_case("absent") {
            return Some((Score::Absent, false));
        }
        if FAILURES.iter().any(|word| word.eq_ignore_ascii_case(text)) {
            return Some((Score::Failed, false));
        }
        // A table from a paper has standard deviations, ranks and footnote marks after its scores.
        let end = ["±", "+/-", "+-", "(", "*", "†"].iter().filter_map(|mark| text.find(mark)).min();
        let number = text[..end.unwrap_or(text.len())].trim_end();
        let score = self.number(number.strip_suffix('%').unwrap_or(number).trim_end())?;
        Some((Score::Number(score), text.contains('%')))
    }

    /// The number in a cell, without any standard deviation or mark after it.
    pub(super) fn value(&self, text: &str) -> Option<f64> {
        if let Some((Score::Number(number), _)) = self.parse(text) { Some(number) } else { None }
    }

    pub(super) fn is_score(&self, text: &str) -> bool {
        self.parse(text).is_some()
    }

    pub(super) fn score(&self, row: &Row, column: usize) -> Result<Score, TableError> {
        let text = &row.cells[column];
        let problem = match self.parse(text) {
            None if text.contains(',') => {
                let decimal = self.wording.set_to("decimal", Value::Text("comma"));
                &format!("is not a score; if its comma is the decimal mark, say {decimal}")
            }
            None => &format!(
                "is not a score; write a finite number, leave the cell empty, or leave the column \
                 out with {}",
                self.setting("ignore")
            ),
            Some((Score::Number(number), _))
                if number != 0.0 && !MAGNITUDES.contains(&number.abs()) =>
            {
                "is past the limits of 1e-100 and 1e100; give the scores in another unit"
            }
            Some((Score::Number(_), sign)) if *self.percent_signs.get_or_init(|| sign) != sign => {
                "differs from the scores before it in having a % sign or not; give all in one unit"
            }
            Some((score, _)) => return Ok(score),
        };
        Err(self.error_at(row, column, format!("{} {problem}", quote(text))))
    }
}

/// Opens the file if it is Parquet. A pipe is not examined, since that would consume its start.
fn open_parquet(path: &Path) -> Option<File> {
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    let mut magic = [0; 4];
    file.read_exact(&mut magic).ok()?;
    (magic == *b"PAR1").then_some(file)
}
