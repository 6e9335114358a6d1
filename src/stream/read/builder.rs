//! Collects rows of cells, from any format, into a table.

use super::cell::{Cell, Notation};
use super::column::{Column, Context, unbox};
use super::dictionary::Categories;
use super::labels::{LABELS_ONLY, Labels};
use super::roles::{self, Choice, Declaration, Kind, Role};
use super::time_columns::TimeReader;
use super::{doubts, features, inference, leaks, warnings};
use crate::stream::error::{Place, SourceError};
use crate::stream::metadata::LeftOut;
use crate::stream::spill::SpillBuffer;
use crate::stream::table::{Table, TableInfo};
use crate::stream::{Reading, ValueType, limits};
use crate::words::Wording;

/// How to read one file.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub reading: &'a Reading,
    /// The catalogue's roles and types for the columns, which `reading` overrides.
    pub preset: &'a Reading,
    /// The most labelled rows to keep.
    pub limit: usize,
    pub labels: Labels<'a>,
    pub wording: Wording,
}

pub(super) struct Builder<'a> {
    pub info: TableInfo,
    request: Request<'a>,
    context: Context<'a>,
    features: Vec<Column>,
    target: Column,
    times: Option<TimeReader>,
    row: Vec<f64>,
    values: SpillBuffer<f64>,
    labels: SpillBuffer<u32>,
    unlabelled_after: SpillBuffer<u64>,
    /// The number of labelled rows so far, including any past the limit.
    rows: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        format: &'static str,
        mut columns: Vec<Declaration>,
        request: Request<'a>,
        notation: Notation,
    ) -> Result<Self, SourceError> {
        let wording = request.wording;
        limits::check_columns(columns.len())?;
        roles::apply_preset(&mut columns, request.preset);
        let times = TimeReader::claim(&mut columns, request.reading, wording)?;
        roles::assign(&mut columns, request.reading, wording)?;
        let has_labels_file = matches!(request.labels, Labels::SeparateFile(_));
        let (position, target_choice) = if has_labels_file {
            columns.push(Declaration::new("labels", Kind::Nominal));
            (columns.len() - 1, Choice::Stated)
        } else {
            roles::target(&columns, request.reading.target.as_deref(), wording)?
        };
        let mut info = TableInfo { target_choice, ..TableInfo::default() };
        info.form.format = format;
        let has_nulls = info.form.has_nulls();
        // The labels of a second file have been read already, so they too stand for themselves.
        let target =
            Column::new(columns[position].clone(), position, true, has_nulls || has_labels_file);
        if target.dictionary.words.len() > limits::CLASSES {
            let hint = format!("check {}", wording.setting("target"));
            return Err(limits::too_many(limits::CLASSES, "classes", &hint).in_column(&target.name));
        }
        let mut features = Vec::new();
        for (at, column) in columns.into_iter().enumerate().filter(|(at, _)| *at != position) {
            let role = if let Labels::Only = request.labels { LABELS_ONLY } else { column.role };
            match (role, Column::new(column, at, false, has_nulls)) {
                (Role::Excluded(reason) | Role::Unusable(reason), Column { name, .. }) => {
                    info.left_out.push(LeftOut { name, reason });
                }
                (_, column) => features.push(column),
            }
        }
        if features.is_empty() && !matches!(request.labels, Labels::Only) {
            return Err(features::none_left(&info, wording));
        }
        Ok(Self {
            info,
            request,
            context: Context::new(request.reading, notation, wording),
            row: vec![0.0; features.len()],
            features,
            target,
            times,
            values: SpillBuffer::new(),
            labels: SpillBuffer::new(),
            unlabelled_after: SpillBuffer::new(),
            rows: 0,
        })
    }

    /// Records the type of each column for which `at` knows one, given the column's position.
    pub(super) fn record_types(&mut self, at: impl Fn(usize) -> Option<ValueType>) {
        let columns = self.features.iter().chain([&self.target]);
        let types = columns.filter_map(|column| Some((column.name.clone(), at(column.position)?)));
        self.info.form.value_types = types.collect();
    }

    /// The positions of the columns that [`Builder::push`] asks for.
    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        let columns = self.features.iter().chain([&self.target]);
        columns.map(|column| column.position).chain(self.time_positions())
    }

    /// The positions of the columns of times.
    pub(super) fn time_positions(&self) -> impl Iterator<Item = usize> {
        self.times.iter().flat_map(TimeReader::positions)
    }

    /// Whether to go on reading. With a separate file of labels, rows past the limit are still
    /// counted, to check that the two files have the same length.
    pub(super) fn wants_rows(&self) -> bool {
        self.rows < self.request.limit || matches!(self.request.labels, Labels::SeparateFile(_))
    }

    /// Adds a row, unless it has no label. `cell` gives the row's cell at a column's position.
    #[inline]
    pub(super) fn push<'c>(
        &mut self,
        place: Place,
        cell: impl Fn(usize) -> Cell<'c>,
    ) -> Result<(), SourceError> {
        self.context.place = place;
        let label = match self.request.labels {
            _ if self.rows >= self.request.limit => {
                self.rows += 1;
                return Ok(());
            }
            Labels::SeparateFile(file) => {
                file.label(self.rows, self.info.unlabelled_rows, place)?
            }
            _ => cell(self.target.position),
        };
        let Some(label) = unbox(self.target.read(label, &mut self.context)?) else {
            self.info.unlabelled_rows += 1;
            return self.unlabelled_after.extend(&[self.rows as u64]);
        };
        for (value, column) in self.row.iter_mut().zip(&mut self.features) {
            *value = column.read(cell(column.position), &mut self.context)?;
        }
        if let Some(times) = &mut self.times {
            times.push(&cell, &self.context)?;
        }
        self.rows += 1;
        limits::check_values(self.rows, self.row.len())?;
        self.values.extend(&self.row)?;
        self.labels.extend(&[label])
    }

    pub(super) fn finish(self) -> Result<Table, SourceError> {
        let Self { mut info, request, context, mut features, target, .. } = self;
        let wording = request.wording;
        match (self.rows, info.unlabelled_rows, request.labels) {
            (0, 0, _) => return Err(SourceError::new("there are no rows, only a header")),
            (0, ..) => {
                let message = format!(
                    "no row has a label; name the column of classes with {}",
                    wording.setting("target")
                );
                return Err(SourceError::new(message).in_column(&target.name));
            }
            (rows, unlabelled, Labels::SeparateFile(file)) => {
                file.check_length(rows + unlabelled)?
            }
            _ => {}
        }
        info.unlabelled_after = Some(self.unlabelled_after.finish()?);
        if let Some(reader) = self.times {
            let (times, warning) = reader.finish(wording)?;
            info.times = Some(times);
            info.warnings.extend(warning);
        }
        let classes = inference::classes(&target, &context)?;
        let mut labels = self.labels.finish()?;
        let mut values = self.values.finish()?;
        for label in labels.iter_mut() {
            *label = classes.numbers[*label as usize];
        }
        note_classes(&target, &classes, request.labels, &context, &mut info);
        // Beside a target that is merely last, such a feature is a reason for doubt instead.
        if info.target_choice != Choice::Last {
            leaks::leave_out(&mut features, &values, &target, &labels);
        }
        let columns = features::finalise(&mut features, &mut values, &context, &mut info)?;
        features.retain(|column| column.left_out.is_none());
        let classes = classes.names;
        let mut table =
            Table { values, labels, columns, target: target.name.clone(), classes, info };
        if !features.is_empty() {
            table.summarise_columns();
            doubts::about_target(&mut table, &features, &target, wording);
            doubts::about_sentinels(&mut table, &features, wording);
        }
        table.info.warnings.extend(warnings::about_left_out(&table.info, wording));
        Ok(table)
    }
}

/// Adds the warnings and doubts that the classes give rise to.
fn note_classes(
    target: &Column,
    classes: &Categories,
    labels: Labels,
    context: &Context,
    info: &mut TableInfo,
) {
    let confirming = match labels {
        Labels::SeparateFile(file) => return file.report_to(info),
        Labels::InTable => Some("nominal"),
        // Of the settings that name columns, only `target` applies to a file of labels.
        Labels::Only => context.reading.target.is_none().then_some("target"),
    };
    match confirming.and_then(|it| doubts::about_sentinel_class(target, classes, it, context)) {
        Some(doubt) => info.doubts.push(doubt),
        None => info.warnings.extend(warnings::about_classes(target, classes, context.wording)),
    }
    features::note_categories(target, classes, context, info);
}
