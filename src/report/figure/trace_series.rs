//! The entries of one trace in the stream's order, whole or member by member.

use std::collections::BTreeSet;

use smile_learn::internal::TraceColumn;

use super::palette::Style;
use crate::Trace;
use crate::report::words::list;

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

/// What one panel shows: a column, or numbered ones such as `weight_0` and `weight_1`.
#[derive(Clone)]
pub(super) struct Quantity<'a> {
    pub name: &'a str,
    columns: Vec<&'a (String, TraceColumn)>,
}

impl<'a> Quantity<'a> {
    /// Groups a trace's columns but `row`.
    fn all(trace: &'a Trace) -> Vec<Self> {
        let stem = |(name, values): &'a (String, TraceColumn)| {
            let (stem, end) = name.rsplit_once('_')?;
            let is_numbered =
                end.parse::<u32>().is_ok() && !matches!(values, TraceColumn::Texts(_));
            is_numbered.then_some(stem).filter(|stem| trace.column(stem).is_none())
        };
        let columns = Vec::from_iter(trace.columns().iter().filter(|(name, _)| name != ROW));
        let groups = columns.chunk_by(|a, b| stem(a).is_some() && stem(a) == stem(b));
        let quantity = |group: &[&'a (String, TraceColumn)]| Self {
            name: stem(group[0]).filter(|_| group.len() > 1).unwrap_or(&group[0].0),
            columns: group.to_vec(),
        };
        groups.map(quantity).collect()
    }
}

/// What a figure draws in one colour.
#[derive(Clone)]
pub(super) struct TraceSeries<'a> {
    pub label: String,
    pub style: Style,
    /// Each entry's row of the stream and its position in the trace, by rising row.
    pub entries: Vec<(f64, usize)>,
    pub quantities: Vec<Quantity<'a>>,
    /// The column that says whose each entry is, if every row has one entry for each member.
    member_column: Option<&'a (String, TraceColumn)>,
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
        let quantities = Quantity::all(trace);
        let mut series = Self { label, style, entries, quantities, member_column: None };
        let is_it = |one: &Quantity<'_>| matches!(one.columns[..], [(_, only)] if series.names_members(only));
        if let Some(at) = series.quantities.iter().position(is_it) {
            series.member_column = series.quantities.remove(at).columns.pop();
        }
        series
    }

    /// The columns of the quantity with this name.
    pub(super) fn columns(&self, name: &str) -> Vec<&'a TraceColumn> {
        let named = self.quantities.iter().filter(|one| one.name == name);
        named.flat_map(|one| &one.columns).map(|(_, values)| values).collect()
    }

    /// Whether most rows are equally far apart, as the samples of a quantity are and events are not.
    pub(super) fn is_regular(&self) -> bool {
        let rows = Vec::from_iter(self.by_row().map(|group| group[0].0));
        let even = rows.windows(3).filter(|three| three[1] - three[0] == three[2] - three[1]);
        2 * even.count() > rows.len().saturating_sub(2)
    }

    /// Whether the series holds the values of several members.
    pub(super) fn has_members(&self) -> bool {
        self.member_column.is_some() || self.quantities.iter().any(|one| one.columns.len() > 1)
    }

    /// A series for each member, if the trace tells of a few members and has a value for each.
    pub(super) fn by_member(&self) -> Option<Vec<Self>> {
        match self.member_column {
            _ if self.entries.is_empty() || self.quantities.is_empty() => None,
            Some(column) => self.split_entries(column),
            None => self.split_columns(),
        }
    }

    fn split_entries(&self, (name, members): &(String, TraceColumn)) -> Option<Vec<Self>> {
        let first = self.by_row().next().filter(|members| members.len() <= MAX_MEMBERS)?;
        let member = |(place, &(_, at)): (usize, &(f64, usize))| {
            let label = match members {
                TraceColumn::Texts(texts) => texts[at].clone(),
                numbers => format!("{name} {}", number(numbers, at)?),
            };
            let entries = self.by_row().map(|group| group[place]).collect();
            Some(Self {
                label,
                style: Style::of(place),
                entries,
                member_column: None,
                ..self.clone()
            })
        };
        first.iter().enumerate().map(member).collect()
    }

    /// Gives each member its numbered columns, and keeps any others in a last series.
    fn split_columns(&self) -> Option<Vec<Self>> {
        let (numbered, others): (Vec<_>, Vec<_>) =
            self.quantities.iter().cloned().partition(|one| one.columns.len() > 1);
        let count = numbered
            .iter()
            .map(|one| one.columns.len())
            .max()
            .filter(|&count| count <= MAX_MEMBERS)?;
        let member = |place: usize| {
            let own = |all: &Quantity<'a>| {
                Some(Quantity { name: all.name, columns: vec![*all.columns.get(place)?] })
            };
            let quantities = Vec::from_iter(numbered.iter().filter_map(own));
            let label = list(quantities.iter().map(|one| &one.columns[0].0));
            Self { label, style: Style::of(place), quantities, ..self.clone() }
        };
        let rest = (!others.is_empty()).then(|| Self {
            label: list(others.iter().map(|one| one.name)),
            style: Style::of(count),
            quantities: others,
            ..self.clone()
        });
        Some((0..count).map(member).chain(rest).collect())
    }

    /// The entries, in a group for each row that has any.
    fn by_row(&self) -> impl Iterator<Item = &[(f64, usize)]> {
        self.entries.chunk_by(|a, b| a.0 == b.0)
    }

    /// Whether the column has the same two or more distinct values at every row, in one order.
    fn names_members(&self, column: &TraceColumn) -> bool {
        match column {
            TraceColumn::Integers(values) => self.repeats(values),
            TraceColumn::Texts(values) => self.repeats(values),
            TraceColumn::Reals(_) => false,
        }
    }

    fn repeats<T: Ord>(&self, values: &[T]) -> bool {
        let at_row =
            |group: &[(f64, usize)]| Vec::from_iter(group.iter().map(|&(_, at)| &values[at]));
        let members = self.by_row().next().map(at_row).unwrap_or_default();
        (2..self.entries.len()).contains(&members.len())
            && BTreeSet::from_iter(&members).len() == members.len()
            && self.by_row().all(|group| at_row(group) == members)
    }
}
