//! Collects rows of cells, from any format, into a table.

use super::cell::{Cell, Notation};
use super::column::{Column, Context, unboxed};
use super::labels::{LABELS_ONLY, Labels};
use super::roles::{self, Declaration, Kind, Role};
use super::{features, verdict, warnings};
use crate::stream::error::{Place, SourceError};
use crate::stream::metadata::LeftOut;
use crate::stream::spool::Spool;
use crate::stream::table::{Notes, Table};
use crate::stream::{Reading, limits};
use crate::words::Wording;

/// What is asked of a file.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub reading: &'a Reading,
    /// Of labelled rows.
    pub limit: usize,
    pub labels: Labels<'a>,
    pub wording: Wording,
}

pub(super) struct Builder<'a> {
    pub notes: Notes,
    request: Request<'a>,
    context: Context<'a>,
    features: Vec<Column>,
    target: Column,
    is_target_guessed: bool,
    row: Vec<f64>,
    values: Spool<f64>,
    labels: Spool<u32>,
    unlabelled_after: Spool<u64>,
    /// Those with a label, the ones past the limit too.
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
        let (position, is_target_guessed) = if let Labels::Beside(_) = request.labels {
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
        let (mut notes, mut features) = (Notes::default(), Vec::new());
        notes.form.format = format;
        for (at, column) in columns.into_iter().enumerate().filter(|(at, _)| *at != position) {
            let role = if let Labels::Alone = request.labels { LABELS_ONLY } else { column.role };
            match (role, Column::new(column, at, false)) {
                (Role::Unwanted(reason) | Role::Unusable(reason), Column { name, .. }) => {
                    notes.left_out.push(LeftOut { name, reason });
                }
                (_, column) => features.push(column),
            }
        }
        if features.is_empty() && !matches!(request.labels, Labels::Alone) {
            return Err(features::none_left(&notes, wording));
        }
        Ok(Self {
            notes,
            request,
            context: Context::new(request.reading, notation, wording),
            row: vec![0.0; features.len()],
            features,
            target,
            is_target_guessed,
            values: Spool::new(),
            labels: Spool::new(),
            unlabelled_after: Spool::new(),
            rows: 0,
        })
    }

    /// The positions of the columns that [`Builder::push`] asks for.
    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        self.features.iter().chain([&self.target]).map(|column| column.position)
    }

    /// Beside a file of labels, rows past the limit are counted, to see that the two files match.
    pub(super) fn wants_rows(&self) -> bool {
        self.rows < self.request.limit || matches!(self.request.labels, Labels::Beside(_))
    }

    /// Adds the row whose cells `cell` gives by position, unless it has no label.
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
            Labels::Beside(file) => file.label(self.rows, self.notes.unlabelled_rows, place)?,
            _ => cell(self.target.position),
        };
        let Some(label) = unboxed(self.target.read(label, &mut self.context)?) else {
            self.notes.unlabelled_rows += 1;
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
        let Self { mut notes, request, context, mut features, target, .. } = self;
        let wording = request.wording;
        match (self.rows, notes.unlabelled_rows, request.labels) {
            (0, 0, _) => return Err(SourceError::new("there are no rows, only a header")),
            (0, ..) => {
                let message = format!(
                    "no row has a label; name the column of classes with {}",
                    wording.setting("target")
                );
                return Err(SourceError::new(message).in_column(&target.name));
            }
            (rows, unlabelled, Labels::Beside(file)) => file.check_length(rows + unlabelled)?,
            _ => {}
        }
        notes.unlabelled_after = Some(self.unlabelled_after.finish()?);
        let classes = verdict::classes(&target, &context)?;
        let (mut labels, mut values) = (self.labels.finish()?, self.values.finish()?);
        labels.iter_mut().for_each(|label| *label = classes.numbers[*label as usize]);
        match request.labels {
            Labels::Beside(file) => notes.warnings.extend(file.warnings()),
            _ => notes.warnings.extend(warnings::about_classes(&target, &classes, wording)),
        }
        if notes.form.has_nulls() {
            let columns = features.iter().chain([&target]);
            notes.warnings.extend(warnings::about_strings(columns, &context));
        }
        let columns = features::settle(&mut features, &mut values, &context, &mut notes)?;
        let may_be_quantity =
            self.is_target_guessed && !matches!(target.kind, Kind::Listed(_) | Kind::Nominal);
        let mut table =
            Table { values, labels, columns, target: target.name, classes: classes.names, notes };
        if !table.columns.is_empty() {
            table.survey();
            table.notes.warnings.extend(warnings::about_target(&table, may_be_quantity, wording));
            table.notes.warnings.extend(warnings::about_sentinels(&table, wording));
        }
        table.notes.warnings.extend(warnings::about_losses(&table.notes, wording));
        Ok(table)
    }
}
