//! The entries of one trace in the stream's order, whole or member by member.

use std::collections::BTreeSet;

use smile_learn::internal::TraceColumn;

use super::palette::Style;
use crate::Trace;

/// The column that places a trace's entries along the stream.
pub(in crate::report) const ROW: &str = "row";
/// With more members than this, a trace is drawn as one series.
const MAX_MEMBERS: usize = 10;

/// Whether the trace's entries can be placed along the stream.
pub(in crate::report) fn has_rows(trace: &Trace) -> bool {
    trace.column(ROW).is_some_and(|rows| rows.rows() == 0 || !matches!(rows, TraceColumn::Texts(_)))
}

/// A column's value as a number. Its size is kept where an axis can be computed.
pub(super) fn number(column: &TraceColumn, at: usize) -> Option<f64> {
    match column {
        TraceColumn::Integers(values) => Some(values[at] as f64),
        TraceColumn::Reals(values) => values[at]
            .map(|value| if value.abs() < 1e-290 { 0.0 } else { value.clamp(-1e290, 1e290) }),
        TraceColumn::Texts(_) => None,
    }
}

/// What a figure draws in one colour.
pub(super) struct TraceSeries<'a> {
    pub label: String,
    pub style: Style,
    pub trace: &'a Trace,
    /// Each entry's row of the stream and its position in the trace, by rising row.
    pub entries: Vec<(f64, usize)>,
    /// The column that says whose each entry is, if every row has one entry for each member.
    pub member_column: Option<&'a str>,
}

impl<'a> TraceSeries<'a> {
    /// The series of the entries that lie in a stream of so many `rows`.
    pub(super) fn new(label: String, style: Style, trace: &'a Trace, rows: u64) -> Self {
        let column = trace.column(ROW);
        let entry = |at| Some((number(column?, at)?, at));
        let entries = (0..trace.rows()).filter_map(entry);
        let mut entries =
            Vec::from_iter(entries.filter(|(row, _)| (0.0..=rows as f64).contains(row)));
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let series = Self { label, style, trace, entries, member_column: None };
        let member = trace.columns().iter().find(|(_, column)| series.names_members(column));
        Self { member_column: member.map(|(name, _)| &**name), ..series }
    }

    /// The entries, in a group for each row that has any.
    fn by_row(&self) -> impl Iterator<Item = &[(f64, usize)]> {
        self.entries.chunk_by(|a, b| a.0 == b.0)
    }

    /// Whether the column has the same two or more distinct values at every row, in one order.
    fn names_members(&self, column: &TraceColumn) -> bool {
        fn repeats<T: Ord>(series: &TraceSeries<'_>, values: &[T]) -> bool {
            let Some(first) = series.by_row().next() else { return false };
            let of =
                |group: &[(f64, usize)]| Vec::from_iter(group.iter().map(|&(_, at)| &values[at]));
            let members = of(first);
            (2..series.entries.len()).contains(&members.len())
                && BTreeSet::from_iter(&members).len() == members.len()
                && series.by_row().all(|group| of(group) == members)
        }
        match column {
            TraceColumn::Integers(values) => repeats(self, values),
            TraceColumn::Texts(values) => repeats(self, values),
            TraceColumn::Reals(_) => false,
        }
    }

    /// A series for each member, if there are only a few.
    pub(super) fn by_member(&self) -> Option<Vec<Self>> {
        let name = self.member_column?;
        let first = self.by_row().next().filter(|members| members.len() <= MAX_MEMBERS)?;
        let member = |(place, &(_, at)): (usize, &(f64, usize))| {
            let label = match self.trace.text_column(name) {
                Some(texts) => texts[at].clone(),
                None => format!("{name} {}", self.trace.integer_column(name)?[at]),
            };
            let entries = self.by_row().map(|group| group[place]).collect();
            Some(Self { label, style: Style::of(place), entries, ..*self })
        };
        first.iter().enumerate().map(member).collect()
    }

    /// Whether most rows are equally far apart, as the samples of a quantity are and events are not.
    pub(super) fn is_regular(&self) -> bool {
        let rows = Vec::from_iter(self.by_row().map(|group| group[0].0));
        let even = rows.windows(3).filter(|three| three[1] - three[0] == three[2] - three[1]);
        2 * even.count() > rows.len().saturating_sub(2)
    }

    /// The column of this name, unless it only says whose each entry is.
    pub(super) fn column(&self, name: &str) -> Option<&'a TraceColumn> {
        self.trace.column(name).filter(|_| name != ROW && Some(name) != self.member_column)
    }
}
