//! Collects rows of cells, from any format, into a table.

use super::cell::{Cell, Notation};
use super::column::{Column, Context, unbox};
use super::labels::{LABELS_ONLY, Labels};
use super::roles::{self, Declaration, Kind, Role};
use super::{features, inference, warnings};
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
    is_target_guessed: bool,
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
        roles::assign(&mut columns, request.reading, wording)?;
        let (position, is_target_guessed) = if let Labels::SeparateFile(_) = request.labels {
            columns.push(Declaration::new("labels", Kind::Nominal));
            (columns.len() - 1, false)
        } else {
            roles::target(&columns, request.reading.target.as_deref(), wording)?
        };
        let target = Column::new(columns[position].clone(), position, true);
        if target.dictionary.words.len() > limits::CLASSES {
            let hint = format!("check {}", wording.setting("target"));
            return Err(limits::too_many(limits::CLASSES, "classes", &hint).in_column(&target.name));
        }
        let mut info = TableInfo::default();
        let mut features = Vec::new();
        info.form.format = format;
        for (at, column) in columns.into_iter().enumerate().filter(|(at, _)| *at != position) {
            let role = if let Labels::Only = request.labels { LABELS_ONLY } else { column.role };
            match (role, Column::new(column, at, false)) {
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
            is_target_guessed,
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
        self.features.iter().chain([&self.target]).map(|column| column.position)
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
        let classes = inference::classes(&target, &context)?;
        let mut labels = self.labels.finish()?;
        let mut values = self.values.finish()?;
        for label in labels.iter_mut() {
            *label = classes.numbers[*label as usize];
        }
        match request.labels {
            Labels::SeparateFile(file) => info.warnings.extend(file.warnings()),
            _ => info.warnings.extend(warnings::about_classes(&target, &classes, wording)),
        }
        if info.form.has_nulls() {
            let columns = features.iter().chain([&target]);
            info.warnings.extend(warnings::about_strings(columns, &context));
        }
        let columns = features::finalise(&mut features, &mut values, &context, &mut info)?;
        let may_be_quantity =
            self.is_target_guessed && !matches!(target.kind, Kind::Listed(_) | Kind::Nominal);
        let mut table =
            Table { values, labels, columns, target: target.name, classes: classes.names, info };
        if !table.columns.is_empty() {
            table.summarise_columns();
            table.info.warnings.extend(warnings::about_target(&table, may_be_quantity, wording));
            table.info.warnings.extend(warnings::about_sentinels(&table, wording));
        }
        table.info.warnings.extend(warnings::about_left_out(&table.info, wording));
        Ok(table)
    }
}
